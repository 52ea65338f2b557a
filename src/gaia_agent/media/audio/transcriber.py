"""Transcripts: from a hosted transcriber where one answers, else from Whisper on this machine."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path
from weakref import WeakValueDictionary

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ModelError, OutOfQuota, ToolError
from gaia_agent.events import Progress
from gaia_agent.media.audio.pieces import Piece, Soundtrack, mp3_seconds, split
from gaia_agent.media.audio.transcript import DOUBTFUL, ONLY_NOISE, Transcript, on_speech, spread
from gaia_agent.media.audio.whisper import Whisper, find_voice, is_faint, is_silent
from gaia_agent.media.audio.whisper_weights import convert
from gaia_agent.media.cache import MediaCache, digest
from gaia_agent.media.probe import Recording
from gaia_agent.media.times import TimeRange, clock
from gaia_agent.models import Models, Segment
from gaia_agent.models.weights.fetch import Recipe, fetch
from gaia_agent.settings import Settings
from gaia_agent.util.threads import in_thread, release_freed_memory

_LOCAL_VERSION = 2  # raise it when local transcripts change, so that cached ones are not used


class Transcriber:
    def __init__(self, settings: Settings, models: Models) -> None:
        self._settings = settings
        self._speech = settings.media.speech
        self._models = models
        self._cache = MediaCache(settings, "speech", enabled=settings.media.cache)
        # These threads together use every core. The voice detector also runs on them, since every
        # thread that runs it keeps that memory.
        self._threads = ThreadPoolExecutor(settings.media.speech.pieces_at_once, "whisper")
        self._whisper: tuple[str, Whisper] | None = None
        self._locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    async def transcribe(
        self,
        path: Path,
        recording: Recording,
        span: TimeRange,
        meter: Meter,
        time_budget: float | None,
    ) -> Transcript:
        hosted = self._models.has("transcriber")
        key = await asyncio.to_thread(digest, path, self._cache_inputs(hosted))
        async with self._lock(key):
            # A short range is transcribed again: locally that is free, and may correct a word.
            skip_cache = not hosted and span.seconds <= self._speech.piece_seconds
            if not skip_cache and (whole := self._from_cache(key)):
                return whole.within(span)
            job = _TranscriptionJob(path, span.within(recording.seconds, path.name), meter, hosted)
            if job.span.seconds > self._speech.max_hours * 3600:
                raise ToolError(
                    f"{path.name} is longer than {self._speech.max_hours:g} hours "
                    "(media.speech.max_hours); give `listen` a start and an end."
                )
            transcript = await self._run(job, Soundtrack(path, span), time_budget)
            if span.whole and job.finished and job.hosted == hosted:
                self._cache.put(key, [transcript.lines, transcript.notes])
            return transcript

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._whisper = None

    async def _run(
        self, job: "_TranscriptionJob", soundtrack: Soundtrack, time_budget: float | None
    ) -> Transcript:
        pieces = soundtrack.pieces(self._piece_seconds(job.hosted))
        result: list[Transcript] = []
        notes = []
        began = job.meter.worked
        job.report(job.span.start)
        try:
            while batch := await asyncio.to_thread(self._next_batch, pieces, job):
                worked = job.meter.worked - began
                if time_budget and result and worked * (1 + len(batch) / len(result)) > time_budget:
                    notes.append(
                        f"Time ran short, so this stops at {clock(batch[0].start)} of "
                        f"{clock(job.span.end)}. `listen` from that start gives the rest."
                    )
                    break
                job.has_noise |= not all(map(is_silent, batch))
                result += await asyncio.gather(
                    *(self._transcribe_piece(piece, job) for piece in batch)
                )
                await asyncio.to_thread(release_freed_memory)
                job.report(batch[-1].end)
            else:
                job.finished = True
        finally:
            job.report(job.span.end)
        lines = [line for part in result for line in part.lines]
        if soundtrack.faults:
            notes.append("Some of the sound is damaged and was left out.")
        if not lines and job.has_noise:
            notes.append(ONLY_NOISE)
        sources = dict.fromkeys(note for part in result for note in part.notes)
        return Transcript(lines, [*sources, *notes])

    def _next_batch(self, pieces: Iterator[Piece], job: "_TranscriptionJob") -> list[Piece]:
        """Whisper gains little from more threads on one piece, and much from several at once."""
        return list(islice(pieces, 1 if job.hosted else self._speech.pieces_at_once))

    async def _transcribe_piece(self, piece: Piece, job: "_TranscriptionJob") -> Transcript:
        if job.hosted:
            try:
                return await self._transcribe_once(
                    piece, job.meter, self._transcribe_hosted, hosted=True
                )
            except (ModelError, OutOfQuota, ToolError) as error:
                job.meter.notice(f"Transcribing on this machine instead. {error}", warning=True)
                job.hosted = False
        parts = [
            await self._transcribe_once(part, job.meter, self._local, hosted=False)
            for part in split([piece.samples], piece.start, self._piece_seconds(hosted=False))
        ]
        notes = [note for part in parts for note in part.notes]
        return Transcript([line for part in parts for line in part.lines], notes)

    async def _transcribe_once(
        self,
        piece: Piece,
        meter: Meter,
        transcribe: Callable[[Piece, list[TimeRange], Meter], Awaitable[Transcript]],
        *,
        hosted: bool,
    ) -> Transcript:
        """Each piece is cached when it is done, so a call that is cut off loses little."""
        key = await asyncio.to_thread(digest, piece.samples.tobytes(), self._cache_inputs(hosted))
        if not (result := self._from_cache(key)):
            from_zero = replace(piece, start=0.0)
            voiced = await in_thread(lambda _: find_voice(from_zero, self._speech), self._threads)
            result = await transcribe(from_zero, voiced, meter)
            self._cache.put(key, [result.lines, result.notes])
        lines = [Segment(a + piece.start, b + piece.start, text) for a, b, text in result.lines]
        return Transcript(lines, result.notes)

    async def _transcribe_hosted(
        self, piece: Piece, voiced: list[TimeRange], meter: Meter
    ) -> Transcript:
        """Loud sound is sent even with no voice in it, because the detector misses singing."""
        if not voiced and is_faint(piece):
            return Transcript([])
        data = await asyncio.to_thread(piece.mp3)
        result = await self._models.transcribe(data, "speech.mp3", piece.seconds, meter)
        timed = [segment for segment in result.segments if segment.text.strip()]
        lines = timed or spread(result.text, voiced or [TimeRange(0, piece.seconds)])
        notes = [
            f"Transcribed by {result.model}" + ("." if timed else "; the times are estimates.")
        ]
        if lines and not voiced:
            lines = [Segment(start, end, f"{DOUBTFUL} {text}") for start, end, text in lines]
            notes.append(
                f"Where no speaking voice was found, {DOUBTFUL} words are sung or made up."
            )
        return Transcript(lines, notes if lines else [])

    async def _local(self, piece: Piece, voiced: list[TimeRange], meter: Meter) -> Transcript:
        if not voiced:
            return Transcript([])
        name, whisper = await self._load_whisper(meter)
        lines = await in_thread(lambda check: whisper.transcribe(piece, check), self._threads)
        note = (
            f"Transcribed by {name}, which can mishear any word. For a second try at an odd "
            "one, `listen` to the seconds around it."
        )
        return Transcript([part for line in lines for part in on_speech(line, voiced)], [note])

    async def _load_whisper(self, meter: Meter) -> tuple[str, Whisper]:
        async with self._lock("whisper"):
            if self._whisper is None:
                also = ["*.json", "vocabulary.*"]
                recipes = [
                    Recipe(needs="model.bin", also=also),
                    Recipe(needs="model.safetensors", also=also, convert=convert, version=1),
                ]
                names = self._speech.models
                try:
                    found = await fetch(
                        self._settings, "media.speech.models", names, recipes, meter
                    )
                except ModelError as error:
                    raise ToolError(f"No speech model could be loaded. {error}") from None
                whisper = await asyncio.to_thread(Whisper, found.folder, self._speech)
                self._whisper = found.name, whisper
            return self._whisper

    def _piece_seconds(self, hosted: bool) -> float:
        if not hosted:
            return self._speech.piece_seconds
        return max(
            min(self._speech.hosted_piece_seconds, mp3_seconds(self._models.upload_limit)), 1
        )

    def _cache_inputs(self, hosted: bool) -> object:
        """All that a transcript depends on, beside the sound."""
        speech = self._speech
        local = (speech.models, speech.language, speech.beam_size, _LOCAL_VERSION)
        return ("hosted" if hosted else local, speech.voice_threshold)

    def _from_cache(self, key: str) -> Transcript | None:
        try:
            lines, notes = self._cache.get(key)
            return Transcript([Segment(*line) for line in lines], notes)
        except (TypeError, ValueError):
            return None

    def _lock(self, key: str) -> asyncio.Lock:
        """Concurrent calls for the same recording transcribe it once."""
        return self._locks.setdefault(key, asyncio.Lock())


@dataclass
class _TranscriptionJob:
    path: Path
    span: TimeRange
    meter: Meter
    hosted: bool  # until the hosted transcribers fail
    has_noise: bool = False
    finished: bool = False

    def report(self, reached: float) -> None:
        label, total = f"Transcribing {self.path.name}", self.span.seconds
        done = min(reached - self.span.start, total)
        self.meter.emit(Progress(label=label, done=done, total=total, unit="seconds"))
