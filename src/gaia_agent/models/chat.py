"""The pool as a LangChain chat model, so that the graph need know nothing of failover."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatResult
from langchain_core.runnables import Runnable
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import Field

from gaia_agent.common.meter import Meter
from gaia_agent.errors import GaiaError
from gaia_agent.models.endpoint import Endpoint
from gaia_agent.models.failover.pool import EndpointPool
from gaia_agent.models.prompt import ISSUED, Prompt
from gaia_agent.models.requests.chat import ChatRequest, ChatResponse


class PoolChatModel(BaseChatModel):
    # Kept out of the repr, which tracing uploads.
    pool: EndpointPool = Field(repr=False, exclude=True)
    endpoints: Callable[[], Sequence[Endpoint]] = Field(repr=False, exclude=True)
    new_request: Callable[[Prompt], ChatRequest] = Field(repr=False, exclude=True)
    meter: Meter = Field(repr=False, exclude=True)
    more_reasoning: bool = False

    @property
    def _llm_type(self) -> str:
        return "gaia-agent-pool"

    def bind_tools(
        self, tools: Sequence[Any], *, tool_choice: str | None = None, **kwargs: Any
    ) -> Runnable[LanguageModelInput, AIMessage]:
        schemas = [
            tool if isinstance(tool, dict) and "function" in tool else convert_to_openai_tool(tool)
            for tool in tools
        ]
        choice = {"auto": None, "any": "required"}.get(tool_choice or "auto", tool_choice)
        return self.bind(tools=schemas, tool_choice=choice)

    def _generate(self, *args: Any, **kwargs: Any) -> ChatResult:
        raise TypeError("The pool shares connections on one event loop; call ainvoke.")

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: Any = None,
        **kwargs: Any,
    ) -> ChatResult:
        prompt = Prompt.of(messages, kwargs.get("tools", ()), kwargs.get("tool_choice"))
        request = self.new_request(replace(prompt, more_reasoning=self.more_reasoning))
        try:
            response = await self.pool.run(request, self.endpoints, self.meter)
        except GaiaError:
            if not request.empty_response:
                raise
            response = request.empty_response
        if response.reply.cut_off:
            name = response.endpoint.name
            self.meter.notice(f"A reply of {name} was cut off at its length limit.", warning=True)
        return ChatResult(generations=[ChatGeneration(message=_as_message(response))])


def _as_message(response: ChatResponse) -> AIMessage:
    reply, tokens = response.reply, response.reply.tokens
    return AIMessage(
        reply.text,
        tool_calls=[
            {"id": call.id, "name": call.name, "args": call.arguments}
            for call in reply.calls
            if call.broken is None
        ],
        invalid_tool_calls=[
            {"id": call.id, "name": call.name, "args": call.broken, "error": "not a JSON object"}
            for call in reply.calls
            if call.broken is not None
        ],
        additional_kwargs={ISSUED: response.issued} if response.issued else {},
        response_metadata={
            "model_name": response.endpoint.model,
            "provider": response.endpoint.provider,
            "served_by": reply.served_by,
            "cut_off": reply.cut_off,
            "thinking": reply.thinking_text,
        },
        usage_metadata={
            "input_tokens": tokens.input,
            "output_tokens": tokens.output,
            "total_tokens": tokens.input + tokens.output,
            "input_token_details": {
                "cache_read": tokens.cached,
                "cache_creation": tokens.cache_written,
            },
        },
    )
