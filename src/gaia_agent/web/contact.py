"""The advice to set `web.contact`, without which Wikimedia's sites may refuse every request."""

import re

from gaia_agent.settings.sections.web import WebSettings

ADVICE = (
    "Wikipedia may refuse requests that name no contact. Set web.contact (GAIA_WEB__CONTACT) to "
    "your email or web address."
)
_WIKIMEDIA = re.compile(
    r"(^|[./])(wikipedia|wikimedia|wikidata|wiktionary|wikisource|wikiquote)\.org(/|$)"
)


def is_wikimedia(host_or_url: str) -> bool:
    return bool(_WIKIMEDIA.search(host_or_url))


def is_missing(settings: WebSettings) -> bool:
    """Whether Wikipedia is in use with no contact set."""
    return not settings.contact and is_wikimedia(settings.wikipedia_url or "")
