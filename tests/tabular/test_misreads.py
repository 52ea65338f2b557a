"""Small files that were once misread, with their right values."""

import pandas as pd
import pytest

from gaia_agent.tabular.load import load_table
from tests.readers.parser import Parser
from tests.tabular.frames import rows_of


@pytest.mark.parametrize(
    ("name", "column", "values"),
    [
        ("superscript.xlsx", "Wells", ["412^3", "95", "230"]),
        ("superscript.xlsx", "Cells per ml", ["10^5", "2000", "350"]),
        ("merged-heading.xlsx", "Team (2)", ["Otters", "Herons", "Voles"]),
        ("durations.xlsx", "Elapsed", [pd.Timedelta(hours=h) for h in (49.5, 23.25, 255)]),
        ("long-ids.json", "order", [9007199254740993, None]),
        ("versions.csv", "version", ["1.1", "1.9", "1.10"]),
    ],
)
def test_a_column_has_its_right_values(corpus, name, column, values):
    frame = load_table(corpus.parent / "misreads-2" / name)
    assert [value for (value,) in rows_of(frame[[column]])[1:]] == values


def test_stacked_tables(corpus, view_and_frames):
    content = (corpus.parent / "misreads-2" / "stacked-tables.xlsx").read_bytes()
    frames = view_and_frames(content, "a.xlsx")[1]
    shapes = [(frame.columns[0], *frame.shape) for frame in frames]
    assert shapes == [("Jam", 2, 3), ("Bread", 3, 6), ("Honey", 2, 5)]


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("columns.pptx", "New crane\nRejected\nCar park\nDeferred\nKiosk\nSlipway"),
        ("css-styles.html", "Kale: ~~4.20~~ 3.30\n\nEach tray has 2^6 cells."),
        ("css-styles.html", "| ~~Monday~~ | ~~North~~ |\n| Friday | East |"),
        ("run-marks.docx", 'The fee is 40 55 crowns. {struck through: "40"}'),
        ("run-marks.docx", "Deposit paid: ✓ Keys returned: ✗"),
    ],
)
def test_a_view_has_its_right_text(corpus, tmp_path, name, expected):
    content = (corpus.parent / "misreads-2" / name).read_bytes()
    text = Parser(tmp_path).text(name, content)
    assert expected in text
    assert "other text" not in text
