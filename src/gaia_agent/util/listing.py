"""A long list of names, short enough for a message."""

from collections.abc import Sequence


def listing(names: Sequence[str], most: int = 5) -> str:
    """The first few names, and a count of the rest."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
