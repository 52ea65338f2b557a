import json
import sqlite3
from contextlib import closing
from email.message import EmailMessage

import pytest
from Bio.PDB import MMCIFIO, PDBParser
from hypothesis import given
from hypothesis import strategies as st

from gaia_agent.readers.detect import media_kind
from gaia_agent.tabular.encoding import decode
from gaia_agent.web.page import Page
from tests.readers import samples

PDB = """HEADER    TOY PROTEIN                             01-JAN-00   0TOY
ATOM      1  N   GLY A   1      11.104   6.134  -6.504  1.00  0.00           N
ATOM      2  CA  GLY A   1      11.639   6.071  -5.147  1.00  0.00           C
ATOM      3  N   ALA B   1      12.000   7.000  -4.000  1.00  0.00           N
HETATM    4  O   HOH B   2       1.000   2.000   3.000  1.00  0.00           O
END
"""


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "José paid €5 to Müller and François – “twice”."),
        ("cp1252", "25°C"),
        ("cp1250", "Zażółć gęślą jaźń, powiedział rybak."),
        ("iso8859_2", "Příliš žluťoučký kůň úpěl."),
        ("cp1254", "Balıkçı sabah erkenden İzmir'e doğru yola çıktı."),
        ("cp850", "Größe der Fähre"),
        ("cp1251", "Паром отходит от пристани каждое утро в семь часов."),
        ("koi8_r", "Паром отходит от пристани каждое утро в семь часов."),
        ("cp932", "船は毎朝七時に港を出ます。"),
        ("gb18030", "渡船每天早上七点离开港口，我们一起去。"),
        ("cp949", "배는 매일 아침 일곱 시에 항구를 떠납니다."),
        ("utf-16-le", "No mark at the start: é"),
        ("utf-32", "With a mark: 船"),
    ],
)
def test_common_encodings(encoding, text):
    assert decode(text.encode(encoding)).text == text


@pytest.mark.parametrize("rows", [3, 300])
@pytest.mark.parametrize("cell", ["£{}.50", "{} €", "¥{}", "{} m²", "{}½", "Hélène {}"])
def test_a_western_table_keeps_its_signs_and_accents(cell, rows):
    items = ["Tea", "Rent", "Hotel", "Stamps", "Taxi"]
    lines = [f"2031-01-{n % 28 + 1:02},{items[n % 5]},{cell.format(n)}" for n in range(rows)]
    text = "\n".join(["date,item,value", *lines])
    assert decode(text.encode("cp1252")).text == text


@pytest.mark.parametrize(
    ("encoding", "names"),
    [
        ("cp1250", ["Łukasz Wójcik", "Anna Nowak", "Paweł Zieliński"]),
        ("cp1250", ["Jiří Novák", "Petr Svoboda", "Jana Černá"]),
        ("cp1251", ["Иван Петров", "Анна Смирнова", "Олег Кузнецов"]),
    ],
)
def test_a_table_of_other_names_is_not_taken_for_western(encoding, names):
    text = "\n".join(f"2031-01-{n + 1:02},{names[n % 3]},{n * 37}.50" for n in range(20))
    assert decode(text.encode(encoding)).text == text


def test_one_bad_byte_does_not_spoil_declared_utf8():
    decoded = decode("ændre på første række ".encode() + b"\xff", "utf-8")
    assert decoded.text == "ændre på første række \ufffd"
    assert decoded.notes


def test_a_guessed_encoding_is_named():
    assert decode("Zürich".encode()).notes == []
    assert "read as cp1252" in decode("Zürich".encode("cp1252")).notes[0]


@pytest.mark.parametrize(
    ("text", "label", "codec"),
    [("髙橋", "Shift_JIS", "cp932"), ("镕", "gb2312", "gbk"), ("“€”", "ISO-8859-1", "cp1252")],
)
def test_a_declared_charset_means_what_it_does_in_a_browser(parser, text, label, codec):
    body = f'<html><meta charset="{label}"><p>{text}</p>'.encode(codec)
    assert parser.text("a.html", body) == text
    assert text in Page("", body).text
    assert Page("", text.encode(codec), charset=label).text == text


def test_an_accent_far_into_a_file():
    assert decode(("Ann,4\n" * 100_000 + "café,5\n").encode("cp1252")).text.endswith("café,5\n")


@given(st.binary(max_size=200))
def test_any_bytes_decode(data):
    assert "\r" not in decode(data).text
    assert decode(data.hex().encode() + b"\r\n").text == data.hex() + "\n"


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.pdf", samples.sales_book, "xlsx"),
        ("a.zip", samples.report, "docx"),
        ("a", lambda: samples.pdf("x"), "pdf"),
        ("a.xls", lambda: "<table><tr><td>1<td>2</table>", "html"),
        ("a.txt", lambda: '{"a": 1}', "json"),
        ("a.txt", lambda: PDB, "pdb"),
        ("a.txt", lambda: "Well, yes\nOh, no\nAh, maybe\n", "text"),
        ("a.py", lambda: "a,b=1,2\nc,d=3,4\ne,f=5,6\n", "text"),
        ("a.js", lambda: '["b", "a"].sort()', "text"),
        ("a.txt", lambda: "1,234\n2,345\n3,456\n", "text"),
        ("a.md", lambda: "Notes\n\n<html> is the first tag", "text"),
    ],
)
def test_content_decides_the_kind(parser, name, content, kind):
    assert parser.parse(name, content()).kind == kind


