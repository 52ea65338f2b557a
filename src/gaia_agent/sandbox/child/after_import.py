"""Adjusts a library when code first imports it, so that none has to be loaded ahead."""

import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

Adjustments = dict[str, Callable[[Any], None]]


def adjust_after_import(adjustments: Adjustments) -> None:
    sys.meta_path.insert(0, _AdjustingFinder(adjustments))


class _AdjustingFinder:
    def __init__(self, adjustments: Adjustments) -> None:
        self._adjustments = adjustments

    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        if name not in self._adjustments or not (spec := PathFinder.find_spec(name, path)):
            return None
        loader: Any = spec.loader
        load = loader.exec_module

        def load_and_adjust(module: ModuleType) -> None:
            load(module)
            self._adjustments[name](module)

        loader.exec_module = load_and_adjust
        return spec
