"""Judges the text that a scan brings with it, which is someone else's OCR."""

import re

from gaia_agent.layout.text import HYPHEN

NOTE = "(This page is a picture. Its text is the file's own OCR, and may have errors.)"

_POOR = 0.03  # the share of words that are misread so badly that it shows
# Words that people write: with hyphens, apostrophes or dots; numbers with units; codes; addresses.
_WORD = re.compile(r"[^\W\d_]+(?:[-–—/'’&][^\W\d_]+)*|(?:[^\W\d_]{1,3}\.)+[^\W\d_]{0,3}")
_NUMBER = re.compile(r"\d+(?:[-–,./:]\d+)*(?:-?[^\W\d_]{1,5}|-[^\W\d_]+)?")
_CODE = re.compile(r"[A-Z\d]+(?:[-./][A-Z\d]+)*")
_ADDRESS = re.compile(r"https?:|www\.|[\w.]{1,40}@\w{1,40}\.\w")
_PUNCTUATION = "()[]\"'“”‘’«».,;:!?*%$£€#§•·-–—…+=&/_©®"


def is_poor(text: str) -> bool:
    """Where many words are visibly wrong, numbers are too, though they look right."""
    words = [word.replace(HYPHEN, "-").strip(_PUNCTUATION) for word in text.split()]
    return sum(map(_is_misread, filter(None, words))) > _POOR * len(words)


def _is_misread(word: str) -> bool:
    if max(word) >= "\u0900" and word[0].isalnum():  # scripts with marks, or without spaces
        return False
    if _WORD.fullmatch(word):
        return word.isalpha() and word[0].islower() and not word.islower()  # tHe
    return not (_NUMBER.fullmatch(word) or _CODE.fullmatch(word) or _ADDRESS.match(word))
