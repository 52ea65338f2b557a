"""Writes Office's equations (OMML and EQ fields) and MathML on one line."""

import re
from collections.abc import Callable, Iterable

from gaia_agent.readers.office.package import Element, attribute

_ACCENTS = {
    "overline": "¯‾\u0304\u0305",
    "underline": "_\u0332",
    "hat": "^ˆ\u0302",
    "tilde": "~˜\u0303",
    "dot": "˙\u0307",
    "ddot": "¨\u0308",
    "vec": "→\u20d7",
    "overbrace": "⏞",
    "underbrace": "⏟",
}
_SIMPLE_FRACTION = re.compile(r"[\w.]+/[\w.]+")
_MATHML_FORMS = {
    "msup": "{}^({})",
    "msub": "{}_({})",
    "msubsup": "{}_({})^({})",
    "munderover": "{}_({})^({})",
}
_OMML_FORMS = {
    "sSup": "{base}^({sup})",
    "sSub": "{base}_({sub})",
    "sSubSup": "{base}_({sub})^({sup})",
    "sPre": "_({sub})^({sup}){e}",
    "rad": "root({deg})({e})",
    "func": "{fName} {e}",
    "limLow": "{e}_({lim})",
    "limUpp": "{e}^({lim})",
    "nary": "{sign}_({sub})^({sup}) {e}",
}
_RUBY = re.compile(r"\\o\s*(?:\\a\w)?\(\\s\s*\\up ?\d+\(((?:[^()]|\([^()]*\))*)\)[,;](.*)\)")


def from_mathml(element: Element) -> str:
    tag = str(element.tag).rpartition(":")[2]
    inner = [from_mathml(child) for child in element if "annotation" not in str(child.tag)]
    if (form := _MATHML_FORMS.get(tag)) and len(inner) == form.count("{"):
        return form.format(_base(inner[0]), *inner[1:])
    if len(inner) == 2 and tag in ("mfrac", "mroot", "mover", "munder"):
        bar = not re.fullmatch(r"0(\.0*)?[a-z]*", element.get("linethickness", "1"))
        return {
            "mfrac": _fraction(*inner, bar=bar),
            "mroot": f"root({inner[1]})({inner[0]})",
            "mover": _add_accent(inner[0], inner[1], "^"),
            "munder": _add_accent(inner[0], inner[1].replace("¯", "_"), "_"),
        }[tag]
    if tag == "mfenced":
        between = element.get("separators", ",")[:1]
        return _add_fences(
            element.get("open", "("), f"{between} ".join(inner), element.get("close", ")")
        )
    if joint := {"mtable": "; ", "mtr": ", ", "mmultiscripts": ", "}.get(tag):
        return f"scripts({joint.join(inner)})" if tag == "mmultiscripts" else joint.join(inner)
    own = " ".join((element.text or "").split())
    text = _row([f" {own} " if tag in ("mtext", "mspace") else own, *inner])
    enclosure = element.get("notation", "longdiv").replace("top", "overline")
    wrappers = {"msqrt": "sqrt", "menclose": enclosure, "mphantom": "invisible"}
    return f"{wrappers[tag]}({text})" if tag in wrappers else text


