from concurrent.futures import CancelledError

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from gaia_agent.errors import ToolError
from gaia_agent.media.probe import probe
from gaia_agent.media.times import TimeRange
from gaia_agent.media.video.frames import choose, sample_frames
from gaia_agent.settings import Settings
from tests.media.made import has_red, page, scene_with_event, write_video


def sampled(path, span=None, reached=lambda time: None, **changes):
    settings = Settings.load({"media": {"video": changes}} if changes else {}).media.video
    span = (span or TimeRange()).within(probe(path).seconds, path.name)
    return sample_frames(path, span, settings, reached)


def red_times(sample):
    return [frame.time for frame in sample.frames if has_red(frame.image)]


@pytest.mark.slow
def test_one_second_in_three_minutes_is_shown_though_something_else_never_stops(tmp_path):
    path = write_video(tmp_path / "long.mp4", 180, scene_with_event(127.3))
    sample = sampled(path)
    assert len(sample.frames) == 40
    assert red_times(sample)
    assert all(127.3 <= time < 128.3 for time in red_times(sample))
    assert "also changes" in sample.notes[0]


@pytest.mark.parametrize(
    ("name", "codec", "options"),
    [
        ("a.mkv", "libx264", {}),
        ("a.ts", "libx264", {}),
        ("a.mpg", "mpeg2video", {"fps": 25}),
        ("a.avi", "mpeg4", {}),
        ("a.flv", "flv", {}),
        ("a.gif", "gif", {}),
        ("browser.webm", "libvpx", {"options": {"live": "1"}, "fps": 4}),
    ],
)
@pytest.mark.slow
def test_a_range_has_the_right_times_in_every_container(tmp_path, name, codec, options):
    path = write_video(tmp_path / name, 16, scene_with_event(12), codec=codec, **options)
    assert probe(path).seconds == pytest.approx(16, abs=0.5)
    sample = sampled(path, TimeRange(11, 14))
    assert all(10.7 <= frame.time <= 14 for frame in sample.frames)
    inside = [frame.time for frame in sample.frames if 11.99 <= frame.time < 12.99]
    assert len(inside) >= 3
    assert red_times(sample) == inside


def test_a_still_picture_says_how_long_it_lasts(tmp_path):
    def draw(time):
        return Image.new("RGB", (64, 48), "red" if 41 <= time < 42 else "white")

    sample = sampled(write_video(tmp_path / "a.mp4", 60, draw))
    (event,) = [frame for frame in sample.frames if has_red(frame.image)]
    assert event.caption == "Frame at 0:41.00 (much the same from 0:41.0 to 0:42.0)"
    assert len(sample.frames) == 3
    assert not sample.notes


def test_a_frame_is_kept_for_one_small_digit(tmp_path):
    def draw(time):
        return page([f"Score {int(time // 2)}"], (768, 432), points=12)

    assert len(sampled(write_video(tmp_path / "a.mp4", 6, draw, fps=2)).frames) == 3


def test_frames_are_shown_as_a_player_would(tmp_path):
    scene = scene_with_event(0)
    upright = sampled(write_video(tmp_path / "phone.mp4", 1, scene, rotation=-90)).frames[0].image
    assert upright.size == (180, 320)
    assert has_red(upright.crop((90, 0, 180, 160)))
    wide = sampled(write_video(tmp_path / "dvd.mp4", 1, scene, pixel_shape=2)).frames[0].image
    assert wide.size == (640, 180)


def test_a_video_of_one_frame_works(tmp_path):
    assert red_times(sampled(write_video(tmp_path / "a.mp4", 0.1, scene_with_event(0)))) == [0]


def test_a_very_long_stretch_says_that_its_search_was_coarse(tmp_path):
    sample = sampled(write_video(tmp_path / "a.mp4", 20, scene_with_event(5)), max_scan_minutes=0.2)
    assert "Only key frames" in sample.notes[0]
    assert red_times(sample) == [5]


def test_a_video_that_breaks_off_says_where(tmp_path):
    path = write_video(tmp_path / "a.mkv", 20, scene_with_event(2))
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    sample = sampled(path)
    assert red_times(sample)
    assert "no picture after" in sample.notes[0]


def test_the_search_can_be_stopped(tmp_path):
    def reached(time):
        assert time < 2
        if time > 1:
            raise CancelledError

    with pytest.raises(CancelledError):
        sampled(write_video(tmp_path / "a.mp4", 5, scene_with_event(2)), reached=reached)


def test_a_playlist_leads_to_no_other_file(tmp_path):
    write_video(tmp_path / "other.ts", 1, scene_with_event(0))
    lists = {
        "a.m3u8": "#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.ts\n#EXT-X-ENDLIST\n",
        "a.mp4": "ffconcat version 1.0\nfile other.ts\n",
    }
    for name, text in lists.items():
        (tmp_path / name).write_text(text)
        with pytest.raises(ToolError, match="damaged or is not"):
            probe(tmp_path / name)


@given(st.lists(st.integers(0, 255), min_size=1, max_size=200), st.integers(2, 30))
def test_the_choice_is_ordered_within_its_budget_and_spans_the_whole(shades, most):
    times = [index / 4 for index in range(len(shades))]
    chosen, missed = choose(times, np.array(shades, np.uint8)[:, None], most, 10)
    assert chosen == sorted(set(chosen))
    assert len(chosen) <= most
    assert {0, len(shades) - 1} <= set(chosen)
    if not missed:
        assert all(min(abs(shade - shades[i]) for i in chosen) <= 10 for shade in shades)
