"""`gaia examples`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gaia_agent.cli.common import Config, load_settings, run

if TYPE_CHECKING:
    from gaia_agent.evaluation.exports.examples import Corpus
    from gaia_agent.settings import Settings

app = typer.Typer(
    help="The worked examples that are recalled for a question.", no_args_is_help=True
)


@app.command()
def index(
    file: Annotated[
        Path | None,
        typer.Argument(metavar="[FILE]", help="JSON Lines of id, question and method, or tasks."),
    ] = None,
    config: Config = None,
) -> None:
    """Fetch the retrieval models and index the examples, adding those of FILE."""
    from gaia_agent.evaluation.exports.examples import from_file

    settings = load_settings(config)
    run(_index(settings, from_file(file, settings) if file else None))


@app.command()
def add(
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="A run that can be scored.")],
    config: Config = None,
) -> None:
    """Add the methods of a run's right answers, with the answers blanked out."""
    from gaia_agent.evaluation import open_run
    from gaia_agent.evaluation.exports.examples import from_run

    settings = load_settings(config)
    run(_index(settings, from_run(open_run(folder))))


@app.command()
def search(text: Annotated[str, typer.Argument(metavar="TEXT")], config: Config = None) -> None:
    """Show the examples nearest to a question."""
    from gaia_agent.cli.display.terminal import Terminal, one_line
    from gaia_agent.common.meter import Meter
    from gaia_agent.retrieval.facade import Retrieval

    with Terminal() as terminal:
        found = run(
            Retrieval(load_settings(config)).search(text, Meter(terminal), for_prompt=False)
        )
    for example in found:
        lines = (f"{example.id} ({example.corpus})", example.question, example.method)
        print(*(one_line(line, None) for line in lines), sep="\n  ")
    if not found:
        print("No example shares a word with that.")


async def _index(settings: "Settings", corpus: "Corpus | None") -> None:
    from gaia_agent.cli.display.terminal import Terminal
    from gaia_agent.common.meter import Meter
    from gaia_agent.retrieval.facade import Retrieval

    retrieval = Retrieval(settings)
    if corpus:
        await retrieval.example_index.replace(corpus.origin, corpus.examples)
        source = corpus.origin.partition(": ")[2]
        skipped = f" {corpus.skipped} tasks gave no method." if corpus.skipped else ""
        print(f"Took {len(corpus.examples)} examples from {source}.{skipped}")
    with Terminal() as terminal:
        model = await retrieval.index(Meter(terminal))
    count = len(await retrieval.example_index.examples())
    print(f"{count} examples are indexed for BM25{f' and {model}' if model else ''}.")
