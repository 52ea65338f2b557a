"""`gaia doctor`: what works in this installation, and the fix for what does not."""

import platform
from dataclasses import replace
from datetime import date
from typing import TYPE_CHECKING, Annotated

import typer

from gaia_agent.cli.common import Config, load_settings, run
from gaia_agent.doctor.check import Check
from gaia_agent.errors import GaiaError, UsageError, install_hint, installed

if TYPE_CHECKING:
    from gaia_agent.settings import Settings

app = typer.Typer()

_EXTRAS = {
    "media": ("av", "faster_whisper", "rapidocr", "youtube_transcript_api", "yt_dlp"),
    "retrieval": ("onnx", "onnxruntime", "tokenizers"),
    "chess": ("chess", "onnxruntime"),
    "analysis": ("polars", "scipy"),
    "browser": ("playwright",),
    "ui": ("gradio",),
    "mcp": ("mcp",),
    "postgres": ("psycopg",),
}
_USES = {"av": "video frames", "faster_whisper": "transcripts", "rapidocr": "OCR"}


@app.command()
def doctor(
    every_model: Annotated[
        bool, typer.Option("--all", help="Ask every model, not one for each provider.")
    ] = False,
    provider: Annotated[
        str | None, typer.Option(metavar="NAME", help="Check this provider and nothing else.")
    ] = None,
    web: Annotated[
        bool, typer.Option("--web", help="Test each web service against a known fact; no model.")
    ] = False,
    config: Config = None,
) -> None:
    """Check the models, the sandbox, search and the extras, and name each fix."""
    from gaia_agent.doctor.models import free_key_advice
    from gaia_agent.project.loading import load_project

    settings = load_settings(config)
    if web:
        if every_model or provider:
            raise UsageError("--web checks no model; leave out --all and --provider.")
        _report_on_web(settings)
        return
    models, rest = run(_run_checks(settings, provider and provider.lower(), every_model))
    _show(models, rest)
    if not provider and (advice := free_key_advice(settings)):
        typer.echo(f"\n{advice}")
    load_project(settings.project)
    if not any(row.ok for row in models):
        raise GaiaError("No model works. The table names each fix; see also docs/providers.md.")


def _report_on_web(settings: "Settings") -> None:
    from importlib.metadata import version

    from gaia_agent.doctor.web import check_contact, check_every_service
    from gaia_agent.settings.redaction import redact

    rows = run(check_every_service(settings))
    rows = [replace(row, detail=redact(row.detail, settings)) for row in rows]
    system = f"Python {platform.python_version()}, {platform.system()}"
    typer.echo(f"gaia-agent {version('gaia-agent')}, {system}, {date.today()}")
    _show(rows, check_contact(settings))
    if failed := [row.name for row in rows if not row.ok]:
        raise GaiaError(f"Failed: {', '.join(failed)}. The table is safe to paste in a bug report.")


async def _run_checks(
    settings: "Settings", provider: str | None, every_model: bool
) -> tuple[list[Check], list[Check]]:
    import asyncio

    from gaia_agent.cli.display.terminal import Terminal
    from gaia_agent.common.meter import Meter
    from gaia_agent.doctor.models import check as check_models

    with Terminal() as emit:
        models = check_models(settings, Meter(emit), provider=provider, every_model=every_model)
        if provider:
            return await models, []
        return await asyncio.gather(models, _check_installation(settings))


async def _check_installation(settings: "Settings") -> list[Check]:
    import asyncio

    from gaia_agent.doctor import chess, sandbox, web
    from gaia_agent.readers.libreoffice import find_program

    parts = await asyncio.gather(*(part.check(settings) for part in (sandbox, web, chess)))
    rows = [row for part in parts for row in part]
    if office := find_program(settings.readers.libreoffice):
        rows.append(Check("LibreOffice", True, office))
    else:
        fix = "install LibreOffice (apt-get install libreoffice, or libreoffice.org)"
        rows.append(
            Check(
                "LibreOffice",
                False,
                "not found; it is needed to read old Office files and draw their pages",
                fix,
            )
        )
    return [*rows, *map(_check_extra, _EXTRAS)]


def _check_extra(extra: str) -> Check:
    name = f"{extra} extra"
    missing = [module for module in _EXTRAS[extra] if not installed(module)]
    if not missing:
        return Check(name, True, "installed")
    impossible = [module for module in missing if _lacks_wheel(module, extra)]
    if not impossible:
        return Check(name, False, "not installed", install_hint(extra))
    lost = ", ".join(dict.fromkeys(_USES.get(module, extra) for module in impossible))
    detail = f"this platform cannot install {', '.join(impossible)}, so it lacks: {lost}"
    if impossible == missing:
        return Check(name, False, detail)
    return Check(name, False, f"not installed; {detail}", install_hint(extra))


def _lacks_wheel(module: str, extra: str) -> bool:
    """Whether the package's own requirements leave the module out on this platform."""
    from importlib.metadata import requires

    from packaging.requirements import Requirement

    wanted = map(Requirement, requires("gaia-agent") or ())
    markers = [each.marker for each in wanted if each.name.replace("-", "_") == module]
    applies = [not marker or marker.evaluate({"extra": extra}) for marker in markers]
    return bool(markers) and not any(applies)


def _show(needed: list[Check], rest: list[Check]) -> None:
    """A failure in `rest` is only a warning. Lines are not wrapped, so a fix can be copied."""
    width = max(len(row.name) for row in (*needed, *rest))
    for row in (*needed, *rest):
        mark, colour = ("FAIL", "red") if row in needed else ("warn", "yellow")
        mark = typer.style("ok  ", fg="green") if row.ok else typer.style(mark, fg=colour)
        typer.echo(f"{'skip' if row.skipped else mark}  {row.name:<{width}}  {row.detail}")
        if row.fix:
            typer.echo(f"{'':<{width + 6}}  fix: {row.fix}")
