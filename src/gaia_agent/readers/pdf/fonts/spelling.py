"""Spells the glyphs that lack Unicode in a file: ligatures, TeX's signs, dingbats and icons."""

import itertools
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import pypdfium2.raw as raw

from gaia_agent.layout.text import HYPHEN
from gaia_agent.readers.office.symbols import in_font
from gaia_agent.readers.pdf.fonts.glyph_names import (
    read_built_in,
    read_differences,
    read_true_type_names,
    without_subset,
)
from gaia_agent.readers.pdf.fonts.ligatures import spell_ligatures
from gaia_agent.readers.pdf.fonts.tex import (
    BITMAP_CODES,
    CYRILLIC_CODES,
    EXTENSION_CODES,
    LATIN_CODES,
    SIGN_CODES,
    spell_tex_name,
)
from gaia_agent.readers.pdf.graphics import address
from gaia_agent.readers.pdf.text.letters import NOTHING, Letters
from gaia_agent.readers.pdf.text.prose import usual_form

UNKNOWN = "\ufffd"

# Asking about every letter would slow each page, so these are asked about first.
_SAMPLE = re.compile(r"(?<!\S)(?![a-z]{2})\S|[^ -~\r\n]")
# What may be a symbol font's code: a private one, or a sign that stands alone or before a word.
_MAYBE_SYMBOL = re.compile(r"[\ue000-\uf8ff]|(?<!\S)[!-~\x80-\xff](?=[A-Z]|[^!-~\xa1-\xff]|$)")
_MAYBE_REPEATED = re.compile(
    f"[\u2e80-\u2fd5]|.(?=[\uf900-\ufaff])|([\u3400-\U0001d7ff])(?={NOTHING}?\\1)"
)
# The hyphens at a line's end that pdfium does not mark as such.
_BREAK = re.compile(r"(?<=\w)[-‐‑](?=\r\n[a-z]{2})")
_SOFT_HYPHEN = "\xad"
_ICON_FONT = re.compile(r"awesome|icon|glyph|ding|marvo|emoji|symbols", re.I)
# macOS gives the glyphs of Wingdings new codes, but keeps their names.
_DINGBAT_NAMES = dict.fromkeys(("box1", "box2", "box3", "box4", "boxshadowdwn", "boxshadowup"), "☐")
_DINGBAT_NAMES |= {"boxcheck": "☑", "boxcheckbld": "☑", "boxxmark": "☒", "boxxmarkbld": "☒"}
_DINGBAT_NAMES |= {"check": "✓", "checkbld": "✓", "xmark": "✗", "xmarkbld": "✗"}
_SIGN_NAME = re.compile("[A-Za-z]{5,}")
_ICON_COMMAND = re.compile(r"\\fa([A-Z]\w+)(?: ?\*)?(?: ?\[\w+])?")
_I_IN_CAPITALS = re.compile("i(?<![a-z]i)(?:(?=[A-Z])|(?<=[A-Z]{2}i)(?![a-z]))")
_SMALL_CAPITAL = 0.56  # of the font's size, at most
_EXTENSION_FONT = re.compile(r"cmex|mathextension", re.I)
# Adobe's private codes for the pieces of tall brackets, from U+F8E6 on.
_BRACKET_PIECES = dict(enumerate("⏐⎯®©™⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪⎮⎞⎟⎠⎤⎥⎦⎫⎬⎭", 0xF8E6))
# Office stores the large signs of Cambria Math as their glyphs' numbers, which are other letters.
_OFFICE_SIGNS = {"σ": "∑", "\u0dcd": "∑", "ς": "∏", "\u0dd1": "∏", "\u05ec": "∫", "\u0db1": "∫"}
_MAYBE_OFFICE_SIGN = re.compile("[σς\u0490-\u137f]")
_CYRILLIC_WORD = re.compile("[\xc0-\xff]{4}")
_TEXT = re.compile("[a-z]{3}|[\xe0-\xff]{3}")
_PLAIN = re.compile("[A-Za-z0-9Ā-žА-я .,:/()-]")
_FEWEST_TO_JUDGE = 30  # letters of a font, to tell whether its codes spell words


