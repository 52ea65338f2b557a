"""How long previews are, and how often they show a page that people labelled as the evidence.

It takes the labelled questions about PDFs with a text layer.
The baseline is as many characters from the start.
"""

import argparse
import asyncio
import json
import re
import tempfile
from collections import defaultdict
from contextlib import aclosing
from pathlib import Path
from statistics import mean

from gaia_agent.common.meter import Meter
from gaia_agent.common.workspace import Workspace
from gaia_agent.readers.preview import is_scan, show_start
from gaia_agent.settings import Settings
from gaia_agent.tools.context import Services, ToolContext
from gaia_agent.tools.handles import Handles
from gaia_agent.tools.sources.previews import preview
from tests.support.needs import CORPUS

OUTSIDE = CORPUS.with_name("outside")


async def measure(context: ToolContext, row: dict) -> tuple[int, bool, bool, bool] | None:
    """The preview's length, and whether a labelled page is shown, named, or in the start."""
    if not (context.workspace.root / row["file"]).exists():
        context.workspace.save(row["file"], OUTSIDE / row["file"])
    seen = await preview(context, row["file"], row["question"])
    file = await context.services.readers.open(context.workspace, row["file"])
    if is_scan(file):
        return None
    start = show_start(file, await file.view(1, len(seen.text), None), len(seen.text))
    pages = set(row["pages"])
    in_preview = any(excerpt.page in pages for excerpt in seen.excerpts)
    line = re.search(r"Nearest pages, the best first: ([\d, ]+)", seen.text)
    is_named = in_preview or bool(line and pages & set(map(int, line[1].split(","))))
    return len(seen.text), in_preview, is_named, any(part.page in pages for part in start.shown)


async def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path, help="Keeps the parsed text for the next time.")
    options = parser.parse_args()
    rows = map(json.loads, (OUTSIDE / "questions.jsonl").read_text().splitlines())
    results = defaultdict(list)
    with tempfile.TemporaryDirectory() as folder:
        changes = {"home": options.home or folder, "readers.preview_seconds": 120}
        async with aclosing(Services(Settings.load(changes))) as services:
            workspace = Workspace(Path(folder, "work"))
            context = ToolContext(services, workspace, Meter(), Handles(workspace.private))
            for row in rows:
                is_labelled = row.get("pages") and row["answer"] != "Not answerable"
                if is_labelled and (result := await measure(context, row)):
                    results[row["set"]].append(result)
    print("| Set | Questions | Characters | Shown | Shown or named | In the start |")
    print("|---|---:|---:|---:|---:|---:|")
    for name, found in results.items():
        chars, *shares = map(mean, zip(*found, strict=True))
        cells = [name, str(len(found)), f"{chars:,.0f}", *(f"{share:.0%}" for share in shares)]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    asyncio.run(main())
