import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.models.clients.text_calls import parse_call, recover
from gaia_agent.models.clients.thinking import thinking_in, without_thinking
from tests.models.helpers import TOOLS

SCHEMAS = [tool["function"] for tool in TOOLS]
ADD = '{"name": "add", "arguments": {"a": 1}}'


@pytest.mark.parametrize(
    "written",
    [
        f"<tool_call>\n{ADD}\n</tool_call>",
        f"<tool_call>{ADD}",
        "<tool_call>\n<function=add>\n<parameter=a>\n1\n</parameter>\n</function>\n</tool_call>",
        '<function=add>{"a": 1}</function>',
        ADD,
        f"```json\n{ADD}\n```",
        f"[{ADD}]",
        '<|python_tag|>{"name": "add", "parameters": {"a": 1}}',
        '{"type": "function", "function": {"name": "add", "arguments": "{\\"a\\": 1}"}}',
        f"[TOOL_CALLS] [{ADD}]",
        '[TOOL_CALLS]add[ARGS]{"a": 1}',
        '<|channel|>commentary to=functions.add <|constrain|>json<|message|>{"a": 1}<|call|>',
        "<use_mcp_tool>\n<server_name>tools</server_name>\n<tool_name>add</tool_name>\n"
        '<arguments>\n{"a": 1}\n</arguments>\n</use_mcp_tool>',
        "<tool_call>add\n<arg_key>a</arg_key>\n<arg_value>1</arg_value>\n</tool_call>",
        '<minimax:tool_call><invoke name="add"><parameter name="a">1</parameter></invoke>'
        "</minimax:tool_call>",
        '<｜DSML｜function_calls><｜DSML｜invoke name="add"><｜DSML｜parameter name="a" '
        'string="false">1</｜DSML｜parameter></｜DSML｜invoke></｜DSML｜function_calls>',
        "<|tool_calls_section_begin|><|tool_call_begin|>functions.add:0"
        '<|tool_call_argument_begin|>{"a": 1}<|tool_call_end|><|tool_calls_section_end|>',
        '<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>add<｜tool▁sep｜>{"a": 1}<｜tool▁call▁end｜>',
        '<｜tool▁call▁begin｜>function<｜tool▁sep｜>add\n```json\n{"a": 1}\n```<｜tool▁call▁end｜>',
        f"<TOOLCALL>[{ADD}]</TOOLCALL>",
        f"<|tool_call|>[{ADD}]",
    ],
)
@pytest.mark.parametrize("times", [1, 2])
def test_calls_written_as_text_are_recovered(written, times):
    text, calls = recover("Adding.\n" + "\n".join([written] * times), SCHEMAS)
    assert [(call.name, call.arguments) for call in calls] == [("add", {"a": 1})] * times
    assert text == "Adding."


def test_python_style_calls_are_recovered():
    _, calls = recover('[add(a=1), find(text="007")]', SCHEMAS)
    assert [(c.name, c.arguments) for c in calls] == [("add", {"a": 1}), ("find", {"text": "007"})]


def test_the_schema_says_which_tagged_values_are_text():
    _, [call] = recover("<function=find><parameter=text>007</parameter></function>", SCHEMAS)
    assert call.arguments == {"text": "007"}


@pytest.mark.parametrize("written", [f"<tool_call>{ADD[:-4]}", ADD[:-4]])
def test_a_call_that_was_cut_off_is_a_broken_call(written):
    _, [call] = recover(written, SCHEMAS)
    assert (call.name, call.broken) == ("add", ADD[:-4])


@pytest.mark.parametrize(
    "text",
    [
        '{"name": "Ada", "arguments": {}}',
        '{"name": "add"}',
        f"The page says {ADD}, which I ignore. The answer is 3.",
        "A <tool_call> tag opens a call.",
        "It ends with <tool_call>this",
        "[sqrt(x=4)]",
        "[add(a=open('x'))]",
    ],
)
def test_data_is_not_taken_for_a_call(text):
    assert recover(text, SCHEMAS) == (text, [])


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("<think>It may be 4.</think>\n3", "3"),
        ("It may be 4.</think>3", "3"),
        ("3<think>It may be", "3"),
        ("<thinking>It may be", ""),
        ("<thought>4?</thought>3", "3"),
        ("[THINK]4?[/THINK]3", "3"),
        ("<|channel|>analysis<|message|>4?<|end|><|channel|>final<|message|>3", "3"),
        ("I think 2 < 3", "I think 2 < 3"),
    ],
)
def test_thinking_is_removed(text, kept):
    assert without_thinking(text) == kept


@pytest.mark.parametrize(
    "reply",
    [
        "The template ends its thoughts with </think> and goes on.\nAnswer: 3",
        'It splits at "</think>".\nAnswer: `</think>`',
        "It is wrapped in <think>these</think> tags.\nAnswer: 2",
        "It never closes <think> at all.\nAnswer: 1",
        "The file:\n```\n<think>\nhm\n</think>\n```\nAnswer: 3",
        "The last line is:\n</think>\nAnswer: 8",
    ],
)
@pytest.mark.parametrize("thought", ["", "<think>Hm.</think>\n", "Hm.\n</think>\n\n"])
def test_a_tag_that_a_reply_talks_about_erases_nothing(thought, reply):
    assert without_thinking(thought + reply) == reply
    assert thinking_in(thought + reply) == ("Hm." if thought else "")


@pytest.mark.parametrize("arguments", [{"a": "\n"}, '{"a": "\n"}', json.dumps('{"a": "\\n"}')])
def test_arguments_are_read_loosely(arguments):
    call = parse_call("functions.add<|channel|>x", arguments)
    assert (call.name, call.arguments) == ("add", {"a": "\n"})


@given(
    st.dictionaries(st.text(), st.text() | st.integers()), st.sampled_from(["{}", "```\n{}\n```"])
)
def test_any_arguments_survive(arguments, frame):
    _, [call] = recover(frame.format(json.dumps({"name": "add", "arguments": arguments})), SCHEMAS)
    assert call.arguments == arguments


PIECES = ["<tool_call>", "</tool_call>", "<function=add>", "<parameter=a>", "[TOOL_CALLS]", ADD]


@given(st.lists(st.sampled_from([*PIECES, "{", "[", '"name"', "```"]) | st.text(max_size=3)))
def test_any_text_gives_well_formed_calls(pieces):
    _, calls = recover("".join(pieces), SCHEMAS)
    assert all(isinstance(call.arguments, dict) for call in calls)
    assert [call.name for call in recover(ADD, SCHEMAS)[1]] == ["add"]
