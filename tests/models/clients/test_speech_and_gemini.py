import base64

import pytest

from gaia_agent.errors import ModelError, OutOfQuota
from gaia_agent.models import Segment, gemini_text
from tests.models.refusals import QUOTA, google
from tests.support.providers import StandIn, error
from tests.support.server import Reply

SOUND = b"ID3\x00\xff\r\n sound"
SEARCH = {"contents": [{"parts": [{"text": "Who?"}]}], "tools": [{"googleSearch": {}}]}


def heard(sent):
    if "contents" in sent:
        sent = {"file": base64.b64decode(sent["contents"][0]["parts"][1]["inlineData"]["data"])}
    return "Hello." if sent["file"] == SOUND else "Garbled."


@pytest.mark.parametrize("provider", ["openai", "groq", "huggingface", "gemini", "vertex"])
async def test_each_transcriber(provider, connect, meter):
    with StandIn(provider, heard) as server:
        result = await connect(server).transcribe(SOUND, 'a "b".MP3', 60, meter)
    assert (result.text, server.refusals, meter.models) == ("Hello.", [], [result.model])


async def test_transcribers_fail_over_and_are_paid_by_the_minute(connect, meter):
    timed = Reply({"text": " Hi. ", "segments": [{"start": 1, "end": 2.5, "text": " Hi."}]})
    with StandIn("openai", error(402, "None")) as first, StandIn("groq", timed) as second:
        models = connect(
            first,
            second,
            {"models.groq": {"transcribers": ["whisper"], "minute_usd": 0.5}},
        )
        result = await models.transcribe(SOUND, "a.wav", 120, meter)
    assert result.segments == [Segment(1, 2.5, "Hi.")]
    assert meter.usage.cost_usd == 1


async def test_a_file_over_one_limit_goes_to_the_next(connect, meter):
    with StandIn("gemini") as first, StandIn("groq", "Hi.") as second:
        models = connect(first, second, {"models.gemini.upload_mb": 0.00001})
        assert models.upload_limit == 10
        assert (await models.transcribe(SOUND, "a.mp3", 1, meter)).text == "Hi."


async def test_geminis_times_are_read_and_silence_is_empty(connect, meter):
    with StandIn("gemini", "[00:01] One.\n[01:05] Two.", "[no speech]") as server:
        models = connect(server)
        result = await models.transcribe(SOUND, "a.mp3", 70, meter)
        assert (await models.transcribe(SOUND, "a.mp3", 70, meter)).text == ""
    assert result.text == "One. Two."
    assert result.segments == [Segment(1, 65, "One."), Segment(65, 70, "Two.")]


@pytest.mark.parametrize("provider", ["gemini", "vertex"])
async def test_the_native_route_fails_over_and_shares_its_state_with_chat(
    provider, connect, ask, meter
):
    steps = [google(429, QUOTA, "RequestsPerDay"), "Ada.", lambda body: body["model"]]
    with StandIn(provider, *steps) as server:
        models = connect(server, GEMINI_MODELS="a,b")
        assert gemini_text(await models.gemini({"contents": SEARCH["contents"]}, meter)) == "Ada."
        assert (meter.input_tokens, meter.models) == (100, ["b"])
        assert (await ask(models)).content.endswith("b")


async def test_a_caller_with_another_way_need_not_wait(connect, meter, clock):
    with StandIn("gemini", google(429, QUOTA, "RequestsPerMinute"), "Ada.") as server:
        models = connect(server, GEMINI_MODELS="a")
        with pytest.raises(OutOfQuota, match="usable now"):
            await models.gemini(SEARCH, meter, wait=False)
        assert clock.slept == 0
        assert gemini_text(await models.gemini(SEARCH, meter)) == "Ada."


async def test_a_native_reply_without_parts_is_asked_for_again(connect, meter):
    empty = Reply({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]})
    with StandIn("gemini", empty, "Ada.") as server:
        assert gemini_text(await connect(server).gemini(SEARCH, meter)) == "Ada."


async def test_a_blocked_prompt_is_an_error_and_not_an_empty_answer(connect, meter):
    with (
        StandIn("gemini", Reply({"promptFeedback": {"blockReason": "SAFETY"}})) as server,
        pytest.raises(ModelError, match="SAFETY"),
    ):
        await connect(server, GEMINI_MODELS="a").gemini(SEARCH, meter)
