"""Answers any number of questions at once on one event loop, sharing models, web and caches."""

import asyncio
import logging
import os
import traceback
from collections.abc import AsyncIterator, Callable, Iterable, Sequence
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import replace
from functools import cached_property, partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from langchain_core.language_models import BaseChatModel

from gaia_agent.agent.attachments import Attachment, download
from gaia_agent.agent.effort.attempts import best_of_attempts, make_attempt
from gaia_agent.agent.graph import build_graph, run_agent
from gaia_agent.agent.job import Job
from gaia_agent.agent.model import Model
from gaia_agent.agent.question import Question
from gaia_agent.agent.saving.checkpoints import CHECKPOINTS_FILE, Checkpoints
from gaia_agent.agent.saving.journal import JOURNAL_FILE, Journal
from gaia_agent.agent.steps.first_message import attach
from gaia_agent.agent.steps.formatter import NoAnswer
from gaia_agent.agent.turns.delivery import deliver
from gaia_agent.agent.turns.saved_turn import SavedTurn, hold_lock
from gaia_agent.answer import Answer, Status
from gaia_agent.common.meter import Meter
from gaia_agent.errors import GaiaError, ModelsUnusable, OutOfQuota, ToolError, UsageError
from gaia_agent.events import Listener, Started, ToolCall, ignore
from gaia_agent.project.loading import load_project
from gaia_agent.settings import Settings
from gaia_agent.tools.addresses import AddressRule
from gaia_agent.tools.builtin import BUILT_IN
from gaia_agent.tools.context import Services
from gaia_agent.tools.files_only import without_web
from gaia_agent.tools.mcp_client import McpServers
from gaia_agent.tools.tool import Tool, ToolResult
from gaia_agent.tools.toolbox import MakeToolbox, Toolbox
from gaia_agent.util.threads import run_to_end

log = logging.getLogger(__name__)


