"""One step of the solver: the prompt that is sent, and what happens at a limit."""

import re
from contextlib import suppress
from datetime import date
from functools import partial
from itertools import takewhile
from typing import Any

from langchain_core.messages import AIMessage, AnyMessage, BaseMessage, HumanMessage, ToolMessage

from gaia_agent.agent.context.folding import Messages, fit, fold_old_hits
from gaia_agent.agent.context.pictures import with_pictures
from gaia_agent.agent.context.shortening import shorten
from gaia_agent.agent.context.window import Refusal
from gaia_agent.agent.evidence.checking import without_evidence
from gaia_agent.agent.messages import digest, storable, with_more_text
from gaia_agent.agent.model import Reply
from gaia_agent.agent.prompts import prompt
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.state import UNFOLDED, State
from gaia_agent.agent.steps.limits import limit_reached, warnings
from gaia_agent.agent.steps.model_calls import chat_model, record_reply
from gaia_agent.agent.steps.notes import Notes
from gaia_agent.agent.steps.preamble import Preamble, playbook, preamble, question_again
from gaia_agent.common.meter import OutOfTime
from gaia_agent.errors import ModelError, OverBudget, PromptTooLong
from gaia_agent.models.costs.spending import SHORT_REPLY
from gaia_agent.models.prompt import estimate_tokens

_RELATIVE_TIME = re.compile(
    r"\b(to(day|night|morrow)|yesterday|now|ago|current(ly)?|latest|how old|(this|next|last) "
    r"(year|month|week|\w{3,6}day))\b",
    re.IGNORECASE,
)
_SHRINK = 0.8
# The window's estimate changes with every reply. Above this size the preamble is the same.
_AMPLE_TOKENS = 64_000
_FORMATTER_TOKENS = 1000  # its instructions, the question and a reply


class _WindowLowered(Exception):
    """The prompt must be fitted again."""


class _NotesTaken(Exception):
    """The model was paid for notes. They are checkpointed before the step goes on."""


async def take_step(run: AgentRun, state: State) -> State:
    """The solver's reply, or only a new folding if the model had to take notes first."""
    step = _SolverStep(run, state)
    request_digest = step.digest()
    try:
        reply, purpose = await run.model.reply(step.key, request_digest, run.meter, step.ask)
    except _NotesTaken:
        return {"folding": step.folding}
    new = step.new_in_request()
    record_reply(run, step.key, step.number, reply, purpose, request_digest, **new)
    run.lost_state = False
    run.window.refusal = None
    if reply.text and not run.is_specialist:
        run.question.last_reply = reply.text
    run.journal.steps[run.name] = step.number
    return {
        "messages": [*step.reminders, storable(reply)],
        "step": step.number,
        "folding": step.folding,
        "guessed": purpose == "guess",
    }


