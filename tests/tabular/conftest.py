import re
from pathlib import Path

import pytest

from gaia_agent.tabular.load import load_table
from tests.readers.parser import Parser


@pytest.fixture
def view_and_frames(tmp_path):
    """Gives a file's view, and the frame from each load line in that view."""
    parser = Parser(tmp_path)

    def read(content, name="a.csv"):
        Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
        view = parser.text(name, content)
        calls = re.findall("Load it with: df = (.*)", view)
        return view, [eval(call, {"load_table": load_table}) for call in calls]

    return read


@pytest.fixture
def both(view_and_frames):
    """Gives the view and the frame of a file with one table."""

    def read(content, name="a.csv"):
        view, (frame,) = view_and_frames(content, name)
        return view, frame

    return read
