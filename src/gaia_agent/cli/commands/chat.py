"""`gaia chat`."""

from functools import partial
from typing import Annotated

import typer

from gaia_agent.cli.ask_options import (
    Conversation,
    EffortOption,
    FilesOnly,
    Model,
    NoSave,
    Out,
    find_earlier,
    load_asking_settings,
)
from gaia_agent.cli.common import Config, Files, run, say
from gaia_agent.errors import UsageError

app = typer.Typer()


@app.command()
def chat(
    files: Files = None,
    files_only: FilesOnly = False,
    follows_last: Annotated[
        bool, typer.Option("--continue", "-c", help="Take up the last conversation.")
    ] = False,
    conversation: Conversation = None,
    no_save: NoSave = False,
    out: Out = None,
    model: Model = None,
    effort: EffortOption = None,
    config: Config = None,
    more_files: Annotated[
        list[str] | None, typer.Argument(hidden=True, metavar="[FILE]...")
    ] = None,
) -> None:
    """Ask one question after another, with Python's variables kept. Piped lines are questions."""
    from gaia_agent.agent.attachments import attachments_of
    from gaia_agent.agent.engine import Engine
    from gaia_agent.agent.job import Job
    from gaia_agent.agent.saving.made_files import check_out
    from gaia_agent.agent.turns.chat import Chat
    from gaia_agent.cli.chat.session import Session
    from gaia_agent.cli.consent import ask_sandbox_consent

    if more_files and not files:  # they are the rest of `-f *.csv`
        raise UsageError("Type your questions once the chat has begun. Attach files with -f.")
    settings = load_asking_settings(config, model, no_save)
    earlier = find_earlier(settings, conversation, follows_last)
    paths = [*(files or ()), *(more_files or ())]
    template = Job(
        "",
        attachments_of(paths, settings, partial(say, err=True)),
        effort.value if effort else None,
        out=check_out(out) if out else None,
        files_only=files_only,
    )
    for attachment in template.attachments:
        attachment.check(settings)
    settings = ask_sandbox_consent(settings)

    async def converse() -> None:
        async with Engine(settings) as engine:
            await Session(engine, Chat(settings, earlier), template).run()

    run(converse())
