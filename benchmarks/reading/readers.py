"""Reading beside markitdown, and how reading scales.

python -m benchmarks.reading.readers [CORPUS]
"""

import asyncio
import json
import sys
import tempfile
import time
import warnings
from contextlib import aclosing, asynccontextmanager, suppress
from pathlib import Path
from typing import NamedTuple

import psutil

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.settings import Settings
from gaia_agent.tools.builtin.read import read
from gaia_agent.tools.context import Services, ToolContext
from gaia_agent.tools.handles import Handles

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
NOT_WORTH_A_WARM_UP = 5  # processor seconds


@asynccontextmanager
async def reader(page_chars=None):
    """Gives a function that reads a file in a new workspace, so that nothing is cached."""
    # markitdown has no OCR, so none is timed here.
    async with aclosing(Services(Settings.load({"readers.media_seconds": 0}))) as services:

        async def text_of(path, password=None):
            with tempfile.TemporaryDirectory() as folder:
                workspace = Workspace(Path(folder))
                context = ToolContext(
                    services, workspace, Meter(), Handles(workspace.private), page_chars
                )
                arguments = {"source": workspace.save(path.name, path), "password": password}
                return (await read.run(context, arguments)).text

        yield text_of


def processor_seconds():
    """Of this process and its workers."""
    workers = (sum(child.cpu_times()[:2]) for child in psutil.Process().children())
    ended = sum(psutil.Process().cpu_times()[2:4])
    return time.process_time() + sum(workers) + ended


class Timed(NamedTuple):
    text: str
    wall: float
    processor: float


async def timed(text_of, *arguments):
    wall, processor = time.perf_counter(), processor_seconds()
    text = await text_of(*arguments)
    return Timed(text, time.perf_counter() - wall, processor_seconds() - processor)


async def without_imports(text_of, *arguments):
    first = await timed(text_of, *arguments)
    return first if first.processor > NOT_WORTH_A_WARM_UP else await timed(text_of, *arguments)


def facts_found(entries, results):
    """White space is ignored, which favours neither reader's layout."""
    return sum(
        "".join(fact.split()) in "".join(result.text.split())
        for entry, result in zip(entries, results, strict=True)
        for fact in entry["must_contain"]
    )


async def beside_markitdown(corpus):
    from markitdown import MarkItDown

    listed = json.loads((corpus / "manifest.json").read_text(encoding="utf-8"))
    entries = [e for e in listed if "must_contain" in e and e.get("needs") not in ("ocr", "speech")]
    peer = MarkItDown()

    async def peer_text(path, password=None):
        with suppress(Exception):
            return peer.convert(path).text_content
        return ""

    files = [(corpus / entry["file"], entry.get("password")) for entry in entries]
    async with reader() as own_text:
        ours = [await without_imports(own_text, *file) for file in files]
    theirs = [await without_imports(peer_text, *file) for file in files]

    facts = sum(len(entry["must_contain"]) for entry in entries)
    print(f"| {len(files)} files | gaia-agent | markitdown | Ratio |\n|---|---|---|---|")
    found = " | ".join(str(facts_found(entries, results)) for results in (ours, theirs))
    print(f"| Facts found, of {facts} | {found} | |")
    worst = max(range(len(files)), key=lambda index: theirs[index].processor)
    for label, left_out in (("", None), (f", without {entries[worst]['file']}", worst)):
        for clock in ("wall", "processor"):
            own, other = (
                sum(getattr(result, clock) for n, result in enumerate(results) if n != left_out)
                for results in (ours, theirs)
            )
            print(f"| Seconds, {clock}{label} | {own:.2f} | {other:.2f} | {other / own:.1f} |")


