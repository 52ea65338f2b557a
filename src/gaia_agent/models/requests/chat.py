"""One chat request: fits the prompt to each endpoint, sends it, and checks the reply."""

import math
import random
import string
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from gaia_agent.common.meter import Meter
from gaia_agent.models.clients import Reply, addresses, chat_format, constrained
from gaia_agent.models.clients.text_calls import recover, tools_as_text
from gaia_agent.models.clients.thinking import without_thinking
from gaia_agent.models.endpoint import OWN, Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.failover.request import ModelRequest
from gaia_agent.models.local import LocalModel
from gaia_agent.models.ollama_window import learn_window
from gaia_agent.models.prices import Tokens
from gaia_agent.models.prompt import Json, Prompt, Turn
from gaia_agent.models.requests import quirks, replies, signatures
from gaia_agent.models.requests.filtering import WithheldResults

if TYPE_CHECKING:
    from langchain_core.language_models import BaseChatModel

    from gaia_agent.models.clients.http import Http

_SOUND_CHARS_PER_TOKEN = 250  # of base64, for MP3 at 48 kbit/s and 32 tokens a second


@dataclass(frozen=True)
class ChatResponse:
    endpoint: Endpoint
    reply: Reply
    issued: Json


@dataclass(frozen=True)
class Backends:
    """What can serve a chat request."""

    http: "Http"
    local: LocalModel
    own: "BaseChatModel | None"


