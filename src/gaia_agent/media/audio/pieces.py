"""Sound as a stream of short pieces, so that memory stays flat however long a recording is."""

import io
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

import av
import numpy as np
from numpy.typing import NDArray

from gaia_agent.media.probe import Decoder, damage_error, open_recording, origin
from gaia_agent.media.times import TimeRange

SPEECH_RATE = 16_000
Samples = NDArray[np.float32]

_MP3_BITS_A_SAMPLE = 3  # 48 kbit/s for speech
_MP3_OVERHEAD = 4_000  # bytes of header and padding
_GAP = 0.5  # a longer jump in the timestamps is silence that was not stored
_PAUSE = 0.3  # pauses are compared over this many seconds


@dataclass(frozen=True)
class Piece:
    """Mono sound that begins `start` seconds into its recording."""

    start: float
    samples: Samples
    rate: int = SPEECH_RATE

    @property
    def seconds(self) -> float:
        return len(self.samples) / self.rate

    @property
    def end(self) -> float:
        return self.start + self.seconds

    def mp3(self) -> bytes:
        """The one format that every provider takes. At a constant rate, its size is known."""
        buffer = io.BytesIO()
        with av.open(buffer, "w", format="mp3") as container:
            stream: Any = container.add_stream("libmp3lame", self.rate, layout="mono")
            stream.codec_context.bit_rate = self.rate * _MP3_BITS_A_SAMPLE
            frame = av.AudioFrame.from_ndarray(self.samples[None], "fltp", "mono")
            frame.sample_rate = self.rate
            container.mux(stream.encode(frame) + stream.encode(None))
        return buffer.getvalue()


def mp3_seconds(size: int) -> float:
    """How much sound `Piece.mp3` fits into this many bytes."""
    return (size - _MP3_OVERHEAD) * 8 / (SPEECH_RATE * _MP3_BITS_A_SAMPLE)


class Soundtrack:
    """Blocking. `faults` counts the damaged packets that were met so far."""

    def __init__(self, path: Path, span: TimeRange, rate: int = SPEECH_RATE) -> None:
        self._path = path
        self._span = span
        self._rate = rate
        self.faults = 0

    def pieces(self, seconds: float) -> Iterator[Piece]:
        return split(self._in_span(), self._span.start, seconds, self._rate)

    def _in_span(self) -> Iterator[Samples]:
        first, last = self._span.start * self._rate, self._span.end * self._rate
        position = 0
        for block in self._decode():
            if position + len(block) > first:
                yield block[int(max(first - position, 0)) : int(min(last - position, len(block)))]
            position += len(block)
            if position >= last:
                return
        if not position and self.faults:
            raise damage_error(self._path)

    def _decode(self) -> Iterator[Samples]:
        """From the very start, since seeking in several formats is only approximate."""
        with open_recording(self._path) as container:
            stream = container.streams.best("audio")
            if stream is None or stream.codec_context is None:
                raise damage_error(self._path)
            decoder, due = Decoder(container, stream), origin(container)
            # Joined recordings change their format midway, and a resampler takes only one.
            for _, frames in groupby(decoder, lambda f: (f.format.name, f.layout.name, f.rate)):
                resampler = av.AudioResampler("flt", "mono", self._rate)
                for frame in frames:
                    if frame.time is not None and frame.time - due > _GAP:
                        yield from self._silence(frame.time - due)
                        due = frame.time
                    due += frame.samples / frame.rate
                    frame.pts = None
                    yield from map(_samples, resampler.resample(frame))
                    self.faults = decoder.faults
                yield from map(_samples, resampler.resample(None))
            self.faults = decoder.faults

    def _silence(self, seconds: float) -> Iterator[Samples]:
        count = int(seconds * self._rate)
        for done in range(0, count, self._rate):
            yield np.zeros(min(self._rate, count - done), np.float32)


def split(
    blocks: Iterable[Samples], start: float, seconds: float, rate: int = SPEECH_RATE
) -> Iterator[Piece]:
    """Pieces of at most `seconds`, cut in pauses so that no word is cut in two."""
    most = int(seconds * rate)
    held: list[Samples] = []
    count = 0
    for block in blocks:
        held.append(block)
        count += len(block)
        while count > most:
            samples = np.concatenate(held)
            cut = _quietest(samples[:most], rate)
            yield Piece(start, samples[:cut], rate)
            start += cut / rate
            held, count = [samples[cut:]], count - cut
    if count:
        yield Piece(start, np.concatenate(held), rate)


def _quietest(samples: Samples, rate: int) -> int:
    """The middle of the deepest pause near the end."""
    begin = max(len(samples) // 2, len(samples) - 20 * rate)
    width = max(min(int(_PAUSE * rate), (len(samples) - begin) // 2), 1)
    energy = np.cumsum(np.square(samples[begin:], dtype=np.float64))
    windows = energy[width:] - energy[:-width]
    latest = len(windows) - 1 - int(windows[::-1].argmin())
    return begin + latest + width // 2


def _samples(frame: av.AudioFrame) -> Samples:
    return np.asarray(np.nan_to_num(frame.to_ndarray()[0]), np.float32)