@pytest.mark.parametrize(
    "text", ["BMW,Audi\n", "ID3,ID4\n", "G" * 600, "the moov atom", "OggS is a mark", "P1\n1 2\nab"]
)
def test_text_that_starts_like_media_is_text(text):
    assert media_kind(text.encode(), "a.txt") is None
    assert media_kind(b"\x89PNG\r\n\x1a\n" + text.encode(), "a.txt") == "picture"


def test_code_and_yaml_are_given_as_written(parser):
    text = "  ports:\n    - &a no\n\n\n    - *a  # again"
    assert parser.text("a.yaml", text + "\n") == text


def test_json_keeps_its_spelling_and_shows_its_structure(parser):
    parsed = parser.parse(
        "a.json", '{"boats": [{"name": "\\u00c6gir", "tons": 1.10}, {"name": null}]}'
    )
    assert '"Ægir", "tons": 1.10' in parsed.parts[0].text
    assert "{boats: [2 items of {name: null or str, tons: float}]}" in parsed.overview


@pytest.mark.slow
def test_any_json_keeps_its_values(parser):
    leaves = st.none() | st.integers() | st.text('a\\u"},]é😀\n')
    values = st.recursive(leaves, lambda v: st.lists(v) | st.dictionaries(st.text("k\\"), v))

    @given(values)
    def check(value):
        text = parser.parse("a.json", json.dumps([value] * 60)).parts[0].text
        assert json.loads(text) == [value] * 60

    check()


def test_json_lines_and_broken_json(parser):
    assert "[2 items of {a: int}]" in parser.parse("a.jsonl", '{"a": 1}\n\n{"a": 2}\n').overview
    text = parser.text("a.json", '{"a": 1, "b": ')
    assert "Not valid JSON" in text
    assert '"a": 1' in text


def test_xml_entities_are_not_expanded(parser):
    laughs = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(9))
    xml = f'<?xml version="1.0"?><!DOCTYPE a [<!ENTITY e0 "ha">{laughs}]><a>&e9; R&amp;D &#233;</a>'
    text = parser.text("a.xml", xml)
    assert "<a>&e9; R&D é</a>" in text
    assert "haha" not in text


@pytest.mark.parametrize("kind", ["pdb", "cif"])
def test_structures(parser, tmp_path, kind):
    (tmp_path / "a.pdb").write_text(PDB)
    writer = MMCIFIO()
    writer.set_structure(PDBParser(QUIET=True).get_structure("toy", "a.pdb"))
    writer.save("a.cif")
    summary = parser.parse(f"a.{kind}", (tmp_path / f"a.{kind}").read_text()).overview
    assert "1 model, 2 chains, 4 atoms (3 ATOM, 1 HETATM)" in summary
    assert "Chain B: 2 atoms, 1 standard residue; hetero groups: 1 HOH" in summary
    assert "11.104" in summary
    exec(summary.partition("Load it with: ")[2].splitlines()[0], names := {})
    assert len(list(names["structure"].get_atoms())) == 4


def test_sqlite(parser, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a.db")) as database:
        database.executescript(
            'create table "a""b" (boat, tons); insert into "a""b" values (\'Tern\', 4);'
        )
    assert "| 1 | Tern | 4 |" in parser.text("a.db", (tmp_path / "a.db").read_bytes())


def test_mail_and_its_attachment(parser):
    mail = EmailMessage()
    mail["Subject"] = "Fähre"
    mail.set_content("Sails at nine")
    mail.add_attachment(b"a,b\n1,2\n", "text", "csv", filename="../times.csv")
    parsed = parser.parse("a.eml", mail.as_bytes())
    assert "Subject: Fähre\n\nSails at nine" in parsed.parts[0].text
    assert parsed.members == ["a_files/times.csv"]


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        ("姓名,年龄\n张三,30\n李四,25", "gbk"),
        ("姓名,年齡\n張三,30\n李四,25", "big5"),
        ("도시,인구\n서울,970\n부산,340", "cp949"),
    ],
)
def test_short_east_asian_texts_are_told_apart(parser, text, encoding):
    assert parser.text("a.md", text.encode(encoding)).endswith(text)


def test_one_stray_nul_does_not_make_a_short_text_binary(parser):
    assert parser.text("a.txt", "The keeper\0 lit the lamp.") == "The keeper lit the lamp."
