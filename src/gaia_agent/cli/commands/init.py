"""`gaia init` and `gaia trust`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gaia_agent.cli.common import say
from gaia_agent.errors import UsageError

app = typer.Typer()

FolderArgument = Annotated[
    Path, typer.Argument(metavar="[DIR]", help="By default the current one.", show_default=False)
]


@app.command()
def init(folder: FolderArgument = Path()) -> None:
    """Write a project with a prompt, tools and skills of your own. It overwrites nothing."""
    from gaia_agent.project.new import write_project

    project = write_project(folder.expanduser())
    if project.written:
        print(f"Wrote {', '.join(project.written)}.")
    if project.kept:
        print(f"Kept your {', '.join(project.kept)}.")
    _trust(folder.expanduser().resolve())
    enter = "" if folder.resolve() == Path.cwd() else f"cd {shlex.quote(str(folder))}, "
    next_step = f"Next: {enter}copy .env.example to .env, fill in a key, and run gaia doctor."
    typer.echo("\n".join([*project.advice, next_step]), err=True)


@app.command()
def trust(
    folder: FolderArgument = Path(),
    revoke: Annotated[bool, typer.Option("--revoke", help="Take the trust back.")] = False,
) -> None:
    """Trust a folder's config.yaml and .env, as they are now, to run code and name addresses."""
    from gaia_agent.settings import LAYERS, trust

    folder = folder.expanduser().resolve()
    if revoke:
        trust.revoke(LAYERS.trust_home(), folder)
        say(f"{folder} is not trusted.", err=True)
    elif not folder.is_dir():
        raise UsageError(f"There is no folder {folder}. Check the path.")
    elif not _trust(folder):
        say(f"No setting in {folder} needs trust.", err=True)


def _trust(folder: Path) -> bool:
    """Whether any setting needed it."""
    from gaia_agent.settings import LAYERS, trust

    risks = LAYERS.risks_of(folder)
    trust.grant(LAYERS.trust_home(), folder, risks)
    if risks:
        say(f"Trusted in {folder}: {', '.join(dict.fromkeys(r.name for r in risks))}.", err=True)
    return bool(risks)
