"""What every model call of an agent run shares: the choice of model, replay and the trace."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable

from gaia_agent.agent.messages import as_message, calls_of
from gaia_agent.agent.run import AgentRun
from gaia_agent.events import Replied
from gaia_agent.tools.tool import Tool

Purpose = Literal["think", "guess", "format", "summarise"]


def chat_model(
    run: AgentRun, tools: Sequence[Tool] = (), choice: str | None = None, *, role: str | None = None
) -> Runnable[LanguageModelInput, AIMessage]:
    """The run's own model, or another role's, with these tools on offer."""
    offset = 0 if role else run.spec.model_offset
    more_reasoning = not role and run.spec.budget.reasons_harder
    model = run.models.chat(
        role or run.spec.role, run.meter, start=offset, more_reasoning=more_reasoning
    )
    return model.bind_tools([tool.schema for tool in tools], tool_choice=choice) if tools else model


@dataclass(frozen=True)
class ModelCall:
    """One call's place in the trace. A replay sees by `digest` that the request has changed."""

    run: AgentRun
    key: str
    step: int
    digest: str = ""

    def replayed(self) -> tuple[AIMessage, Purpose] | None:
        """The recorded reply, if this is a replay."""
        if not self.run.replay:
            return None
        recorded = self.run.replay.reply(self.key, self.digest)
        self.run.meter.spend(recorded.model, 0, 0, 0.0)
        return as_message(recorded), recorded.purpose

    def record(self, reply: AIMessage, purpose: Purpose, **request: Any) -> AIMessage:
        """Puts the reply in the trace, and its cost in the journal."""
        self.run.question.journal.note_spending()
        self.run.meter.emit(
            Replied(
                key=self.key,
                lane=self.run.name,
                step=self.step,
                purpose=purpose,
                digest=self.digest,
                model=reply.response_metadata.get("model_name", ""),
                text=reply.text,
                calls=list(calls_of(reply).values()),
                # Taken out, so that checkpoints do not carry it too.
                thinking=reply.response_metadata.pop("thinking", ""),
                **request,
            )
        )
        return reply
