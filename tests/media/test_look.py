import numpy as np
import pytest
from PIL import Image

from gaia_agent.errors import ToolError
from gaia_agent.media.image.contact_sheet import make_contact_sheet
from gaia_agent.tools.builtin.look import look
from gaia_agent.tools.builtin.read import read
from tests.media.hosted import NO_MONEY, pictures, texts
from tests.media.made import encoded, has_red, page
from tests.support.needs import needs_program
from tests.support.providers import StandIn
from tests.support.server import Reply, Server

RED = encoded(Image.new("RGB", (60, 40), "red"))


def colour(body):
    (image,) = pictures(body)
    return "It is red." if has_red(image) else "It is not."


async def ask(context, name, content=None, **more):
    if content is not None:
        context.workspace.save(name, content)
    return await look.run(context, {"source": name, "question": "Which colour?"} | more)


@pytest.mark.parametrize("kind", ["openai", "anthropic", "gemini", "vertex", "groq"])
async def test_a_large_photograph_is_sent_within_the_limits(configured, kind):
    def seer(body):
        (image,) = pictures(body)
        assert 1000 < image.width <= 2000
        assert image.width * 3 == image.height * 4
        assert texts(body) == ["Which colour?"]
        return "Grey."

    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (1575, 2100, 3), "u1"))
    with StandIn(kind, seer) as service:
        context = configured(service, changes={"models.groq.tpm": 0})
        result = await ask(context, "photo.bmp", encoded(noise, "BMP"))
    assert result.text == "photo.bmp (2100x1575)\nGrey."
    assert len(service.requests[-1].body) < 4_000_000
    assert context.meter.output_tokens == 20


async def test_the_next_vision_model_takes_over(configured):
    with StandIn("openai", always=NO_MONEY) as broke, StandIn("gemini", colour) as healthy:
        assert "It is red." in (await ask(configured(broke, healthy), "a.png", RED)).text
    assert broke.requests


async def test_with_no_vision_model_it_gives_the_text_and_says_what_is_missing(configured):
    text = (await ask(configured(), "sign.png", encoded(page(["Platform 4"], (200, 80))))).text
    assert "No vision model" in text
    assert "could not be judged" in text
    assert text.endswith("by OCR:\nPlatform 4")


async def test_a_spent_budget_sends_nothing(configured):
    with StandIn("openai") as openai:
        context = configured(openai, changes={"limits.usd": 0, "media.ocr.enabled": False})
        with pytest.raises(ToolError, match=r"limits\.usd"):
            await ask(context, "a.png", RED)


def test_it_is_not_offered_when_it_could_do_nothing(configured):
    assert look.offered(configured().services)
    assert not look.offered(configured(changes={"media.ocr.enabled": False}).services)


@pytest.mark.slow
async def test_a_region_of_a_locked_pdfs_page(configured, tmp_path):
    from reportlab.pdfgen.canvas import Canvas

    pdf = Canvas(str(tmp_path / "a.pdf"), (200, 200), encrypt="open sesame")
    pdf.drawString(10, 100, "The first page has only words.")
    pdf.showPage()
    pdf.setFillColor("red")
    pdf.rect(150, 150, 20, 20, fill=True)
    pdf.save()
    with StandIn("custom", always=colour) as service:
        context = configured(service)
        context.workspace.save("a.pdf", tmp_path / "a.pdf")
        await read.run(context, {"source": "a.pdf", "password": "open sesame"})
        assert "It is not." in (await ask(context, "a.pdf")).text
        assert "It is not." in (await ask(context, "a.pdf", page=2, region=[0, 0, 0.5, 1])).text
        result = await ask(context, "a.pdf", page=2, region=[0.5, 0, 1, 0.5])
        assert "It is red." in result.text
        assert has_red(Image.open(context.workspace.open(result.pictures[0])))
        with pytest.raises(ToolError, match="no page 3; the last is 2"):
            await ask(context, "a.pdf", page=3)


async def test_pictures_inside_a_document(configured, tmp_path):
    import docx

    (tmp_path / "red.png").write_bytes(RED)
    Image.new("RGB", (9, 9), "blue").save(tmp_path / "blue.png")
    document = docx.Document()
    for name in ("red", "blue"):
        document.add_picture(str(tmp_path / f"{name}.png"))
        document.save(tmp_path / f"{name}.docx")
    with StandIn("custom", always=colour) as service:
        context = configured(service)
        assert "It is red." in (await ask(context, "one.docx", tmp_path / "red.docx")).text
        with pytest.raises(ToolError, match="several pictures") as refusal:
            await ask(context, "two.docx", tmp_path / "blue.docx")
        names = str(refusal.value).rpartition(": ")[2].rstrip(".").split(", ")
        assert ["It is red." in (await ask(context, name)).text for name in names] == [True, False]


@pytest.fixture
def deck(tmp_path):
    """A hidden slide, then one with a red picture."""
    import pptx

    (tmp_path / "red.png").write_bytes(RED)
    slides = pptx.Presentation()
    hidden, shown = (slides.slides.add_slide(slides.slide_layouts[6]) for _ in range(2))
    hidden.element.set("show", "0")
    shown.shapes.add_picture(str(tmp_path / "red.png"), 0, 0)
    return slides


