import json
import time
from email.utils import formatdate

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage

from gaia_agent.errors import ModelError, ModelsUnusable, OutOfQuota, PromptTooLong
from gaia_agent.models.errors.classify import classify
from gaia_agent.models.errors.delays import stated_delay
from gaia_agent.models.errors.failures import FailureKind
from tests.models.helpers import prompt_of
from tests.models.refusals import FAILURES, LM_STUDIO, VLLM
from tests.support.providers import StandIn, error

ENDINGS = {
    FailureKind.TOO_BIG: PromptTooLong,
    **dict.fromkeys([FailureKind.REFUSED, FailureKind.FILTERED], ModelError),
    **dict.fromkeys([FailureKind.BUSY, FailureKind.DAILY_QUOTA, FailureKind.NO_MONEY], OutOfQuota),
}


def one_model(provider):
    return {f"models.{provider}.models": ["m"], f"models.{provider}.window": 100_000}


@pytest.mark.parametrize(("provider", "kind", "reply"), FAILURES)
async def test_each_failure_is_told_apart_and_ends_in_its_own_error(
    provider, kind, reply, connect, ask, notices, clock
):
    failing = True
    with StandIn(provider, always=lambda _: reply if failing else "fine") as server:
        models = connect(server, one_model(provider), MAX_WAIT_SECONDS="0")
        ending = ENDINGS.get(kind, ModelsUnusable)
        with pytest.raises(ending, match=f"{provider}:m: {kind.value}") as caught:
            await ask(models, prompt_of(3000))
        assert type(caught.value) is ending
        assert str(caught.value).lower().startswith((kind.value, "the prompt is too long"))
        assert "\n" not in str(caught.value)
        assert not notices()

        failing = False
        clock.slept += 45
        if kind in (
            FailureKind.DAILY_QUOTA,
            FailureKind.NO_MONEY,
            FailureKind.BAD_KEY,
            FailureKind.GONE,
            FailureKind.PROXY,
        ):
            sent = len(server.requests)
            with pytest.raises(OutOfQuota):
                await ask(models)
            assert len(server.requests) == sent
            clock.slept += 86_400
        assert (await ask(models)).text == "fine"


@pytest.mark.parametrize(
    ("headers", "body", "seconds"),
    [
        ({"retry-after-ms": "1500", "retry-after": "2"}, "", 1.5),
        ({"retry-after": "30"}, "try again in 5s", 30),
        ({"retry-after": "soon"}, "please try again in 4m7.5s. need more?", 247.5),
        ({}, "try again in 1h2m3s", 3723),
        ({}, "try again in 350ms", 0.35),
        ({}, "please retry after 2 minutes", 120),
        ({}, '"retrydelay": "41s"', 41),
        ({}, '"retry_after": 3', 3),
        ({"retry-after": "nan"}, "try again later", None),
    ],
)
def test_stated_delays(headers, body, seconds):
    assert stated_delay(headers, body) == pytest.approx(seconds)


def test_delays_stated_as_a_moment():
    later = time.time() + 5000
    assert 4900 < stated_delay({"retry-after": formatdate(later, usegmt=True)}, "") <= 5000
    metadata = {"headers": {"X-RateLimit-Reset": str(int(later * 1000))}}
    body = json.dumps({"error": {"message": "free-models-per-day", "metadata": metadata}})
    assert 4900 < classify(429, {}, body).delay <= 5000


@pytest.mark.parametrize(
    "error",
    [
        {"message": VLLM},
        *({"message": said} for said in LM_STUDIO[:2]),
        {"message": "prompt is too long: 9100 tokens > 8192 maximum"},
        {"message": "input token count (9100) exceeds the maximum number of tokens allowed (8192)"},
        {"type": "exceed_context_size_error", "n_prompt_tokens": 9100, "n_ctx": 8192},
    ],
)
def test_the_sizes_in_a_refusal_are_read(error):
    failure = classify(400, {}, json.dumps({"error": error}))
    assert (failure.window, failure.requested) == (8192, 9100)


def test_a_models_own_words_do_not_decide_the_kind():
    error = {"code": "tool_use_failed", "failed_generation": "The credit balance is too low."}
    assert classify(400, {}, json.dumps({"error": error})).kind is FailureKind.MALFORMED


def test_a_prompt_quoted_in_a_refusal_does_not_decide_the_kind():
    detail = [{"msg": "Field required", "input": "Help: invalid API key, server overloaded"}]
    failure = classify(422, {}, json.dumps({"detail": detail}))
    assert failure.kind is FailureKind.REFUSED
    assert "Field required" in failure.detail


PAGE = "Forum: my invalid api key error says the credit balance is too low\nand it is overloaded."


@pytest.mark.parametrize(
    "said",
    [
        f"Could not tokenize {PAGE!r}",
        f"Bad character near {PAGE[7:70]}",
        "Unexpected token 'overloaded' in the input",
        f"1 validation error [type=string_type, input_value={PAGE[:30]!r}]",
    ],
)
async def test_an_echo_of_the_prompt_does_not_decide_the_kind(said, connect, ask):
    with (
        StandIn("custom", error(400, said)) as server,
        pytest.raises(ModelError, match=r"^The request was refused"),
    ):
        await ask(connect(server), [HumanMessage(PAGE)])


def test_a_real_error_is_recognised_beside_a_prompt_that_shares_words_with_it():
    text = json.dumps({"error": {"message": f"{VLLM} {PAGE}"}})
    failure = classify(400, {}, text, [PAGE, "What is the maximum context length of a model?"])
    assert (failure.kind, failure.window) == (FailureKind.TOO_BIG, 8192)
    assert failure.detail == f"{VLLM} …."


@pytest.mark.parametrize(
    ("status", "fields", "kind"),
    [
        (401, {"message": "The key service is overloaded"}, FailureKind.BAD_KEY),
        (400, {"message": "prompt is too long", "code": "content_filter"}, FailureKind.FILTERED),
        (
            500,
            {"message": "error parsing tool call: raw='end of life', err=x"},
            FailureKind.MALFORMED,
        ),
    ],
)
def test_structure_wins_over_wording(status, fields, kind):
    assert classify(status, {}, json.dumps({"error": fields})).kind is kind


@given(st.text(min_size=1), st.lists(st.text(), max_size=3))
def test_any_echo_can_be_removed(said, sent):
    text = json.dumps({"error": {"message": said + " ".join(sent)}})
    assert classify(418, {}, text, sent).status == 418


ANY_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(),
    lambda inner: (
        st.lists(inner)
        | st.dictionaries(st.sampled_from(["error", "message", "code", "metadata", "raw"]), inner)
    ),
    max_leaves=6,
)


@given(st.integers(200, 599), st.text(), st.text() | ANY_JSON.map(json.dumps))
def test_any_reply_gives_one_short_line(status, header, body):
    failure = classify(status, {"retry-after": header}, body)
    assert failure.kind
    line = str(failure)
    assert "\n" not in line
    assert len(line) < 320
