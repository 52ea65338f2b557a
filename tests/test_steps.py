"""The steps that the terminal, `gaia show`, the report and the web UI all show."""

from gaia_agent.cli.display.terminal import Terminal
from gaia_agent.common.steps import describe_event, list_steps
from gaia_agent.events import Finished, Started, ToolCall, ToolFinished, ToolStarted
from gaia_agent.tools.tool import as_material


def tool_event(kind, key, arguments=(), lane="main", **more):
    return kind(key=key, lane=lane, call=ToolCall(name=key, arguments=dict(arguments)), **more)


def test_parallel_calls_keep_their_places_and_a_stopped_one_is_not_left_running():
    history = [
        Started(question="?"),
        tool_event(ToolStarted, "slow"),
        tool_event(ToolStarted, "quick"),
        tool_event(ToolFinished, "quick", text="no", outcome="error"),
    ]
    states = [(step.title, step.state) for step in list_steps(history)]
    assert states == [("slow", "running"), ("quick", "problem")]
    ended = list_steps([*history, Finished(answer={"status": "cancelled"})])
    assert (ended[0].state, ended[0].text) == ("info", "It did not finish.")


def test_a_result_reads_the_same_in_a_trace_and_on_the_terminal(capsys):
    arguments, text = {"source": "a.pdf", "page": 2}, as_material("Plums")
    result = tool_event(ToolFinished, "read", arguments, "judge", text=text, seconds=0.24)
    step = describe_event(result)
    assert step.heading == "[judge] read (ok, 0.2 s)"
    assert step.body == "source: a.pdf\npage: 2\n\nPlums"
    Terminal()(result)
    assert capsys.readouterr().err == "  < read (0.2 s): Plums\n"
