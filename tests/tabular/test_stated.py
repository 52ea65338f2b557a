"""What a workbook states of its tables: filters, frozen rows, bold, merges and formulas."""

import io
from datetime import date

import pytest
import xlsxwriter
from openpyxl.styles import Font

from tests.readers.samples import saved, sheet_of, unzipped, zipped
from tests.tabular.frames import rows_of

CREW = [["Sailor", "Town", "Boat"], ["Al", "Ayr", "Tern"], ["Bo", "Ely", "Gull"]]


def written(fill):
    with xlsxwriter.Workbook(file := io.BytesIO(), {"in_memory": True}) as book:
        fill(book.add_worksheet())
    return file.getvalue()


def test_a_filter_marks_the_header(both, capsys):
    book = sheet_of([["Club", "Marsh", "Spring"], *CREW])
    book.active.auto_filter.ref = "A2:C4"
    view, frame = both(saved(book), "a.xlsx")
    assert "Row 2 gives its column names" in view
    assert rows_of(frame) == CREW
    assert "If it is data" not in capsys.readouterr().out


@pytest.mark.parametrize("area", ["A1:B4", "A3:B4"])
def test_a_filter_on_a_title_or_on_data_marks_none(both, area):
    rows = [["Port", "Fee"], ["Ayr", 20], ["Ely", 35]]
    book = sheet_of([["Harbour fees"], *rows])
    book.active.auto_filter.ref = area
    assert rows_of(both(saved(book), "a.xlsx")[1]) == rows


def test_an_excel_table_gives_its_header_and_totals(both, capsys):
    def fill(sheet):
        sheet.write_row("A1", ["Season", "Spring"])
        columns = [{"header": "Port"}, {"header": "Fee", "total_function": "max", "total_value": 9}]
        rows = [["Ayr", 2], ["Ely", 9], ["Rye", 4]]
        sheet.add_table("A2:B6", {"data": rows, "columns": columns, "total_row": True})

    view, frame = both(written(fill), "a.xlsx")
    assert "Row 2 gives its column names" in view
    assert list(frame) == ["Port", "Fee"]
    assert "Row 6 looks like a total" in capsys.readouterr().out


def test_the_last_frozen_row_is_a_header_below_details(both):
    rows = [["Port", "Boats", "Fee"], ["Ayr", 1, 20], ["Ely", 4, 35]]
    book = sheet_of([["Week", 7, 3], *rows])
    book.active.freeze_panes = "A3"
    assert rows_of(both(saved(book), "a.xlsx")[1]) == rows


def test_the_only_bold_row_is_a_header_of_numbers(both):
    book = sheet_of([["Plot", 30, 10, 0], ["North", 0.5, 0.2, 0.3], ["South", 0.1, 0.1, 0.8]])
    assert len(both(saved(book), "a.xlsx")[1]) == 3
    for cell in book.active[1]:
        cell.font = Font(bold=True)
    assert list(both(saved(book), "a.xlsx")[1]) == ["Plot", "30", "10", "0"]


def test_a_usual_name_needs_no_note(both, capsys):
    both("Name,Town\nAl,Ayr\nBo,Ely\n")
    assert not capsys.readouterr().out


def test_a_column_that_is_merged_for_width_loads_once(both, capsys):
    rows = [["No", "Task", None, "From", "To"], [1, "Dig", None, 3, 5], [2, "Sow", None, 6]]
    book = sheet_of(rows)
    for area in ("B1:C1", "B2:C2", "B3:C3", "D3:E3"):
        book.active.merge_cells(area)
    assert list(both(saved(book), "a.xlsx")[1]) == ["No", "Task", "From", "To"]
    note = "A value that is merged across columns is loaded in the first of them: row 3."
    assert capsys.readouterr().out == f"[a.xlsx: {note}]\n"


def test_merged_dates_head_their_columns(both):
    days = [None, None, date(2031, 5, 1), None, date(2031, 6, 1)]
    book = sheet_of([days, [7, "Oak", 1.5, 2, 3, 4], [4, "Elm", 2.5, 6, 7, 8]])
    book.active.merge_cells("C1:D1")
    book.active.merge_cells("E1:F1")
    assert list(both(saved(book), "a.xlsx")[1])[2::2] == ["2031-05-01", "2031-06-01"]


def test_values_stay_with_their_labels_beyond_an_empty_column(both):
    tasks = [[None, f"Task {letter}", None, n, n + 2] for n, letter in enumerate("ABCDE")]
    book = sheet_of([["Hint", "Task", None, "From", "To"], ["Phase", "Spring"], *tasks])
    assert both(saved(book), "a.xlsx")[1].set_index("Task").loc["Task C", "To"] == 4


def test_a_placeholder_with_a_decimal_point_is_no_result(both, capsys):
    members = unzipped(written(lambda sheet: sheet.write_row(0, 0, [2, 3, "=A1+B1"])))
    part = "xl/worksheets/sheet1.xml"
    members[part] = members[part].replace(b"<v>0</v>", b"<v>0.0</v>")
    assert "0 [not computed]" in both(zipped(members), "a.xlsx")[0]
    assert "saved without their results" in capsys.readouterr().out


def test_copies_of_a_formula_with_empty_results_are_no_rows(both):
    def fill(sheet):
        for row in range(1, 10):
            sheet.write_formula(f"B{row}", f'=IF(A{row}="","",1)', None, "-")

    members = unzipped(written(fill))
    part = "xl/worksheets/sheet1.xml"
    members[part] = members[part].replace(b"<v>-</v>", b"<v></v>")
    view = both(zipped(members), "a.xlsx")[0]
    assert "copied to: B2:B9" in view
    assert "| 2 |" not in view