class _SolverStep:
    def __init__(self, run: AgentRun, state: State) -> None:
        self.run = run
        self.state = state
        self.number = state["step"] + 1
        self.key = run.key(self.number)
        self.history = state["messages"]
        since_reply = takewhile(lambda m: not isinstance(m, AIMessage), reversed(self.history))
        self._newest_first = list(since_reply)
        self.examples = state["examples"]
        self.folding = state.get("folding", UNFOLDED)
        self.reminders: list[AnyMessage] = []
        if run.lost_state:
            self.reminders.append(HumanMessage(run.prompt("restarted")))
        self._preamble: Preamble | None = None
        self._is_last = False
        self._pays_formatter = not run.is_specialist

    def digest(self) -> str:
        """A hash of the instructions and the newest messages. No date or endpoint changes it.

        Nor does the evidence in a report, whose places a recording lacks the documents to give.
        """
        newest = (without_evidence(message.text) for message in self._newest_first)
        return digest([playbook(self.run), self.examples, *newest])

    def new_in_request(self) -> dict[str, Any]:
        """The fields of `Replied` for what the trace does not hold yet."""
        said: Messages = [*reversed(self._newest_first), *self.reminders]
        said = [_with_date(self.run, each) if each is self.history[0] else each for each in said]
        new: dict[str, Any] = {"user_messages": [m.text for m in said if m.type == "human"]}
        if start := self._preamble:
            sent = {"system": start.messages[0].text, "tools": [t.schema for t in start.tools]}
            if sent != self.run.traced_preamble:
                self.run.traced_preamble = sent
                new |= sent
        return new

    async def ask(self) -> Reply:
        run, limits = self.run, self.run.settings.limits
        await run.services.models.prepare(run.role, run.meter)
        if not (limit := limit_reached(run, self.state)):
            self.reminders += [*question_again(run, self.state), *warnings(run, self.state)]
            try:
                left = max(run.budget.seconds - run.meter.worked, 0.01)
                async with run.meter.time_limit(left):
                    return await self._send(self._tool_choice()), "think"
            except OutOfTime:
                limit = "time"
            except OverBudget:
                limit = "money"
        self._is_last = True
        run.meter.notice(f"The {limit} limit is reached; asking for the best answer so far.")
        request = prompt("guess" if run.question.must_answer or run.reports else "last_answer")
        self.reminders.append(HumanMessage(request.format(limit=limit)))
        try:
            async with run.meter.time_limit(limits.closing_seconds):
                return await self._send("none"), "guess"
        except OutOfTime:
            raise ModelError(
                "The model did not reply in time. Check its server with `gaia doctor`; if it is "
                "only slow, raise limits.seconds and limits.closing_seconds."
            ) from None

    def _tool_choice(self) -> str | None:
        """Forces a small model to call tools until one works. Otherwise it makes up an answer."""
        last = self.history[-1]
        has_failed = isinstance(last, ToolMessage) and last.status == "error"
        return "required" if self.run.is_compact and (self.number == 1 or has_failed) else None

    async def _send(self, choice: str | None) -> AIMessage:
        """Sends the prompt, and after each "too long" reply a shorter one."""
        run = self.run
        while True:
            key = ("preamble", run.is_compact, min(run.window.tokens, _AMPLE_TOKENS))
            start = self._preamble = run.get_or_make(key, partial(preamble, run, self.examples))
            # Don't fold early for the last call, or for a small model, which rereads a prompt
            # slowly.
            folds_early = choice != "none" and not run.is_compact
            budget = run.window.budget(start.tokens + estimate_tokens(self.reminders), folds_early)
            history: Messages = self.history
            if folds_early and run.window.is_small and run.settings.context.fold:
                history = fold_old_hits(history)
            notes = Notes(run, self.number, partial(self._invoke, start))
            with suppress(_WindowLowered):
                shown, self.folding = await fit(history, self.folding, budget, notes)
                if shown is None:
                    raise _NotesTaken
                return await self._invoke_within_cap(start, [*shown, *self.reminders], choice)

    async def _invoke_within_cap(
        self, start: Preamble, shown: Messages, choice: str | None
    ) -> AIMessage:
        """Calls the model. For the final guess, shortens the results until the money suffices."""
        while True:
            try:
                return await self._invoke(start, shown, choice)
            except OverBudget:
                size = estimate_tokens(shown)
                if not self._is_last:
                    raise
                shown = shorten(shown, int(size * _SHRINK))
                if estimate_tokens(shown) >= size:
                    if not self._pays_formatter:
                        raise
                    self._pays_formatter = False  # an unformatted answer is better than none

    def _keep_money_for_closing(self, prompt_tokens: int) -> None:
        run = self.run
        guess = run.services.models.short_call_usd(run.role, prompt_tokens + SHORT_REPLY)
        formatter = run.services.models.short_call_usd("formatter", _FORMATTER_TOKENS)
        usd = 0.0 if self._is_last else guess
        run.meter.keep_for_closing(run.name, usd + formatter if self._pays_formatter else usd)

    async def _invoke(self, start: Preamble, shown: Messages, choice: str | None) -> AIMessage:
        size = start.tokens + estimate_tokens(shown)
        refusal = self.run.window.refusal
        if refusal and size >= refusal.tokens:
            raise refusal.error
        if self.run.meter.caps:
            self._keep_money_for_closing(size)
        try:
            key = ("model", choice, *(tool.name for tool in start.tools))
            model = self.run.get_or_make(key, partial(chat_model, self.run, start.tools, choice))
            question, *rest = with_pictures(shown, self.run.workspace.private)
            return await model.ainvoke([*start.messages, _with_date(self.run, question), *rest])
        except PromptTooLong as error:
            self.run.window.refusal = Refusal(size, error)
            self.run.window.lower(min(error.window or size, int(size * _SHRINK)))
            raise _WindowLowered from None


def _with_date(run: AgentRun, question: BaseMessage) -> BaseMessage:
    """The date follows the preamble, so that a cached preamble outlasts the day.

    A small model takes it for one of the question's conditions, so it gets it only if need be.
    """
    if run.is_compact and not _RELATIVE_TIME.search(run.task):
        return question
    return with_more_text(question, f"Today is {date.today()}.")
