"""Who a visitor is, and whether they have access."""

import time
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

from gaia_agent.settings.sections.ui import UiSettings


@dataclass(frozen=True)
class Visitor:
    """`key` is an account's, or else a browser's. Off a Space, all who get in are the owner.

    `tab` tells apart the browser tabs of one visitor.
    """

    key: str
    owner: bool = True
    account: str | None = None
    tab: str | None = None

    @classmethod
    def on_space(
        cls, space: str, settings: UiSettings, session: Mapping[str, Any], browser: str
    ) -> Self:
        signed = session.get("oauth_info") or {}
        account = signed.get("userinfo", {}).get("preferred_username")
        if not account or (signed.get("expires_at") or float("inf")) < time.time():
            return cls(browser, owner=False)
        owners = {name.casefold() for name in (space.partition("/")[0], *settings.owners)}
        return cls(f"@{account.casefold()}", account.casefold() in owners, account)

    def is_allowed(self, settings: UiSettings) -> bool:
        guests = {"owner": False, "signed_in": bool(self.account), "everyone": True}
        return self.owner or guests[settings.open_to]
