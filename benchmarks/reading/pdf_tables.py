"""PDF tables beside pdfplumber, by the measure of the ICDAR 2013 Table Competition.

python -m benchmarks.reading.pdf_tables [FOLDER]

Each filled cell is paired with the next filled cell to its right and below. Precision and recall of
those pairs are averaged over the documents. A merged cell is repeated, so pairs of equal texts are
left out. Texts are compared by their letters and digits. Our tables are taken from the text that
`read` shows.
"""

import asyncio
import re
import sys
import time
import unicodedata
from collections import Counter
from itertools import groupby, pairwise, zip_longest
from pathlib import Path
from statistics import fmean

from lxml import etree

from benchmarks.reading.readers import processor_seconds, reader

FOLDER = Path(__file__).parents[3] / "shared" / "outside" / "icdar2013"


def labelled_tables(path):
    for region in etree.parse(path).iter("region"):
        cells = {}
        for cell in region.iter("cell"):
            top, left = int(cell.get("start-row")), int(cell.get("start-col"))
            for row in range(top, int(cell.get("end-row", top)) + 1):
                for column in range(left, int(cell.get("end-col", left)) + 1):
                    cells[row, column] = cell.findtext("content")
        rows, columns = (sorted(set(axis)) for axis in zip(*cells, strict=True))
        yield [[cells.get((row, column), "") for column in columns] for row in rows]


def shown_tables(text):
    for is_table, lines in groupby(text.splitlines(), key=lambda line: line.startswith("|")):
        if is_table:
            rows = (line.replace("<br>", "") for line in lines if not line.startswith("|---"))
            yield [re.split(r"(?<!\\)\|", row)[1:-1] for row in rows]


def pdfplumber_tables(path):
    import pdfplumber

    with pdfplumber.open(path) as pdf:
        return [table for page in pdf.pages for table in page.extract_tables()]


def neighbours(tables):
    pairs = Counter()
    for table in tables:
        rows = [[letters_and_digits(cell or "") for cell in row] for row in table]
        for direction, lines in (("right", rows), ("below", zip_longest(*rows))):
            for line in lines:
                pairs.update((direction, a, b) for a, b in pairwise(filter(None, line)) if a != b)
    return pairs


def letters_and_digits(cell):
    """A cell with none, such as a dash, is still filled."""
    text = "".join(unicodedata.normalize("NFKC", cell).casefold().split())
    return re.sub(r"[\W_]", "", text) or ("-" if text else "")


def precision_and_recall(found, labelled):
    right = (found & labelled).total()
    return right / max(found.total(), 1), right / labelled.total()


def averages(scores):
    precision, recall = map(fmean, zip(*scores, strict=True))
    return precision, recall, 2 * precision * recall / (precision + recall)


async def main(paths):
    truth = [neighbours(labelled_tables(p.with_name(f"{p.stem}-str.xml"))) for p in paths]
    async with reader() as text_of:
        await text_of(paths[0])  # for the imports
        start = processor_seconds()
        ours = [neighbours(shown_tables(await text_of(path))) for path in paths]
        own_seconds = processor_seconds() - start
    start = time.process_time()
    theirs = [neighbours(pdfplumber_tables(path)) for path in paths]
    peer_seconds = time.process_time() - start

    print(f"| {len(paths)} documents | Precision | Recall | F1 | CPU, s |\n|---|---|---|---|---|")
    results = {"gaia-agent": (ours, own_seconds), "pdfplumber": (theirs, peer_seconds)}
    for name, (found, seconds) in results.items():
        figures = averages(list(map(precision_and_recall, found, truth)))
        print(f"| {name} | {' | '.join(f'{figure:.3f}' for figure in figures)} | {seconds:.1f} |")


if __name__ == "__main__":
    folder = Path(sys.argv[1]) if sys.argv[1:] else FOLDER
    if not (documents := sorted(folder.glob("*.pdf"))):
        sys.exit(f"There is no PDF in {folder}; give the folder of the competition's files.")
    asyncio.run(main(documents))
