"""A file as `find` and `about` take it: plain text to search, and a better text to show."""

from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass

from gaia_agent.common.document import Document


@dataclass(eq=False)
class SearchedFile:
    """`improve` gives the same parts with the given pages laid out, and with short links."""

    document: Document
    url: str = ""
    may_be_cached: bool = False
    improve: Callable[[Sequence[int]], Awaitable[Document]] | None = None

    async def for_showing(self, pages: Sequence[int] = ()) -> Document:
        return await self.improve(pages) if self.improve else self.document
