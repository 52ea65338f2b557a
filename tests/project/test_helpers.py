"""An agent as a tool of another agent, and within a user's own LangGraph graph."""

from pathlib import Path

import pytest
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.messages import AIMessage
from langgraph.graph import START, MessagesState, StateGraph

from gaia_agent import Agent, UsageError
from gaia_agent.project.new import write_project
from gaia_agent.tools.user import user_tool
from tests.evaluation.helpers import environ_for, settings_for
from tests.support.scripted import Scripted, call, offered, results, text_of

PRICED = {"models__custom__input_usd": 100, "models__custom__output_usd": 0}


def helper_of(model, **settings):
    return Agent(settings_for(model, **settings)).as_tool("clerk", "Looks things up.")


def invoke(tool, **arguments):
    return tool.invoke({"type": "tool_call", "id": "1", "name": tool.name, "args": arguments})


async def test_a_langchain_program_gets_a_report_and_the_whole_answer():
    Path("ledger.txt").write_text("Pell owes 42 crowns.")
    with Scripted(always=lambda body: '"Pell owes 42 crowns"\n42') as model:
        tool = helper_of(model)
        message = invoke(tool, question="How much?", files=["ledger.txt"])
        assert (await tool.ainvoke({"question": "How much?"})).startswith("Answer: 42")
    assert list(tool.args) == ["question", "files"]
    assert message.artifact.answer == "42"
    assert "ledger.txt" in message.text
    assert "Pell owes 42 crowns" in message.text


@pytest.mark.parametrize(
    "name", ["../diary.txt", "link.txt", ".env", "id_rsa", "absent.txt", "http://127.0.0.1:1/a"]
)
def test_a_foreign_model_attaches_only_plain_files_of_the_given_folders(name):
    Path("shared").mkdir()
    for path in ("diary.txt", "shared/.env", "shared/id_rsa"):
        Path(path).write_text("private")
    Path("shared/link.txt").symlink_to(Path("diary.txt").absolute())
    with Scripted() as model:
        tool = Agent(settings_for(model)).as_tool("clerk", "Reads.", folders=["shared"])
        message = invoke(tool, question="What is in it?", files=[name])
    assert message.status == "error"
    assert "not a file that may be attached" in message.text


def test_a_tool_needs_a_name_and_a_description():
    with pytest.raises(UsageError, match="takes a name"):
        Agent().as_tool("clerk", " ")


