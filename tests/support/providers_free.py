"""Stand-ins for the free plans, with every limit that their users report."""

from tests.support.providers import StandIn, error
from tests.support.server import Reply

_IMAGE_TOKENS = 1500
_REASONING = "I should think about the next step with some care. " * 25


class FreeGroq(StandIn):
    """Its models reason before each reply. `refusals` names each limit that was hit."""

    def __init__(self, *steps, **options):
        super().__init__("groq", *steps, **options)
        self._served = []  # (time, model, prompt tokens, reply tokens)

    @property
    def tokens_used(self):
        return sum(sent + got for _, _, sent, got in self._served)

    def _chat(self, request):
        body = request.json
        model, cap = body["model"], body.get("max_completion_tokens", 2048)
        prompt = _prompt_tokens(body)
        limits = [
            ("requests per minute (RPM)", 30, 60, 1, lambda sent, got: 1),
            ("requests per day (RPD)", 1000, 86_400, 1, lambda sent, got: 1),
            ("tokens per minute (TPM)", 8000, 60, prompt + cap, lambda sent, got: sent + got),
            ("tokens per day (TPD)", 200_000, 86_400, prompt + cap, lambda sent, got: sent + got),
        ]
        if "qwen" in model:
            limits += [
                ("input tokens per minute (ITPM)", 7000, 60, prompt, lambda sent, got: sent),
                ("output tokens per minute (OTPM)", 1000, 60, cap, lambda sent, got: got),
            ]
        for limit in limits:
            if refusal := self._refusal(model, *limit):
                return refusal
        reply = super()._chat(request)
        if reply.status == 200:
            got = len(_REASONING) // 4 + 20
            self._served.append((self.now(), model, prompt, got))
            reply.body["choices"][0]["message"]["reasoning"] = _REASONING
            reply.body["usage"] = {"prompt_tokens": prompt, "completion_tokens": got}
            reply.headers["x-ratelimit-limit-tokens"] = 8000
        return reply

    def _refusal(self, model, name, most, seconds, asked, weight):
        recent = [row for row in self._served if row[1] == model and row[0] > self.now() - seconds]
        used = sum(weight(sent, got) for _, _, sent, got in recent)
        if used + asked <= most:
            return None
        self.refusals.append(name)
        about = f"for model `{model}` on {name}: Limit {most}"
        fields = {"type": "tokens", "code": "rate_limit_exceeded"}
        if asked > most:
            status = 429 if "OTPM" in name else 413
            return error(status, f"Request too large {about}, Requested {asked}", **fields)
        wait = recent[0][0] + seconds - self.now() + 0.01
        said = f"Rate limit reached {about}, Used {used}. Please try again in {wait:.2f}s."
        return error(429, said, **fields)


def _prompt_tokens(body):
    """Denser than the client's estimate of four characters a token."""

    def size(value):
        if isinstance(value, dict):
            return _IMAGE_TOKENS if "image_url" in value else sum(map(size, value.values())) + 2
        return sum(map(size, value)) if isinstance(value, list) else len(str(value)) / 3.6

    return int(size([body["messages"], body.get("tools", [])]))


class FreeGemini(StandIn):
    """5 requests a minute and 20 a day for each model, and no grounding."""

    def __init__(self, *steps, **options):
        super().__init__("gemini", *steps, **options)
        self._served = []

    def _chat(self, request):
        return self._over_quota(request.json["model"]) or super()._chat(request)

    def _generate(self, request):
        if {"googleSearch": {}} in request.json.get("tools", []):
            self.refusals.append("grounding")
            return _exhausted([])
        model = request.path.rpartition("/")[2].partition(":")[0]
        return self._over_quota(model) or super()._generate(request)

    def _over_quota(self, model):
        for period, seconds, most in (("Day", 86_400, 20), ("Minute", 60, 5)):
            recent = [
                at for at, name in self._served if name == model and at > self.now() - seconds
            ]
            if len(recent) >= most:
                self.refusals.append(period)
                quota = f"GenerateRequestsPer{period}PerProjectPerModel-FreeTier"
                violations = [{"quotaId": quota, "quotaValue": str(most)}]
                return _exhausted([{"violations": violations}, {"retryDelay": "41s"}])
        self._served.append((self.now(), model))
        return None


def _exhausted(details):
    message = "You exceeded your current quota, please check your plan and billing details."
    body = {"code": 429, "message": message, "status": "RESOURCE_EXHAUSTED", "details": details}
    return Reply({"error": body}, 429)