def spell_glyphs(letters: Letters, pdf: Any, number: int) -> None:
    by_font = defaultdict(list)
    for index in _find_unmapped(letters):
        owner = raw.FPDFText_GetTextObject(letters.raw, index)
        by_font[address(raw.FPDFTextObj_GetFont(owner))].append(index)
    fonts = [(without_subset(letters.font(own[0])), own) for own in by_font.values()]
    needs_names = any(font or _is_renumbered(letters, own) for font, own in fonts)
    differences = read_differences(pdf, number) if needs_names else {}
    for font, indexes in fonts:
        codes = {index: raw.FPDFText_GetUnicode(letters.raw, index) for index in indexes}
        names = read_built_in(letters.raw, indexes[0]) | differences.get(font, {})
        named = {i: _spell_name(names[code], font) for i, code in codes.items() if code in names}
        if not font and not (len(named) == len(codes) and all(named.values())):
            named = {}  # they are arbitrary, as TeX's are, or another font's
        letters.respell({index: spelling for index, spelling in named.items() if spelling})
        _spell_codes(letters, font, {i: code for i, code in codes.items() if not named.get(i)})
    letters.respell(dict.fromkeys(_find_lost_cs(letters), "c"))
    letters.respell(dict(spell_ligatures(letters, pdf)))
    letters.respell(dict(_spell_symbols(letters)))
    letters.respell(dict(_spell_icon_commands(letters)))
    letters.respell(dict.fromkeys(_find_small_capital_is(letters), "I"))
    letters.respell(dict(_spell_office_signs(letters)))
    letters.respell(dict.fromkeys(_find_repeats(letters), ""))
    letters.respell(dict(_spell_soft_hyphens(letters)))
    letters.respell({found.start(): HYPHEN for found in _BREAK.finditer(letters.text)})


def _is_renumbered(letters: Letters, indexes: list[int]) -> bool:
    """Whether the font counts its glyphs from 0, as a chart's does when it is put into a paper."""
    return sum(raw.FPDFText_GetUnicode(letters.raw, i) < 0x20 for i in indexes) * 2 > len(indexes)


def _find_unmapped(letters: Letters) -> list[int]:
    """For these, pdfium gives the glyph's code in its font as if that were Unicode."""

    def unmapped(indexes: Any) -> Iterator[int]:
        errors = map(raw.FPDFText_HasUnicodeMapError, itertools.repeat(letters.raw), indexes)
        return itertools.compress(indexes, errors)

    sample = {found.start() for found in _SAMPLE.finditer(letters.text)}
    if UNKNOWN not in letters.text and next(unmapped(sample), None) is None:
        return []
    unknown = (found.start() for found in re.finditer(UNKNOWN, letters.text))  # code 0 is no error
    return sorted({*unmapped(range(len(letters.text))), *unknown})


def _spell_name(name: str, font: str) -> str:
    """Empty if the name tells nothing, as `g17` does. An unknown sign's code is no letter."""
    from fontTools.agl import toUnicode

    if _ICON_FONT.search(font) and "math" not in font.lower():
        return f"[icon {name}]" if name.replace("-", "").replace("_", "").isalpha() else ""
    is_sign = font and _SIGN_NAME.fullmatch(name)
    return spell_tex_name(name) or str(toUnicode(name)) or (UNKNOWN if is_sign else "")


def _spell_codes(letters: Letters, font: str, codes: dict[int, int]) -> None:
    """A code with no name is taken for ASCII or TeX's, if that spells words."""
    if _EXTENSION_FONT.search(font):
        letters.respell({i: EXTENSION_CODES.get(code, UNKNOWN) for i, code in codes.items()})
        return
    if _ICON_FONT.search(font):
        signs = {index: _spell_symbol(font, letters.text[index]) for index in codes}
        letters.respell({i: signs[i] or f"[icon {code:x}]" for i, code in codes.items()})
        return
    own = "".join(chr(code) if code < 0x100 else UNKNOWN for code in codes.values())
    known = dict.fromkeys([*range(0x20), *range(0x7F, 0xA0)], UNKNOWN)
    if not font:
        known |= _bitmap_codes(own)
    if len(codes) >= _FEWEST_TO_JUDGE and not _is_language(own.translate(known)):
        letters.respell(dict.fromkeys(codes, UNKNOWN))
    else:
        letters.respell({index: known[code] for index, code in codes.items() if code in known})


def _bitmap_codes(own: str) -> dict[int, str]:
    """The encoding of a font without a name, by the codes that the page uses of it."""
    known = SIGN_CODES | (BITMAP_CODES if _TEXT.search(own) else {})
    if len(_CYRILLIC_WORD.findall(own)) * 12 > len(own):
        return known | CYRILLIC_CODES
    is_tex_text = " " not in own and re.search("[A-Za-z]", own)  # TeX draws no spaces
    return known | LATIN_CODES if is_tex_text else known


