import base64
import re

import numpy as np
import pytest

from gaia_agent.errors import ToolError
from gaia_agent.media.times import parse_time
from gaia_agent.tools.builtin.watch import watch
from tests.media.hosted import NO_MONEY, pictures, texts
from tests.media.made import (
    has_red,
    page,
    scene_with_event,
    silence,
    spoken,
    tone,
    write_sound,
    write_video,
)
from tests.support.needs import needs_program
from tests.support.providers import StandIn, error
from tests.support.server import Reply, Server


@pytest.fixture
def clip(tmp_path):
    return write_video(tmp_path / "clip.mp4", 10, scene_with_event(6))


def spotter(body):
    """Says when the frames that it was sent show red."""
    times = [text.split()[2] for text in texts(body) if text.startswith("Frame at")]
    red = [time for time, image in zip(times, pictures(body), strict=True) if has_red(image)]
    return " ".join(f"red@{time}" for time in red) or "Nothing."


def red_times(text):
    return [parse_time(time) for time in re.findall(r"red@(\S+)", text)]


async def ask(context, path, **more):
    source = path if isinstance(path, str) else context.workspace.save(path.name, path)
    return (await watch.run(context, {"source": source, "question": "When?"} | more)).text


@needs_program("espeak-ng")
@pytest.mark.slow
async def test_a_brief_event_is_shown_at_its_time_with_what_is_said(configured, tmp_path):
    sound = np.append(silence(50), spoken("Please bring the yellow book to the library."))
    path = write_video(tmp_path / "talk.mp4", 60, scene_with_event(41.4), sound)
    with StandIn("custom", always=spotter) as service:
        text = await ask(configured(service), path)
    assert red_times(text)
    assert all(41.4 <= time < 42.4 for time in red_times(text))
    assert re.search(r"\[0:(49|50)\] Please bring the yellow book", text)
    assert ["yellow book" in texts(body)[-2] for body in service.bodies] == [False, True]


async def test_a_range_gives_a_closer_look(configured, clip):
    with StandIn("custom", always=spotter) as service:
        text = await ask(configured(service), clip, start="0:05.5", end=7.5)
    assert len(red_times(text)) >= 8
    assert "Frames of 0:05.5 to 0:07.5" in text


async def test_a_provider_that_takes_few_pictures_still_sees_them_all(configured, clip):
    shown = []

    def five_at_most(body):
        if len(pictures(body)) > 5:
            return error(400, "Too many images provided. This model supports up to 5 images")
        shown.extend(pictures(body))
        return spotter(body)

    with StandIn("custom", always=five_at_most) as service:
        text = await ask(configured(service), clip)
    assert red_times(text)
    assert len(shown) == 40


async def test_answers_that_were_paid_for_outlive_a_failure(configured, clip):
    with StandIn("custom", "Nothing yet.", NO_MONEY) as service:
        text = await ask(configured(service), clip)
    assert "Nothing yet.\n\nNot seen from 0:0" in text


@pytest.mark.parametrize("kind", ["gemini", "vertex"])
async def test_gemini_takes_the_file_itself(configured, clip, kind):
    with StandIn(kind, "At 0:06.") as gemini:
        context = configured(gemini)
        assert (await ask(context, clip, start="5", end="8")).startswith("At 0:06.")
    video = gemini.bodies[-1]["contents"][0]["parts"][0]
    assert base64.b64decode(video["inlineData"]["data"]) == clip.read_bytes()
    assert video["videoMetadata"] == {"startOffset": "5s", "endOffset": "8s", "fps": 24}
    assert context.meter.input_tokens == 100


async def test_a_file_too_large_for_gemini_is_shown_as_frames(configured, clip):
    with StandIn("gemini", always=spotter) as gemini:
        context = configured(gemini, changes={"media.video.gemini_upload_mb": 0.001})
        assert red_times(await ask(context, clip))


async def test_frames_are_the_fallback_for_gemini(configured, clip):
    with StandIn("gemini", always=NO_MONEY) as broke, StandIn("openai", always=spotter) as healthy:
        text = await ask(configured(broke, healthy), clip)
    assert text.startswith("Gemini did not answer")
    assert red_times(text)


@pytest.mark.parametrize("route", ["/clip.mp4", "/page"])
@pytest.mark.slow
async def test_a_video_at_an_address_or_on_a_page(configured, clip, route):
    def site(request):
        if request.path == "/page":
            return '<html><title>Clip</title><video src="/clip.mp4"></video></html>'
        return Reply(clip.read_bytes(), headers={"Content-Type": "video/mp4"})

    with Server(site) as server, StandIn("custom", always=spotter) as service:
        assert red_times(await ask(configured(service), server.url + route))
        asked = len(server.requests)
        with pytest.raises(ToolError, match=r"web\.allow_hosts"):
            await ask(configured(service, changes={"web.allow_hosts": []}), server.url + route)
        assert len(server.requests) == asked


async def test_a_page_cannot_lead_the_download_to_a_private_host(configured, clip):
    with Server(lambda request: Reply(clip.read_bytes())) as private:
        html = f'<html><title>Clip</title><video src="{private.url}/clip.mp4"></video></html>'
        with Server(lambda request: html) as site:
            context = configured(changes={"web.allow_hosts": [f"127.0.0.1:{site.port}"]})
            with pytest.raises(ToolError, match="could not be fetched"):
                await ask(context, f"{site.url}/page")
    assert not private.requests


@pytest.mark.slow
async def test_with_no_vision_model_the_text_on_screen_is_read(configured, tmp_path):
    def slides(time):
        return page(["Gate closed" if 13 <= time < 14 else "Now boarding"], (240, 90))

    text = await ask(configured(), write_video(tmp_path / "board.mp4", 20, slides))
    assert "could not be judged" in text
    assert "from 0:13.0 to 0:14.0): Gate closed" in text
    assert text.count("Now boarding") == 2


async def test_what_cannot_be_watched_gives_one_line(configured, tmp_path, clip):
    with pytest.raises(ToolError, match="only sound; use `listen`"):
        await ask(configured(), write_sound(tmp_path / "a.wav", tone(1)))
    with pytest.raises(ToolError, match=r"ends at 0:10\.0"):
        await ask(configured(), clip, start="1:00")
    clip.write_bytes(clip.read_bytes()[:2000])
    with pytest.raises(ToolError, match=r"^clip\.mp4 is damaged[^\n]*$"):
        await ask(configured(), clip)


async def test_a_model_that_turns_out_to_lack_vision_is_not_asked_again(configured, clip):
    with StandIn("custom", error(400, "This model does not support image input.")) as blind:
        text = await ask(configured(blind, changes={"media.ocr.enabled": False}), clip)
    assert "could not be judged" in text
    assert "no sound track" in text
