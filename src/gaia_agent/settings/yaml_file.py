"""YAML as a settings file needs it: no key twice, and secrets as they were typed."""

import json
import re
from typing import Any

import yaml

_SECRET_LEAF = r"(?:\w+_)?(?:key|token)|password|credentials_json"
_SECRET_SETTING = re.compile(
    rf"(?!.*\.parameters\.).*\.(?:{_SECRET_LEAF})|mcp\.servers\.[^.]+\.(?:env|headers)\..+"
)
# A secret that starts with a character to which YAML gives a meaning.
_MARKED_SECRET = re.compile(
    rf"^( {{0,40}}(?:\w{{1,40}}\.){{0,4}}(?:{_SECRET_LEAF}): {{1,40}})"
    r"((?:[\[\]{}*&!@%`,]|#\S|[|>][-+\d]{0,2}[^-+\d\s]).{0,9999})$",
    re.MULTILINE,
)
_TEXT, _NOTHING = "tag:yaml.org,2002:str", "tag:yaml.org,2002:null"


class _Loader(getattr(yaml, "CSafeLoader", yaml.SafeLoader)):  # type: ignore[misc]
    """Refuses a key that is given twice, where PyYAML would silently drop the first."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> Any:
        seen = set()
        for key, _ in node.value:
            if (name := str(key.value)) in seen:
                raise yaml.MarkedYAMLError(None, None, f"{name} is given twice", key.start_mark)
            seen.add(name)
        return super().construct_mapping(node, deep)


def is_secret_setting(key: str) -> bool:
    return bool(_SECRET_SETTING.fullmatch(key[:500]))


def parse_yaml(text: str) -> Any:
    loader = _Loader(_MARKED_SECRET.sub(lambda line: _quote_secret(line, text), text))
    try:
        if (root := loader.get_single_node()) is None:
            return None
        _tag_secrets_as_text(root, "", set())
        return loader.construct_document(root)
    finally:
        loader.dispose()


def _quote_secret(line: re.Match[str], text: str) -> str:
    value = line[2].partition(" #")[0].rstrip()
    is_anchor = value.startswith("&") and " " in value
    is_alias = value.startswith("*") and f"&{value[1:]} " in text
    return line[0] if is_anchor or is_alias else line[1] + json.dumps(value, ensure_ascii=False)


def _tag_secrets_as_text(node: yaml.Node, key: str, seen: set[int]) -> None:
    """Otherwise `0123` would be the octal number 83, and `no` would be False."""
    if isinstance(node, yaml.ScalarNode) and node.tag != _NOTHING and is_secret_setting(key):
        node.tag = _TEXT
    elif isinstance(node, yaml.MappingNode) and id(node) not in seen:
        seen.add(id(node))  # an alias can make a mapping hold itself
        for name, inner in node.value:
            _tag_secrets_as_text(inner, f"{key}.{name.value}".lstrip("."), seen)
