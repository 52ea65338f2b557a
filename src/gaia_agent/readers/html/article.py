"""Divides a page into its main text and the regions around it, such as menus and comments.

It errs on the side of the main text: a doubtful block inside the article stays there.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from gaia_agent.readers.html.tree import BLOCKS, HEADINGS, NOT_TEXT, Element

COMMENTS, RELATED, MENUS, HIDDEN = "comments", "related links", "menus", "hidden text"
_OTHER = "other"  # any other region outside the main text

_WORDS = {
    COMMENTS: "comment comments commentlist disqus replies respond",
    RELATED: "related recommend recommended recommendations popular trending recirc recirculation "
    "outbrain taboola teaser teasers",
    MENUS: "nav navbar navigation navbox menu breadcrumb breadcrumbs masthead toolbar",
    _OTHER: "aside sidebar footer rail share sharing social promo newsletter subscribe signup ad "
    "ads advert advertisement advertising sponsor sponsored cookie cookies consent gdpr modal "
    "popup dialog banner complementary contentinfo",
}
_NAMES = {name: set(words.split()) for name, words in _WORDS.items()}
# A class such as `has-sidebar` or `tag-comments` describes the element, and does not name it.
_WORD = re.compile(r"\b(?:has|no|with|without|tag|category)[-_]\S+|[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_RANKS = [*_WORDS, ""]
_PARAGRAPH = 50  # bytes of text from which a block counts as prose
_ARTICLE = 500  # bytes of prose below which a page has no article
_TEASER = 700
_WRITTEN = {"p", "li", "dt", "dd"}  # prose however short, as in verse or a recipe
_MEASURED = BLOCKS | set(HEADINGS) | {"td", "th", "table", "ul", "ol", "pre", "blockquote"}


@dataclass(slots=True)
class _Size:
    """In bytes of UTF-8, which weighs scripts more evenly than characters do."""

    text: int = 0
    links: int = 0
    prose: int = 0


@dataclass(frozen=True)
class Layout:
    main: list[Element]
    regions: dict[str, list[Element]]  # by name; they may lie inside the main text's elements


def layout_of(root: Element, hidden: set[Element]) -> Layout:
    page = _PageSplitter(root, hidden)
    return Layout(page.main(), page.regions)


@lru_cache(maxsize=4096)
def _region_name(names: str) -> str:
    """From an element's tag, role, id and classes."""
    words = " ".join(_WORD.findall(names)).lower().split()
    return next((name for name, own in _NAMES.items() if not own.isdisjoint(words)), "")


