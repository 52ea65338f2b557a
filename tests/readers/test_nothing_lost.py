"""Each reader's output against an extraction that shares no code with it."""

import io
import re
import unicodedata
import zipfile
from collections import Counter
from email import message_from_bytes, policy
from email.message import EmailMessage
from functools import cache
from html.parser import HTMLParser
from xml.etree import ElementTree

import pypdfium2
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from lxml import etree

from gaia_agent.readers.html.read import read_page
from tests.readers import samples

generated = settings(
    max_examples=25, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
# Wikipedia's controls, Excel's stock copy of a threaded comment, and a date that is shown as ISO.
DROPPED_ON_PURPOSE = re.compile(r"edit$|Jump (up )?to|\[Threaded comment]|10/20/2016$")


def letters(text):
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text.replace("<br>", "")))


class TextNodes(HTMLParser):
    def __init__(self):
        super().__init__()
        self.nodes = []

    def handle_data(self, data):
        is_code = self.cdata_elem in ("script", "style") or re.match(r"\s*<\w+[\s>]", data)
        if not is_code:
            self.nodes.append(data)


def html_nodes(content):
    parser = TextNodes()
    parser.feed(content.decode())
    parser.close()
    return parser.nodes


def xml_nodes(content):
    """The text of runs and paragraphs in every part, but for a template's prompts."""
    for name, part in samples.unzipped(content).items():
        if name.endswith("html"):
            yield from html_nodes(part)
        elif name.endswith(".xml") and part and not re.search("Layout|Master|^styles", name):
            for element in ElementTree.fromstring(part).iter():
                if element.tag.rpartition("}")[2] in ("t", "delText", "p", "h", "span"):
                    yield from filter(None, [element.text, *(child.tail for child in element)])


def mail_nodes(content):
    for part in message_from_bytes(content, policy=policy.default).walk():
        yield from (str(part[name]) for name in ("From", "Subject") if name in part)
        if part.get_content_type() == "text/plain":
            yield part.get_content()


def missing(parser, name, content):
    """None for a kind that has no extraction here."""
    kind = name.rpartition(".")[2]
    if kind == "pdf":  # words are joined and reordered, so letters are counted, page by page
        pages = pypdfium2.PdfDocument(
            content, password="openpassword" if "password" in name else None
        )
        parts = parser.parse(name, content, password="openpassword").parts
        theirs = (Counter(letters(page.get_textpage().get_text_range())) for page in pages)
        return [
            c for own, p in zip(theirs, parts, strict=True) for c in own - Counter(letters(p.text))
        ]
    extractors = {"html": html_nodes, "eml": mail_nodes}
    extractors |= dict.fromkeys(("docx", "pptx", "xlsx", "ods", "epub"), xml_nodes)
    if kind not in extractors:
        return None
    shown = letters(parser.text(name, content))
    nodes = (node for node in extractors[kind](content) if not DROPPED_ON_PURPOSE.match(node))
    return [node for node in nodes if letters(node) not in shown]


@pytest.mark.slow
def test_every_public_file(parser, corpus):
    folders = ("corpus", "pages", "misreads")
    files = {p.name: p.read_bytes() for name in folders for p in (corpus.parent / name).iterdir()}
    for name in [name for name in files if name.endswith(".zip")]:
        files |= {f"zipped-{k}": v for k, v in samples.unzipped(files[name]).items()}
    results = {name: missing(parser, name, content) for name, content in files.items()}
    assert {name: lost for name, lost in results.items() if lost} == {}
    assert sum(lost == [] for lost in results.values()) > 55


@generated
@given(data=st.data(), make=st.sampled_from([cache(samples.report), cache(samples.slides)]))
@pytest.mark.slow
def test_text_in_an_unknown_element_of_any_part(parser, data, make):
    parts = samples.unzipped(make())
    content = r"document|header|notes\.|slides/|notesSlides/|charts/"
    names = [name for name in parts if name.endswith(".xml") and re.search(content, name)]
    root = etree.fromstring(parts[name := data.draw(st.sampled_from(sorted(names)))])
    places = [e for e in root.iter() if not e.xpath("ancestor-or-self::*[local-name()='numCache']")]
    etree.SubElement(
        places[data.draw(st.integers(0, len(places) - 1))], "novel"
    ).text = "Berth 5821"
    assert "Berth 5821" in parser.text(
        "a.bin", samples.zipped(parts | {name: etree.tostring(root)})
    )


def test_an_unknown_file_inside_is_saved_and_named(parser):
    file = io.BytesIO(samples.report())
    with zipfile.ZipFile(file, "a") as archive:
        archive.writestr("word/media/chime.wav", b"RIFF")
    parsed = parser.parse("a.docx", file.getvalue())
    assert any("a_files/chime.wav" in part.text for part in parsed.parts)
    assert parsed.files["a_files/chime.wav"].read_bytes() == b"RIFF"


TAGS = "p div table tr td th ul ol li a b h1 pre caption nav aside article sup sub rt svg i time"
TAGS += " select option template noscript object button dl dd span"
ATTRIBUTES = ["", " hidden", " class=comments", " class=menu href=/a", " title=x"]
SOUP = st.tuples(*map(st.sampled_from, (["<", "<", "</"], TAGS.split(), ATTRIBUTES, [1, 40])))


@settings(generated, max_examples=150)
@given(st.lists(SOUP, max_size=30))
@pytest.mark.slow
def test_tag_soup(tags):
    html = "".join(
        f"{a}{tag}{own}>" + f"w{n}w " * times for n, (a, tag, own, times) in enumerate(tags)
    )
    text = " ".join(part.text for part in read_page(html, "https://ferry.example").parts)
    assert [n for n, tag in enumerate(tags) if text.count(f"w{n}w") < tag[3]] == []


TREES = st.recursive(
    st.sampled_from(["plain", "html", "calendar"]),
    lambda inner: st.tuples(
        st.sampled_from(["mixed", "alternative", "related", "digest", "rfc822"]),
        st.lists(inner, min_size=1, max_size=3),
    ),
    max_leaves=10,
)


@generated
@given(TREES)
def test_any_tree_of_mail_parts(parser, tree):
    words = []

    def build(node):
        part = EmailMessage()
        if isinstance(node, str):
            words.append(f"w{len(words)}w")
            part.set_content(words[-1], subtype=node)
        elif node[0] == "rfc822":
            part.set_content(build(("mixed", node[1])))
        else:
            part["Content-Type"] = f"multipart/{node[0]}"
            part.set_payload([build(child) for child in node[1]])
        return part

    text = parser.text("a.eml", build(tree).as_bytes())
    assert [word for word in words if word not in text] == []


PLACES = st.tuples(st.integers(0, 7), st.integers(0, 11))


@generated
@given(st.lists(st.tuples(st.sets(PLACES, min_size=1), st.sets(PLACES)), min_size=1, max_size=2))
def test_words_and_rules_anywhere_on_pdf_pages(parser, pages):
    def drawing(number, words, cells):
        def draw(canvas):
            for x, y in words:
                canvas.drawString(42 + 65 * x, 740 - 60 * y + 44 * (y % 2), f"w{number}x{x}y{y}w")
            for x, y in cells:
                canvas.rect(40 + 65 * x, 735 - 60 * y, 65, 60)

        return draw

    text = parser.text("a.pdf", samples.pdf(*(drawing(n, *page) for n, page in enumerate(pages))))
    words = [f"w{n}x{x}y{y}w" for n, (own, _) in enumerate(pages) for x, y in own]
    assert [word for word in words if word not in text] == []
