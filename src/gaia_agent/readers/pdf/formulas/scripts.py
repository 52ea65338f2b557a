"""Exponents, indices, limits and footnote marks, without which 10⁶ would read as 106."""

import re
from bisect import bisect
from collections.abc import Callable

from gaia_agent.readers.pdf.formulas.signs import LIMIT_WORDS, OPERATORS
from gaia_agent.readers.pdf.formulas.terms import (
    Term,
    as_factor,
    combine,
    is_bracketed,
    rows_of_terms,
    split_at_gaps,
    write_row,
)
from gaia_agent.tabular.scripts import LOWERED, RAISED

_WITH_LIMITS = {*OPERATORS, *LIMIT_WORDS, *"ΣΠ→←⇒⟶"}  # an arrow may have a word over it
_SMALLER = (0.4, 0.9)  # a script's size, as a share of its base's
_LONGEST = 60  # characters of a script
_NOTE_MARKS = re.compile(r"(?:\d{1,3}|[a-z*∗†‡§¶])(?:[,–-] ?(?:\d{1,3}|[a-z*∗†‡§¶])){0,20},?")
_SIMPLE = re.compile(r"[-−–+]?(?:\d[\d.]{0,20}|.)|\d{1,2}[-−+]")
_NEEDS_NO_MARK = re.compile(r"[*∗†‡§¶′″'’°◦®©™℠,.\s]{1,6}|TM|SM")
_ORDINAL = re.compile(r"(?:st|nd|rd|th|er|re|ère|ème|eme|nde)\W?", re.I)


def attach_limits(terms: list[Term]) -> list[Term]:
    """Takes what is centred under and over a sum or a word such as `lim` as its scripts."""
    taken: set[Term] = set()
    for operator in terms:
        if operator.text not in _WITH_LIMITS or operator in taken:
            continue
        size, middles = operator.size, [operator.x]
        near = [t for t in terms if abs(t.y - operator.y) < 3 * size and t not in taken]
        for term in near:
            if term.text == "arg" and term.is_level_with(operator) and term.gap_to(operator) < size:
                middles.append((term.left + operator.right) / 2)
        small = [term for term in near if term.size < _SMALLER[1] * size]
        sides = {
            LOWERED: [t for t in small if -0.25 * size < t.top - operator.bottom < 0.65 * size],
            RAISED: [t for t in small if -0.25 * size < operator.top - t.bottom < 0.6 * size],
        }
        for mark, side in sides.items():
            limit = max((_centred(side, middle, size) for middle in middles), key=len)
            if limit and not any(_is_script_of(limit[0], t) for t in near if t is not operator):
                rows = rows_of_terms(attach_scripts(limit, lambda _: True))
                operator.scripts[mark] = combine(limit, ", ".join(map(write_row, rows)))
                taken.update(limit)
        operator.take_in(operator.scripts.values())
    return [term for term in terms if term not in taken]


def _is_script_of(script: Term, base: Term) -> bool:
    touches = abs(script.left - base.right) < 0.15 * base.size
    return touches and script.size < _SMALLER[1] * base.size and bool(_place(script, base))


def _centred(terms: list[Term], middle: float, size: float) -> list[Term]:
    """The widest run of them that is centred there. The limits of two sums may nearly touch."""
    for run in split_at_gaps(sorted(terms, key=lambda term: term.left), 0.5):
        for first in (term for term in run if term.left < middle):
            for last in (term for term in reversed(run) if term.right > middle):
                if abs((first.left + last.right) / 2 - middle) < 0.12 * size:
                    return [term for term in run if first.left <= term.x <= last.right]
    return []


def attach_scripts(terms: list[Term], is_italic: Callable[[Term], bool]) -> list[Term]:
    """Writes each raised or lowered run into its base, the smallest first, as scripts may nest."""
    terms = _join_slanted_fractions(terms)
    by_level = sorted(terms, key=lambda term: term.baseline)
    levels = [term.baseline for term in by_level]
    taken: set[Term] = set()
    sizes = sorted({round(term.size, 1) for term in terms})
    for size in sizes:
        own = [term for term in terms if round(term.size, 1) == size]
        for term in own:
            _write_scripts(term, is_italic)
        if size > _SMALLER[1] * sizes[-1]:
            continue
        for row in rows_of_terms(own):
            level = row[0].baseline
            near = by_level[bisect(levels, level - 3 * size) : bisect(levels, level + 3 * size)]
            bases = [t for t in near if _SMALLER[0] * t.size < size < _SMALLER[1] * t.size]
            for run in split_at_gaps(row, 0.45) if bases else ():
                if _attach(run, bases):
                    taken.update(run)
    return [term for term in terms if term not in taken]