def _is_language(text: str) -> bool:
    """A font that numbers its glyphs as it pleases gives many odd signs, or few vowels."""
    latin = re.sub("[^a-z]", "", text.lower())
    has_vowels = len(latin) < 2 * _FEWEST_TO_JUDGE or sum(map(latin.count, "aeiouy")) * 4 > len(
        latin
    )
    return has_vowels and len(_PLAIN.findall(text)) > 0.7 * len(text)


def _find_lost_cs(letters: Letters) -> Iterator[int]:
    """dvips names a bitmap font's c `CR`, which Ghostscript takes for a carriage return."""
    for found in re.finditer("\r(?!\n)", letters.text):
        if not letters.font(found.start()) and letters.ink(found.start()).height > 0:
            yield found.start()


def _spell_symbols(letters: Letters) -> Iterator[tuple[int, str]]:
    names: dict[str, dict[int, str]] = {}
    for found in _MAYBE_SYMBOL.finditer(letters.text):
        index, sign = found.start(), found[0]
        font = letters.font(index)
        is_plain = sign < "\ue000" and "ding" not in font.lower()
        if is_plain or letters.spell(index, index + 1) != sign:
            continue
        is_alone = letters.text[max(index - 1, 0) : index + 2].strip() == sign and not font
        if spelling := _spell_symbol(font, sign):
            yield index, spelling
        elif ord(sign) in _BRACKET_PIECES:
            yield index, _BRACKET_PIECES[ord(sign)]
        elif sign == "\ue020" and "KaTeX" in font:  # the stroke of ≠
            yield index, "\u0338"
        elif sign == "\uf0b7":
            yield index, "•"
        elif "dings" in font.lower():
            if font not in names:
                names[font] = read_true_type_names(letters.raw, index)
            name = names[font].get(ord(sign), "")
            yield index, _DINGBAT_NAMES.get(name, f"[icon {ord(sign):x}]")
        elif sign >= "\ue000" and (is_alone or _ICON_FONT.search(font)):
            yield index, f"[icon {ord(sign):x}]"


def _spell_symbol(font: str, sign: str) -> str:
    spelling = in_font(font, sign)
    return spelling if spelling != sign else ""


def _spell_icon_commands(letters: Letters) -> Iterator[tuple[int, str]]:
    """Templates for a CV store an icon as the LaTeX command that draws it."""
    for found in _ICON_COMMAND.finditer(letters.text):
        if _ICON_FONT.search(letters.font(found.start())):
            yield from ((index, "") for index in range(*found.span()))
            yield found.start(), f"[icon {found[1].lower()}]"


def _find_small_capital_is(letters: Letters) -> Iterator[int]:
    """Some fonts spell each small capital as a capital, but for `i`. It is lower than a true i."""
    for found in _I_IN_CAPITALS.finditer(letters.text):
        index = found.start()
        if letters.ink(index).height < _SMALL_CAPITAL * letters.size(index):
            yield index


def _spell_office_signs(letters: Letters) -> Iterator[tuple[int, str]]:
    if not re.search("[\U0001d400-\U0001d7ff]", letters.text):
        return
    for found in _MAYBE_OFFICE_SIGN.finditer(letters.text):
        index = found.start()
        if "CambriaMath" not in letters.font(index):
            continue
        if found[0] not in "σς" or letters.ink(index).height > 0.85 * letters.size(index):
            yield index, _OFFICE_SIGNS.get(found[0], UNKNOWN)


def _find_repeats(letters: Letters) -> Iterator[int]:
    """macOS and Word spell some glyphs as the same character twice, or as two of its forms."""
    text = letters.text
    for found in () if text.isascii() else _MAYBE_REPEATED.finditer(text):
        index = found.start()
        following = index + 1 + text.startswith(NOTHING, index + 1)
        if text[index] == UNKNOWN or usual_form(text[index]) != usual_form(
            text[following : following + 1]
        ):
            continue
        if math.dist(letters.origin(index), letters.origin(following)) <= letters.size(index) / 10:
            yield index


def _spell_soft_hyphens(letters: Letters) -> Iterator[tuple[int, str]]:
    """A font may name its ordinary hyphen the soft one, which is not shown in a view."""
    for found in re.finditer(_SOFT_HYPHEN, letters.text):
        ink = letters.ink(found.start())
        if ink.width > 0 and ink.height > 0:
            yield found.start(), "-"
