"""The notes that the model takes before its results are folded away."""

import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass

from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from gaia_agent.agent.context.folding import Messages
from gaia_agent.agent.messages import calls_of
from gaia_agent.agent.prompts import prompt
from gaia_agent.agent.run import AgentRun
from gaia_agent.agent.steps.model_calls import record_reply
from gaia_agent.errors import ModelError
from gaia_agent.tools.handles import handle_of
from gaia_agent.tools.tool import as_material

_SEPARATOR = "\n\n---\n"
_HEADING = re.compile(r"^[^\w\n]*found\W*(?:$|:)", re.IGNORECASE | re.MULTILINE)
_LISTING_CHARS = 800
_BYTES_PER_TOKEN = 4
_TOKENS_PER_WORD = 2  # notes are dense with figures and addresses


@dataclass(frozen=True)
class Notes:
    """`send` asks the solver's model after its usual preamble, with a choice of tool."""

    run: AgentRun
    step: int
    send: Callable[[Messages, str | None], Awaitable[AIMessage]]

    async def extend(self, notes: str, shown: Messages, new: Messages) -> str:
        results = _results(new)
        asked = [prompt("notes_follow_ups")] if self.run.earlier.messages else []
        ask = HumanMessage("\n\n".join([prompt("notes"), *asked, _listing(results)]).strip())
        handles = list(results) or ["none"]
        written = await self._write(f"notes{len(notes)}", [*shown, ask])
        written = written or f"Nothing is written down about {handles[0]} to {handles[-1]}."
        # A model that copies its earlier notes whole must not fill the window with them.
        kept = [each for each in notes.split(_SEPARATOR) if not _is_repeated(each, written)]
        return _SEPARATOR.join([*kept, written])

    async def condense(self, notes: str, tokens: int) -> str:
        handle = handle_of(self.run.key(self.step, f"notes{len(notes)}"))
        self.run.context.handles.put(handle, notes)
        pointer = "[Condensed.]\n"
        if "read" in self.run.toolbox.tools:
            pointer = f'[Condensed. read(source="{handle}") has them in full.]\n'
        instruction = prompt("condense").format(words=tokens // 2 // _TOKENS_PER_WORD)
        ask = HumanMessage(f"{instruction}\n\n{as_material(_end(notes, tokens * 3 // 2))}")
        question = HumanMessage(self.run.task[:tokens])
        written = await self._write(f"condensed{len(notes)}", [question, ask])
        return pointer + _end(written or notes, tokens - len(pointer))

    async def _write(self, name: str, request: Messages) -> str:
        """The model's notes; empty if it gives none."""
        try:
            return await self._ask(self.run.key(self.step, name), request)
        except ModelError as error:
            self.run.meter.notice(f"Folding results without notes: {error}", warning=True)
            return ""

    async def _ask(self, key: str, request: Messages) -> str:
        # The tools stay on offer at first: taking them away would miss the provider's cache.
        reply = await self.send(request, None)
        record_reply(self.run, key, self.step, reply, "summarise")
        if calls_of(reply) and not _HEADING.search(reply.text):
            reply = await self.send(request, "none")
            record_reply(self.run, f"{key}-again", self.step, reply, "summarise")
        return reply.text.strip()


def _results(turns: Messages) -> dict[str, str]:
    """The call behind each result, by its handle, which the result itself does not show."""
    calls = {call_id: call for turn in turns for call_id, call in calls_of(turn).items()}
    return {
        turn.artifact["handle"]: f"{call.name} {call.arguments}"
        for turn in turns
        if isinstance(turn, ToolMessage) and turn.artifact
        if (call := calls.get(turn.tool_call_id))
    }


def _listing(results: dict[str, str]) -> str:
    share = _LISTING_CHARS // max(len(results), 1)
    lines = [f"{handle}: {call[: max(share, 40)]}" for handle, call in results.items()]
    return "\n".join(["The results to cover, in order:", *lines]) if lines else ""


def _is_repeated(earlier: str, written: str) -> bool:
    return set(earlier.splitlines()) <= set(written.splitlines())


def _end(text: str, tokens: int) -> str:
    return text.encode()[-tokens * _BYTES_PER_TOKEN :].decode(errors="ignore")