async def first_views(pages):
    """For the pages whose article has 1,500 to 15,000 characters."""
    whole, views, articles = [], 0, 0
    async with reader(Settings.load().context.result_chars) as text_of:
        for path in pages.glob("*.article.txt"):
            if 1500 <= len(article := path.read_text(encoding="utf-8")) <= 15000:
                view = await text_of(path.with_name(path.name.replace(".article.txt", ".html")))
                squeezed = "".join(view.split())
                whole.append(
                    all("".join(node.split()) in squeezed for node in article.splitlines())
                )
                views, articles = views + len(view), articles + len(article)
    print(f"First views that hold the whole article: {sum(whole)} of {len(whole)}")
    print(f"Their length over the articles': {views / articles:.2f}")


def rows(count):
    yield ["id", "boat", "port", "tons", "fee", "crew", "trips", "remark"]
    for n in range(count):
        yield [n, f"Boat {n}", f"Port {n % 97}", n % 613, n % 89 / 4, n % 11, n % 7, "calm sea"]


def write_csv(path, count):
    with path.open("w") as file:
        file.writelines(",".join(map(str, row)) + "\n" for row in rows(count))


def write_xlsx(path, count):
    from openpyxl import Workbook

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    for row in rows(count):
        sheet.append(row)
    book.save(path)


def write_pdf(path, count):
    from reportlab.pdfgen.canvas import Canvas

    canvas = Canvas(str(path))
    for page in range(count):
        for line in range(40):
            words = (
                f"On day {page} the ferry made crossing {line} in a calm sea, and came in on time."
            )
            canvas.drawString(50, 780 - 16 * line, words)
        canvas.showPage()
    canvas.save()


def peak_megabytes(process):
    """The high-water mark where the system tells it, and else the present size."""
    with suppress(OSError):
        status = Path(f"/proc/{process.pid}/status").read_text()
        return int(status.partition("VmHWM:")[2].split()[0]) / 1024
    return process.memory_info().rss / 2**20


async def scaling(folder):
    print("| File | Usual size | Processor, s | Ten times, s | Ratio | Peak memory, MB |")
    print("|---|---|---|---|---|---|")
    cases = ((write_xlsx, 5000, "rows"), (write_pdf, 100, "pages"), (write_csv, 50_000, "rows"))
    for write, usual, unit in cases:
        kind = write.__name__.removeprefix("write_")
        seconds = []
        async with reader() as text_of:
            for count, rounds in ((10, 1), (usual, 4), (10 * usual, 1)):  # the first, for imports
                write(path := folder / f"{count}.{kind}", count)
                times = [(await timed(text_of, path)).processor for _ in range(rounds)]
                seconds.append(sum(times) / rounds)
            own = psutil.Process()
            memory = sum(map(peak_megabytes, [own, *own.children()]))
        _, small, large = seconds
        print(
            f"| {kind} | {usual:,} {unit} | {small:.2f} | {large:.2f} | {large / small:.1f} "
            f"| {memory:.0f} |"
        )


async def first_view_of_a_big_csv(folder):
    write_csv(path := folder / "big.csv", 100_000)
    header, _, body = path.read_text().partition("\n")
    with path.open("w") as file:
        file.writelines([f"{header}\n", *[body] * (300_000_000 // len(body))])
    async with reader(page_chars=24_000) as text_of:
        first = await timed(text_of, path)
    assert "load_table" in first.text
    size = path.stat().st_size / 1e6
    print(f"First view of a {size:.0f} MB CSV: {first.wall:.1f} s, {first.processor:.1f} s of CPU")


async def main(corpus):
    warnings.simplefilter("ignore")
    with tempfile.TemporaryDirectory() as folder:
        await scaling(Path(folder))  # first, so that the peer's memory is not counted
        print()
        await first_view_of_a_big_csv(Path(folder))
    print()
    await beside_markitdown(corpus)
    if (pages := corpus.parent / "pages").is_dir():
        print()
        await first_views(pages)


if __name__ == "__main__":
    corpus = Path(sys.argv[1]) if sys.argv[1:] else CORPUS
    if not (corpus / "manifest.json").is_file():
        sys.exit(f"There is no manifest.json in {corpus}; give the folder of the test files.")
    asyncio.run(main(corpus))
