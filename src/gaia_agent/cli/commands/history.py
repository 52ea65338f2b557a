"""`gaia history`."""

import json
import sys
import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from gaia_agent.cli.common import Config, harmless, load_settings, say
from gaia_agent.errors import GaiaError, UsageError

if TYPE_CHECKING:
    from gaia_agent.history.store import ConversationStore, ConversationSummary

app = typer.Typer(invoke_without_command=True)

AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
_ON_A_TERMINAL = 30


@app.callback()
def history(
    context: typer.Context,
    search: Annotated[
        str, typer.Option(metavar="WORDS", help="Only those with all of these words.")
    ] = "",
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """List the saved conversations, newest first."""
    if context.invoked_subcommand:
        context.obj = config
        return
    listed, unreadable = _history(config).listing(search)
    for folder in unreadable:
        say(f"{folder.id} is damaged, or from a newer gaia-agent.", err=True)
    if as_json:
        print(harmless(json.dumps([*map(_row, listed)], ensure_ascii=False), sys.stdout))
        return
    shown = listed[:_ON_A_TERMINAL] if sys.stdout.isatty() else listed
    print(harmless("".join(map(_line, shown)), sys.stdout), end="")
    if len(shown) < len(listed):
        say(f"And {len(listed) - len(shown):,} more: add --search, or | less.", err=True)
    elif not listed:
        say(f"No conversation {'has those words' if search else 'is saved'}.", err=True)


@app.command()
def show(
    context: typer.Context,
    name: Annotated[str, typer.Argument(metavar="ID|last", show_default=False)],
    steps: Annotated[
        bool, typer.Option("--steps", help="Also show the steps, on standard error.")
    ] = False,
    as_json: AsJson = False,
    config: Config = None,
) -> None:
    """Print a conversation's questions, each with what `gaia ask --explain` prints."""
    from gaia_agent.agent.turns.saved_answer import load_answer
    from gaia_agent.answer import explain
    from gaia_agent.cli.display.terminal import Terminal
    from gaia_agent.util.markdown_text import block_quote, literal

    folder, turns = _history(config or context.obj).find(name), []
    for index, turn in enumerate(folder.turns()):
        answer = load_answer(folder, index, turn)
        attached = [file.name for file in turn.attachments]
        asked = {"question": turn.question, "attachments": attached}
        turns.append(asked | answer.model_dump(mode="json"))
        with Terminal() as terminal:
            for event in folder.turn(index).trace().read() if steps else ():
                terminal(event)
        if not as_json:
            lines = [f"# Question {index + 1}", block_quote(turn.question)]
            lines += [f"Attached: {literal(', '.join(attached))}"] if attached else []
            lines.append(explain(answer))
            if answer.retry_at:  # the error's own "in 7 min" is as old as the turn
                lines.append(f"That wait runs until {_format_time(answer.retry_at)}.")
            print(harmless("\n\n".join(lines), sys.stdout), end="\n\n")
    if as_json:
        text = json.dumps({"id": folder.id, "turns": turns}, indent=2, ensure_ascii=False)
        print(harmless(text, sys.stdout))


@app.command()
def delete(
    context: typer.Context,
    names: Annotated[
        list[str] | None, typer.Argument(metavar="[ID|last]...", show_default=False)
    ] = None,
    everything: Annotated[bool, typer.Option("--all", help="Every conversation.")] = False,
    config: Config = None,
) -> None:
    """Delete conversations, with their steps and files, and empty the caches of pages and OCR."""
    from gaia_agent.common.home import clear_caches
    from gaia_agent.history.store import ConversationStore

    if bool(names) == everything:
        raise UsageError("Name the conversations to delete, by id or as `last`, or give --all.")
    settings = load_settings(config or context.obj)
    saved = ConversationStore.of(settings)
    folders = [*dict.fromkeys(map(saved.find, names))] if names else saved.folders()
    running = [folder.id for folder in folders if not folder.delete()]
    saved.remove_leftovers(saved.listing()[0])
    clear_caches(settings.home)
    say(f"Deleted {len(folders) - len(running)}.", err=True)
    if running:
        raise GaiaError(f"A question is running in {', '.join(running)}. Stop it first.")


def _history(config: Path | None) -> "ConversationStore":
    from gaia_agent.history.store import ConversationStore

    return ConversationStore.of(load_settings(config))


def _row(summary: "ConversationSummary") -> dict[str, Any]:
    return {
        "id": summary.folder.id,
        "updated": time.strftime("%Y-%m-%dT%H:%M:%S%z", time.localtime(summary.updated)),
        "question": summary.question,
        "turns": summary.turns,
        "status": summary.status,
        "answer": summary.answer,
        "from_web_ui": summary.visitor is not None,
    }


def _line(summary: "ConversationSummary") -> str:
    when = _format_time(summary.updated)
    more = f" (+{summary.turns - 1})" if summary.turns > 1 else ""
    if summary.visitor:
        more += " [web UI]"
    outcome = _shorten(summary.answer, 40) if summary.answer else f"({summary.status})"
    return f"{summary.folder.id}  {when}  {_shorten(summary.question, 60)}{more}  ->  {outcome}\n"


def _format_time(seconds: float) -> str:
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(seconds))


def _shorten(text: str, width: int) -> str:
    line = " ".join(text[: 4 * width].split())
    return line if len(line) <= width else f"{line[: width - 1]}…"
