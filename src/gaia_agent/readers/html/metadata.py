"""What a page says of itself in its title, `<meta>` elements and JSON-LD."""

import re
from collections import defaultdict

from gaia_agent.readers.html.tree import Element, text_of

# Each pattern matches the end of a metadata key, in lower case and without punctuation.
_HEADLINE_KEYS = {
    "Author": r"author|creator|byl",
    "Published": r"published(time|date|at)?|pub(lish|lication)?date|^(dc|dcterms)?(date|issued)",
    "Modified": r"modified(time|date|at)?|updated(time|at)?|lastmod|revised",
    "DOI": r"doi",
    "PDF": r"pdfurl",
}
_FOR_BROWSERS = re.compile(
    r"viewport|robots|theme|msapp|apple-|format-det|content-type|x-ua|al:|fb:"
)
_LINKED = re.compile(
    r'"(datePublished|dateModified|author)"\s*:\s*(?:(?:\[\s*)?\{[^{}]*?"name"\s*:\s*)?"([^"]+)"'
)


def metadata(root: Element) -> tuple[str, str]:
    """The few lines that stand above the main text, and all the rest."""
    pairs = _pairs(root)
    scripts = root.iterfind(".//script[@type='application/ld+json']")
    linked_data = [" ".join(text_of(script).split()) for script in scripts]
    found: dict[str, list[str]] = defaultdict(list)
    rest = []
    for key, value in pairs:
        name = _headline_name(key)
        if name and (name == "Author" or name not in found) and len(value) < 200:
            found[name].append(value)
        elif not _FOR_BROWSERS.match(key):
            rest.append(f"{key}: {value}")
    for key, value in _LINKED.findall(" ".join(linked_data)):
        found.setdefault(_headline_name(key), [value])
    titles = (e for e in root.iter("title") if next(e.iterancestors("svg"), None) is None)
    lines = {"Title": " ".join(next(map(text_of, titles), "").split())}
    lines |= {name: "; ".join(dict.fromkeys(found[name])) for name in _HEADLINE_KEYS}
    head = "\n".join(f"{name}: {value}" for name, value in lines.items() if value)
    return head, "\n".join([*rest, *linked_data])


def _pairs(root: Element) -> list[tuple[str, str]]:
    pairs = []
    for element in root.iter("meta", "time", "link"):
        key = next(
            filter(None, map(element.get, ("name", "property", "itemprop", "http-equiv"))), ""
        )
        value = element.get("content") or element.get("datetime") or ""
        if element.get("rel") in ("canonical", "alternate", "next", "prev", "license"):
            key, value = element.get("rel", ""), element.get("href", "")
        if key and value.strip():
            pairs.append((key.lower(), " ".join(value.split())))
    return list(dict.fromkeys(pairs))


def _headline_name(key: str) -> str:
    bare = re.sub(r"[\W_]", "", key.lower())
    names = (name for name, ends in _HEADLINE_KEYS.items() if re.search(f"(?:{ends})$", bare))
    return "" if bare.startswith("twitter") else next(names, "")
