"""How many chess boards are read exactly, with no hosted model. See training/README.md."""

import argparse
import json
import statistics
import time
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from gaia_agent.chessboard import position
from gaia_agent.chessboard.recognition.reading import read_board
from gaia_agent.media.image.pictures import load_picture
from gaia_agent.settings import Settings

CORPUS = Path(__file__).parents[3] / "shared" / "corpus"
THRESHOLDS = (0.5, 0.8, 0.9, 0.95, 0.97, 0.98)


@dataclass(frozen=True)
class BoardResult:
    seconds: float
    found: bool = False
    exact: bool = False
    pieces_right: bool = False  # though perhaps the wrong way round
    flagged: bool = True  # by an error, or by calling a wrong orientation a guess
    least_confidence: float = 1

    def silently_wrong(self, threshold: float) -> bool:
        return not (self.exact or self.flagged or self.least_confidence < threshold)


def measure(path: Path, truth: dict, settings: Settings) -> BoardResult:
    began = time.process_time()
    reading = read_board(load_picture(path, settings), settings.chess)
    seconds = time.process_time() - began
    if reading is None:
        return BoardResult(seconds)
    exact = reading.placement == truth["fen"]
    turned = reading.placement[::-1] == truth["fen"]
    board, _ = position.from_placement(reading.placement, None, reading.bottom)
    flagged = bool(position.faults(board)) or (turned and "guess" in reading.bottom_by)
    least = min(map(reading.confidence, reading.contents))
    return BoardResult(seconds, True, exact, exact or turned, flagged, least)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |")
    print()


def summary(results: list[BoardResult], threshold: float) -> list[int]:
    milliseconds = [round(result.seconds * 1000) for result in results]
    marks = [(r.exact, r.pieces_right, r.found, r.silently_wrong(threshold)) for r in results]
    counts = map(sum, zip(*marks, strict=True))
    return [len(results), *counts, statistics.median_low(milliseconds), max(milliseconds)]


def warnings_at(threshold: float, results: list[BoardResult]) -> list[object]:
    silent = sum(result.silently_wrong(threshold) for result in results)
    needless = [result.least_confidence < threshold for result in results if result.exact]
    wrong = len(results) - len(needless)
    return [threshold, f"{silent} of {wrong}", f"{sum(needless)} of {len(needless)}"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "folders", nargs="*", type=Path, default=[CORPUS], help="have manifest.json"
    )
    settings, groups, every = Settings.load(environ={}), defaultdict(list), []
    for folder in parser.parse_args().folders:
        for truth in json.loads((folder / "manifest.json").read_text()):
            if truth.get("kind") == "chess":
                every.append(measure(folder / truth["file"], truth, settings))
                groups[folder.name].append(every[-1])
                if "set" in truth:
                    groups[f"{folder.name}: {truth['set']}"].append(every[-1])
    counts = "Boards", "Exact FEN", "Pieces right", "Found", "Wrong, no warning"
    print_table(
        ("Set", *counts, "Median CPU ms", "Most CPU ms"),
        ((name, *summary(group, settings.chess.confidence)) for name, group in groups.items()),
    )
    print_table(
        ("`chess.confidence`", "Misses with no warning", "Exact boards with a doubt"),
        (warnings_at(threshold, every) for threshold in THRESHOLDS),
    )


if __name__ == "__main__":
    main()
