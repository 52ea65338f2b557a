"""Questions to try. They need no network, and their data is invented."""

from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class SampleQuestion:
    title: str
    question: str
    file: str | None = None


EXAMPLES = (
    SampleQuestion(
        "Total a table", "How many crates of Bramley were picked in total?", "harvest.csv"
    ),
    SampleQuestion(
        "Find a fact in a document",
        "According to the attached minutes, who will order the new ladders?",
        "minutes.txt",
    ),
    SampleQuestion(
        "Calculate exactly", "A crate holds 137 apples. How many apples are in 2846 crates?"
    ),
)

SAMPLE_FILES = {
    each.file: Path(__file__).with_name("samples") / each.file for each in EXAMPLES if each.file
}
