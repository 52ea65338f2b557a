"""`gaia ui` and `gaia space`."""

import shlex
from pathlib import Path
from typing import Annotated

import typer

from gaia_agent.cli.common import Config, load_settings, settings_loader

app = typer.Typer()


@app.command()
def ui(
    port: Annotated[
        int | None, typer.Option(metavar="N", help="By default 7860; 0 takes a free one.")
    ] = None,
    host: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Beyond loopback, set GAIA_UI__PASSWORD.")
    ] = None,
    config: Config = None,
) -> None:
    """Serve a web UI for asking, for the course and for looking into runs."""
    from gaia_agent.ui.serve import serve

    load = settings_loader(config, {"ui.port": port, "ui.host": host})
    serve(load, lambda url: print(f"The web UI is at {url} (Ctrl-C stops it).", flush=True))


@app.command()
def space(
    folder: Annotated[
        Path, typer.Argument(metavar="DIR", help="A new folder, or one that this command wrote.")
    ],
    static: Annotated[
        bool, typer.Option("--static", help="A free Space that only shows the code.")
    ] = False,
    added: Annotated[
        list[Path] | None,
        typer.Option("--add", metavar="PATH", help="Publish this file or folder too; repeatable."),
    ] = None,
    config: Config = None,
) -> None:
    """Write the files of a Hugging Face Space: your project's, and gaia-agent's beside them."""
    from gaia_agent.ui.space import write_space
    from gaia_agent.ui.space.user_files import user_files

    own = user_files(load_settings(config), config, added or ())
    count = write_space(folder, own, static=static)
    print(f"Wrote {count} files to {folder}.")
    for title, names in {
        "Your own": list(own.contents),
        "Settings left out, as secret or local": own.settings_left_out,
        "Not published without --add": [n for n in own.files_left_out if Path(n) != folder],
    }.items():
        if names:
            print(f"{title}: {', '.join(names)}.")
    kind = "Static" if static else "Gradio"
    typer.echo(
        f"Next: make a {kind} Space at https://huggingface.co/new-space, and run: "
        f"hf upload YOU/SPACE {shlex.quote(str(folder))} . --repo-type space",
        err=True,
    )
