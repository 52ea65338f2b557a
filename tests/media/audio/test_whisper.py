"""The real whisper-base, converted from the hub's safetensors."""

import re
import threading

import numpy as np
import pytest

from gaia_agent.errors import ToolError
from gaia_agent.events import Progress
from gaia_agent.media.audio import transcriber
from gaia_agent.media.times import TimeRange, parse_time
from gaia_agent.tools.builtin.read import read
from tests.media.made import RATE, silence, spoken, tone, write_sound
from tests.support.needs import needs_program

pytestmark = needs_program("espeak-ng")


async def transcript(context, path):
    return await context.services.media.transcript(path, context.meter)


def time_of(word, text):
    return parse_time(re.search(rf"^\[([\d:]+)\] .*{word}", text, re.M | re.I)[1])


@pytest.mark.slow
async def test_the_public_recording_gives_its_facts(configured, corpus):
    context = configured()
    context.workspace.save("english.wav", corpus / "english.wav")
    text = (await read.run(context, {"source": "english.wav"})).text
    assert re.search(r"\[0:00\] (one|1)\W+(two|2)\W+(three|3)", text, re.I)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "voice", "gain"),
    [
        ("phone.wav", "pcm_mulaw", 8_000, "en-us", 1),
        ("faint.opus", "libopus", 48_000, "en-gb", 0.01),
    ],
)
@pytest.mark.slow
async def test_other_voices_and_lines(configured, tmp_path, name, codec, rate, voice, gain):
    sound = gain * spoken("Please bring the yellow book to the library.", voice)
    text = (await transcript(configured(), write_sound(tmp_path / name, sound, codec, rate))).text
    assert "yellow" in text.lower()
    assert "library" in text.lower()


@pytest.mark.slow
async def test_a_long_recording_keeps_its_words_and_times_and_is_transcribed_once(
    configured, tmp_path, events
):
    things = ["window", "yellow", "mountain", "telephone"]
    sound = silence(40)
    for start, thing in zip((2, 18, 24, 36), things, strict=True):  # one lies across 0:20
        said = spoken(f"The next word on the list is {thing}.")
        sound[start * RATE :][: len(said)] = said
    path = write_sound(tmp_path / "list.flac", sound, "flac")
    changes = {"media.speech.piece_seconds": 20}
    text = (await transcript(configured(changes=changes), path)).text
    assert re.findall("|".join(things), text.lower()) == things
    assert [time_of(thing, text) for thing in things] == pytest.approx([2, 18, 24, 36], abs=1.5)
    progress = [e.done for e in events if isinstance(e, Progress) and "Transcribing" in e.label]
    assert progress == sorted(progress)
    assert 0 < progress[1] < progress[-1] == 40

    no_model = configured(changes=changes | {"weights.folder": tmp_path, "weights.hub_url": "x"})
    assert (await transcript(no_model, path.rename(tmp_path / "renamed.flac"))).text == text


@pytest.mark.slow
async def test_when_time_runs_short_it_says_how_far_it_came(configured, tmp_path):
    path = write_sound(tmp_path / "a.wav", np.append(silence(12), spoken("Good morning to you.")))
    context = configured(changes={"media.speech.piece_seconds": 6})
    media = context.services.media
    part = await media.speech(path, TimeRange(), context.meter, time_budget=1e-9)
    assert "stops at 0:11" in part.notes[0]
    rest = await media.speech(path, TimeRange(11), context.meter)
    assert time_of("morning", rest.text) == pytest.approx(12, abs=1)


@pytest.mark.parametrize("kind", ["silence", "hiss", "hum"])
async def test_no_words_are_invented(configured, tmp_path, kind):
    hiss = np.random.default_rng(0).normal(0, 0.05, 20 * RATE)
    sound = {"silence": silence(20), "hiss": hiss, "hum": tone(20, 120)}[kind]
    document = await transcript(configured(), write_sound(tmp_path / "a.wav", sound))
    assert document.text == "(no speech)"
    assert ("There is sound" in document.notes[-1]) == (kind != "silence")


async def test_the_voice_detector_keeps_to_one_thread(configured, tmp_path, monkeypatch):
    """Memory crept up over a long recording, as one thread after another ran it."""
    threads = set()
    monkeypatch.setattr(
        transcriber, "find_voice", lambda *_: threads.add(threading.current_thread().name) or []
    )
    await transcript(configured(), write_sound(tmp_path / "a.wav", tone(2, 120)))
    assert threads == {"whisper_0"}


async def test_limits_and_missing_models_are_named(configured, tmp_path):
    path = write_sound(tmp_path / "a.wav", spoken("Good morning to you."))
    with pytest.raises(ToolError, match=r"media\.speech\.max_hours"):
        await transcript(configured(changes={"media.speech.max_hours": 0.0001}), path)
    with pytest.raises(ToolError, match=r"media\.speech\.models"):
        await transcript(configured(changes={"media.speech.models": []}), path)
    with pytest.raises(ToolError, match=r"media\.speech\.language"):
        await transcript(configured(changes={"media.speech.language": "English"}), path)
