import pytest
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.errors import ToolError
from gaia_agent.tools.builtin.listen import listen
from gaia_agent.tools.builtin.read import read
from gaia_agent.tools.builtin.watch import watch
from gaia_agent.web.video.results import VideoError
from gaia_agent.web.video.videos import youtube_id
from tests.media.hosted import NO_MONEY, pictures, texts
from tests.media.made import has_red, scene_with_event, spoken, write_video
from tests.media.youtube import ADULT, BARE, CAPTIONED, GUARDED, PRIVATE, REMOVED, YouTube, address
from tests.support.needs import needs_program
from tests.support.providers import StandIn
from tests.support.web import Tavily


async def text_of(context, video):
    return (await read.run(context, {"source": address(video)})).text


async def failure(context, video):
    with pytest.raises(ToolError) as refusal:
        await text_of(context, video)
    assert "\n" not in str(refusal.value)
    return str(refusal.value)


@pytest.fixture
def talk(tmp_path):
    return write_video(
        tmp_path / "talk.mp4", 3, scene_with_event(1), spoken("Good morning to all.")
    )


async def test_captions_come_with_times_and_the_title_and_are_fetched_once(configured):
    with YouTube() as youtube:
        text = await text_of(configured(changes=youtube.settings), CAPTIONED)
        assert "Title: Harbour morning\nLength: 1:10" in text
        assert "[1:05] The ferry & its crew leave" in text
        asked = {"source": f"youtu.be/{CAPTIONED}?t=3", "question": "What leaves?"}
        assert "ferry" in (await listen.run(configured(changes=youtube.settings), asked)).text
        assert len(youtube.requests) == 3
        german = configured(changes=youtube.settings | {"media.youtube.languages": "fr, de"})
        assert "Die Fähre" in await text_of(german, CAPTIONED)


async def test_each_refusal_has_its_own_message_and_a_bot_check_is_not_met_again(configured):
    with YouTube() as youtube:
        context = configured(changes=youtube.settings)
        bot_check = await failure(context, GUARDED)
        assert "bot check" in bot_check
        assert "media.youtube.cookies" in bot_check
        assert await failure(configured(changes=youtube.settings), GUARDED) == bot_check
        with pytest.raises(ToolError, match="bot check"):
            await watch.run(context, {"source": address(GUARDED), "question": "What?"})
        assert len(youtube.requests) == 2
        assert (await failure(context, BARE)).startswith("This video has no captions")
        assert "removed" in await failure(context, REMOVED)
        assert "private" in await failure(context, PRIVATE)
        assert "sign-in" in await failure(context, ADULT)


@needs_program("espeak-ng")
@pytest.mark.slow
async def test_without_captions_the_sound_is_transcribed(configured, talk):
    with YouTube(talk) as youtube, StandIn("groq", "Good morning.") as groq:
        text = await text_of(configured(groq, changes=youtube.settings), BARE)
        assert "[0:00] Good morning." in text
        assert "No captions" in text
        small = configured(changes=youtube.settings | {"media.youtube.max_mb": 0.001})
        assert "media.youtube.max_mb" in await failure(small, BARE)


@needs_program("espeak-ng")
@pytest.mark.slow
async def test_cookies_carry_the_download_past_a_bot_check(configured, talk, tmp_path):
    jar = "# Netscape HTTP Cookie File\n127.0.0.1\tFALSE\t/\tFALSE\t0\tSID\tsigned-in\n"
    (tmp_path / "cookies.txt").write_text(jar)
    with YouTube(talk) as youtube, StandIn("groq", "Good morning.") as groq:
        changes = youtube.settings | {"media.youtube.cookies": tmp_path / "cookies.txt"}
        assert "Good morning." in await text_of(configured(groq, changes=changes), GUARDED)
    assert youtube.requests[-1].headers["Cookie"] == "SID=signed-in"
    assert (tmp_path / "cookies.txt").read_text() == jar


async def test_the_proxy_is_used(configured):
    with YouTube() as youtube, YouTube() as proxy:
        via = {"media.youtube.proxy": f"http://me:secret@127.0.0.1:{proxy.port}"}
        assert "ferry" in await text_of(configured(changes=youtube.settings | via), CAPTIONED)
    assert not youtube.requests
    assert proxy.requests[0].headers["Proxy-Authorization"] == "Basic bWU6c2VjcmV0"


