"""The styles of an xlsx workbook, with RGB, theme and indexed colours resolved."""

from gaia_agent.readers.office.colours import INDEXED, apply_tint, describe_colour
from gaia_agent.readers.office.drawing import theme_colours
from gaia_agent.readers.office.package import Element, Package, attribute
from gaia_agent.readers.office.symbols import SIGN_FONTS
from gaia_agent.readers.sheets.styles import Style

_BUILT_IN = {
    **dict.fromkeys([*range(27, 32), *range(34, 37), *range(50, 59)], "yyyy-mm-dd"),  # East Asian
    **dict(enumerate(["General", "0", "0.00", "#,##0", "#,##0.00"])),
    **dict(enumerate(['"$"#,##0'] * 2 + ['"$"#,##0.00'] * 2, 5)),
    **dict(enumerate(["0%", "0.00%", "0.00E+00", "# ?/?", "# ??/??", "mm-dd-yy", "d-mmm-yy"], 9)),
    **dict(enumerate(["d-mmm", "mmm-yy", "h:mm AM/PM", "h:mm:ss AM/PM", "h:mm", "h:mm:ss"], 16)),
    22: "m/d/yy h:mm",
    32: "h:mm",
    33: "h:mm:ss",
    **dict(enumerate(["#,##0;(#,##0)"] * 2 + ["#,##0.00;(#,##0.00)"] * 2, 37)),
    **dict(enumerate(["#,##0", '"$"#,##0', "#,##0.00", '"$"#,##0.00'], 41)),
    **dict(enumerate(["mm:ss", "[h]:mm:ss", "mm:ss.0", "##0.0E+0", "@"], 45)),
}
_MARKS = {"b": "Bold", "i": "Italic", "u": "Underlined", "strike": "Struck through"}


class Styles:
    def __init__(self, package: Package, workbook: str) -> None:
        self._theme = list(theme_colours(package, workbook).values())
        self.cells: list[Style] = []
        self.conditional: list[Style] = []
        self._palette = INDEXED
        for name in package.linked_parts(workbook, "styles"):
            self._load(package.xml(name))

    def _load(self, root: Element) -> None:
        own = [entry.get("rgb", "")[-6:] for entry in root.iterfind("colors/indexedColors/*")]
        self._palette = own or INDEXED
        codes = {str(number): code for number, code in _BUILT_IN.items()}
        codes |= {
            f.get("numFmtId", ""): f.get("formatCode", "") for f in root.iterfind("numFmts/*")
        }
        fonts = {str(n): font for n, font in enumerate(root.iterfind("fonts/*"))}
        fills = {str(n): fill for n, fill in enumerate(root.iterfind("fills/*"))}
        self.cells = [
            self.style(
                fonts.get(entry.get("fontId", "0")),
                fills.get(entry.get("fillId", "0")),
                codes.get(entry.get("numFmtId", "0"), ""),
            )
            for entry in root.iterfind("cellXfs/*")
        ]
        for entry in root.iterfind("dxfs/*"):
            # In a conditional format, the background colour is the solid one.
            fill = self.colour(entry.find(".//bgColor")) or self._fill(entry.find("fill"))
            font = self.style(entry.find("font"))
            self.conditional.append(Style(fill, font.colour, "", font.marks))

    def style(self, font: Element | None, fill: Element | None = None, code: str = "") -> Style:
        marks = [
            word
            for tag, word in _MARKS.items()
            if font is not None
            and font.find(tag) is not None
            and attribute(font, tag) not in ("0", "false", "none")
        ]
        colour = "" if font is None else self.colour(font.find("color"))
        name = attribute(font, "name")
        return Style(
            self._fill(fill), colour, code, tuple(marks), name if name in SIGN_FONTS else ""
        )

    def _fill(self, fill: Element | None) -> str:
        if fill is None:
            return ""
        if stops := [self.colour(colour) for colour in fill.iterfind("gradientFill/stop/color")]:
            return "gradient " + " to ".join(map(describe_colour, stops))
        pattern = attribute(fill, "patternFill", "patternType", "none")
        front, back = (self.colour(fill.find(f"patternFill/{s}Color")) for s in ("fg", "bg"))
        if pattern in ("none", "solid"):
            return front if pattern == "solid" else ""
        ink, paper = describe_colour(front or "000000"), describe_colour(back or "FFFFFF")
        return f"pattern {pattern}, {ink} on {paper}"

    def colour(self, colour: Element | None) -> str:
        if colour is None:
            return ""
        rgb = colour.get("rgb", "")[-6:].upper()
        for key, choices in (("theme", self._theme), ("indexed", self._palette)):
            if not rgb and (index := colour.get(key, "")).isdigit() and int(index) < len(choices):
                rgb = choices[int(index)].upper()
        return apply_tint(rgb, float(colour.get("tint", 0))) if len(rgb) == 6 else ""
