"""Local speech: voice detection with Silero, and transcription with Whisper. Blocking."""

import os
from pathlib import Path

import numpy as np
from faster_whisper import WhisperModel
from faster_whisper.vad import VadOptions, get_speech_timestamps

from gaia_agent.errors import ToolError
from gaia_agent.media.audio.pieces import Piece, Samples
from gaia_agent.media.times import TimeRange
from gaia_agent.models import Segment
from gaia_agent.models.local.cores import usable_cores
from gaia_agent.settings.sections.media import SpeechSettings
from gaia_agent.util.threads import Checkpoint

_SILENCE = 3e-4  # a peak below this is the noise of 16-bit sound
_FAINT = 0.015  # the level of a quiet room's hiss
_WINDOW = 30  # seconds in one Whisper window


def is_silent(piece: Piece) -> bool:
    return bool(np.abs(piece.samples).max(initial=0) < _SILENCE)


def is_faint(piece: Piece) -> bool:
    return float(np.sqrt(np.square(piece.samples).mean())) < _FAINT


def find_voice(piece: Piece, settings: SpeechSettings) -> list[TimeRange]:
    """When someone speaks. Whisper invents words for silence and noise, so those are skipped."""
    if is_silent(piece):
        return []
    options = VadOptions(settings.voice_threshold, min_silence_duration_ms=300, speech_pad_ms=100)
    return [
        TimeRange(
            piece.start + found["start"] / piece.rate, piece.start + found["end"] / piece.rate
        )
        for found in get_speech_timestamps(_amplify(piece.samples), options)
    ]


class Whisper:
    def __init__(self, folder: Path, settings: SpeechSettings) -> None:
        self._settings = settings
        threads = settings.threads or usable_cores(os.cpu_count() or 1)
        try:
            self._model = WhisperModel(
                str(folder),
                settings.device,
                compute_type="int8",
                cpu_threads=max(threads // settings.pieces_at_once, 1),
                num_workers=settings.pieces_at_once,
            )
        except (RuntimeError, ValueError) as error:
            raise ToolError(
                f"Whisper did not load ({error}); check media.speech.models and its device."
            ) from None
        if settings.language not in (None, *self._model.supported_languages):
            raise ToolError(
                f"Whisper has no language {settings.language!r}; "
                "set media.speech.language to a code such as en."
            )

    def transcribe(self, piece: Piece, checkpoint: Checkpoint) -> list[Segment]:
        settings = self._settings
        # Detection within the window's own pass halves the work for a short recording.
        detect_inline = not settings.language and piece.seconds <= _WINDOW
        segments, _ = self._model.transcribe(
            _amplify(piece.samples),
            language="en" if detect_inline else settings.language,
            multilingual=detect_inline and self._model.model.is_multilingual,
            beam_size=settings.beam_size,
            best_of=2,
            temperature=[0, 0.3, 0.6],
            condition_on_previous_text=False,  # or one slip repeats for minutes
            vad_filter=True,
            vad_parameters=VadOptions(settings.voice_threshold),
        )
        lines = []
        for segment in segments:
            checkpoint()
            start, end = (piece.start + float(time) for time in (segment.start, segment.end))
            if any(map(str.isalnum, segment.text)):
                lines.append(
                    Segment(min(start, piece.end), min(end, piece.end), segment.text.strip())
                )
        return lines


def _amplify(samples: Samples) -> Samples:
    """A faint recording is amplified, or the voice detector would miss it."""
    loud = float(np.percentile(np.abs(samples[::7]), 99.9))
    gain = min(max(0.3 / max(loud, 1e-9), 1), 100)
    return np.asarray(np.clip(samples * gain, -1, 1), np.float32)