class Engine:
    def __init__(
        self,
        settings: Settings,
        model: BaseChatModel | None = None,
        tools: Iterable[Any] = (),
        instructions: str | None = None,
    ) -> None:
        self.settings = settings
        self.services = Services(settings, model)
        self.project = load_project(settings.project, tools, instructions)
        self._servers = McpServers(settings.mcp)
        self._graph = build_graph()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        await self._servers.aclose()
        await self.services.aclose()

    def tools(self) -> list[Tool]:
        """The tools that work in this installation. A user's own replaces one of the same name."""
        return list({tool.name: tool for tool in (*self._offered, *self.project.tools)}.values())

    @cached_property
    def _offered(self) -> list[Tool]:
        wanted = (tool for tool in BUILT_IN if tool.name not in self.settings.tools.disabled)
        return [tool for tool in wanted if tool.offered(self.services)]

    async def answer(
        self,
        job: Job,
        emit: Listener = ignore,
        watch: Callable[[Meter], None] | None = None,
        *,
        model: Model | None = None,
        make_toolbox: MakeToolbox = Toolbox,
    ) -> Answer:
        """Raises only for bad input and on cancellation; any other failure is a status.

        `model` and `make_toolbox` stand in for the real ones, as a replay's do.
        """
        job.check(self.settings)
        if job.files_only and not job.has_files():
            raise UsageError("Only files may be used, but none is attached. Attach one.")
        meter = Meter(emit, usd_limit=self.settings.limits.usd, shared_cap=job.shared_cap)
        if job.caller:
            meter.report_to(job.caller.meter)
        model = model or Model(self.services.models)
        model.begin_question(meter)
        attachments = [await download(file, self.services) for file in job.attachments]
        text = job.question.strip().encode(errors="replace").decode()
        job = replace(job, question=text, attachments=attachments)
        async with AsyncExitStack() as stack:
            turn = await self._saved_turn(job, meter, stack)
            job = turn.job if turn else replace(job, conversation=None)
            if turn and job.kept:
                await job.kept.lend(meter)
            question = await self._open(job, meter, stack, model, make_toolbox)
            if watch:
                watch(meter)
            names = [file.name for file in job.attachments]
            meter.emit(Started(question=text, files=names, resumed=question.journal.resumed))
            self._warn_about_tools(question)
            try:
                answer = await self._solve(question, turn)
            except asyncio.CancelledError:
                stopped = Answer(status="cancelled", error="Stopped before an answer.")
                await deliver(question, turn, stopped)
                raise
            return await deliver(question, turn, answer)

    @asynccontextmanager
    async def toolbox(
        self, attachments: Sequence[Attachment] = (), emit: Listener = ignore
    ) -> AsyncIterator[Toolbox]:
        """The tools for calling by hand, in a workspace that is gone afterwards."""
        files = [await download(file, self.services) for file in attachments]
        job = Job("(tools called by hand)", files, is_public=True)  # the caller chose each address
        job.check(self.settings)
        async with AsyncExitStack() as stack:
            meter = Meter(emit, usd_limit=self.settings.limits.usd)
            question = await self._open(job, meter, stack, Model(self.services.models), Toolbox)
            run = make_attempt(question, "main")
            async with aclosing(run.context.resources):
                await attach(run)
                yield run.toolbox

    async def call_tool(
        self,
        name: str,
        arguments: dict[str, Any],
        attachments: Sequence[Attachment] = (),
        emit: Listener = ignore,
    ) -> ToolResult:
        async with self.toolbox(attachments, emit) as toolbox:
            if name not in toolbox.tools and name in {tool.name for tool in BUILT_IN}:
                raise ToolError(f"{name} is not available here; `gaia doctor` says what it needs.")
            call = ToolCall(name=name, arguments=arguments)
            return await toolbox.run("main/1/0", call, self.settings.context.result_chars)

    async def _solve(self, question: Question, turn: SavedTurn | None) -> Answer:
        try:
            if question.effort in ("thorough", "auto"):
                return await best_of_attempts(question)
            answer = await run_agent(make_attempt(question, "main"))
            # A checkpoint may hold an answer without a rating.
            rating = answer.confidence or ("low" if answer.answer else None)
            return answer.model_copy(update={"candidates": [answer.answer], "confidence": rating})
        except NoAnswer as error:
            steps = sum(question.journal.steps.values())
            # Resuming would fail the same way, so make the next try start over.
            if turn:
                turn.has_ended = True
            elif isinstance(checkpoints := question.graph.checkpointer, Checkpoints):
                checkpoints.clear()
                question.journal.start_over()
            return Answer(status="failed", error=str(error), steps=steps)
        except UsageError:
            raise
        except OutOfQuota as error:
            status: Status = "failed" if isinstance(error, ModelsUnusable) else "out_of_quota"
            cause = self.services.redact(str(error))
            return Answer(status=status, error=cause, retry_at=error.retry_at)
        except GaiaError as error:
            return Answer(status="failed", error=self.services.redact(str(error)))
        except Exception as error:
            log.error("A question crashed\n%s", self.services.redact(traceback.format_exc()))
            cause = self.services.redact(f"{type(error).__name__}: {error}")
            return Answer(status="failed", error=f"Unexpected {cause}")

    async def _saved_turn(self, job: Job, meter: Meter, stack: AsyncExitStack) -> SavedTurn | None:
        """A first question that cannot be saved is still answered."""
        if not (conversation := job.conversation):
            return None
        is_new = not os.path.exists(conversation.path)  # noqa: PTH110
        try:
            await stack.enter_async_context(hold_lock(conversation, meter))
            turn = await run_to_end(
                partial(SavedTurn, job, conversation, self.services, self.project, meter)
            )
        except OSError as error:
            problem = f"Cannot save in {conversation.root}: {error.strerror}."
            if not is_new:
                raise UsageError(f"{problem} Check its permissions and the disk.") from None
            meter.notice(f"{problem} This question will not be kept.", warning=True)
            return None
        meter.emit = turn.record_events(meter.emit)
        return turn

    async def _open(
        self, job: Job, meter: Meter, stack: AsyncExitStack, model: Model, make_toolbox: MakeToolbox
    ) -> Question:
        if folder := job.folder:
            folder.mkdir(parents=True, exist_ok=True)
            # A benchmark run stops if steps cannot be saved. A single question warns and continues.
            on_failure = None if job.is_in_a_run else partial(_warn_of_unsaved_steps, meter)
            journal = Journal(folder / JOURNAL_FILE, meter, on_failure)
            checkpoints = Checkpoints(folder / CHECKPOINTS_FILE, on_failure)
            stack.push_async_callback(asyncio.to_thread, checkpoints.conn.close)
            graph = self._graph.copy({"checkpointer": checkpoints})
            journal.note_spending()
        else:
            scratch = TemporaryDirectory(prefix="gaia-", ignore_cleanup_errors=True)
            folder = Path(stack.enter_context(scratch))
            journal, graph = Journal(None, meter), self._graph
        return Question(
            job=job,
            services=self.services,
            model=model,
            make_toolbox=make_toolbox,
            tools=await self._tools_for(job, meter),
            folder=folder,
            meter=meter,
            journal=journal,
            graph=graph,
            project=self.project,
            addresses=self._address_rule(job, folder),
        )

    async def _tools_for(self, job: Job, meter: Meter) -> list[Tool]:
        tools = self.tools()
        if job.files_only:
            return without_web(tools)
        taken = {"delegate", "emit_final_answer", *(tool.name for tool in tools)}
        with meter.waiting():
            served = await self._servers.tools(taken, meter)
        return tools + [tool for tool in served if tool.name not in self.settings.tools.disabled]

    def _address_rule(self, job: Job, folder: Path) -> AddressRule | None:
        outer = job.caller.addresses if job.caller else None
        if outer and outer.holds_private_material:
            # A model wrote this question, so a URL in it could leak the private material.
            given = [*outer.given().values(), self.project.instructions]
            return AddressRule(folder, "\n".join(given), True, outer.confirm)
        if job.is_public or self.settings.web.addresses == "any":
            return None
        project, earlier = self.project, job.earlier
        said = [*earlier.questions, job.question, project.instructions, project.playbook or ""]
        has_attachments = bool(job.attachments or earlier.attachments)
        return AddressRule(folder, "\n".join(said), has_attachments, job.confirm)

    def _warn_about_tools(self, question: Question) -> None:
        known = {"delegate", *(tool.name for tool in BUILT_IN)}
        unknown = [name for name in self.settings.tools.disabled if name not in known]
        if unknown and not self.settings.mcp.servers:
            text = f"tools.disabled names no built-in tool: {', '.join(unknown)}. Check the name."
            question.meter.notice(text, warning=True)
        names = {*(tool.name for tool in question.tools), *self.settings.tools.disabled}
        if "python" not in names:
            question.meter.notice(
                "The python tool is off, as this machine has no sandbox. Install bubblewrap, or "
                "set sandbox.mode: process to run the model's code without isolation.",
                warning=True,
            )


def _warn_of_unsaved_steps(meter: Meter, error: Exception) -> None:
    log.warning("A step could not be saved: %s", error)
    meter.notice("The steps cannot be saved; check the disk. The question goes on.", warning=True)
