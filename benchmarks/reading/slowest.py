"""Reads every file under a folder to its end, and lists the slowest for each page.

python -m benchmarks.reading.slowest [FOLDER]

It exits with 1 if a file or a page ran out of time, or crashed its reader.
"""

import asyncio
import re
import sys
import tempfile
from contextlib import aclosing
from pathlib import Path
from statistics import median
from typing import NamedTuple

from benchmarks.reading.readers import CORPUS, processor_seconds
from gaia_agent.common.workspace import Workspace
from gaia_agent.errors import ToolError
from gaia_agent.settings import Settings
from gaia_agent.tools.context import Services

PAGE_CHARS = 3000  # so much text counts as a page, in a kind of file that has none
LISTED = 15
WORTH_A_SECOND_READ = 0.05  # seconds a page; the first may have paid for imports
FAULT = re.compile(r"took over \S+ s to|crashed its reader|\(Plain text only|\(This page is unread")


class Reading(NamedTuple):
    name: str
    seconds: float
    pages: int
    refusal: str
    faults: int

    @property
    def per_page(self):
        return self.seconds / self.pages


async def read_file(services, path, name):
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(Path(folder))
        saved = workspace.save(path.name, path)
        started, refusal = processor_seconds(), ""
        try:
            file = await services.readers.open(workspace, saved)
            text = (await file.whole(None)).text  # with no meter, so with no OCR or speech
            pages = file.parsed.page_count or max(1, round(len(text) / PAGE_CHARS))
        except ToolError as error:
            text = refusal = str(error)
            pages = 1
        seconds = processor_seconds() - started
    return Reading(name, seconds, pages, refusal, len(FAULT.findall(text)))


async def read_folder(folder):
    readings = []
    async with aclosing(Services(Settings.load())) as services:
        for path in sorted(filter(Path.is_file, folder.rglob("*"))):
            name = path.relative_to(folder).as_posix()
            reading = await read_file(services, path, name)
            if reading.per_page > WORTH_A_SECOND_READ and not reading.faults:
                reading = await read_file(services, path, name)
            readings.append(reading)
    return readings


def main(folder=CORPUS.parent):
    if not (readings := asyncio.run(read_folder(Path(folder)))):
        sys.exit(f"There are no files under {folder}.")
    print(
        f"{len(readings):,} files, {sum(each.pages for each in readings):,} pages, "
        f"{sum(each.seconds for each in readings):.1f} s of processor time; "
        f"the median file takes {median(each.per_page for each in readings) * 1000:.0f} ms a page"
    )
    print("\n| File | Pages | Seconds | ms a page |\n|---|---|---|---|")
    for each in sorted(readings, key=lambda each: each.per_page, reverse=True)[:LISTED]:
        print(f"| {each.name} | {each.pages} | {each.seconds:.2f} | {each.per_page * 1000:.0f} |")
    print()
    for each in readings:
        if each.refusal:
            print(f"Refused: {each.refusal}")
    if faulty := [each.name for each in readings if each.faults]:
        sys.exit(f"Out of time or crashed, in whole or in part: {', '.join(faulty)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
