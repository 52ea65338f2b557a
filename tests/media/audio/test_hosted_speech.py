import asyncio
import base64

import numpy as np
import pytest

from gaia_agent.errors import ToolError
from gaia_agent.media.audio.questions import needs_sound
from gaia_agent.tools.builtin.listen import listen
from tests.media.hosted import NO_MONEY, parts, upload
from tests.media.made import RATE, decoded, silence, spoken, tone, write_sound
from tests.support.needs import needs_program
from tests.support.providers import StandIn
from tests.support.server import Reply

pytestmark = needs_program("espeak-ng")


@pytest.fixture
def memo(tmp_path):
    sound = np.append(silence(3), spoken("Please bring the yellow book to the library."))
    return write_sound(tmp_path / "memo.wav", sound)


async def transcript(context, path):
    return await context.services.media.transcript(path, context.meter)


async def ask(context, path, question, **more):
    name = context.workspace.save(path.name, path)
    return (await listen.run(context, {"source": name, "question": question} | more)).text


@pytest.mark.parametrize("kind", ["openai", "groq", "huggingface", "gemini", "vertex"])
async def test_a_long_recording_is_cut_in_pauses_to_fit_the_upload_limit(
    configured, tmp_path, kind
):
    sound = np.concatenate([np.append(spoken(f"Sentence {n}."), silence(0.5)) for n in range(9)])
    path, heard = write_sound(tmp_path / "long.wav", sound), []

    def transcriber(body):
        assert len(upload(body)) <= 40_000
        heard.append(decoded(upload(body)))
        return f"Piece {len(heard)}."

    with StandIn(kind, always=transcriber) as service:
        context = configured(service, changes={f"models.{kind}.upload_mb": 0.04})
        document = await transcript(context, path)
    assert len(heard) > 2
    assert [line[7:] for line in document.text.splitlines()] == [
        f"Piece {number + 1}." for number in range(len(heard))
    ]
    assert sum(map(len, heard)) >= len(sound)
    assert all(abs(piece[-800:]).max() < 0.01 for piece in heard)
    assert context.meter.models
    assert not service.refusals


@pytest.mark.parametrize(
    ("first", "second"),
    [("openai", "groq"), ("groq", "huggingface"), ("huggingface", "gemini"), ("gemini", "vertex")],
)
async def test_the_next_transcriber_takes_over(configured, memo, first, second):
    with StandIn(first, always=NO_MONEY) as broke, StandIn(second, "Bring the book.") as healthy:
        document = await transcript(configured(broke, healthy), memo)
    assert broke.requests
    assert document.text in ("[0:02] Bring the book.", "[0:03] Bring the book.")
    assert "estimates" in document.notes[1]


async def test_a_services_own_times_are_kept_and_its_price_is_counted(configured, memo):
    reply = {"text": "Late.", "segments": [{"start": 4.2, "end": 5, "text": " Late."}]}
    with StandIn("groq", Reply(reply)) as groq:
        context = configured(
            groq, changes={"models.groq.minute_usd": 60, "models.groq.transcribers": "whisper-dear"}
        )
        assert (await transcript(context, memo)).text == "[0:04] Late."
    assert context.meter.known_usd == pytest.approx(len(decoded(memo.read_bytes())) / RATE, 0.01)


@pytest.mark.slow
async def test_local_whisper_is_the_last_fallback(configured, memo, events):
    with StandIn("groq", always=NO_MONEY) as groq:
        assert "yellow book" in (await transcript(configured(groq), memo)).text
    assert any("on this machine" in getattr(event, "text", "") for event in events)


async def test_a_spent_budget_buys_nothing_more(configured, memo):
    with StandIn("openai") as openai:
        context = configured(openai, changes={"limits.usd": 0, "media.speech.models": []})
        with pytest.raises(ToolError, match="No speech model"):
            await transcript(context, memo)
    assert not openai.requests


async def test_a_recording_is_paid_for_once(configured, memo):
    with StandIn("groq", "Bring the book.") as groq:
        context = configured(groq)
        first, second = await asyncio.gather(transcript(context, memo), transcript(context, memo))
        assert first == second
        assert "Bring the book." in await ask(configured(groq), memo, "What is said?", start="2")


@pytest.mark.parametrize("hiss", [0, 0.005])
async def test_silence_is_not_sent(configured, tmp_path, hiss):
    quiet = np.random.default_rng(0).normal(0, hiss, 5 * RATE)
    with StandIn("groq") as groq:
        document = await transcript(configured(groq), write_sound(tmp_path / "a.wav", quiet))
    assert (document.text, groq.requests) == ("(no speech)", [])


async def test_listen_keeps_to_the_transcript_for_a_question_about_words(configured, memo):
    with StandIn("openai", "Bring the book.") as openai:
        assert "Bring the book." in await ask(configured(openai), memo, "What should I bring?")


@pytest.mark.parametrize("kind", ["openai", "gemini"])
async def test_listen_sends_the_range_itself_for_a_question_about_sound(configured, memo, kind):
    def hearer(body):
        (sound,) = (part["input_audio"] for part in parts(body, "input_audio"))
        assert sound["format"] == "mp3"
        assert len(decoded(base64.b64decode(sound["data"]))) / RATE == pytest.approx(2, abs=0.1)
        return "One speaker."

    with StandIn(kind, "Bring the book.", hearer) as service:
        context = configured(service, changes={"media.speech.listen_seconds": 2})
        text = await ask(context, memo, "How many speakers are there?", start="0:03")
    assert "One speaker.\n[Only 0:03.0 to 0:05.0 was heard" in text
    assert "Bring the book." in text


async def test_sound_without_words_goes_to_the_next_audio_model(configured, tmp_path):
    with (
        StandIn("gemini", always=NO_MONEY) as broke,
        StandIn("openai", "Thank you.", "A dial tone.") as healthy,
    ):
        text = await ask(configured(broke, healthy), write_sound(tmp_path / "a.wav", tone(2)), "?")
    assert broke.requests
    assert text.startswith("From the sound itself: A dial tone.")
    assert text.endswith("[0:00] (doubtful) Thank you.")


async def test_listen_says_when_nothing_can_judge_the_sound(configured, tmp_path):
    text = await ask(configured(), write_sound(tmp_path / "a.wav", tone(2)), "Which instrument?")
    assert "not judged" in text
    assert "(no speech)" in text


@pytest.mark.parametrize(
    ("question", "needed"),
    [
        ("Which bird is singing?", True),
        ("How many different speakers talk about the budget?", True),
        ("How many people are talking?", True),
        ("What genre of music is this?", True),
        ("Which animals are mentioned?", False),
        ("What does the speaker say about music?", False),
        ("How many people came to the party?", False),
        ("What is the flight number?", False),
    ],
)
def test_which_questions_need_the_sound(question, needed):
    assert needs_sound(question) == needed
