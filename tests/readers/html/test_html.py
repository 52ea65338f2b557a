import base64
import re

import pytest

from gaia_agent.readers.html.markdown import html_to_markdown
from tests.readers.samples import picture, zipped

URL = "https://ferry.example/routes/north.html"


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("<h2>Times<span class='mw-editsection'>[edit]</span></h2>", "## Times"),
        ("<p>A <b>big</b>\n <i>red</i>&nbsp;boat</p><script>x()</script>", "A big red boat"),
        ("<a href='../fares'>Fares</a>", "[Fares](https://ferry.example/fares)"),
        ("<a href='http://['>odd</a><a href='#n'>[1]</a>", "[odd](http://[)[1]"),
        ("<ol start=4><li>a<ul><li>b</ul><li value=9>c</ol>", "4. a\n  - b\n9. c"),
        ("<pre>if x:\n    y\n\n\nz</pre>", "```\nif x:\n    y\n\n\nz\n```"),
        ("10<sup>3</sup> <del>gone</del>", "10^3 ~~gone~~"),
        ("<title>T</title><header>No body tag</header><main>Kept</main>", "No body tag\n\nKept"),
        ("<ol type=a start=2><li>x</ol><ol type=I><li>y</ol>", "b. x\n\nI. y"),
        ("<select><option>tea<option selected>rye</select>", "tea; rye [x];"),
        ("2<sup>n</sup> <math><mfrac><mn>1</mn><mn>2</mn></mfrac></math>", "2^n 1/2"),
        ("<html><body>in</body></html> and after", "in and after"),
        ("<pre>1<span hidden>7</span><b>2</b><br>3</pre>", '```\n12 {hidden: "7"}\n3\n```'),
        (
            "<table><tr><td>a<td>1</tr><tbody hidden><tr><td>b<td>9</table>",
            "| a | 1 |\n|---|---|\n| b {hidden} | 9 {hidden} |",
        ),
    ],
)
def test_markdown(html, expected):
    assert html_to_markdown(html, URL) == expected


@pytest.mark.parametrize(
    "html",
    [
        "<script>sort()</script><tr><th>a<th>b<th>c<tr><td>1<td><td>3",
        "stray<tr><th>a<th>b<th>c<tr><td>1<td><td>3",
        "<tr><th>a<th>b<th>c<tr><form><td>1</td><td></td><td>3</td></form>",
        "<thead><th>a</th><th>b</th><th>c</th></thead><tr><td>1<td><td>3",
        "<thead><tr><th rowspan=2>a<th>b<th>c</thead><tbody><tr><td>1<td><td>3",
    ],
)
def test_a_careless_table_keeps_its_columns(html):
    text = html_to_markdown(f"<table>{html}</table>")
    assert text.endswith("| a | b | c |\n|---|---|---|\n| 1 | | 3 |")
    assert ("stray" in text) == ("stray" in html)


def test_spans_leave_every_row_complete():
    html = """<table><caption>Wins</caption><tr><th>Year<th colspan=2>Result
    <tr><td rowspan=2>1990<td>a|b<td><b>won</b>
    <tr><td><td bgcolor=gold>x<br>y<tr><td>1991</table>"""
    assert html_to_markdown(html).splitlines() == [
        "Wins",
        "",
        "| Year | Result | Result |",
        "|---|---|---|",
        "| 1990 | a\\|b | **won** |",
        "| 1990 | | x <br> y {background gold} |",
        "| 1991 | | |",
    ]


def test_a_table_inside_a_layout_table_stays_a_table():
    inner = "<table>" + "<tr><td>Quay<td>12" * 3 + "</table>"
    assert "| Quay | 12 |" in html_to_markdown(f"<table><tr><td>Menu<td>{inner}</table>")


def test_a_declared_encoding_and_an_inline_picture(parser):
    data = base64.b64encode(picture("7")).decode()
    html = f'<meta charset="koi8-r"><p>Паром</p><img alt="map" src="data:image/png;base64,{data}">'
    parsed = parser.parse("a.htm", html.encode("koi8-r"))
    assert parsed.parts[0].text == "Паром\n\n[picture a_files/image.png: map]"
    assert parsed.files["a_files/image.png"].read_bytes() == picture("7")


