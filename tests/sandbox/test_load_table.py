import asyncio
import io
import re
import shutil
import subprocess
from email.message import EmailMessage

import docx
import pptx
import pytest
from reportlab.platypus import PageBreak, SimpleDocTemplate, Table

from gaia_agent.tools.builtin.read import read
from tests.media.made import encoded, page
from tests.readers.samples import saved, zipped

FARES = [["Port", "Fare"], ["Ayr", "1,200"], ["Ely", "35"]]
SHOW = "print(list(df), df.values.tolist())"
LOADED = "['Port', 'Fare'] [['Ayr', 1200], ['Ely', 35]]"


async def test_code_has_load_table_beside_plain_pandas(make_session, any_kind):
    session = make_session(any_kind)
    session.context.workspace.save("a.csv", "zip,town\n00501,Zürich\n".encode("cp1252"))
    session.context.workspace.save("b.csv", b"n\n4\n")
    code = 'import pandas as pd\nprint(*load_table("a.csv").iloc[0], pd.read_csv("b.csv").n[0])'
    assert (await session.run(code)).endswith("00501 Zürich 4")
    assert "In the working folder: a.csv" in await session.error('load_table("c.csv")')


def web_page():
    return b"""<!-- saved -->
    <table><tr><td>Open<td>daily</table>
    <table><tr><th>Port<th>Fare
    <tr><td><a href="https://example.org/ayr">Ayr</a><td bgcolor="red"><b>$1,200</b><sup>[1]</sup>
    <tr><td>Ely<td><span hidden>0035</span>35</table>"""


