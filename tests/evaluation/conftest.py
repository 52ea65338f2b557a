import pytest

from tests.evaluation.helpers import Command


@pytest.fixture
def command(monkeypatch, capsys):
    return Command(monkeypatch, capsys)
