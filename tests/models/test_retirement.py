import asyncio

import pytest

from gaia_agent.doctor import models as health
from gaia_agent.errors import ModelsUnusable
from gaia_agent.models import gemini_text
from gaia_agent.settings import Settings
from tests.models.refusals import google, nvidia
from tests.support.providers import StandIn
from tests.support.scripted import call, is_formatter

BEST, MUTE = "nvidia/nemotron-4.5-super-90b", "nvidia/nemotron-5-ultra-900b"
LISTED = [
    "acme/unknown-1",
    "nvidia/nemotron-4-super-120b",
    BEST,
    MUTE,
    "nvidia/nemotron-6-ultra-embed",
    "nvidia/nemotron-3-ultra-550b-a55b",  # retired, and still listed
    {"id": "nvidia/nemotron-7-ultra-off", "active": False},
    {"id": "nvidia/nemotron-8-ultra-plain", "providers": [{"supports_tools": False}]},
    {"id": 5},
]


@pytest.fixture
def server():
    def step(body):
        if (model := body["model"]) in made.retired:
            return nvidia(410, f"The model '{model}' has reached its end of life")
        return (
            call("emit_final_answer", answer="2") if is_formatter(body) and model != MUTE else model
        )

    with StandIn("nvidia", always=step, formatter=None) as made:
        made.listed, made.retired = LISTED, [*Settings.load().models.nvidia.models]
        yield made


async def test_retired_defaults_are_replaced_by_the_best_that_calls_a_tool(
    server, connect, ask, notices
):
    models = connect(server)
    replies = await asyncio.gather(*(ask(models) for _ in range(3)))
    assert [reply.content for reply in replies] == [BEST] * 3
    assert [body["model"] for body in server.bodies if is_formatter(body)] == [MUTE, BEST]
    assert notices().count(f"using {BEST} from now on") == 1

    server.requests.clear()
    assert (await ask(connect(server))).content == BEST
    assert len(server.requests) == 1

    server.retired.append(BEST)
    assert (await ask(connect(server))).content == "nvidia/nemotron-4-super-120b"


async def test_they_are_replaced_while_another_provider_serves(server, connect, ask):
    with StandIn("ollama", "other") as other:
        models = connect(server, other)
        assert [(await ask(models)).content for _ in range(2)] == ["other", BEST]


@pytest.mark.parametrize("tools", [{}, {"tools": [{"googleSearch": {}}]}], ids=["video", "search"])
async def test_gemini_s_are_replaced_when_only_its_native_route_is_used(tools, connect, meter):
    def step(body):
        if "messages" in body:  # the trial
            return call("emit_final_answer", answer="2")
        is_live = "gemini-9-flash" in server.requests[-1].path
        return "Ada." if is_live else google(404, "This model is no longer available.")

    with StandIn("gemini", always=step, formatter=None) as server:
        server.listed = ["models/gemini-9-flash"]
        body = {"contents": [{"parts": [{"text": "Who?"}]}]} | tools
        assert gemini_text(await connect(server).gemini(body, meter)) == "Ada."


async def test_gemini_s_are_replaced_when_it_only_transcribes(connect, meter):
    def step(body):
        if "messages" in body:  # the trial
            return call("emit_final_answer", answer="2")
        is_live = "gemini-9-flash" in server.requests[-1].path
        return "Hello." if is_live else google(404, "This model is no longer available.")

    with StandIn("gemini", always=step, formatter=None) as server:
        server.listed = ["models/gemini-9-flash"]
        heard = await connect(server).transcribe(b"sound", "a.mp3", 1, meter)
    assert (heard.text, heard.model) == ("Hello.", "gemini-9-flash")


@pytest.mark.parametrize("by_role", [False, True])
async def test_a_model_that_the_user_named_is_never_replaced(by_role, server, connect, ask):
    """Not even when the names are those of the defaults."""
    named = {"models.nvidia.models": server.retired}
    if by_role:
        named = {"models.roles.solver": [f"nvidia:{model}" for model in server.retired]}
    with pytest.raises(ModelsUnusable, match=rf"^No such model.* nvidia lists .*{BEST}"):
        await ask(connect(server, named))


@pytest.mark.parametrize("listed", [[], ["acme/unknown-1"], [MUTE]])
async def test_with_no_successor_the_question_fails_and_says_why(listed, server, connect, ask):
    server.listed = listed
    with pytest.raises(ModelsUnusable, match=r"^No such model.*end of life.*NVIDIA_MODELS"):
        await ask(connect(server))


@pytest.mark.parametrize("text", ["", "[]", '{"format_version": 2}', '{"format_version": 1}'])
async def test_a_damaged_record_is_made_afresh(text, server, connect, ask):
    await ask(models := connect(server))
    [file] = (models.settings.home / "replacements").iterdir()
    file.write_text(text)
    assert (await ask(connect(server))).content == BEST


async def test_doctor_replaces_defaults_and_lists_ids_for_named_models(server, settings_for, meter):
    [row] = await health.check(settings_for(server, NVIDIA_MODELS=server.retired[0]), meter)
    assert (row.ok, BEST in row.fix) == (False, True)
    rows = await health.check(settings_for(server), meter)
    assert [(row.name, row.ok) for row in rows][2:] == [(f"nvidia:{BEST}", True)]
