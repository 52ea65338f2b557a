"""Questions about sound that a transcript cannot answer."""

import asyncio
import base64
import re
from pathlib import Path

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ToolError
from gaia_agent.media.hosted import ask, text_block
from gaia_agent.media.times import TimeRange, clock
from gaia_agent.models import Models
from gaia_agent.settings import Settings

_RATE = 32_000  # keeps sounds that are higher than speech

_ABOUT_VOICES = re.compile(
    r"\b(how many|number of|count the) (\w+ ){0,2}(speakers|voices)\b"
    r"|\b(how many|number of) (\w+ )?(people|persons|men|women) (\w+ ){0,3}(speak|talk|sing|hear)"
    r"|\b(accents?|tone of|emotion\w*|male or female|man or (a )?woman|gender"
    r"|background (noise|sound|music)s?|in the background|sounds? like|whisper\w*|shout\w*)\b"
)
_ABOUT_SOUNDS = re.compile(
    r"\b(music\w*|songs?|melod\w+|tunes?|instruments?|genre|tempo|bpm|rhythm|chords?|pitch\w*"
    r"|key is|piano|guitar|violin|drums?|singer|sings?|singing|animals?|birds?|birdsong|species"
    r"|bark\w*|meow\w*|chirp\w*|sounds?|noises?|tones?|beep\w*|knock\w*|clap\w*|applause|laugh\w*"
    r"|bells?|chimes?|sirens?|alarm|morse|loud\w*|volume|frequency|heard?|voices?)\b"
)
_ABOUT_WORDS = re.compile(
    r"\b(mention\w*|says?|said|named|list(s|ed)|spoken|words?|lyrics|transcri\w+|quote\w*"
    r"|according to|talks? about|discuss\w*|describe[sd]|tells?|told|recommend\w*)\b"
)


def needs_sound(question: str) -> bool:
    """ "Which animal is this?" needs the sound; "Which animal is mentioned?" does not."""
    question = question.lower()
    about_sounds = _ABOUT_SOUNDS.search(question) and not _ABOUT_WORDS.search(question)
    return bool(about_sounds or _ABOUT_VOICES.search(question))


async def ask_audio(
    path: Path, span: TimeRange, question: str, models: Models, settings: Settings, meter: Meter
) -> str:
    """`span` lies within the recording. If it is too long to send whole, the reply says so."""
    from gaia_agent.media.audio.pieces import Soundtrack

    sent = TimeRange(span.start, min(span.end, span.start + settings.media.speech.listen_seconds))

    def encode() -> str:
        piece = next(Soundtrack(path, sent, _RATE).pieces(sent.seconds + 1), None)
        if piece is None:
            raise ToolError(f"{path.name} has no sound from {sent}.")
        return base64.b64encode(piece.mp3()).decode()

    data = await asyncio.to_thread(encode)
    sound = {
        "type": "audio",
        "base64": data,
        "mime_type": "audio/mp3",
        "extras": {"name": path.name},
    }
    offset = f" This clip begins at {clock(sent.start)} of the recording." if sent.start else ""
    prompt = f"{question}\nAnswer from what you hear, and say what cannot be told.{offset}"
    answer = await ask(models, "audio", [sound, text_block(prompt)], meter)
    if sent != span:
        return f"{answer}\n[Only {sent} was heard; give a later start for the rest.]"
    return answer
