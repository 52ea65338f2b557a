"""What the server remembers for each browser tab."""

import copy
from collections.abc import Callable
from typing import Generic, TypeVar

from gaia_agent.ui.access.visitor import Visitor

T = TypeVar("T")

_MOST_TABS = 200


class BrowserTabs(Generic[T]):
    """A reload makes a new browser tab, which starts from `inherit` of the visitor's last one."""

    def __init__(self, new: Callable[[], T], inherit: Callable[[T], T] = copy.copy) -> None:
        self._new = new
        self._inherit = inherit
        self._tabs: dict[tuple[str, str | None], T] = {}  # the last used is last

    def of(self, visitor: Visitor) -> T:
        key = (visitor.key, visitor.tab)
        if key in self._tabs:
            tab = self._tabs.pop(key)
        else:
            own = [tab for (owner, _), tab in self._tabs.items() if owner == visitor.key]
            tab = self._inherit(own[-1]) if own else self._new()
        self._tabs[key] = tab
        if len(self._tabs) > _MOST_TABS:
            del self._tabs[next(iter(self._tabs))]
        return tab

    def all(self) -> list[T]:
        return list(self._tabs.values())

    def clear(self) -> None:
        self._tabs.clear()
