"""Which files of a folder or an archive are kept from the model, by their names alone."""

import re
from collections.abc import Sequence

from gaia_agent.util.listing import listing

_SECRET = re.compile(
    r"id_(rsa|dsa|ecdsa|ed25519).*|.*\.(env|key|pem|p12|pfx|ppk|jks|keystore|kdbx|tfstate|tfvars)"
    r"|.*\.env\..*|env\.(prod|production|staging|dev|development|local)"
    r"|_netrc|kubeconfig|cookies\.txt|token\.json|(client_secret|service[_-]account).*\.json"
    r"|(.*[_-])?(credentials|secrets|passwords?)(\.(json|ya?ml|toml|ini|txt|csv))?",
    re.IGNORECASE | re.DOTALL,
)
_COPY = re.compile(r"(\.(bak|backup|old|orig|gz|bz2|xz|zst)|~)$", re.IGNORECASE)
_LONGEST_NAME = 255


def holds_secrets(name: str) -> bool:
    """Whether a file or folder of this name usually holds keys or passwords."""
    return bool(_SECRET.fullmatch(_COPY.sub("", name[-_LONGEST_NAME:])))


def is_private(name: str) -> bool:
    """Whether it is hidden, holds secrets, or is the lock file of an open Office document."""
    return name.startswith((".", "~$")) or holds_secrets(name)


def describe_left_out(container: str, members: Sequence[str]) -> str:
    return f"Left out of {container}, as hidden or for secrets: {listing(members)}."


def describe_withheld(name: str, cause: str) -> str:
    return (
        f"Code cannot open {name}, since it {cause}. Code gets the files that `read` unpacks from "
        "it; if `read` cannot, the user must unpack it and attach the folder."
    )
