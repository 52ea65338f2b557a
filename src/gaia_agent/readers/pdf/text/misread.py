"""Sees from a page's text that its fonts give other letters than they draw."""

import re
import unicodedata

_GARBLED = re.compile(r"[\x00-\x08\x0e-\x1f\ue000-\uf0b6\uf0b8-\uf8ff\ufffd]")
# Some programs store a ligature as any other sign: Introduc4ons, Mee*ng, e^ective.
_ODD_SIGN = re.compile(r"[!-&*-+0-Z\\^`](?<=[A-Za-z].)(?:on|ng|ve|ec|er|ic|or)")  # quick to seek
_WRONG_TI = re.compile(r"\b[A-Za-z][a-z]{1,15}[\dA-Z*@<>](?:ons?|onal|ng|ves?)\b")
_WRONG_FF = re.compile(r"\b(?:[EeAaOo]|[Dd]i|[Ss]u)[!-&*-+0-Z\\^`](?:ect|erent|ic[ei]|ort)[a-z]*")
# In the scripts of India and Thailand, no word starts with a vowel sign.
_SOUTH_ASIAN_START = re.compile("(?<=\\s)[\u0900-\u0e7f]")
# What only the page's layout mends: accents, codes, radicals, broken ligatures, spaced letters.
_MENDABLE = re.compile(
    r"[´¨˜ˆˇ¸˘˚\x03-\x08\x0b\x0c\x0e-\x1f\u2e80-\u2fd5]|f[il] [a-z]| [A-Z] [A-Z] [A-Z] "
    r"|[!-&*+/-Z](?<=[a-z].)(?:on|ng|ve)|\r(?!\n)"
)
_FEWEST_LETTERS = 200  # to judge a text by its vowels
_LOWER_CASE = "abcdefghijklmnopqrstuvwxyz"


def count_garbled(text: str) -> int:
    return len(_GARBLED.findall(text))


def needs_mending(plain_text: str) -> bool:
    """Whether a search of pdfium's plain text would miss words that the page's view has."""
    return bool(_MENDABLE.search(plain_text))


def find_misread_word(text: str) -> str:
    """A word that shows it, if there is one."""
    suspects = " ".join(
        text[max(found.start() - 17, 0) : found.end() + 8] for found in _ODD_SIGN.finditer(text)
    )
    ligatures = set(_WRONG_TI.findall(suspects))
    if len(ligatures) > 1 or (ligatures and "ti" not in text):
        return str(min(ligatures))
    if found := _WRONG_FF.search(suspects):
        return found[0]
    if not text.isascii():
        starts = [found.start() for found in _SOUTH_ASIAN_START.finditer(text)]
        wrong = [i for i in starts if unicodedata.category(text[i])[0] == "M" or text[i] == "า"]
        if len(wrong) > 1:
            return text[wrong[0] :].split()[0][:20]
    # An old font for another script keeps its letters in the places of the Latin ones.
    text = unicodedata.normalize("NFD", text)
    vowels = sum(map(text.count, "aeiouy"))
    if vowels * 8 < len(text) and len(text) > _FEWEST_LETTERS:
        letters = sum(map(text.count, _LOWER_CASE))
        if letters > _FEWEST_LETTERS and vowels < 0.17 * letters:
            return max(text.split()[:20], key=len)[:20]
    return ""
