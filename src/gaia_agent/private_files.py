"""Which files of a folder or an archive are kept from the model, by their names alone."""

import re
from collections.abc import Sequence

_SECRET = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519)\w*|.*\.(env|pem|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars)"
    r"|.*\.env\..*|(.*[_.-])?(server|client|private|priv|tls|ssl|ca|master|secret|api)\.key"
    r"|credentials|_netrc|kubeconfig|cookies\.txt|token\.json"
    r"|(credentials|secrets?|client_secret.*|service[_-]account.*)\.(json|ya?ml|toml|ini)",
    re.IGNORECASE | re.DOTALL,
)
_LONGEST_NAME = 255
_MOST_NAMED = 5


def holds_secrets(name: str) -> bool:
    return bool(_SECRET.fullmatch(name[-_LONGEST_NAME:]))


def is_hidden(name: str) -> bool:
    """`~$` marks the lock file of an open Office document."""
    return name.startswith((".", "~$"))


def first_few(names: Sequence[str]) -> str:
    more = len(names) - _MOST_NAMED
    listed = ", ".join(names[:_MOST_NAMED])
    return f"{listed} and {more:,} more" if more > 0 else listed
