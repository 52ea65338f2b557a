"""OCR pages a second, and speech speed over real time, each beside its bare library.

`--hour` transcribes an hour of sound instead, and shows the memory in use as it goes.
"""

import argparse
import asyncio
import random
import re
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import aclosing, contextmanager
from difflib import SequenceMatcher
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import psutil

from gaia_agent.common.meter import Meter
from gaia_agent.events import Event, Progress
from gaia_agent.models.local.cores import usable_cores
from gaia_agent.models.weights.fetch import weights_folder
from gaia_agent.settings import Settings
from gaia_agent.tools.context import Services
from tests.media.made import RATE, page, scanned, spoken, write_sound
from tests.support.needs import WEIGHTS

WHO = ["The teacher", "My brother", "A young doctor", "The captain", "Our neighbour"]
DID = ["found", "painted", "carried", "opened", "described", "bought"]
WHAT = ["a yellow box", "the old window", "another table", "a heavy book", "the little boat"]
WHEN = ["this morning", "after dinner", "near the river", "last summer", "in the garden"]
VOICES = ["en-us", "en-gb", "en-us+m3", "en-us+f2"]


def sentences(seed: int) -> Iterator[str]:
    pick = random.Random(seed).choice
    while True:
        yield f"{pick(WHO)} {pick(DID)} {pick(WHAT)} {pick(WHEN)}."


def words_right(found: str, truth: str) -> str:
    """The share of the true words that were found, in their order."""
    got, wanted = (re.findall("[a-z]+", t.lower().replace("our", "or")) for t in (found, truth))
    blocks = SequenceMatcher(None, wanted, got, autojunk=False).get_matching_blocks()
    return f"{sum(block.size for block in blocks) / len(wanted):.1%}"


@contextmanager
def timed() -> Iterator[list[float]]:
    """Fills its list with the wall and processor seconds."""
    seconds: list[float] = []
    began = time.perf_counter(), time.process_time()
    yield seconds
    seconds += [time.perf_counter() - began[0], time.process_time() - began[1]]


def recording(path: Path, seconds: float) -> tuple[str, float]:
    """Writes about that much speech in changing voices. Gives its words and true length."""
    source, said, sound = sentences(0), [], []
    while sum(map(len, sound)) < seconds * RATE:
        said.append(" ".join(next(source) for _ in range(5)))
        sound.append(spoken(said[-1], VOICES[len(said) % len(VOICES)]))
    write_sound(path, np.concatenate(sound), "libmp3lame")
    return " ".join(said), sum(map(len, sound)) / RATE


async def ocr(services: Services) -> None:
    from rapidocr import RapidOCR

    source = sentences(1)
    columns = [[next(source) for _ in range(40)] for _ in range(2)]
    lines = [
        (90 + 760 * x, 150 + 50 * y, t) for x, c in enumerate(columns) for y, t in enumerate(c)
    ]
    image = scanned(page(lines, (1654, 2339), points=25), 1.5)
    truth = " ".join(columns[0] + columns[1])
    library = RapidOCR(params={"Global.log_level": "critical"})

    async def bare(image) -> str:
        return " ".join(library(image).txts)

    print("| OCR | Pages a second | CPU seconds a page | Words right, in order |")
    print("|---|---:|---:|---:|")
    readers = {"gaia-agent": lambda image: services.media.ocr(image), "rapidocr": bare}
    for name, read in readers.items():
        await read(page(["Warming up"], (200, 80)))
        with timed() as seconds:
            text = await read(image)
        print(f"| {name} | {1 / seconds[0]:.2f} | {seconds[1]:.1f} | {words_right(text, truth)} |")


async def speech(services: Services, folder: Path, hour: bool) -> None:
    # Made elsewhere, so that the memory it takes is not counted here.
    with ProcessPoolExecutor(1, get_context("spawn")) as maker:
        maker.submit(recording, folder / "short.mp3", 1).result()
        path = folder / "long.mp3"
        truth, length = maker.submit(recording, path, 3600 if hour else 220).result()
    await services.media.transcript(folder / "short.mp3", Meter())
    memory: list[tuple[float, float]] = []

    heard = [0.0]

    def note_progress(event: Event) -> None:
        if isinstance(event, Progress):
            heard.append(event.done)

    async def note_memory() -> None:
        while True:
            memory.append((heard[-1], psutil.Process().memory_info().rss / 1e6))
            await asyncio.sleep(0.05)

    def row(name: str, text: str, wall: float, cpu: float) -> None:
        right = "" if hour else words_right(text, truth)  # aligning an hour's words takes minutes
        print(f"| {name} | {length / wall:.1f} | {length / cpu:.1f} | {right} |")

    print(f"| Speech, {length:.0f} s | Times real time | Seconds a CPU second | Words right |")
    print("|---|---:|---:|---:|")
    sampler = asyncio.create_task(note_memory())
    with timed() as seconds:
        document = await services.media.transcript(path, Meter(note_progress))
    sampler.cancel()
    row("gaia-agent", document.text, *seconds)
    if hour:
        print("\n| Minutes heard | Most memory, MB |\n|---|---:|")
        for end in range(10, 61, 10):
            most = max(used for done, used in memory if (end - 10) * 60 <= done < end * 60)
            print(f"| {end - 10} to {end} | {most:.0f} |")
        return
    library = bare_whisper(services.settings)
    with timed() as seconds:
        text = " ".join(segment.text for segment in library.transcribe(str(path))[0])
    row("faster-whisper", text, *seconds)


def bare_whisper(settings: Settings):
    """The same converted weights, with the library's defaults."""
    from faster_whisper import WhisperModel

    name = settings.media.speech.models[0].rpartition("/")[2]
    found = next(path for path in weights_folder(settings).rglob("model.bin") if name in str(path))
    threads = settings.media.speech.threads or usable_cores(psutil.cpu_count())
    return WhisperModel(str(found.parent), compute_type="int8", cpu_threads=threads)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hour", action="store_true")
    parser.add_argument("--model", default="openai/whisper-base")
    parser.add_argument("--threads", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        speaking = {"models": [options.model], "threads": options.threads}
        changes = {"home": folder, "weights.folder": WEIGHTS, "media": {"speech": speaking}}
        async with aclosing(Services(Settings.load(changes, environ={}))) as services:
            if not options.hour:
                await ocr(services)
                print()
            await speech(services, Path(folder), options.hour)


if __name__ == "__main__":
    asyncio.run(main())
