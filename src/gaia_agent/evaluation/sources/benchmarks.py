"""Recognises the task files of public benchmarks by their columns."""

from collections.abc import Iterable

from gaia_agent.evaluation.sources.columns import heading_key

# Headings by their letters alone.
_COLUMNS = {
    "GAIA": "taskid question finalanswer annotatormetadata",
    "SimpleQA": "problem answer metadatatopic metadataanswertype",
    "BrowseComp": "problem answer problemtopic canary",
    "FRAMES": "prompt answer reasoningtypes wikipedialink",
    "Humanity's Last Exam": "question answer answertype rationale canary",
    "AssistantBench": "task answer goldurl explanation",
}


def is_public_benchmark(headings: Iterable[str]) -> bool:
    keys = set(map(heading_key, headings))
    return any(keys.issuperset(columns.split()) for columns in _COLUMNS.values())