@needs_program("soffice", "libreoffice-impress")
@pytest.mark.slow
async def test_a_slide_is_drawn_without_fetching_what_it_links_to(configured, tmp_path, deck):
    with StandIn("custom", always=colour) as service, Server(lambda request: Reply(RED)) as site:
        first = deck.slides[0]
        blip = first.shapes.add_picture(str(tmp_path / "red.png"), 0, 0).element.blipFill[0]
        ((key, _),) = blip.items()
        kind = key[1:].replace("}embed", "/image")
        blip.attrib.clear()
        blip.set(
            key.replace("embed", "link"), first.part.relate_to(f"{site.url}/a.png", kind, True)
        )
        deck.save(tmp_path / "deck.pptx")
        context = configured(service)
        text = (await ask(context, "deck.pptx", tmp_path / "deck.pptx", page=2)).text
        assert text.startswith("deck.pptx, slide 2")
        assert text.endswith("It is red.")
        assert (await ask(context, "deck.pptx", page=1)).text.endswith("It is not.")
    assert not site.requests


async def test_without_libreoffice_a_slides_picture_is_shown(configured, tmp_path, deck):
    deck.save(tmp_path / "deck.pptx")
    with StandIn("custom", colour) as service:
        context = configured(service, changes={"readers.libreoffice": str(tmp_path / "absent")})
        text = (await ask(context, "deck.pptx", tmp_path / "deck.pptx", page=2)).text
    assert "needs LibreOffice" in text
    assert text.endswith("It is red.")


async def test_a_picture_of_the_answer_key_is_withheld(configured):
    with (
        StandIn("custom", "Red.", "The answer key.") as service,
        Server(lambda request: Reply(RED)) as site,
    ):
        context = configured(service, withholds=lambda url, text: "answer key" in text)
        assert (await ask(context, f"{site.url}/fine.png")).material
        with pytest.raises(ToolError, match="withheld"):
            await ask(context, f"{site.url}/key.png")
    assert context.workspace.names() == ["fine.png"]


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("a.png", RED[:60], "damaged"),
        ("a.txt", b"Words.", "not a picture"),
        ("a.png", b"", "empty"),
    ],
)
async def test_what_is_no_picture_gives_one_line(configured, name, content, said):
    with pytest.raises(ToolError, match=rf"^{name} [^\n]*{said}[^\n]*$"):
        await ask(configured(), name, content)


@pytest.mark.slow
async def test_a_picture_from_the_web_is_screened_before_the_solver_sees_it(configured):
    def sign(request):
        return Reply(encoded(page([request.path[1:-4].replace("-", " ")], (300, 80))))

    with Server(sign) as site:
        caller = {"sees": True, "page_chars": 5000}
        context = configured(withholds=lambda url, text: "answer key" in text, **caller)
        assert (await ask(context, f"{site.url}/Platform-4.png")).shown_picture
        with pytest.raises(ToolError, match="withheld"):
            await ask(context, f"{site.url}/answer-key.png")


def coloured_pages(path, colours):
    from reportlab.pdfgen.canvas import Canvas

    pdf = Canvas(str(path), (160, 90))
    for each in colours:
        pdf.setFillColor(each)
        pdf.rect(0, 0, 80, 90, stroke=False, fill=True)
        pdf.showPage()
    pdf.save()
    return path


@pytest.mark.slow
async def test_a_range_is_one_picture_with_each_page_under_its_number(configured, tmp_path):
    path = coloured_pages(tmp_path / "a.pdf", ["white", "blue", "red", "blue", "blue"])
    with StandIn("custom", always=colour) as service:
        context = configured(service)
        result = await ask(context, "a.pdf", path, page="2-5")
        assert result.text == "a.pdf, pages 2-5 of 5, each under its number.\nIt is red."
        assert [each.place for each in result.excerpts] == ["pages 2-5"]
        sheet = Image.open(context.workspace.open(result.pictures[0]))
        label = sheet.crop((sheet.width // 2, 0, sheet.width // 2 + 120, 36))
        assert (await context.services.media.ocr(label)).replace(" ", "") == "page3"
        assert has_red(sheet.crop((sheet.width // 2, 0, sheet.width, sheet.height // 2)))
        assert "It is not." in (await ask(context, "a.pdf", page="4-99")).text
        assert "It is not." in (await ask(context, "a.pdf", page="2-3", region=[0.6, 0, 1, 1])).text
        with pytest.raises(ToolError, match="no page 6; the last is 5"):
            await ask(context, "a.pdf", page="6-8")


async def test_a_long_range_says_how_to_go_on(configured):
    first, *rest = (Image.new("RGB", (40, 30), "red") for _ in range(35))
    fax = encoded(first, "TIFF", save_all=True, append_images=rest)
    with StandIn("custom", always=colour) as service:
        result = await ask(configured(service), "fax.tif", fax, page="1-100")
    assert 'pages 1-30 of 35, each under its number. Next: page="31-35".' in result.text


@pytest.mark.parametrize("pages", ["0", "5-2", "iv", "1-2-3"])
async def test_a_bad_range_is_refused_with_an_example(configured, pages):
    with pytest.raises(ToolError, match="such as 3-9"):
        await ask(configured(), "a.png", RED, page=pages)


async def test_a_contact_sheet_needs_a_model_that_sees(configured):
    with pytest.raises(ToolError, match="No vision model"):
        await ask(configured(), "a.png", RED, page="1-2")


@pytest.mark.parametrize("size", [(1600, 900), (700, 1000), (3000, 10), (10, 3000)])
@pytest.mark.parametrize("count", [1, 2, 7, 30])
def test_a_contact_sheet_keeps_within_its_size(size, count):
    pages = dict.fromkeys(range(count), Image.new("RGB", size))
    assert max(make_contact_sheet(pages, 1000).size) <= 1000
