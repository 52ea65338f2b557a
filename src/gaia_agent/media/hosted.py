"""One question to a hosted model about images, audio or video."""

from typing import Any

from gaia_agent.common.meter import Meter
from gaia_agent.errors import ModelError, OutOfQuota, OverBudget, ToolError
from gaia_agent.models import Models, gemini_text

ContentBlock = dict[str, Any]


class MediaRefused(ToolError):
    """The models would not take the request. A smaller one may pass, unless `for_quota`."""

    def __init__(self, who: str, cause: ModelError | OutOfQuota) -> None:
        super().__init__(f"{who} did not answer: {cause}")
        self.for_quota = isinstance(cause, OutOfQuota | OverBudget)


def text_block(text: str) -> ContentBlock:
    return {"type": "text", "text": text}


async def ask(
    models: Models, role: str, blocks: list[ContentBlock], meter: Meter, start: int = 0
) -> str:
    """A failure is a `ToolError`, so that the solver can try another way."""
    from langchain_core.messages import HumanMessage

    try:
        reply = await models.chat(role, meter, start=start).ainvoke([HumanMessage([*blocks])])
    except (ModelError, OutOfQuota) as error:
        raise MediaRefused(f"The {role} model", error) from None
    if not (text := reply.text.strip()):
        raise ToolError(f"The {role} model gave an empty reply; ask in other words.")
    return text


async def ask_gemini(models: Models, parts: list[ContentBlock], meter: Meter) -> str:
    try:
        reply = await models.gemini({"contents": [{"role": "user", "parts": parts}]}, meter)
    except (ModelError, OutOfQuota) as error:
        raise MediaRefused("Gemini", error) from None
    text, reason = gemini_text(reply), reply["candidates"][0].get("finishReason")
    if not text:
        raise ToolError(f"Gemini gave an empty reply ({reason or 'no reason given'}).")
    return text if reason in (None, "STOP") else f"{text}\n[Gemini stopped early: {reason}.]"
