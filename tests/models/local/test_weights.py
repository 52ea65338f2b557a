import asyncio
import hashlib
import threading
from types import SimpleNamespace

import pytest

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ModelError
from gaia_agent.models.weights.fetch import Recipe, fetch
from gaia_agent.models.weights.hub import _bar
from gaia_agent.settings import Settings
from tests.support.server import Reply, Server

COMMIT = "a" * 40
READY = Recipe("model.bin", also=["*.json"])


class Hub(Server):
    def __init__(self):
        super().__init__()
        self.repos = {
            "acme/small": {"model.bin": b"w" * 2_000_000, "config.json": b"{}", "README.md": b"#"},
            "acme/raw": {"model.safetensors": b"raw"},
            "acme/sizes": {"m-Q4.gguf": b"four", "m-Q8.gguf": b"eight"},
        }
        self.status = 403

    def handle(self, request):
        if request.headers.get("Authorization") == "Bearer expired":
            return Reply({"error": "Invalid credentials"}, 401)
        repo, _, file = request.path.removeprefix("/api/models")[1:].partition("/resolve/")
        if repo not in self.repos:
            return Reply({"error": "no"}, self.status)
        if not file:
            return {"id": repo, "siblings": [{"rfilename": name} for name in self.repos[repo]]}
        data = self.repos[repo][file.partition("/")[2]]
        etag = hashlib.sha1(data).hexdigest()
        return Reply(data, headers={"X-Repo-Commit": COMMIT, "ETag": f'"{etag}"'})

    def asked(self, repo):
        return sum(repo in request.path for request in self.requests)


@pytest.fixture
def hub(monkeypatch, tmp_path):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY", True)
    with Hub() as hub:
        yield hub


@pytest.fixture
def get(hub, events):
    def get(*names, recipes=(READY,), **weights):
        settings = Settings.load({"weights": {"hub_url": hub.url, **weights}})
        return fetch(settings, "some.models", names, recipes, Meter(events.append))

    return get


def shouting(calls):
    def convert(source, target):
        calls.append(source)
        (target / "model.bin").write_bytes((source / "model.safetensors").read_bytes().upper())

    return Recipe("model.safetensors", convert=convert)


async def test_only_the_needed_files_come_with_progress_and_only_once(get, hub, events, capfd):
    weights = await get("acme/small")

    assert {file.name for file in weights.folder.iterdir()} == {"model.bin", "config.json"}
    assert (events[0].done, events[-1].done, events[-1].total) == (0, 2e6, 2e6)
    assert capfd.readouterr() == ("", "")
    hub.requests.clear()
    assert await get("acme/small") == weights
    assert not hub.requests


async def test_a_refused_model_gives_way_with_a_notice_and_is_asked_again_later(get, hub, events):
    assert (await get("acme/big", "acme/small")).name == "acme/small"
    assert "acme/big (the hub answered 403" in events[-1].text

    hub.repos["acme/big"] = {"model.bin": b"big"}
    assert (await get("acme/big", "acme/small")).name == "acme/small"
    assert hub.asked("acme/big") == 1
    assert (await get("acme/big", "acme/small", refusal_hours=0)).name == "acme/big"


def test_a_xet_download_shows_bytes_as_they_arrive_and_ends_when_they_are_written(events):
    from huggingface_hub.utils._xet_progress_reporting import XetDownloadProgressReporter

    size, bar = 2_000_000, _bar("model", events.append)
    with XetDownloadProgressReporter(
        reconstruction_desc="", total=size, log_level=0, tqdm_class=bar
    ) as reporter:
        for arrived, written in (500, 0), (size, 0), (size, size):
            reporter.update_progress(
                SimpleNamespace(
                    total_bytes=size,
                    total_bytes_completed=written,
                    total_transfer_bytes_completed=arrived,
                    total_bytes_completion_rate=1.0,
                    total_transfer_bytes_completion_rate=1.0,
                )
            )
    assert [event.done for event in events] == [0, 500, size - 1, size]


async def test_an_outage_is_not_remembered(get, hub):
    hub.status = 503
    assert (await get("acme/big", "acme/small")).name == "acme/small"
    hub.repos["acme/big"] = {"model.bin": b"big"}
    assert (await get("acme/big", "acme/small")).name == "acme/big"


async def test_the_hubs_cache_serves_a_new_home_during_an_outage(get, hub, tmp_path):
    first = await get("acme/small")
    hub.repos, hub.status = {}, 503
    assert await get("acme/small", folder=tmp_path / "other") == first


async def test_when_nothing_can_be_had_one_line_gives_each_reason(get):
    with pytest.raises(ModelError) as raised:
        await get("acme/big", "acme/raw", "./missing.gguf", token="hf_secret")

    message = str(raised.value)
    for words in ("403", "holds no model.bin", "no such file", "some.models"):
        assert words in message
    assert "\n" not in message
    assert "hf_secret" not in message


async def test_an_expired_token_does_not_bar_a_public_model(get):
    assert (await get("acme/small", token="expired")).files[0].stat().st_size == 2_000_000


async def test_one_size_must_be_chosen_from_a_gguf_repository(get, hub):
    with pytest.raises(ModelError, match="name one"):
        await get("acme/sizes", recipes=[Recipe("*.gguf")])
    assert not hub.asked("resolve")

    weights = await get("acme/sizes:m-Q8.gguf", recipes=[Recipe("*.gguf")])
    assert [file.read_bytes() for file in weights.files] == [b"eight"]


async def test_callers_side_by_side_share_one_conversion_and_a_deleted_one_is_redone(get):
    calls = []
    recipes = [READY, shouting(calls)]
    first, second = await asyncio.gather(*(get("acme/raw", recipes=recipes) for _ in range(2)))
    assert first == second
    assert (first.files[0].read_bytes(), len(calls)) == (b"RAW", 1)

    first.files[0].unlink()
    assert (await get("acme/raw", recipes=recipes)).files[0].read_bytes() == b"RAW"


async def test_a_failed_conversion_leaves_nothing_and_gives_way(get, events, tmp_path):
    def fail(source, target):
        (target / "half").touch()
        raise ValueError("odd shape")

    weights = await get(
        "acme/raw", "acme/small", recipes=[READY, Recipe("*.safetensors", (), fail)]
    )

    assert weights.name == "acme/small"
    assert "odd shape" in events[-1].text
    assert not list(tmp_path.rglob("half"))


async def test_a_local_folder_or_file_needs_no_hub(get, hub, tmp_path):
    (tmp_path / "mine").mkdir()
    (file := tmp_path / "mine" / "model.bin").write_bytes(b"mine")

    assert (await get("mine")).files == (await get(str(file))).files == [file]
    assert not hub.requests


async def test_cancelling_does_not_wait_for_the_conversion(get):
    started, release = threading.Event(), threading.Event()

    def slow(source, target):
        started.set()
        release.wait()

    task = asyncio.ensure_future(get("acme/raw", recipes=[Recipe("*.safetensors", (), slow)]))
    await asyncio.to_thread(started.wait)
    task.cancel()
    with pytest.raises(asyncio.CancelledError):
        await task
    release.set()
