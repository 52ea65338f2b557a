"""The built-in tools, in the order that the model sees them."""

from importlib import import_module
from importlib.util import find_spec

from gaia_agent.tools.tool import Tool

_NAMES = "read search wikipedia python calculate look listen watch chess browse".split()


def built_in() -> list[Tool]:
    modules = {name: f"gaia_agent.tools.{name}" for name in _NAMES}
    return [getattr(import_module(path), name) for name, path in modules.items() if find_spec(path)]
