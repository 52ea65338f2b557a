import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.errors import ToolError
from gaia_agent.media.audio.pieces import Piece, Soundtrack, mp3_seconds, split
from gaia_agent.media.probe import probe
from gaia_agent.media.times import TimeRange
from tests.media.made import RATE, decoded, silence, tone, write_sound


def heard(path, span=None):
    return np.concatenate([p.samples for p in Soundtrack(path, span or TimeRange()).pieces(60)])


def onset(samples):
    return np.argmax(abs(samples) > 0.1) / RATE


@pytest.mark.parametrize(
    ("name", "codec", "rate", "layout"),
    [
        ("a.wav", "pcm_s24le", 96_000, "5.1"),
        ("a.wav", "pcm_mulaw", 8_000, "mono"),
        ("a.wav", "pcm_u8", 11_025, "stereo"),
        ("a.mp3", "libmp3lame", 44_100, "stereo"),
        ("a.m4a", "aac", 48_000, "stereo"),
        ("a.aac", "aac", 22_050, "mono"),
        ("a.flac", "flac", 44_100, "stereo"),
        ("a.opus", "libopus", 48_000, "mono"),
        ("a.webm", "libopus", 48_000, "stereo"),
        ("a.aiff", "pcm_s16be", 32_000, "mono"),
    ],
)
def test_common_formats_give_the_same_sound(tmp_path, name, codec, rate, layout):
    path = write_sound(tmp_path / name, np.concatenate([silence(3), tone(1)]), codec, rate, layout)
    assert probe(path).seconds == pytest.approx(4, abs=0.15)
    assert onset(heard(path)) == pytest.approx(3, abs=0.1)
    part = heard(path, TimeRange(2, 3.5))
    assert len(part) == 1.5 * RATE
    assert onset(part) == pytest.approx(1, abs=0.1)


def test_tags_that_are_not_utf8_do_no_harm(tmp_path):
    path = write_sound(tmp_path / "a.wav", tone(1))
    title = b"INAM\6\0\0\0" + "Caf\xe9s\0".encode("cp1252")
    data = path.read_bytes()
    start = data.index(b"data")
    path.write_bytes(data[:start] + b"LIST\x12\0\0\0INFO" + title + data[start:])
    assert len(heard(path)) == RATE


def test_recordings_joined_end_to_end_are_heard_whole(tmp_path):
    first = write_sound(tmp_path / "a.mp3", silence(2), "libmp3lame", 44_100, "stereo")
    second = write_sound(tmp_path / "b.mp3", tone(2), "libmp3lame", 22_050)
    first.write_bytes(first.read_bytes() + second.read_bytes())
    assert len(heard(first)) / RATE == pytest.approx(4, abs=0.3)
    assert probe(first).seconds == pytest.approx(4, abs=0.3)


@pytest.mark.parametrize("content", [b"", b"<html>Not found</html>", b"RIFF\0\0\0\0WAVEjunk" * 9])
@pytest.mark.parametrize("name", ["a.mp3", "a.wav", "a.mp4", "a.flac"])
def test_a_corrupt_file_gives_one_line(tmp_path, name, content):
    (tmp_path / name).write_bytes(content)
    with pytest.raises(ToolError, match=rf"^{name} is damaged or is not a sound or video file"):
        probe(tmp_path / name)


def test_a_download_that_broke_off_is_heard_as_far_as_it_goes(tmp_path):
    path = write_sound(tmp_path / "a.flac", tone(10), "flac")
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    assert 3 < len(heard(path)) / RATE < 6


@given(st.lists(st.integers(0, 900), max_size=20), st.floats(1, 9))
def test_splitting_loses_and_repeats_nothing(sizes, seconds):
    samples = np.random.default_rng(0).random(sum(sizes), np.float32)
    pieces = list(split(np.split(samples, np.cumsum(sizes, dtype=int)), 7, seconds, rate=100))
    assert np.array_equal(np.concatenate([samples[:0], *(p.samples for p in pieces)]), samples)
    assert all(0 < piece.seconds <= seconds for piece in pieces)
    assert [p.start for p in pieces[1:]] == pytest.approx([p.end for p in pieces[:-1]])


def test_cuts_fall_in_pauses():
    words = np.tile(np.concatenate([tone(1.3), silence(0.35)]), 20)
    pieces = list(split([words], 0, 5))
    assert len(pieces) > 6
    assert all(not piece.samples[-800:].any() for piece in pieces)


@pytest.mark.parametrize("limit", [20_000, 200_000])
def test_an_upload_is_as_large_as_foreseen(limit):
    noise = np.random.default_rng(0).uniform(-1, 1, int(mp3_seconds(limit) * RATE)).astype("f4")
    data = Piece(0, noise).mp3()
    assert 0.8 * limit < len(data) <= limit
    assert len(decoded(data)) >= len(noise)
