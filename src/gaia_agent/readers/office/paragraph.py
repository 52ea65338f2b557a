"""A paragraph's text, with its formatting noted after it, so that sentences stay whole."""

import re
from collections.abc import Sequence

from gaia_agent.readers.office import symbols
from gaia_agent.readers.office.colours import describe_colour
from gaia_agent.readers.office.equations import from_field

_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_ROMAN |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}


class Paragraph:
    """A `plain` one is for a data frame: it notes no links, and no formatting but a strike."""

    def __init__(self, *, plain: bool = False) -> None:
        self._plain = plain
        self._runs: list[tuple[str, str, list[str]]] = []
        self.after: list[str] = []  # what is anchored here, such as a text box
        self._script = ""
        self._readings: list[str] = []

    def add_equation(self, text: str, change: str = "") -> None:
        """Adds an equation, with a space if it would run into a number, as in 2 1/3."""
        after_digit = bool(self._runs) and self._runs[-1][2][-1][-1].isdigit()
        self.add(f" {text}" if after_digit and text[:1].isdigit() else text, (), change)

    def add_reading(self, base: str, reading: str) -> None:
        """Notes the ruby text over `base`, which is itself added as any other text."""
        self._readings += [f'{base} reads "{reading}"'] if reading else []

    def add_note_mark(self, mark: str, change: str = "") -> None:
        """The mark of a footnote or comment."""
        if not self._plain:
            self.add(mark, (), change)

    def add_link(self, link: str) -> None:
        if not self._plain:
            self.after.append(f"Link: {link}")

    def add_field(self, code: str) -> None:
        """What a field's code shows and its result does not: a link's address, or an equation."""
        for url in re.findall(r'HYPERLINK\s+"(.+?)"', code):
            self.add_link(url)
        text, reading = from_field(code)
        self.add_equation(text)
        self.add_reading(text, reading)

    def add(self, text: str, look: Sequence[str] = (), change: str = "") -> None:
        """`change` is a tracked change, such as `deleted by Ann`. `look` may hold `symbols`."""
        if not text:
            return
        font = next((mark for mark in look if mark in symbols.SIGN_FONTS), "")
        if font:
            text = symbols.from_sign_font(font, text)
        script = next((mark for mark in look if mark in (symbols.RAISED, symbols.LOWERED)), "")
        if script != self._script and self._runs:
            text = symbols.script_mark(self._runs[-1][2][-1], text, script) + text
        self._script = script
        look = [mark for mark in dict.fromkeys(look) if mark not in (script, font)]
        if self._plain:
            look = [mark for mark in look if mark in ("hidden", "struck through")]
        if self._runs and self._runs[-1][:2] == (", ".join(look), change):
            self._runs[-1][2].append(text)
        else:
            self._runs.append((", ".join(look), change, [text]))

    def text(self, prefix: str = "") -> str:
        runs = [(look, change, "".join(texts)) for look, change, texts in self._runs]
        kept = [(look, text) for look, change, text in runs if not change.startswith("deleted")]
        visible = "".join(text for look, text in kept if "hidden" not in look)
        body = visible.strip() or "".join(text for _, text in kept).strip()
        remarks = [] if self._plain else self._readings.copy()
        for look, change, text in runs:
            if prefix.startswith("#"):  # headings are bold or coloured as a matter of course
                look = ", ".join(mark for mark in ("hidden", "struck through") if mark in look)
            said = change or look
            if self._plain and said != "struck through":
                continue
            if said and (words := " ".join(text.split())):
                remarks.append(
                    said if text.strip() == body and not change else f'{said}: "{words}"'
                )
        if remarks:
            body = f"{body} {{{'; '.join(remarks)}}}".lstrip()
        return "\n".join(filter(None, [body and prefix + body, *self.after]))


def colour_note(rgb: str, what: str = "colour") -> list[str]:
    """The formatting note for a colour; none for black, dark grey or white."""
    name = describe_colour(rgb.lstrip("#"))
    usual = not name.endswith(")") or name.endswith(("(black)", "(dark grey)", "(white)"))
    return [] if usual else [f"{what} {name}"]


def numeral(number: int, style: str) -> str:
    """`style` is the first of the series: 1, 01, a, A, i or I."""
    if style in ("a", "A") and number > 0:
        return chr(ord(style) + (number - 1) % 26) * min((number - 1) // 26 + 1, 30)
    if style in ("i", "I") and 0 < number < 4000:
        text = ""
        for value, letters in _ROMAN.items():
            times, number = divmod(number, value)
            text += letters * times
        return text.upper() if style == "I" else text
    return str(number).zfill(len(style))


def add_fills(cells: list[str], fills: list[str]) -> list[str]:
    """A table row with its cells' fills. A fill that they all share is said once."""
    names = ["".join(colour_note(fill, "fill")) for fill in fills]
    if len(set(names)) == 1 and names[0]:
        names = [*[""] * (len(names) - 1), f"row {names[0]}"]
    return [f"{text} {{{name}}}" if name else text for text, name in zip(cells, names, strict=True)]
