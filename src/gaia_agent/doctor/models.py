"""The models' rows of `gaia doctor`: one tiny tool-calling request for each."""

import asyncio
from contextlib import aclosing
from dataclasses import replace
from itertools import groupby

from gaia_agent.common.meter import Meter, OutOfTime
from gaia_agent.doctor.check import Check
from gaia_agent.errors import GaiaError, UsageError
from gaia_agent.models.by_role import Models
from gaia_agent.models.costs.allowances import rank_free_keys
from gaia_agent.models.endpoint import EMBEDDED, Endpoint
from gaia_agent.models.errors.failures import Failure, FailureKind
from gaia_agent.models.failover.advice import fix_for
from gaia_agent.models.roles import SET_UP_BY, models_variable
from gaia_agent.settings import Settings


async def check(
    settings: Settings, meter: Meter, *, provider: str | None = None, every_model: bool = False
) -> list[Check]:
    """Asks each provider's models in turn until one works, or all of them with `every_model`."""
    if provider and provider not in (known := [*SET_UP_BY, EMBEDDED]):
        raise UsageError(f"--provider must be one of {', '.join(known)}.")
    async with aclosing(Models(settings)) as models:
        roles = models.roles
        endpoints = [
            e for role in ("solver", "formatter", "judge", "math") for e in roles.by_role[role]
        ]
        endpoints += [e for name in roles.order for e in roles.of(name)] + roles.by_role["vision"]
        if provider:
            if not roles.is_set_up(provider := roles.resolve_provider(provider)):
                return [Check(provider, False, "not set up", f"set {SET_UP_BY[provider]}")]
            endpoints = [e for e in endpoints if e.provider == provider] or roles.of(provider)
        providers = [endpoint.provider for endpoint in endpoints]
        ordered = sorted(dict.fromkeys(endpoints), key=lambda e: providers.index(e.provider))
        groups = [list(group) for _, group in groupby(ordered, lambda e: e.provider)]
        rows = await asyncio.gather(
            *(_check_provider(models, g, meter, every_model) for g in groups)
        )
    return [row for group in rows for row in group]


def free_key_advice(settings: Settings) -> str | None:
    """Which free key gets furthest, for a user who has no key or only rationed ones."""
    solvers = Models(settings).roles.by_role["solver"]
    # HF_TOKEN may be set only for the dataset, by an account with no credit for the router.
    others = [each for each in solvers if each.provider not in (EMBEDDED, "huggingface")]
    return rank_free_keys(settings) if all(any(e.daily_allowance) for e in others) else None


async def _check_provider(
    models: Models, endpoints: list[Endpoint], meter: Meter, every_model: bool
) -> list[Check]:
    rows, dead_accounts = [], set()
    gone: dict[Endpoint, int] = {}  # the row number of each retired model
    for endpoint in endpoints:
        if endpoint.account in dead_accounts and not every_model:
            continue
        try:
            rows.append(await _check_model(models, endpoint, meter))
        except Failure as failure:
            rows.append(Check(endpoint.name, False, str(failure), fix_for(endpoint, failure)))
            if failure.kind is FailureKind.GONE:
                endpoint.last_failure, gone[endpoint] = failure, len(rows) - 1
            if failure.account_wide or failure.kind is FailureKind.UNREACHABLE:
                dead_accounts.add(endpoint.account)
        except GaiaError as error:
            rows.append(Check(endpoint.name, False, str(error), "set a provider's key"))
        if rows[-1].ok and not every_model:
            break
    if gone and (successor := await models.retirement.replace(endpoints[0].provider, meter)):
        return [*rows, Check(successor.name, True, "called a tool; it replaces the retired ones")]
    if live := await models.retirement.live_ids(gone):
        last = max(gone.values())
        rows[last] = replace(rows[last], fix=f"{rows[last].fix}.{live.removesuffix('.')}")
    return rows


async def _check_model(models: Models, endpoint: Endpoint, meter: Meter) -> Check:
    endpoint.cool_until = 0.0  # so that an answer wipes out a remembered delay
    began, seconds = meter.worked, models.settings.models.doctor_seconds
    try:
        async with meter.time_limit(seconds):
            called_a_tool = await models.trial(endpoint, meter)
    except OutOfTime:
        fix = "try again, or raise models.doctor_seconds for a slow server"
        return Check(endpoint.name, False, f"no reply in {seconds:g} s", fix)
    if not called_a_tool:
        fix = f"name a model that can call tools in {models_variable(endpoint.provider)}"
        return Check(endpoint.name, False, "it answered, but did not call the tool", fix)
    detail = f"called a tool in {meter.worked - began:.1f} s"
    if endpoint.provider == EMBEDDED:
        return Check(endpoint.name, True, f"{detail}; docs/providers.md names stronger ones")
    if "tools" in endpoint.quirks:
        detail += ", written as text because the server takes no tools"
    return Check(endpoint.name, True, f"{detail}; prompts up to {endpoint.window:,} tokens")
