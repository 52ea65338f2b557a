"""A solver that can see is shown what it looks at."""

import base64
import io
import json
import shutil

import numpy as np
import pytest
from PIL import Image

from gaia_agent.agent.attachments import Attachment
from gaia_agent.agent.engine import Engine
from gaia_agent.agent.job import Job
from tests.support.providers import error
from tests.support.scripted import (
    Scripted,
    call,
    results,
    settings_for,
    text_of,
    wants_notes,
)

NO_OCR = {"media.ocr.enabled": False}


def pictures(body):
    parts = (p for m in body["messages"] if isinstance(m["content"], list) for p in m["content"])
    urls = (part["image_url"]["url"] for part in parts if part["type"] == "image_url")
    return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]


def shades(body):
    """The page that each picture shows, which is written in its colour."""
    return [image.convert("RGB").getpixel((0, 0))[0] // 10 for image in pictures(body)]


def look(page=1, **more):
    return call("look", source="pages.tiff", question="Which colour?", page=page, **more)


@pytest.fixture
def pages(tmp_path):
    """Its first page, which the question shows, is blue at the bottom right."""
    first, *rest = (Image.new("RGB", (200, 100), (10 * n, 0, 0)) for n in range(1, 15))
    first.paste("blue", (100, 50, 200, 100))
    first.save(tmp_path / "pages.tiff", save_all=True, append_images=rest)
    return tmp_path / "pages.tiff"


def test_the_solver_gets_the_enlarged_region_and_no_other_model_is_asked(scripted, pages):
    agent, server = scripted(look(region=[0.5, 0.5, 1, 1]), "blue", settings=NO_OCR)
    assert agent.ask("Q?", [pages]).answer == "blue"
    region = pictures(server.bodies[1])[-1]
    assert (region.size, region.getcolors()) == ((1024, 512), [(1024 * 512, (0, 0, 255))])
    assert len(server.bodies) == 2


def test_a_solver_that_cannot_see_gets_the_vision_models_words(scripted, pages):
    models = {"models": ["blind", "seer"], "catalog": {"blind": {"sees": False}}}
    settings = NO_OCR | {f"models.custom.{key}": value for key, value in models.items()}
    agent, server = scripted(look(2), "Dark red.", "red", settings=settings)
    agent.ask("Q?", [pages])
    asked = [(body["model"], shades(body)) for body in server.bodies[:3]]
    assert asked == [("blind", []), ("seer", [2]), ("blind", [])]
    assert results(server.bodies[2])[0].endswith("Dark red.")


def test_after_failover_to_a_blind_model_the_same_call_gives_words(scripted, pages):
    settings = NO_OCR | {
        "models.custom.models": ["first", "blind", "seer"],
        "models.custom.catalog": {"first": {"sees": True}, "blind": {"sees": False}},
        "models.roles.solver": ["first", "blind"],
        "models.roles.vision": ["seer"],
    }
    gone = error(402, "Your credits are used up.")
    agent, server = scripted(look(2), gone, look(2), "Dark red.", "red", settings=settings)
    assert agent.ask("Q?", [pages]).answer == "red"
    asked = [(body["model"], shades(body)) for body in server.bodies[1:5]]
    assert asked == [("first", [1, 2]), ("blind", []), ("seer", [2]), ("blind", [])]
    assert "`look`" in text_of(server.bodies[2]["messages"][-1])
    assert results(server.bodies[4])[1].endswith("Dark red.")


@pytest.mark.slow
def test_code_gets_words(scripted, pages):
    code = "print(look(source='pages.tiff', question='Which colour?', page=2))"
    agent, server = scripted(call("python", code=code), "Dark red.", "red", settings=NO_OCR)
    agent.ask("Q?", [pages])
    assert "\nDark red." in results(server.bodies[2])[0]
    assert shades(server.bodies[2]) == [1]


def test_old_pictures_are_left_out_in_batches_but_none_of_the_last_turn(scripted, pages):
    agent, server = scripted([look(n) for n in range(2, 12)], look(12), "done", settings=NO_OCR)
    agent.ask("Q?", [pages])
    assert shades(server.bodies[1]) == list(range(1, 12))
    assert shades(server.bodies[2]) == [1, *range(6, 13)]
    assert sum("left out" in text for text in results(server.bodies[2])) == 4


@pytest.mark.slow
def test_notes_are_taken_before_pictures_are_folded(scripted, pages):
    steps, noted = [*map(look, range(2, 15)), "done"], set()

    def model(body):
        if not wants_notes(body):
            return steps.pop(0)
        noted.update(shades(body))
        return "Found: red."

    agent, server = scripted(always=model, settings=NO_OCR | {"models.assumed.window": 16_000})
    agent.ask("Q?", [pages])
    last = set(shades(server.solver_bodies[-1]))
    assert (len(last) < 7, noted | last) == (True, set(range(1, 15)))


@pytest.mark.parametrize(
    "refusal",
    ["At most 1 image(s) may be provided in one request.", "Too many images provided."],
)
def test_a_server_that_takes_one_picture_gets_the_newest(scripted, pages, refusal):
    agent, server = scripted(look(2), error(400, refusal), look(3), "done", settings=NO_OCR)
    assert agent.ask("Q?", [pages]).answer == "done"
    assert [shades(body) for body in server.bodies[:4]] == [[1], [1, 2], [2], [3]]


@pytest.mark.slow
async def test_checkpoints_hold_no_picture_and_a_moved_job_resumes_with_it(tmp_path):
    noise = np.random.default_rng(0).integers(0, 255, (600, 600, 3), "u1")
    Image.fromarray(noise).save(tmp_path / "scan.pdf")
    files = [Attachment.of(tmp_path / "scan.pdf")]
    step = call("look", source="scan.pdf", question="What is it?")
    with Scripted(step, error(402, "Your credits are used up."), "noise") as server:
        for folder in ("job", "moved"):
            settings = settings_for(server, NO_OCR | {"home": tmp_path / f"home-{folder}"})
            async with Engine(settings) as engine:
                answer = await engine.answer(Job("Q?", files, folder=tmp_path / folder))
            if folder == "job":
                sizes = [
                    path.stat().st_size for path in (tmp_path / folder).iterdir() if path.is_file()
                ]
                shutil.move(tmp_path / "job", tmp_path / "moved")
    assert answer.answer == "noise"
    assert len(pictures(server.bodies[2])) == 1
    assert 0 < sum(sizes) < len(json.dumps(server.bodies[2])) / 4