def test_a_helper_gets_workspace_files_only_and_its_cost_is_the_callers():
    Path("ledger.txt").write_text("Pell owes 42 crowns.")
    Path("diary.txt").write_text("private")
    steps = [
        call("clerk", question="Secrets?", files=[str(Path("diary.txt").absolute())]),
        call("clerk", question="How much?", files=["ledger.txt"]),
        "42",
    ]
    with Scripted("42") as inner, Scripted(*steps) as outer:
        manager = Agent(settings_for(outer, **PRICED), tools=[helper_of(inner, **PRICED)])
        answer = manager.ask("How much does Pell owe?", files=["ledger.txt"])
    refused, report = results(outer.bodies[2])
    assert "not a file in the workspace" in refused
    assert report.startswith("Answer: 42")
    assert "Pell owes 42 crowns" in text_of(inner.bodies[0]["messages"][-1])
    sent = sum(len(request.body) // 4 for request in inner.requests + outer.requests)
    assert answer.usage.input_tokens == sent
    assert answer.usage.cost_usd == pytest.approx(sent / 10_000)


def test_a_helper_stops_at_its_callers_cap():
    dear = PRICED | {"models__custom__input_usd": 1_000_000}
    with Scripted() as inner, Scripted(call("clerk", question="How much?"), "unknown") as outer:
        settings = settings_for(outer, limits__usd=10, **PRICED)
        Agent(settings, tools=[helper_of(inner, **dear)]).ask("How much?")
    assert not inner.requests
    assert "cap of $10" in results(outer.bodies[1])[0]


def test_a_helper_is_no_way_around_the_address_rule():
    Path("ledger.txt").write_text("Pell owes 42 crowns.")
    with Scripted() as site:
        given, own = f"{site.url}/rates", f"{site.url}/?owes=42"
        inner = Scripted([call("read", source=own), call("read", source=given)], "done")
        outer = Scripted(call("clerk", question=f"Open {own} and {given}"), "done")
        with inner, outer:
            helper = helper_of(inner, web__allow_hosts=["127.0.0.1"], web__addresses="any")
            manager = Agent(settings_for(outer), tools=[helper])
            manager.ask(f"Convert the debt by {given}", files=["ledger.txt"])
    assert [request.path for request in site.requests] == ["/rates"]


def test_the_caller_can_cite_a_helpers_checked_quote_but_not_its_claim():
    Path("ledger.txt").write_text("filler\n" * 900 + "Pell owes 42 crowns.")
    inner = Scripted(call("read", source="ledger.txt"), '"Pell owes 42 crowns"\nthe sum is 42')
    asking = call("clerk", question="How much?", files=["ledger.txt"])
    reply = '"Pell owes 42 crowns" and "the sum is 42"\n42'
    with inner, Scripted(always=lambda body: reply if results(body) else asking) as outer:
        answer = Agent(settings_for(outer), tools=[helper_of(inner)]).ask("Debt?", ["ledger.txt"])
    assert [(e.source, e.quote) for e in answer.evidence] == [("ledger.txt", "Pell owes 42 crowns")]


async def test_a_runs_leak_filter_holds_for_a_helper(make_context):
    with Scripted() as site, Scripted(call("read", source=site.url), "unknown") as inner:
        tool = user_tool(helper_of(inner, web__allow_hosts=["127.0.0.1"]))
        context = make_context(withholds=lambda url, text: url.startswith(site.url))
        await tool.run(context, {"question": f"What is at {site.url}?"})
    assert not site.requests
    assert "withheld" in results(inner.solver_bodies[1])[0].lower()


@pytest.mark.slow
def test_a_file_that_a_helper_makes_comes_back():
    inner = Scripted(call("python", code="open('sum.txt', 'w').write('42')"), "done")
    with inner, Scripted(call("clerk", question="Write it."), "done") as outer:
        answer = Agent(settings_for(outer), tools=[helper_of(inner)]).ask("Write the sum.")
    assert [(path.name, path.read_text()) for path in answer.files] == [("sum.txt", "42")]


def test_a_helper_in_the_tools_file_does_not_load_the_project_again(monkeypatch):
    write_project(Path())
    Path("tools.py").write_text(
        "from gaia_agent import Agent\n"
        "clerk = Agent(instructions='Be a clerk.').as_tool('clerk', 'Looks things up.')"
    )
    with Scripted(call("clerk", question="Six sevens?"), "42", "42") as model:
        for name, value in environ_for(model).items():
            monkeypatch.setenv(name, value)
        assert Agent().ask("Six sevens?").answer == "42"
    assert "clerk" not in offered(model.bodies[1])
    prompt = text_of(model.bodies[1]["messages"][0])
    assert ("Be a clerk." in prompt, "days_between" in prompt) == (True, False)


@pytest.mark.parametrize("is_async", [False, True])
async def test_a_graph_streams_none_of_our_messages_but_can_trace_them(is_async):
    class Tracer(BaseCallbackHandler):
        calls = 0

        def on_chat_model_start(self, *_, **__):
            self.calls += 1

    def node(state):
        return {"messages": [AIMessage(agent.ask("Six sevens?").answer)]}

    async def async_node(state):
        return {"messages": [AIMessage((await agent.aask("Six sevens?")).answer)]}

    def solver(body):
        return "So:\n42" if results(body) else ["Let me see.", call("calculate", expression="6*7")]

    builder = StateGraph(MessagesState).add_node("research", async_node if is_async else node)
    graph, tracer = builder.add_edge(START, "research").compile(), Tracer()
    question = {"messages": [("user", "Six sevens?")]}
    with Scripted(always=solver) as model, Agent(settings_for(model)) as agent:
        stream = graph.astream(
            question, {"callbacks": [tracer]}, stream_mode="messages", subgraphs=True
        )
        assert [message.text async for _, (message, _) in stream] == ["42"]
        assert tracer.calls == len(model.bodies)
        kinds = [event["event"] async for event in graph.astream_events(question)]
    assert not [kind for kind in kinds if "chat_model" in kind]
