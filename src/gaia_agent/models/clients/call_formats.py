"""Rewrites the tool-call markup of open models into the `<tool_call>` forms of Qwen."""

import ast
import json
import re
from functools import partial
from typing import Any

_FLAGS = re.DOTALL
_BAR = "[|｜]"
# Each has the groups `name` and `arguments`, which are JSON.
_NAME_AND_JSON = [
    # MiroThinker
    r"<use_mcp_tool>(?:(?!<use_mcp_tool>).)*?<tool_name>\s*(?P<name>[\w.-]+)\s*</tool_name>\s*"
    r"(?:<arguments>(?P<arguments>.*?)(?:</arguments>\s*)?)?(?:</use_mcp_tool>|\Z)",
    # Kimi
    r"<\|tool_call_begin\|>\s*(?P<name>[\w.-]+)(?::\d+)?\s*<\|tool_call_argument_begin\|>"
    r"(?P<arguments>.*?)(?:<\|tool_call_end\|>|\Z)",
    # DeepSeek V3 and R1
    rf"<{_BAR}tool▁call▁begin{_BAR}>(?:function<{_BAR}tool▁sep{_BAR}>)?(?P<name>[\w.-]+)\s*"
    rf"(?:<{_BAR}tool▁sep{_BAR}>|```json)(?P<arguments>.*?)(?:```)?(?:<{_BAR}tool▁call▁end{_BAR}>|\Z)",
]
# Each has the groups `name` and `pairs`, beside the pattern of one key and value.
_NAME_AND_PAIRS = {
    # GLM
    r"<tool_call>\s*(?P<name>[\w.-]+)\s*(?=<)(?P<pairs>(?:<arg_key>.*?)?)(?:</tool_call>|\Z)": (
        r"<arg_key>([^<]*)</arg_key>\s*<arg_value>"
    ),
    # MiniMax, and DeepSeek's later models
    r'<(?:｜DSML｜)?invoke name="(?P<name>[\w.-]+)">(?P<pairs>.*?)(?:</(?:｜DSML｜)?invoke>|\Z)': (
        r'<(?:｜DSML｜)?parameter name="([\w-]+)"[^<>]*>'
    ),
}
_VALUE_END = re.compile(r"</arg_value>|</｜DSML｜parameter>")
_WRAPPERS = re.compile(
    rf"<\|tool_calls_section_(?:begin|end)\|>|<{_BAR}tool▁calls▁(?:begin|end){_BAR}>"
    r"|</?(?:minimax:tool_call|(?:｜DSML｜)?(?:function_calls|tool_calls))>"
)
# Nemotron and Granite open a JSON list with a tag of their own.
_OTHER_TAG = re.compile(r"<(/?)TOOLCALL>|<\|tool_call\|>")
_PYTHON_MARKS = re.compile(r"<\|(?:python|tool_call)_(?:start|end)\|>")


def normalise(text: str, names: set[str]) -> str:
    """`names` are the tools on offer, which alone count in the unmarked Python form."""
    for pattern in _NAME_AND_JSON:
        text = re.sub(pattern, lambda m: _call(m["name"], m["arguments"] or ""), text, flags=_FLAGS)
    for pattern, key in _NAME_AND_PAIRS.items():
        text = re.sub(pattern, partial(_from_pairs, key), text, flags=_FLAGS)
    text = _OTHER_TAG.sub(lambda tag: f"<{tag[1] or ''}tool_call>", _WRAPPERS.sub("", text))
    return _from_python(_PYTHON_MARKS.sub("", text).strip(), names) or text


def _call(name: str, body: str) -> str:
    return f"<tool_call><function={name}>{body.strip()}</function></tool_call>"


def _from_pairs(key: str, found: re.Match[str]) -> str:
    pairs = re.sub(key, r"<parameter=\1>", found["pairs"], flags=_FLAGS)
    return _call(found["name"], _VALUE_END.sub("</parameter>", pairs))


def _from_python(text: str, names: set[str]) -> str:
    """Llama's `[search(query="x")]`, when it is the whole reply. Nothing is evaluated."""
    if not re.match(r"\[\s*\w+\(", text):
        return ""
    try:
        calls: Any = ast.parse(text, mode="eval").body
        if any(call.func.id not in names or call.args for call in calls.elts):
            return ""
        return "".join(
            _call(
                call.func.id, json.dumps({k.arg: ast.literal_eval(k.value) for k in call.keywords})
            )
            for call in calls.elts
        )
    except (SyntaxError, ValueError, TypeError, AttributeError, RecursionError, MemoryError):
        return ""
