"""Symbol fonts, superscripts and subscripts, so that 10⁶ is not 106 and 5 μm is not 5 m."""

import re
import string

from gaia_agent.tabular.scripts import LOWERED as LOWERED
from gaia_agent.tabular.scripts import RAISED as RAISED
from gaia_agent.tabular.scripts import SCRIPTS as SCRIPTS
from gaia_agent.tabular.scripts import script_mark as script_mark

SYMBOL_FONT = "Symbol"
# The fonts that draw signs for letters. A run's look holds such a font's name.
SIGN_FONTS = (SYMBOL_FONT, "Wingdings", "Wingdings 2", "Wingdings 3", "Webdings", "ZapfDingbats")

_SYMBOLS = dict(
    zip(
        string.ascii_letters + "-£¥¬®±³´·¸¹»Ö¢",
        "αβχδεφγηιϕκλμνοπθρστυϖωξψζΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ−≤∞←→±≥×•÷≠≈√′",
        strict=True,
    )
)
_SYMBOLS |= zip(
    "\"$'*@\\^~¤¦«\xad¯²µ¶º¼ÀÄÅÆÇÈÉÊËÌÍÎÏÐÑÒÓÔÕ×ØÙÚÛÜÝÞßàáñåòæçèéêëìíîïö÷øùúûüýþ",
    "∀∃∋∗≅∴⊥∼⁄ƒ↔↑↓″∝∂≡…ℵ⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏⋅¬∧∨⇔⇐⇑⇒⇓◊⟨⟩∑∫⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎞⎟⎠⎤⎥⎦⎫⎬⎭",
    strict=True,
)
_SYMBOLS |= {sign: sign for sign in "0123456789 !#%&()+,./:;<=>?[]°{|}_"}
# By a word in the font's name.
_DINGBATS = {
    "wingdings2": dict(zip("OPQRST£", "✗✓☒☑☒☒☐", strict=True)),
    "wingdings3": dict(zip("pqtu}rsvwfghi", "▲▼◀▶▶△▽◁▷←→↑↓", strict=True)),
    "wingdings": dict(zip("üûþýx¨oqn", "✓✗☑☒☒☐☐☐■", strict=True))
    | dict(zip("l\x9f¡m§uvwØ«ßàáâçèéêïðñòFJL(*", "●•○○▪◆❖◆➢★←→↑↓←→↑↓⇦⇨⇧⇩☞☺☹☎✉", strict=True)),
    "dingbats": dict(zip("345678oqn", "✓✔✕✖✗✘☐☐■", strict=True)),
}


def from_symbol_font(text: str) -> str:
    """The font's codes are stored as they are, or from U+F000 on."""
    return "".join(
        _SYMBOLS.get(chr(ord(c) - 0xF000) if "\uf000" < c < "\uf100" else c, c) for c in text
    )


def from_sign_font(font: str, text: str) -> str:
    """What one of `SIGN_FONTS` draws for the text."""
    if font == SYMBOL_FONT:
        return from_symbol_font(text)
    codes = re.compile("[!-~\xa1-\xff\uf021-\uf0ff]")
    return codes.sub(lambda code: symbol(font, f"{ord(code[0]):X}"), text)


def in_font(font: str, sign: str) -> str:
    """What a dingbat font draws for a code, or the Symbol font for a private one."""
    name, private = re.sub(r"[\W_]", "", font.lower()), "\uf000" < sign < "\uf100"
    if private and "symbol" in name:
        return from_symbol_font(sign)
    own = next((signs for word, signs in _DINGBATS.items() if word in name), {})
    return own.get(chr(ord(sign) - 0xF000) if private else sign, sign)


def symbol(font: str, code: str) -> str:
    sign = chr(int(code, 16))
    known = from_symbol_font(sign) if font == SYMBOL_FONT else in_font(font, sign)
    return (
        known
        if known.isprintable() and (known != sign or sign > "\xff")
        else f"[{font} symbol {code}]"
    )
