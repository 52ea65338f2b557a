import pytest

from gaia_agent.errors import UsageError
from tests.support.scripted import call, results, text_of
from tests.support.server import Reply, Server
from tests.support.web import OFFLINE


def test_no_tool_reaches_the_web(scripted, sales):
    def atlas() -> str:
        """Looks a town up."""
        return "Pell lies north."

    with Server(lambda request: "<p>Pell</p>") as site:
        calls = [
            call("read", source=f"{site.url}/a"),
            call("python", code=f"print(read('{site.url}/b'))"),
            call("search", queries=["Pell"]),
            call("atlas"),
            call("read", source="sales.csv"),
        ]
        settings = OFFLINE | {"web.searxng_url": site.url}
        agent, server = scripted(calls, "Pell", settings=settings, tools=[atlas])
        agent.ask(f"Where? See {site.url}/a and {site.url}/b", [sales], files_only=True)
    read, from_code, search, own, attached = results(server.bodies[1])
    assert site.requests == []
    assert "The web is off" in read
    assert "The web is off" in from_code
    assert "There is no tool" in search
    assert "There is no tool" in own
    assert "Orrin" in attached
    assert "nothing but the attachments" in text_of(server.bodies[0]["messages"][0])


def test_it_needs_a_file_which_an_earlier_turn_may_have_given(scripted, sales):
    agent, _ = scripted("Pell", "Orrin")
    chat = agent.conversation()
    with pytest.raises(UsageError, match="none is attached"):
        chat.ask("Where?", files_only=True)
    chat.ask("Where?", [sales])
    assert chat.ask("And the other?", files_only=True).answer == "Orrin"


def test_a_resumed_question_stays_off_the_web(scripted, sales):
    agent, server = scripted(Reply({"error": {"message": "no"}}, 400), "Pell")
    chat = agent.conversation()
    assert chat.ask("Where?", [sales], files_only=True).status == "failed"
    assert chat.ask("Where?").answer == "Pell"
    assert "nothing but the attachments" in text_of(server.bodies[1]["messages"][0])