def word_file():
    document = docx.Document()
    table = document.add_table(3, 2)
    for row, texts in zip(table.rows, FARES, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.paragraphs[0].add_run(text).bold = True
    document.add_paragraph()  # Word ends every document with one
    return saved(document)


def slides():
    deck = pptx.Presentation()
    deck.slides.add_slide(deck.slide_layouts[6])
    table = (
        deck.slides.add_slide(deck.slide_layouts[6]).shapes.add_table(3, 2, 0, 0, 900, 900).table
    )
    for row, texts in zip(table.rows, FARES, strict=True):
        for cell, text in zip(row.cells, texts, strict=True):
            cell.text = text
    return saved(deck)


def rich_text():
    rows = (rf"\trowd\cellx900\cellx1800\intbl {a}\cell {{\b {b}}}\cell\row " for a, b in FARES)
    return rf"{{\rtf1 {''.join(rows)}}}".encode()


def markdown():
    return b"""# Fares

```
| Not | Loaded |
|---|---|
```

Port | Fare
:--|--:
[Ayr](https://example.org/ayr) | **1,200**
Ely | `35`
"""


def mail():
    message = EmailMessage()
    message["Subject"] = "Fares"
    message.set_content("See the table.")
    message.add_alternative(web_page().decode(), subtype="html")
    return bytes(message)


def mailbox():
    return b"From ann@example.org Mon Jan  4 09:00:00 2021\n" + mail()


def book():
    container = '<container><rootfiles><rootfile full-path="book.opf"/></rootfiles></container>'
    contents = """<package><manifest><item id="a" href="a.html" media-type="text/html"/>
    <item id="b" href="b.html" media-type="text/html"/>
    </manifest><spine><itemref idref="a"/><itemref idref="b"/></spine></package>"""
    chapters = {"a.html": "<table><tr><td>Closed<td>never</table>", "b.html": web_page()}
    return zipped({"META-INF/container.xml": container, "book.opf": contents, **chapters})


async def check_load_line(session, name, content):
    """The file's one table loads by default, and by the line that its view gives."""
    session.context.workspace.save(name, content)
    assert (await session.run(f"df = load_table({name!r}); {SHOW}")).endswith(LOADED)
    view = (await read.run(session.context, {"source": name})).text
    (line,) = re.findall("Load it with: (.*)", view)
    printed = await session.run(f"{line}; {SHOW}")
    assert printed.endswith(LOADED)
    return view, printed


@pytest.mark.slow
@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
@pytest.mark.parametrize(
    ("make", "made", "kind"),
    [
        (word_file, "docx", "odt"),
        (word_file, "docx", "doc"),
        (slides, "pptx", "odp"),
        (slides, "pptx", "ppt"),
    ],
)
async def test_tables_load_from_what_libreoffice_saves(make_session, tmp_path, make, made, kind):
    (tmp_path / f"a.{made}").write_bytes(make())
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", "--convert-to", kind, f"a.{made}"]
    await asyncio.to_thread(subprocess.run, command, cwd=tmp_path, check=True)
    content = (tmp_path / f"a.{kind}").read_bytes()
    await check_load_line(make_session("process"), f"a.{kind}", content)


@pytest.mark.slow
async def test_a_scanned_table_loads_with_a_note(make_session):
    pytest.importorskip("rapidocr")
    session = make_session("process")
    cells = [(30 + 190 * x, 30 + 36 * y, t) for y, r in enumerate(FARES) for x, t in enumerate(r)]
    picture = page(cells, (400, 170))
    for kind in ("png", "pdf"):
        _, printed = await check_load_line(session, f"a.{kind}", encoded(picture, kind))
        assert "read by OCR" in printed
    assert "a.png has no 'table 2'" in await session.error('load_table("a.png", 2)')


@pytest.mark.slow
async def test_a_markdown_table_loads_and_the_text_stays_as_it_is(make_session):
    session = make_session("process")
    for name in ("a.md", "a.txt"):
        view, printed = await check_load_line(session, name, markdown())
        assert "Load it with" not in printed
        assert view.startswith("Lines 8-11 are a table.")
        assert view.endswith(markdown().decode().strip())
    session.context.workspace.save("b.md", b"|a|b|\n|-|-|\n|10<sup>6</sup>|~~4~~ 3<br>x \\| y|")
    printed = await session.run(f"df = load_table('b.md'); {SHOW}")
    assert printed.endswith("[['10^6', '~~4~~ 3\\nx | y']]")


@pytest.mark.slow
async def test_the_load_line_of_a_documents_table_works(make_session):
    session = make_session("process")
    files = {"a.html": web_page, "a.docx": word_file, "a.pptx": slides, "a.rtf": rich_text}
    files |= {"a.eml": mail, "a.mbox": mailbox, "a.epub": book}
    for name, make in files.items():
        await check_load_line(session, name, make())
    error = await session.error('load_table("a.html", "table 9")')
    assert "has no 'table 9'. Its tables: 'table 1', 'table 2'" in error


@pytest.mark.slow
async def test_a_pdfs_table_loads_whole_from_any_of_its_pages(make_session):
    ruled = [("GRID", (0, 0), (-1, -1), 0.5, "black")]
    berths = [["Boat", "Tons"], *([f"Tern {n}", str(n)] for n in range(100))]
    story = [Table(FARES, style=ruled), PageBreak(), Table(berths, style=ruled, repeatRows=1)]
    SimpleDocTemplate(file := io.BytesIO()).build(story)
    session = make_session("process")
    session.context.workspace.save("a.pdf", file.getvalue())
    assert (await session.run(f"df = load_table('a.pdf'); {SHOW}")).endswith(LOADED)
    view = (await read.run(session.context, {"source": "a.pdf"})).text
    lines = re.findall("Load it with: (.*)", view)[1:]
    assert len(lines) == 3
    for line in lines:
        printed = await session.run(f"{line}; print(list(df.Tons) == list(range(100)))")
        assert printed.endswith("runs over pages 2-4, and all of it is loaded.]\nTrue")
    assert "has no table on page 9" in await session.error("load_table('a.pdf', 9)")


@pytest.mark.slow
async def test_a_document_loads_under_every_isolation(make_session, any_kind):
    session = make_session(any_kind)
    session.context.workspace.save("in/a.html", web_page())
    session.context.workspace.save("b.html", b"<p>No table, here</p>")
    code = f"import os; df = load_table(os.path.abspath('in/a.html'), 2); {SHOW}"
    assert (await session.run(code)).endswith(LOADED)
    assert "b.html has no table" in await session.error('load_table("b.html")')


@pytest.mark.slow
async def test_a_loop_prints_each_note_once(make_session):
    session = make_session("process")
    for week in range(52):
        session.context.workspace.save(
            f"{week}.csv", f"Week {week}\n\nport;fee\nAyr;1,50\n".encode()
        )
    printed = await session.run("frames = [load_table(f'{n}.csv') for n in range(52)]")
    assert printed.count("Decimal commas") == 1
    assert printed.count("Left out above") == 3
    assert "also hold for 1.csv, 2.csv, 3.csv, 4.csv, 5.csv and 46 more" in printed
    assert "Week 51" in await session.run("df = load_table('51.csv')")