async def test_after_a_bot_check_gemini_is_tried_and_then_tavily(configured):
    with (
        YouTube() as youtube,
        StandIn("vertex", "[0:01] From Gemini.") as gemini,
        Tavily(pages={address(GUARDED): "From Tavily."}) as tavily,
    ):
        context = configured(gemini, changes=youtube.settings | tavily.settings)
        assert "[0:01] From Gemini." in await text_of(context, GUARDED)
        assert gemini.bodies[-1]["contents"][0]["parts"][0]["fileData"]["fileUri"] == address(
            GUARDED
        )
        assert not tavily.requests
        assert "[0:01] From Gemini." in await text_of(context, GUARDED)  # and paid for once
        gemini.always = NO_MONEY
        context = configured(
            gemini, changes=youtube.settings | tavily.settings | {"media.cache": False}
        )
        assert "From Tavily." in await text_of(context, GUARDED)


async def test_gemini_watches_the_address_itself(configured):
    with YouTube() as youtube, StandIn("gemini", "Three gulls.") as gemini:
        asked = {"source": f"https://youtu.be/{BARE}?t=9", "question": "?", "start": 10, "end": 70}
        result = await watch.run(configured(gemini, changes=youtube.settings), asked)
    assert result.text.startswith("Three gulls.")
    assert gemini.bodies[0]["contents"][0]["parts"][0] == {
        "fileData": {"fileUri": address(BARE), "mimeType": "video/mp4"},
        "videoMetadata": {"startOffset": "10s", "endOffset": "70s", "fps": 2},
    }
    assert not youtube.requests


async def test_another_model_gets_the_frames_and_the_captions(configured, tmp_path):
    file = write_video(tmp_path / "a.mp4", 70, scene_with_event(66))
    with YouTube(file) as youtube, StandIn("custom", always="Seen.") as service:
        asked = {"source": address(CAPTIONED), "question": "?", "start": "1:05", "end": "1:07"}
        await watch.run(configured(service, changes=youtube.settings), asked)
    assert any(has_red(image) for body in service.bodies for image in pictures(body))
    assert "[1:05] The ferry" in texts(service.bodies[0])[-2]


async def test_captions_that_hold_the_answer_are_withheld(configured):
    with YouTube() as youtube:
        context = configured(changes=youtube.settings, withholds=lambda url, text: "ferry" in text)
        assert "withheld" in await failure(context, CAPTIONED)


@pytest.mark.parametrize(
    ("url", "video"),
    [
        ("https://m.youtube.com/watch?list=x&v=abc-DEF_123&t=4", "abc-DEF_123"),
        ("https://www.youtube.com/shorts/abc-DEF_123/", "abc-DEF_123"),
        ("www.youtube-nocookie.com/embed/abc-DEF_123?rel=0", "abc-DEF_123"),
        ("https://www.youtube.com/embed/videoseries?list=x", None),
        ("https://www.youtube.com/elevenchars", None),
        ("https://notyoutube.com/watch?v=abc-DEF_123", None),
        ("https://youtube.com.example.org/watch?v=abc-DEF_123", None),
    ],
)
def test_which_addresses_are_videos(url, video):
    assert youtube_id(url) == video


@given(st.sampled_from(["", "//[", "https://youtu.be/", "youtube.com/watch?v="]), st.text())
def test_any_text_is_a_video_or_none(start, rest):
    assert len(youtube_id(start + rest) or "x" * 11) == 11


@pytest.mark.parametrize(
    ("reason", "fault"),
    [
        ("[youtube] x: Sign in to confirm you’re not a bot. Use --cookies", "bot check"),
        ("[youtube] x: Sign in to confirm your age.", "restricted"),
        ("[youtube] x: Video unavailable. This video has been removed by the uploader", "removed"),
        ("Video unavailable. The uploader has not made it available in your country", "restricted"),
        ("Unable to download webpage: HTTP Error 503: Service Unavailable", "failed"),
        ("Unsupported URL: https://example.org/members/country-music", "failed"),
        ("[generic] why-captcha-works: Unable to download webpage: HTTP Error 404", "removed"),
    ],
)
def test_the_downloaders_reasons_are_told_apart(reason, fault):
    assert VideoError.from_reason(reason).fault == fault
