"""Joins a drop capital, the large letter that opens a paragraph, to the rest of its word."""

from gaia_agent.layout.geometry import Box

_LARGER = 1.8  # times the height of the text beside it


def join_drop_capitals(words: list[Box]) -> list[Box]:
    joined = set()
    for letter in (word for word in words if len(word.text) == 1 and word.text.isupper()):
        beside = [word for word in words if _is_beside(letter, word)]
        if len(beside) < 2:
            continue
        rest = min(beside, key=lambda word: word.top)
        if not (rest.text[0].islower() or rest.text.isupper()) or rest.y > letter.y:
            continue
        if letter.text in "AI" and sum(word.text == rest.text for word in words) > 1:
            letter.top, letter.bottom, letter.right = rest.top, rest.bottom, rest.left - 2
        else:
            rest.text, rest.left = letter.text + rest.text, letter.left
            joined.add(letter)
    return [word for word in words if word not in joined]


def _is_beside(letter: Box, word: Box) -> bool:
    """Whether the word starts one of the lines that make room for the letter."""
    if letter.height < _LARGER * word.height or not letter.top < word.y < letter.bottom:
        return False
    return -word.height / 4 < word.left - letter.right < 0.7 * word.height