@pytest.mark.parametrize("opening", ["<font>", "<font><div>", "<table><tr><td>", "<ul><li><b>"])
def test_thousands_of_unclosed_tags(opening):
    lines = "".join(f"{opening}line{n}<br>" for n in range(3000))
    text = html_to_markdown(f"{lines}<script>x()</script>TAIL")
    assert re.findall(r"line\d+|TAIL|x\(\)", text) == [*(f"line{n}" for n in range(3000)), "TAIL"]


@pytest.mark.parametrize(
    ("html", "expected"),
    [
        ("Total <span style='display: none'>000</span>12", 'Total 12 {hidden: "000"}'),
        ("1<span hidden>9</span>2 m<br>next", '12 m {hidden: "9"}\nnext'),
        ("<style>.k, .j{display:none}</style><span class=k>7</span>5", '5 {hidden: "7"}'),
        ("<style>@media print{.k{display:none}}</style><span class=k>7</span>5", "75"),
        ("<div hidden><p>a<p>b</div>c", "[hidden:]\na\n\nb\n[end of hidden]\n\nc"),
        ("3<span class=sr-only>+</span>1⁄2", "3 + 1⁄2"),
        ("101<sub>2</sub>, H<sub>2</sub>O, 3<sup>1</sup>/<sub>2</sub>", "101_2, H2O, 3 1/2"),
        ("2<sup>n+1</sup>, 4<sup>th</sup>, 9<sup>[1]</sup>", "2^(n+1), 4th, 9[1]"),
        ("<ruby>横<rp>(</rp><rt>よこ</rt></ruby>浜", '横浜 {reading: "よこ"}'),
        ("<time datetime=2031-03-04>today</time>", 'today {time: "2031-03-04"}'),
        ("<iframe srcdoc='<p>Berth <b>4</b>'></iframe>", "Berth 4"),
        ("<object data=plan.pdf></object>", "[object](https://ferry.example/routes/plan.pdf)"),
        ("<a href=/2 aria-label=Next></a>", "[Next](https://ferry.example/2)"),
    ],
)
def test_what_a_browser_hides_or_sets_apart(html, expected):
    assert html_to_markdown(html, URL) == expected


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("<img src='/i/passed.png?v=2' width=16>", "[picture: passed.png]"),
        ("<img src='/i/failed.png' alt='' width=16>", "[icon: failed.png]"),
        ("<svg role=img aria-label=pending></svg>", "[icon: pending]"),
        ("<svg><title>late</title><path/></svg>", "[icon: late]"),
        ("<svg><use href='s.svg#cross'/></svg>", "[icon: cross]"),
        ("<i class=icon-check title=passed></i>", "[icon: passed]"),
        ("<i class='fa fa-times red'></i>", "[icon: fa-times]"),
        ("<input type=checkbox>", "[ ]"),
        ("<span hidden>7005</span>202", '202 {hidden: "7005"}'),
    ],
)
def test_a_cell_is_never_wrongly_empty_or_joined(cell, expected):
    assert html_to_markdown(f"<table><tr><td>Quay<td>{cell}</table>").startswith(
        f"| Quay | {expected} |"
    )


def test_an_epub_follows_its_reading_order(parser):
    items = "".join(
        f'<item id="{n}" href="{n}%20x.xhtml" media-type="application/xhtml+xml"/>' for n in "ab"
    )
    order = '<itemref idref="b"/><itemref idref="a"/>'
    book = {
        "META-INF/container.xml": '<container><rootfile full-path="O/book.opf"/></container>',
        "O/book.opf": f"<package><manifest>{items}</manifest><spine>{order}</spine></package>",
        "O/a x.xhtml": "<html><head><title/><script src='x'/></head><p>Dusk</p><img src='p.png'/>",
        "O/b x.xhtml": "<h1>Dawn</h1>",
        "O/p.png": picture(),
    }
    expected = "[section 1]\n# Dawn\n\n[section 2]\nDusk\n\n[picture a_files/p.png]"
    assert parser.text("a.epub", zipped(book)) == expected
