"""Settings of reading files."""

from pydantic import NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from gaia_agent.settings.section import Section


class ReadersSettings(Section):
    file_mb: PositiveFloat
    unpacked_mb: PositiveFloat
    text_mb: PositiveFloat
    members: PositiveInt
    nesting: PositiveInt
    pictures: NonNegativeInt
    big_rows: PositiveInt
    edge_rows: PositiveInt
    hit_chars: PositiveInt
    ocr_dpi: PositiveInt
    media_seconds: NonNegativeFloat | None
    preview_seconds: PositiveFloat
    workers: PositiveInt
    libreoffice: str | None
