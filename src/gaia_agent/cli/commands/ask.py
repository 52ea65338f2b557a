"""`gaia ask` and `gaia tool`."""

import json
import sys
from contextlib import closing
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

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
from gaia_agent.cli.common import (
    Config,
    Files,
    can_ask,
    error_of,
    harmless,
    load_settings,
    run,
    say,
)
from gaia_agent.errors import UsageError

if TYPE_CHECKING:
    from gaia_agent.answer import Answer
    from gaia_agent.events import Event

app = typer.Typer()


@app.command()
def ask(
    context: typer.Context,
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[QUESTION]", show_default=False, help="In quotes, or - for standard input."
        ),
    ] = None,
    files: Files = None,
    files_only: FilesOnly = False,
    follows_last: Annotated[
        bool,
        typer.Option(
            "--continue",
            "-c",
            help="Follow up on the last conversation. With no question, resume its last one.",
        ),
    ] = False,
    conversation: Conversation = None,
    each: Annotated[
        bool, typer.Option("--each", help="Ask it of each file alone, and print a CSV. It resumes.")
    ] = False,
    fresh: Annotated[
        bool, typer.Option("--fresh", help="With --each: ask again where an answer is saved.")
    ] = False,
    no_save: NoSave = False,
    out: Out = None,
    explains: Annotated[
        bool, typer.Option("--explain", help="Print Markdown with the method and citations.")
    ] = False,
    as_json: Annotated[
        bool, typer.Option("--json", help="Print the answer with its evidence and usage.")
    ] = False,
    schema: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Answer with data that fits a JSON schema.")
    ] = None,
    model: Model = None,
    effort: EffortOption = None,
    config: Config = None,
) -> None:
    """Answer a question. The bare answer goes to standard output, the steps to standard error."""
    from tempfile import TemporaryDirectory

    from gaia_agent.agent.attachments import attachments_of
    from gaia_agent.agent.engine import Engine
    from gaia_agent.agent.job import Job
    from gaia_agent.agent.saving.made_files import check_out
    from gaia_agent.agent.turns.saved_turn import in_conversation, resumed_job
    from gaia_agent.cli.ask_input import question_and_files, read_schema
    from gaia_agent.cli.consent import ask_sandbox_consent
    from gaia_agent.cli.display.terminal import Terminal, print_answer
    from gaia_agent.cli.piped_input import piped_attachment
    from gaia_agent.history.store import ConversationStore

    if explains and as_json:
        raise UsageError("Give --explain or --json, not both.")
    if each and (explains or follows_last or conversation):
        raise UsageError("--each cannot go with --explain, -c or --conversation.")
    if fresh and not each:
        raise UsageError("--fresh is for --each. Any other question is always asked anew.")
    settings = load_asking_settings(config, model, no_save)
    earlier = find_earlier(settings, conversation, follows_last)
    question, files = question_and_files(words or [], files or [])
    job = resumed_job(earlier) if earlier and question is None else Job(question or "")
    attachments = attachments_of(files, settings, partial(say, err=True))
    if question and not each and "-" not in (words or []):
        folder = Path(context.with_resource(TemporaryDirectory(prefix="gaia-input-")))
        piped = piped_attachment(folder, settings.limits.attachment_mb, partial(say, err=True))
        attachments += [piped] if piped else []
    job = replace(
        job,
        attachments=attachments,
        files_only=files_only,
        effort=effort.value if effort else None,
        output=read_schema(schema) if schema else job.output,
        out=check_out(out) if out else None,
    )
    job = in_conversation(job, earlier, ConversationStore.of(settings), saves=settings.history.save)
    job.check(settings)
    settings = ask_sandbox_consent(settings)
    if each:
        from gaia_agent.cli.ask_each import ask_each

        run(ask_each(settings, job, fresh=fresh, as_json=as_json))
        return

    async def answer_it() -> "Answer":
        def show(event: "Event") -> None:
            terminal(event)
            if event.kind == "finished" and (text := _text(event.answer, as_json, explains)):
                is_markdown = explains or (event.answer.is_markdown and not as_json)
                print_answer(text, is_markdown=is_markdown)

        # After Ctrl-C `run` exits at once, so the piped input must be removed before it returns.
        with closing(context), Terminal(explains=not explains) as terminal:
            confirm = terminal.confirm if can_ask() else None
            async with Engine(settings) as engine:
                return await engine.answer(replace(job, confirm=confirm), show)

    if error := error_of(run(answer_it())):
        raise error


def _text(answer: "Answer", as_json: bool, explains: bool) -> str | None:
    from gaia_agent.answer import explain

    if as_json:
        return answer.model_dump_json(indent=2)
    if explains:
        return explain(answer)
    if answer.data is not None:
        return json.dumps(answer.data, indent=2, ensure_ascii=False)
    return answer.answer


@app.command()
def tool(
    name: Annotated[str, typer.Argument(metavar="NAME", show_default=False)],
    arguments: Annotated[
        str, typer.Argument(metavar="JSON", help='Such as \'{"expression": "2 + 2"}\'.')
    ],
    files: Files = None,
    config: Config = None,
) -> None:
    """Call one tool as the model would, and print its result."""
    from gaia_agent.agent.attachments import attachments_of
    from gaia_agent.agent.engine import Engine
    from gaia_agent.cli.consent import ask_sandbox_consent
    from gaia_agent.cli.display.terminal import Terminal

    try:
        given = json.loads(arguments)
    except json.JSONDecodeError as error:
        raise UsageError(f"The arguments are not valid JSON ({error}). Check the quotes.") from None
    if not isinstance(given, dict):
        raise UsageError('The arguments must be a JSON object, such as {"source": "a.csv"}.')
    settings = load_settings(config)
    settings = ask_sandbox_consent(settings) if name == "python" else settings

    async def call_it() -> str:
        attachments = attachments_of(files, settings, partial(say, err=True))
        with Terminal() as terminal:
            async with Engine(settings) as engine:
                return (await engine.call_tool(name, given, attachments, terminal)).text

    print(harmless(run(call_it()), sys.stdout))
