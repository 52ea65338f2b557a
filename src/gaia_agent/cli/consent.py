"""Asks in the terminal whether code may run where there is no sandbox."""

import typer

from gaia_agent.cli.common import can_ask
from gaia_agent.sandbox import consent
from gaia_agent.settings import Settings


def ask_sandbox_consent(settings: Settings) -> Settings:
    """The settings with the user's choice in them."""
    if not (can_ask() and consent.is_needed(settings)):
        return settings
    return consent.record(settings, typer.confirm(consent.QUESTION, default=False, err=True))
