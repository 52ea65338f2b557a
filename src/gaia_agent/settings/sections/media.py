"""Settings of pictures, sound and video."""

from pathlib import Path
from typing import Annotated

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, SecretStr

from gaia_agent.settings.section import Names, Section

Share = Annotated[float, Field(ge=0, le=1)]


class PictureSettings(Section):
    max_megapixels: PositiveFloat
    max_side: Annotated[int, Field(ge=64)]
    max_mb: Annotated[float, Field(ge=0.01)]
    enlarge_to: PositiveInt
    per_request: PositiveInt


class OcrSettings(Section):
    enabled: bool
    max_side: Annotated[int, Field(ge=256)]
    min_confidence: Share
    max_pages: PositiveInt
    max_frames: PositiveInt


class SpeechSettings(Section):
    models: Names
    language: str | None
    device: str
    threads: NonNegativeInt
    pieces_at_once: PositiveInt
    beam_size: PositiveInt
    voice_threshold: Share
    piece_seconds: Annotated[float, Field(ge=5)]
    hosted_piece_seconds: Annotated[float, Field(ge=5)]
    max_hours: PositiveFloat
    listen_seconds: PositiveFloat


class VideoSettings(Section):
    frames: Annotated[int, Field(ge=2)]
    frame_side: Annotated[int, Field(ge=64)]
    scans_a_second: PositiveFloat
    max_scan_minutes: PositiveFloat
    change_threshold: Share
    gemini_upload_mb: PositiveFloat
    gemini_frames: PositiveInt


class YouTubeSettings(Section):
    url: str
    languages: Names
    cookies: Path | None
    proxy: SecretStr | None
    max_height: PositiveInt
    max_mb: PositiveFloat
    pause_seconds: PositiveFloat


class MediaSettings(Section):
    cache: bool
    pictures: PictureSettings
    ocr: OcrSettings
    speech: SpeechSettings
    video: VideoSettings
    youtube: YouTubeSettings
