import pytest

from tests.support.needs import WEIGHTS

LOCAL = {"weights.folder": WEIGHTS, "media.speech.models": ["openai/whisper-base"]}


@pytest.fixture
def configured(make_context, monkeypatch):
    """A context whose providers are these stand-ins, in this order."""

    def make(*stand_ins, changes=None, **fields):
        for stand_in in stand_ins:
            for name, value in stand_in.environ.items():
                monkeypatch.setenv(name, value)
        return make_context(LOCAL | (changes or {}), **fields)

    return make