def _join_slanted_fractions(terms: list[Term]) -> list[Term]:
    """Small letters on both sides of a slash, as in ½, are no exponent of what stands before."""
    for slash in [term for term in terms if term.text in ("/", "⁄")]:
        size = slash.size
        small = [t for t in terms if t.size < _SMALLER[1] * size and abs(t.y - slash.y) < size]
        touching = [term for term in small if term.gap_to(slash) < 0.1 * size]
        over = [t for t in touching if t.x < slash.x and _place(t, slash) == RAISED]
        under = [t for t in touching if t.x > slash.x and _place(t, slash) != RAISED]
        if len(over) == len(under) == 1 and abs(over[0].size - under[0].size) < 0.05 * size:
            parts = [over[0], slash, under[0]]
            fraction = combine(parts, f"{as_factor(over[0].text)}/{as_factor(under[0].text)}")
            fraction.is_fraction = not over[0].text.isalpha()  # a unit needs no brackets
            terms = [fraction if t is slash else t for t in terms if t not in (*over, *under)]
    return terms


def _attach(run: list[Term], bases: list[Term]) -> bool:
    script = combine(run, write_row(run))
    if len(script.text) > _LONGEST:
        return False
    marks = {base: mark for base in bases if (mark := _place(script, base))}

    def gap(base: Term) -> float:
        return (script.left - base.right) / base.size

    def distance(base: Term) -> tuple[bool, float]:
        is_drawn_before = 0 < script.index - base.last <= 3
        return not is_drawn_before, abs(base.baseline - script.baseline)

    def nearest(low: float, high: float) -> Term | None:
        found = (
            base
            for base in marks
            if base.left < script.left and (-0.75 if base.sign else low) < gap(base) < high
        )
        return min(found, key=distance, default=None)

    base = nearest(-0.35, 0.17)
    is_note = _NOTE_MARKS.fullmatch(script.text.strip("()[]"))
    if not base and is_note:
        for word, mark in marks.items():  # a footnote's own mark stands before its text
            if mark == RAISED and abs(word.left - script.right) < 0.17 * word.size:
                word.text = f"{_mark(script.text, RAISED, '')} {word.text}"
                word.take_in([script])
                return True
    if not base and (base := nearest(0, 0.45)) and not (is_note and marks[base] == RAISED):
        return False
    if not base:
        return False
    if earlier := base.scripts.get(marks[base]):
        script = combine([earlier, script], write_row([earlier, script]))
    base.scripts[marks[base]] = script
    return True


def _place(script: Term, base: Term) -> str:
    """The mark for a script at that level beside the base, if it can be one."""
    rise = (base.baseline - script.baseline) / base.size
    extra = max((base.bottom - base.top) / base.size - 1, 0) / 2 if base.sign else 0
    if 0.15 < rise < 0.7 + extra:
        return RAISED
    return LOWERED if -0.6 - extra < rise < -0.06 else ""


def _write_scripts(base: Term, is_italic: Callable[[Term], bool]) -> None:
    if not base.scripts:
        return
    if base.is_fraction:
        base.text, base.is_fraction = f"({base.text})", False
    for mark in (LOWERED, RAISED):
        if not (script := base.scripts.get(mark)):
            continue
        is_name = re.search(r"[A-Za-z]$", base.text) and base.text[-3:] not in LIMIT_WORDS
        has_italics = is_italic(base) or is_italic(script)
        # H2O and VCC read well as they are, and are searched for so.
        if mark == LOWERED and is_name and script.text.isalnum() and not has_italics:
            written = script.text
        else:
            written = _mark(script.text, mark, base.text)
        base.text += written
        base.ends_in_script = written.startswith(mark)
    base.take_in(base.scripts.values())
    base.scripts = {}


def _mark(text: str, mark: str, base: str) -> str:
    if _NEEDS_NO_MARK.fullmatch(text):
        return text.replace("◦", "°")
    if mark == RAISED and _ORDINAL.fullmatch(text) and base[-1:].isalnum():
        return text
    is_whole = _SIMPLE.fullmatch(text) or is_bracketed(text)
    if mark == LOWERED:
        is_whole = is_whole or text.isalnum()
    elif _NOTE_MARKS.fullmatch(text) and (len(base) > 2 or "," in text or not base.isalnum()):
        is_whole = True
    return f"{mark}{text}" if is_whole else f"{mark}({text})"