def from_omml(element: Element | None) -> str:
    if element is None or element.tag in ("del", "moveFrom"):
        return ""
    tag = str(element.tag)

    def slot(name: str) -> str:
        return from_omml(element.find(name))

    def setting(name: str, default: str = "") -> str:
        return attribute(element, f"{tag}Pr/{name}", default=default)

    if tag == "m" and element.find("mr") is None:  # no matrix, but an equation in a drawing
        return "; ".join(map(from_omml, element))
    if form := _OMML_FORMS.get(tag):
        slots = {name: slot(name) for name in ("e", "sup", "sub", "deg", "fName", "lim")}
        text = form.format(sign=setting("chr", "∫"), base=_base(slots["e"]), **slots)
        return text.replace("root()", "sqrt").replace("_()", "").replace("^()", "")
    struck = any("strike" in str(item.tag) for item in element.iterfind("borderBoxPr/*"))
    special: dict[str, Callable[[], str]] = {
        "t": lambda: element.text or "",
        "f": lambda: _fraction(slot("num"), slot("den"), bar=setting("type") != "noBar"),
        "bar": lambda: f"{'over' if setting('pos') == 'top' else 'under'}line({slot('e')})",
        "acc": lambda: _add_accent(slot("e"), setting("chr", "^"), "^"),
        "groupChr": lambda: _add_accent(slot("e"), setting("chr", "⏟"), "^"),
        "borderBox": lambda: f"{'cancel' if struck else 'box'}({slot('e')})",
        "d": lambda: _add_fences(
            setting("begChr", "("),
            setting("sepChr", "|").join(map(from_omml, element.iterfind("e"))),
            setting("endChr", ")"),
        ),
        "m": lambda: "; ".join(map(from_omml, element.iterfind("mr"))),
        "mr": lambda: ", ".join(map(from_omml, element.iterfind("e"))),
        "eqArr": lambda: "; ".join(map(from_omml, element.iterfind("e"))),
    }
    return special[tag]() if tag in special else _row(map(from_omml, element))


def from_field(code: str) -> tuple[str, str]:
    """The text of an old EQ field, and its reading if it is ruby. Empty for any other field."""
    if not (field := re.match(r"\s*EQ\s+(.*\S)", code, re.I | re.S)):
        return "", ""
    if ruby := _RUBY.search(field[1]):
        return ruby[2], ruby[1]
    if fraction := re.fullmatch(r"\\f\s*\(([^\\,;]*)[,;]([^\\,;]*)\)", field[1], re.I):
        return _fraction(fraction[1], fraction[2]), ""
    return f"[equation field: {field[1]}]", ""


def _fraction(top: str, bottom: str, *, bar: bool = True) -> str:
    top, bottom = (t if re.fullmatch(r"[\d.]+|\w", t) else f"({t})" for t in (top, bottom))
    return f"{top}/{bottom}" if bar else f"{top} atop {bottom}"


def _add_fences(opening: str, inside: str, closing: str) -> str:
    binomial = opening == "(" and inside.count(" atop ") == 1
    return opening + (inside.replace(" atop ", " choose ") if binomial else inside) + closing


def _add_accent(base: str, sign: str, script: str) -> str:
    name = next((name for name, signs in _ACCENTS.items() if sign in tuple(signs)), "")
    return f"{name}({base})" if name else f"{base}{script}({sign})"


def _base(text: str) -> str:
    """The base of a power, which must not seem to apply to the last term alone."""
    enclosed = re.fullmatch(r"\w*[(\[{|][^()]*[)\]}|]", text)
    return f"({text})" if not enclosed and re.search(r".[-−+/×·⋅ ^]", text) else text


def _row(pieces: Iterable[str]) -> str:
    """Pieces side by side. A fraction keeps apart from its neighbours, as in 2 1/3 and (1/2)x."""
    kept = [piece for piece in pieces if piece]
    text = ""
    for piece, after in zip(kept, [*kept[1:], ""], strict=False):
        is_fraction = "/" in piece and len(kept) > 1 and not re.search(r"^/|/$|=", piece)
        if text[-1:] == "(" and after[:1] == ")":
            piece = piece.replace(" atop ", " choose ")
        elif is_fraction and text[-1:].isdigit() and re.fullmatch(r"\d+/\d+", piece):
            piece = f" {piece}"
        elif is_fraction and (text[-1:].isalnum() or re.match(r"[\w(!]", after)):
            piece = f"({piece})" if _is_one_fraction(piece) else piece
        text += piece
    return text


def _is_one_fraction(text: str) -> bool:
    count = 1
    while count:
        text, count = re.subn(r"\([^()]*\)", "x", text)
    return bool(_SIMPLE_FRACTION.fullmatch(text))
