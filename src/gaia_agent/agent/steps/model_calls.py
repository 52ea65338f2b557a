"""What every model call of an agent run shares: the choice of model, and the trace."""

from collections.abc import Sequence
from typing import Any

from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage
from langchain_core.runnables import Runnable

from gaia_agent.agent.messages import calls_of
from gaia_agent.agent.model import Purpose
from gaia_agent.agent.run import AgentRun
from gaia_agent.events import Replied
from gaia_agent.tools.tool import Tool


def chat_model(
    run: AgentRun, tools: Sequence[Tool] = (), choice: str | None = None, *, role: str | None = None
) -> Runnable[LanguageModelInput, AIMessage]:
    """The run's own model, or another role's, with these tools on offer."""
    more_reasoning = not role and run.budget.more_reasoning
    offset = 0 if role else run.model_offset
    model = run.services.models.chat(
        role or run.role, run.meter, start=offset, more_reasoning=more_reasoning
    )
    return model.bind_tools([tool.schema for tool in tools], tool_choice=choice) if tools else model


def record_reply(
    run: AgentRun,
    key: str,
    step: int,
    reply: AIMessage,
    purpose: Purpose,
    digest: str = "",
    **request: Any,
) -> None:
    """Puts the reply in the trace, and its cost in the journal."""
    run.journal.note_spending()
    run.meter.emit(
        Replied(
            key=key,
            lane=run.name,
            step=step,
            purpose=purpose,
            digest=digest,
            model=reply.response_metadata.get("model_name", ""),
            text=reply.text,
            calls=list(calls_of(reply).values()),
            # Taken out, so that checkpoints do not carry it too.
            thinking=reply.response_metadata.pop("thinking", ""),
            **request,
        )
    )
