"""What is said in a recording, and when."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate, groupby, pairwise

from gaia_agent.common.document import Document, Part
from gaia_agent.media.times import TimeRange, clock
from gaia_agent.models import Segment

DOUBTFUL = "(doubtful)"
ONLY_NOISE = "There is sound, but no speech was found in it."

_PART_SECONDS = 300  # a long transcript is cited, and searched, in parts of this length
_NEAR_SECONDS = 1.5  # how far an estimated time, or one of Whisper's, is taken to be off
_PAUSE_SECONDS = 1
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+(?=[^a-z\d])|(?<=[。！？])|\n+")


@dataclass(frozen=True)
class Transcript:
    lines: Sequence[Segment]
    notes: Sequence[str] = ()
    untimed: str = ""  # in place of lines, from a source that gives only text

    def within(self, span: TimeRange) -> "Transcript":
        inside = [line for line in self.lines if line.end >= span.start and line.start <= span.end]
        return replace(self, lines=inside)

    @property
    def only_noise(self) -> bool:
        doubtful = self.lines and all(line.text.startswith(DOUBTFUL) for line in self.lines)
        return bool(doubtful) or ONLY_NOISE in self.notes

    @property
    def text(self) -> str:
        return _as_text(self.lines) or self.untimed or "(no speech)"

    @property
    def shown(self) -> str:
        return "\n".join([*self.notes, "Transcript:", self.text])

    def document(self, name: str, kind: str) -> Document:
        groups = [list(g) for _, g in groupby(self.lines, lambda li: li.start // _PART_SECONDS)]
        if len(groups) < 2:
            return Document(name, kind, [Part("", self.text)], self.notes)
        parts = [Part(f"{clock(g[0].start)} to {clock(g[-1].end)}", _as_text(g)) for g in groups]
        return Document(name, kind, parts, self.notes)


def spread(text: str, voiced: Sequence[TimeRange]) -> list[Segment]:
    """Estimates each sentence's times: the sentences share out the stretches of speech by length.

    A break between sentences that falls near a pause is moved into that pause.
    """
    sentences = [sentence for part in _SENTENCE_END.split(text) if (sentence := part.strip())]
    if not sentences:
        return []
    # Positions are seconds of speech, with the pauses taken out.
    starts = [0.0, *accumulate(span.seconds for span in voiced)]
    lengths = [0, *accumulate(map(len, sentences))]
    estimates = [starts[-1] * length / lengths[-1] for length in lengths]
    breaks = list(estimates)
    # The longest pause goes last, and so wins a break that is near several.
    for after in sorted(range(1, len(voiced)), key=lambda i: voiced[i].start - voiced[i - 1].end):
        distances = [abs(estimate - starts[after]) for estimate in estimates[1:-1]]
        if distances and min(distances) < _NEAR_SECONDS:
            breaks[1 + distances.index(min(distances))] = starts[after]

    def time_at(position: float, bisect: Callable[..., int]) -> float:
        index = bisect(starts, position, 1, len(voiced)) - 1
        return min(voiced[index].start + (position - starts[index]), voiced[index].end)

    return [
        Segment(time_at(start, bisect_right), time_at(end, bisect_left), sentence)
        for (start, end), sentence in zip(pairwise(breaks), sentences, strict=True)
    ]


def on_speech(line: Segment, voiced: Sequence[TimeRange]) -> list[Segment]:
    """A line of Whisper's with its times taken from the speech, and split at pauses.

    Whisper gets the sound with its pauses cut out. So it can join sentences that lie far apart,
    or start one on the last moment of the one before.
    """
    spans = []
    for span in voiced:
        shared = TimeRange(max(span.start, line.start), min(span.end, line.end))
        if shared.seconds > min(span.seconds / 2, _NEAR_SECONDS):
            spans.append(shared)
    lines: list[Segment] = []
    for sentence in spread(line.text, spans) if spans else [line]:
        if lines and sentence.start - lines[-1].end < _PAUSE_SECONDS:
            before = lines.pop()
            sentence = Segment(before.start, sentence.end, f"{before.text} {sentence.text}")
        lines.append(sentence)
    return lines


def _as_text(lines: Sequence[Segment]) -> str:
    return "\n".join(f"[{clock(line.start)}] {' '.join(line.text.split())}" for line in lines)
