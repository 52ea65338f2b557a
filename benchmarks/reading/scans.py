"""One `find` over a 60-slide scan, and OCR's accuracy on scans of pages whose text is known.

Both are made from a folder of PDFs. The peer is rapidocr with its defaults, on pages that pdfium
draws at 200 dots an inch.
"""

import argparse
import asyncio
import io
import random
import re
import tempfile
from collections import Counter
from contextlib import aclosing
from pathlib import Path

import psutil
import pypdfium2 as pdfium
from rapidocr import RapidOCR

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.read import read
from gaia_agent.tools.context import Services, ToolContext
from gaia_agent.tools.handles import Handles
from tests.support.needs import CORPUS

SLIDES, PEER_SLIDES, KNOWN_PAGES = 60, 10, 12


def processor_seconds() -> float:
    """Of this process and the readers' workers."""
    own = psutil.Process()
    return sum(sum(each.cpu_times()[:4]) for each in (own, *own.children(recursive=True)))


def text_of(page) -> str:
    return page.get_textpage().get_text_range()


def words(text: str) -> Counter:
    return Counter(re.findall(r"\w+", text.lower()))


def pick_pages(folder: Path, seed: int) -> tuple[list, list]:
    """Scanned slides, and short pages with a text layer, each as its document and index."""
    slides, known = [], []
    for path in sorted(folder.glob("*.pdf")):
        pdf = pdfium.PdfDocument(path)
        for index in range(min(len(pdf), 40)):
            page = pdf[index]
            length = len(text_of(page))
            if not length and page.get_width() > page.get_height():
                slides.append((pdf, index))
            elif 300 < length < 1500:
                known.append((pdf, index))
    pick = random.Random(seed).sample
    return pick(slides, SLIDES), pick(known, KNOWN_PAGES)


def add_scan_of(page, pdf) -> None:
    """A JPEG of 1,024 pixels, as slide-sharing sites make them."""
    width, height = page.get_size()
    jpeg = io.BytesIO()
    picture = page.render(scale=2048 / max(width, height)).to_pil().convert("RGB")
    picture.reduce(2).save(jpeg, "JPEG", quality=80)
    image = pdfium.PdfImage.new(pdf)
    image.load_jpeg(io.BytesIO(jpeg.getvalue()))
    image.set_matrix(pdfium.PdfMatrix().scale(width, height))
    scan = pdf.new_page(width, height)
    scan.insert_obj(image)
    scan.gen_content()


def peer_text(library: RapidOCR, page) -> str:
    return " ".join(library(page.render(scale=200 / 72).to_pil()).txts or ())


async def search(context: ToolContext, library: RapidOCR, slides: list) -> None:
    deck = pdfium.PdfDocument.new()
    for pdf, index in slides:
        deck.import_pages(pdf, [index])
    deck.save(context.workspace.root / "deck.pdf")
    began = processor_seconds()
    reply = (await read.run(context, {"source": "deck.pdf", "find": "market"})).text
    ours = processor_seconds() - began
    began = processor_seconds()
    for index in range(PEER_SLIDES):
        peer_text(library, deck[index])
    peer = processor_seconds() - began
    whole = "no" if "not searched" in reply else "yes"
    print("| Search | Slides | CPU seconds a slide | Whole in one call |\n|---|---:|---:|---|")
    print(f"| gaia-agent | {SLIDES} | {ours / SLIDES:.2f} | {whole} |")
    print(f"| rapidocr | {PEER_SLIDES} | {peer / PEER_SLIDES:.2f} | |", flush=True)


async def accuracy(context: ToolContext, library: RapidOCR, known: list) -> None:
    scans = pdfium.PdfDocument.new()
    for pdf, index in known:
        add_scan_of(pdf[index], scans)
    scans.save(context.workspace.root / "known.pdf")
    file = await context.services.readers.open(context.workspace, "known.pdf")
    readings = {
        "gaia-agent": [part.text for part in (await file.whole(context.meter)).parts],
        "rapidocr": [peer_text(library, page) for page in scans],
    }
    truth = [words(text_of(pdf[index])) for pdf, index in known]
    print(f"\n| OCR | Words found, of {sum(page.total() for page in truth):,} |\n|---|---:|")
    for name, texts in readings.items():
        pairs = zip(texts, truth, strict=True)
        print(f"| {name} | {sum((words(text) & true).total() for text, true in pairs):,} |")


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=CORPUS.parent / "outside/documents")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    slides, known = pick_pages(options.folder, options.seed)
    library = RapidOCR(params={"Global.log_level": "critical"})
    with tempfile.TemporaryDirectory() as home:
        async with aclosing(Services(Settings.load({"home": home}, environ={}))) as services:
            workspace = Workspace(Path(home, "work"))
            context = ToolContext(services, workspace, Meter(), Handles(workspace.private))
            await search(context, library, slides)
            await accuracy(context, library, known)


if __name__ == "__main__":
    asyncio.run(main())