class ChatRequest(ModelRequest[ChatResponse]):
    """`needs` is `image` or `audio` if the request is useless without its picture or sound."""

    def __init__(self, prompt: Prompt, backends: Backends, meter: Meter, needs: str | None) -> None:
        self._prompt = self._sent = prompt
        self._backends = backends
        self._meter = meter
        self._needs = needs
        self._tools = prompt.callable_tools
        self._body: Json = {}
        self._cap: int | None = None
        self._sizes: dict[bool, int] = {}
        self._asked_again: dict[Endpoint, Reply] = {}
        self._unsigned: set[Endpoint] = set()
        self._withheld: dict[Endpoint, WithheldResults] = {}
        self._adaptations: set[tuple[Endpoint, object]] = set()
        self.empty_response: ChatResponse | None = None  # to use if no endpoint does better

    def prompt_tokens(self, endpoint: Endpoint) -> int:
        if endpoint.sees not in self._sizes:
            self._sizes[endpoint.sees] = self._with_supported_media(endpoint, self._prompt).tokens
        size = self._sizes[endpoint.sees]
        return size + self._with_reasoning(endpoint, self._prompt, size)[1]

    def most_tokens(self, endpoint: Endpoint) -> Tokens:
        size = self.prompt_tokens(endpoint)
        sounds = (m for turn in self._prompt.turns for m in turn.media if m.kind == "audio")
        heard = sum(len(sound.base64) for sound in sounds) // _SOUND_CHARS_PER_TOKEN
        reply = endpoint.billed_reply_cap(size, generous=self._was_cut_off(endpoint))
        return Tokens(int(size * endpoint.token_ratio) + heard, reply)

    def _was_cut_off(self, endpoint: Endpoint) -> bool:
        return endpoint in self._asked_again and self._asked_again[endpoint].cut_off

    def _with_reasoning(self, endpoint: Endpoint, prompt: Prompt, size: int) -> tuple[Prompt, int]:
        """Keeps as much earlier reasoning as fits beside the prompt, and returns its size."""
        return signatures.with_reasoning_within(prompt, endpoint.name, endpoint.window - size)

    async def send(self, endpoint: Endpoint) -> tuple[ChatResponse | None, Tokens]:
        if endpoint is (local := self._backends.local).endpoint:
            await local.start(self._meter)
            await local.load_prefix(
                lambda question: self._fit_prompt(endpoint, self._prompt.asking(question)),
                self._meter,
            )
        if was_ollama := endpoint.is_ollama:
            await learn_window(endpoint, self._backends.http, self._meter)
            if not endpoint.fits(self.prompt_tokens(endpoint)):
                window = endpoint.stated_window or endpoint.spec.window
                raise Failure(FailureKind.TOO_BIG, f"its window is {window:,}", window=window)
        earlier = self._asked_again.get(endpoint)
        size = self.prompt_tokens(endpoint)
        self._sent = sent = self._fit_prompt(endpoint, self._prompt)
        usual_cap = endpoint.reply_cap(size, generous=self._was_cut_off(endpoint))
        self._cap = cap = self.paid_reply_tokens or usual_cap
        reply = replies.from_reasoning(
            await self._reply(endpoint, cap), endpoint, self._prompt, earlier
        )
        reply = replies.clean_up(reply, endpoint, self._prompt)
        reply.tokens = self._count_tokens(reply, endpoint)
        if endpoint.is_ollama and not was_ollama:  # ask again: it may have silently cut the prompt
            return None, reply.tokens

        could_run_longer = reply.cut_off and endpoint.reply_cap(size, generous=True) != cap
        is_empty = not reply.text and (not reply.calls or self._prompt.choice == "none")
        if (could_run_longer or is_empty or replies.announces(reply, self._prompt)) and not earlier:
            self._asked_again[endpoint] = reply
            return None, reply.tokens

        if reply.unparsed:
            detail = "the service could not parse the model's output"
            raise Failure(FailureKind.MALFORMED, detail, paid=reply.tokens)

        calls = [replace(call, id=_new_id()) for call in reply.calls]
        turn = Turn("assistant", [reply.text] if reply.text else [], calls)
        withheld = self._withheld_from(endpoint)
        if tools := ", ".join(withheld.new_tools):
            text = f"The content filter of {endpoint.name} refused a result of {tools}; withheld."
            self._meter.notice(text, warning=True)
        issued = signatures.issue(
            sent,
            turn,
            endpoint.name,
            reply.thinking,
            fresh=endpoint in self._unsigned,
            # Reasoning goes back only within a chain of calls.
            unsigned=(calls or "phase" in reply.unsigned) and reply.unsigned,
            withheld=sorted(withheld.ids),
        )
        response = ChatResponse(endpoint, replace(reply, calls=calls), issued)
        if earlier and not reply.text and not calls:
            self.empty_response = response
            raise Failure(FailureKind.REFUSED, "its reply was empty twice", paid=reply.tokens)
        return response, reply.tokens

    async def _reply(self, endpoint: Endpoint, cap: int | None) -> Reply:
        http, own = self._backends.http, self._backends.own
        try:
            if endpoint.provider == OWN and own is not None:
                from gaia_agent.models.clients import langchain

                self._body = langchain.build_request(endpoint, self._sent)
                return await langchain.send(own, endpoint, self._body)
            api = chat_format(endpoint, self._sent)
            self._body = api.build_body(endpoint, self._sent, cap)
            url = addresses.chat_url(http.settings, endpoint, api.ROUTE)
            return api.parse_reply(endpoint, await http.post(endpoint, url, self._body))
        except Failure as failure:
            failure.detail = http.redact(failure.detail)
            if failure.generation is None:
                raise
            # We may find a call in it. Its prose may be unfinished reasoning, so is never used.
            calls = recover(without_thinking(failure.generation), self._tools)[1]
            calls = calls if self._tools else []
            return Reply("", calls, meant_a_call=True, unparsed=not calls)
        except (KeyError, IndexError, TypeError, AttributeError, ValueError) as error:
            raise Failure(FailureKind.MALFORMED, f"the reply has an odd shape: {error!r}") from None

    def adapt(self, endpoint: Endpoint, failure: Failure) -> bool:
        """Each change is tried once, so that a service that keeps refusing cannot cause a loop."""
        change = self._adaptation(endpoint, failure)
        if not change or (endpoint, change) in self._adaptations:
            return False
        self._adaptations.add((endpoint, change))
        return True

    def _adaptation(self, endpoint: Endpoint, failure: Failure) -> object:
        if failure.kind is FailureKind.TOO_BIG:
            size = self.prompt_tokens(endpoint)
            before = size, self._cap
            endpoint.learn_size(failure, size)
            size = self.prompt_tokens(endpoint)  # less of its reasoning may fit now
            after = size, endpoint.reply_cap(size)
            is_smaller = after[0] < before[0] or (after[1] or math.inf) < (before[1] or math.inf)
            return endpoint.fits(size) and is_smaller and after
        if failure.kind is FailureKind.FILTERED:
            # Retry only after a prompt filter, which sets an error status, not a model's refusal.
            withheld = self._withheld_from(endpoint)
            return failure.status and withheld.try_another_set() and frozenset(withheld.ids)
        if failure.kind is FailureKind.GONE:
            return quirks.learn_route(endpoint, failure, self._backends.http.settings)
        if failure.kind is not FailureKind.REFUSED:
            return None
        if quirks.rejects_signatures(failure) and endpoint not in self._unsigned:
            self._unsigned.add(endpoint)
            return "unsigned"
        if not self._needs and quirks.learn_picture_limit(endpoint, failure, self._sent):
            return "pictures", endpoint.most_pictures
        quirk = quirks.learn(endpoint, failure, self._sent, self._body)
        return None if quirk == "pictures" and self._needs == "image" else quirk

    def _withheld_from(self, endpoint: Endpoint) -> WithheldResults:
        if endpoint not in self._withheld:
            self._withheld[endpoint] = WithheldResults(self._prompt, endpoint.name)
        return self._withheld[endpoint]

    def _with_supported_media(self, endpoint: Endpoint, prompt: Prompt) -> Prompt:
        for kind, taken in (("image", endpoint.sees), ("audio", endpoint.spec.hears)):
            if not taken and kind != self._needs and prompt.count(kind):
                prompt = prompt.without(kind)
        if endpoint.most_pictures and not self._needs:
            prompt = prompt.without("image", keep=endpoint.most_pictures)
        return prompt

    def _fit_prompt(self, endpoint: Endpoint, prompt: Prompt) -> Prompt:
        """The prompt in a form that this endpoint takes."""
        prompt = self._with_supported_media(endpoint, self._withheld_from(endpoint).apply(prompt))
        prompt, _ = self._with_reasoning(endpoint, prompt, self._sizes.get(endpoint.sees, 0))
        earlier = self._asked_again.get(endpoint)
        if earlier and earlier.text and replies.announces(earlier, self._prompt):
            reminder = "Your reply held no tool call. Make the call now, or give your final answer."
            prompt = prompt.then(Turn("assistant", [earlier.text]), Turn("user", [reminder]))
        elif earlier and earlier.cut_off and endpoint.is_constrained:
            prompt = prompt.then(Turn("user", ["Keep your reply short."]))
        elif earlier and (earlier.meant_a_call or earlier.calls) and not self._tools:
            prompt = prompt.then(Turn("user", ["Call no tool. Answer in plain text."]))
        elif earlier and earlier.unparsed:
            reminder = (
                "Your reply could not be parsed. Make a valid tool call, or give your answer."
            )
            prompt = replace(prompt, choice=None).then(Turn("user", [reminder]))
        if endpoint.is_constrained:
            prompt = constrained.constrain(prompt)
        if endpoint.spec.forced_tools is False and prompt.forced:
            prompt = replace(prompt, choice=None)
        # Leaving the tools out is the one way to forbid calls that every server knows.
        if prompt.choice == "none" and not endpoint.keeps_unused_tools:
            prompt = replace(prompt, tools=(), choice=None)
        if "tools" in endpoint.quirks:
            prompt = tools_as_text(prompt)
        return signatures.for_issuer(prompt, None if endpoint in self._unsigned else endpoint.name)

    def _count_tokens(self, reply: Reply, endpoint: Endpoint) -> Tokens:
        """The service's count, which corrects our estimates; without one, an estimate."""
        tokens, size = reply.tokens, self.prompt_tokens(endpoint)
        if not tokens.input:
            output = tokens.output or Turn("assistant", [reply.text], reply.calls).tokens
            return replace(tokens, input=size, output=output)
        if not any(turn.media for turn in self._sent.turns):
            endpoint.calibrate(size, tokens.input)
        return tokens


def _new_id() -> str:
    return "".join(random.SystemRandom().choices(string.ascii_letters + string.digits, k=9))
