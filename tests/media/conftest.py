import pytest

from tests.support.needs import WEIGHTS
from tests.support.web import OFFLINE

LOCAL = OFFLINE | {
    "weights.folder": WEIGHTS,
    "media.speech.models": ["openai/whisper-base"],
    "media.youtube.url": "http://127.0.0.1:0",
}


@pytest.fixture
def configured(make_context, monkeypatch):
    """A context whose providers are these stand-ins, in this order."""

    def make(*stand_ins, changes=None, **fields):
        for stand_in in stand_ins:
            for name, value in stand_in.environ.items():
                monkeypatch.setenv(name, value)
        if stand_ins:
            monkeypatch.setenv("PROVIDER_ORDER", ",".join(one.kind for one in stand_ins))
        return make_context(LOCAL | {"models.max_wait_seconds": 0} | (changes or {}), **fields)

    return make