class _PageSplitter:
    def __init__(self, root: Element, hidden: set[Element]) -> None:
        self._root = root
        self._hidden = hidden
        self._sizes: dict[Element, _Size] = {}
        self._children: dict[Element, list[Element]] = {}  # the nearest blocks
        self._tables = {table for table in root.iter("table") if _holds_data(table)}
        self._measure_block(root, linked=False, data=False)
        self._names = {e: name for e in self._sizes if (name := self._name(e))}
        marked = [*root.iter("main"), *root.iterfind(".//*[@itemprop='articleBody']")]
        self._around_main = {e for own in marked for e in (own, *own.iterancestors())}
        comments = sum(self._sizes[e].prose for e in self._outermost(root, COMMENTS))
        self._prose = self._sizes[root].prose - comments
        self._scores: dict[Element, float] = {}
        self._kept: dict[Element, int] = {}  # the text that is in no region
        self.regions: dict[str, list[Element]] = defaultdict(list)
        self._prose_so_far = 0
        self._paragraphs = Counter(paragraph.getparent() for paragraph in root.iter("p"))
        self._score(root)

    def main(self) -> list[Element]:
        best = core = self._core()
        if self._scores[core] < _ARTICLE:
            return [self._root]
        for parent in core.iterancestors():
            if parent in self._kept and self._belongs(parent, core):
                best = parent
        inside = {best, *best.iterancestors()}
        before = self._from_title(best, inside)
        taken = {best, *before}
        outer = []
        for table in (e for e in self._root.iter("table") if e in self._tables and e in self._kept):
            size = self._sizes[table]
            is_new = table not in inside and taken.isdisjoint(table.iterancestors())
            if is_new and table not in taken and size.links * 10 < size.text * 9:
                outer.append(table)
                taken.add(table)
        return [*before, best, *outer]

    def _core(self) -> Element:
        """The best-scoring element, or the marked article in it if that has under half its text."""
        best = max(self._scores, key=self._scores.__getitem__)
        titled = (e for e in best.iter("article") if e.find(".//h1") is not None)
        marked = list(titled) or best.findall(".//*[@itemprop='articleBody']")
        if len(marked) == 1 and self._scores.get(marked[0], 0) > 2 * _ARTICLE:
            return marked[0] if self._kept[marked[0]] * 2 < self._kept[best] else best
        return best

    def _belongs(self, parent: Element, best: Element) -> bool:
        """Whether to include this ancestor: it adds little text, or is marked as the content."""
        if parent.get("id") == "mw-content-text":
            return True
        marked = parent.tag in ("article", "main") or parent.get("role") == "main"
        return self._kept[parent] < self._kept[best] * (1.4 if marked else 1.1)

    def _from_title(self, best: Element, path: set[Element]) -> list[Element]:
        """The headline above the main text and what lies between them, such as a byline."""
        found: list[Element] = []
        if best.find(".//h1") is not None:
            return found
        room = max(1000, self._kept[best] / 4)
        for own in (best, *best.iterancestors()):
            for sibling in own.itersiblings(preceding=True):
                if sibling in self._kept and sibling not in path:
                    found.insert(0, sibling)
                    if (room := room - self._kept[sibling] - 1) < 0:
                        return []
                    if next(sibling.iter("h1"), None) is not None:
                        return found
        return []

    def _measure_block(self, block: Element, *, linked: bool, data: bool) -> None:
        data = data or block in self._tables or block.tag == "pre"
        plain: list[str] = []
        links: list[str] = []
        children = self._children[block] = []
        self._gather(block, links if linked else plain, links, children, data)
        size = self._sizes[block] = _Size(links=_length(links))
        size.text = size.links + _length(plain)
        long = size.text >= _PARAGRAPH and block.tag not in ("noscript", "form")
        is_prose = (long or block.tag in _WRITTEN) and size.links * 2 < size.text
        size.prose = size.text if is_prose else (size.text - size.links) * data
        for child in map(self._sizes.__getitem__, children):
            size.text += child.text
            size.links += child.links
            size.prose += child.prose

    def _gather(
        self, element: Element, own: list[str], links: list[str], blocks: list[Element], data: bool
    ) -> None:
        """Adds the inline text to `own` or `links`, and measures the blocks that it meets."""
        own.append(element.text or "")
        for child in element:
            own.append(child.tail or "")
            tag = child.tag
            if tag in _MEASURED or "-" in tag:
                blocks.append(child)
                self._measure_block(child, linked=own is links, data=data)
            elif tag not in NOT_TEXT and tag != "iframe":
                is_link = (
                    child.get("href") is not None if tag == "a" else tag in ("button", "option")
                )
                self._gather(child, links if is_link else own, links, blocks, data)

    def _name(self, element: Element) -> str:
        if element.tag in ("html", "body", "td", "th", "tr", "pre", *HEADINGS):
            return ""
        if element in self._hidden:
            return HIDDEN
        get = element.get
        # An id that is made from a heading, such as `comments` in a manual, names a section.
        own_id = "" if element.tag == "section" and not get("class") else get("id", "")
        named = _region_name(f"{element.tag} {get('role', '')} {get('class', '')}")
        return min(named, _region_name(own_id), key=_RANKS.index) if own_id else named

    def _outermost(self, parent: Element, name: str) -> Iterator[Element]:
        for child in self._children[parent]:
            if self._names.get(child) == name and not self._has_title(child):
                yield child
            else:
                yield from self._outermost(child, name)

    def _has_title(self, element: Element) -> bool:
        return element in self._around_main or element.find(".//h1") is not None

    def _region(self, element: Element) -> str:
        """Its region, or empty if it holds the article, as a `sidebar-left` wrapper may."""
        name, size = self._names.get(element, ""), self._sizes[element]
        if name == COMMENTS and not self._has_title(element):
            # Comments with no article before them are the main text.
            return name if self._prose_so_far > 4 * _PARAGRAPH or not size.prose else ""
        titled = size.prose > _ARTICLE and self._has_title(element)
        return "" if titled or size.prose * 2 > self._prose else name

    def _score(self, element: Element, weight: float = 1) -> tuple[float, int]:
        """Prose counts for an element and other text against it. Also gives the text it keeps."""
        size, name = self._sizes[element], self._region(element)
        if name == COMMENTS or (name and self._is_apart(element, name)):
            self.regions[MENUS if name == _OTHER else name].append(element)
            return 0, 0
        weight = 0.3 if name else weight
        score, kept, before = _worth(size), size.text, self._prose_so_far
        for child in self._children[element]:
            child_score, child_kept = self._score(child, weight)
            score += child_score - _worth(self._sizes[child])
            kept += child_kept - self._sizes[child].text
        is_content = not name and self._names.get(element) != COMMENTS
        own = size.prose - sum(self._sizes[child].prose for child in self._children[element])
        self._prose_so_far = self._prose_so_far + own if is_content else before
        if size.text < _TEASER and element.tag != "p" and self._has_headline_link(element):
            score = min(score, 0)
        self._scores[element], self._kept[element] = score * weight, kept
        return -0.1 * kept if name else score, kept  # shown only if the main text surrounds it

    def _is_apart(self, region: Element, name: str) -> bool:
        """Whether to leave a region out even where it lies inside the main text."""
        size = self._sizes[region]
        if name == HIDDEN:
            return size.text > 2 * _PARAGRAPH
        among_paragraphs = self._paragraphs[region.getparent()] > 2 and size.text < 3 * _ARTICLE
        return size.links * 2 > size.text > size.prose * 2 and not among_paragraphs

    def _has_headline_link(self, element: Element) -> bool:
        """Whether it holds a block that is all link, as the teaser for another article does."""
        sizes = map(self._sizes.__getitem__, self._children[element])
        return any(size.links > 15 and size.links > 0.7 * size.text for size in sizes)


def _length(texts: list[str]) -> int:
    return len(" ".join("".join(texts).split()).encode()) if texts else 0


def _worth(size: _Size) -> float:
    return size.prose - 0.7 * (size.text - size.prose)


def _holds_data(table: Element) -> bool:
    """Whether a table holds data, rather than lays out the page."""
    if table.get("role") == "presentation" or table.find(".//table") is not None:
        return table.find("*/tr/th") is not None or table.find("tr/th") is not None
    return table.find(".//th") is not None or table.find(".//tr/td[2]") is not None
