"""What the commands share. Like them, it imports nothing heavy until it is called."""

import os
import re
import signal
import sys
from collections.abc import Callable, Coroutine, Iterable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TextIO, TypeVar

import typer

from gaia_agent.errors import GaiaError, NotFound, OutOfQuota

if TYPE_CHECKING:
    from gaia_agent.answer import Answer
    from gaia_agent.settings import Settings

T = TypeVar("T")
_CONTROL = re.compile(r"[\0-\x08\x0b-\x1f\x7f-\x9f]")

Config = Annotated[
    Path | None, typer.Option("--config", metavar="FILE", help="Settings in place of config.yaml.")
]
Files = Annotated[
    list[str] | None,
    typer.Option("--file", "-f", metavar="FILE", help="Attach a file, folder or URL; repeatable."),
]


def load_settings(
    config: Path | None, overrides: dict[str, Any] | None = None, *, may_ask: bool = True
) -> "Settings":
    """Loads the settings, asking for trust if needed. Overrides that are None are ignored."""
    from gaia_agent.cli.logs import log_to_file
    from gaia_agent.settings import Settings, layers, trust

    flags = {key: value for key, value in (overrides or {}).items() if value is not None}
    try:
        settings = Settings.load(flags, config=config)
    except trust.Untrusted as refusal:
        if not (may_ask and can_ask()):
            raise
        say(f"The config.yaml or .env in {refusal.folder} needs your trust:", err=True)
        for risk in refusal.new:
            say(f"  {risk}", err=True)
        if not typer.confirm("Trust these settings in this folder?", default=False, err=True):
            raise
        trust.grant(refusal.home, refusal.folder, refusal.risks)
        settings = Settings.load(flags, config=config)
    for name, value in layers.dotenv().items():
        if value and name.startswith(trust.LIBRARY_PREFIXES):
            os.environ.setdefault(name, value)
    log_to_file(settings)
    return settings


def can_ask() -> bool:
    """Whether a person is at the terminal, as opposed to a pipe or a script."""
    return bool(sys.stdin) and sys.stdin.isatty() and sys.stderr.isatty()


def harmless(text: str, stream: TextIO) -> str:
    """Escapes control characters if the stream is a terminal, which would act on them."""
    if not stream.isatty():
        return text
    return _CONTROL.sub(lambda found: f"\\u{ord(found[0]):04x}", text)


def say(text: str = "", *, err: bool = False) -> None:
    """Prints without control characters, which could move the cursor or set the title."""
    typer.echo(_CONTROL.sub(" ", text), err=err)


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        say(f"Warning: {warning}", err=True)


def section(title: str, lines: Sequence[str]) -> None:
    if lines:
        say("\n  ".join([f"\n{title}", *lines]))


def error_of(answer: "Answer") -> GaiaError | None:
    """The error, with its exit code, for an answer that has one."""
    if not answer.error:
        return None
    if answer.status == "not_found":
        return NotFound(f"Not found. {answer.error}")
    return (OutOfQuota if answer.status == "out_of_quota" else GaiaError)(answer.error)


def settings_loader(config: Path | None, overrides: dict[str, Any]) -> "Callable[[], Settings]":
    """`load_settings` for a server, whose user may change `.env` between calls."""
    from gaia_agent.settings.layers import dotenv

    inherited, from_file = set(os.environ), set[str]()
    load_settings(config, overrides)  # asks for trust now, as a running server cannot
    from_file.update(dotenv())

    def load() -> "Settings":
        # A value that was copied from `.env` into the environment would hide a newer one.
        for name in from_file - inherited:
            os.environ.pop(name, None)
        from_file.update(dotenv())
        return load_settings(config, overrides, may_ask=False)

    return load


def run(work: Coroutine[Any, Any, T]) -> T:
    """Like `asyncio.run`, but on Ctrl-C it exits after clean-up, without joining threads."""
    import asyncio

    async def run_until_signalled() -> T:
        # Not by raising SIGINT, which a chat takes to mean one question.
        ctrl_c = signal.getsignal(signal.SIGINT)
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, None)
            if number and signal.getsignal(number) is not signal.SIG_IGN:  # as under nohup
                signal.signal(number, ctrl_c)
        return await work

    if signal.getsignal(signal.SIGINT) is signal.SIG_IGN:  # as in a script's background job
        signal.signal(signal.SIGINT, signal.default_int_handler)
    with asyncio.Runner() as runner:
        try:
            return runner.run(run_until_signalled())
        except KeyboardInterrupt:
            with suppress(OSError):  # the terminal may be closed
                sys.stdout.flush()
                print("gaia: stopped.", file=sys.stderr, flush=True)
            os._exit(130)
