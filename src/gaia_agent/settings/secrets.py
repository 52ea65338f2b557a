"""Recognises secrets, and keeps them out of text that is shown, stored or published."""

import re
from collections.abc import Iterable, Iterator, Mapping

from pydantic import BaseModel, SecretStr

# The shortest key that is redacted. A shorter one is often a placeholder, such as `ollama`, and
# redacting it would damage tool results. Error messages and published files use the stricter limit.
SHORTEST_IN_RESULTS, SHORTEST_ELSEWHERE = 12, 6

_SECRET_NAME = re.compile(
    r"key(?!word)|token(?!s)|secret|pass(?!_percent|ages)|pwd|auth(?!or(?!iz))|credential|cookie|session"
    r"|connection|hook|(?<![a-z])(pat|dsn)(?![a-z])",
    re.IGNORECASE,
)
_ADDRESS_NAME = re.compile(r"(?<![a-z])ur[il]$", re.IGNORECASE)
# People leave `?` and `#` unescaped in a password.
_LOGIN = re.compile(r"(?<=://)(?:[^/?#:\s]{0,200}:[^/\s]{1,500}|[^/?#\s]{1,500})(?=@)")
_SECRET_PARAMETER = re.compile(r"(?<=key=|ken=|ret=|ord=)[^&\s]+", re.IGNORECASE)
# `git@` names no secret, and `${TOKEN}` or `{password}` only stands for one.
_NO_REAL_LOGIN = re.compile(r"git|(?:[\w.-]*:)?\$?\{[^{}]*\}|\$?\{[^{}]*\}:\$?\{[^{}]*\}")
_RANDOM = re.compile(r"[A-Za-z\d]{20}|[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}")
_STAND_INS = {"password", "pass", "secret", "postgres", "ollama", "changeme", "example", "dummy"}
_KNOWN_KEY = re.compile(
    r"\b(?:hf_[A-Za-z0-9]{30}|(?:sk-|gsk_|nvapi-|tvly-|ghp_|AIza)(?=[\w-]{0,200}\d)[\w-]{24})"
    r"|PRIVATE KEY-----"
)


class Redactor:
    """Replaces each of the given keys by `[key]`."""

    def __init__(self, keys: Iterable[str], shortest: int = SHORTEST_IN_RESULTS) -> None:
        found = {key for key in map(str.strip, keys) if len(key) >= shortest}
        self._keys = sorted(found, key=len, reverse=True)  # one may hold another

    def __call__(self, text: str) -> str:
        for key in self._keys:
            text = text.replace(key, "[key]")
        return text


def redactor(settings: BaseModel) -> Redactor:
    return Redactor(secrets_in(settings))


def secrets_in(value: object) -> Iterator[str]:
    """The values of the `SecretStr` fields, at any depth."""
    if isinstance(value, SecretStr):
        yield value.get_secret_value().removeprefix("Bearer ")
    elif isinstance(value, BaseModel):
        yield from secrets_in([inner for _, inner in value])
    elif isinstance(value, Mapping):
        # Not all of an MCP server's variables and headers are secret, so go by name.
        for name, inner in value.items():
            if (
                not isinstance(inner, SecretStr)
                or names_a_secret(name)
                or _ADDRESS_NAME.search(name)
            ):
                yield from secrets_in(inner)
    elif isinstance(value, list):
        for inner in value:
            yield from secrets_in(inner)


def names_a_secret(name: str) -> bool:
    return bool(_SECRET_NAME.search(name))


def secret_variables(variables: Mapping[str, str], *, by_look: bool = False) -> Iterator[str]:
    """The values whose names say that they are secret, and the logins in addresses.

    `by_look` adds database addresses, and values with a random part, such as a webhook's.
    """
    for name, value in variables.items():
        is_named = names_a_secret(name) and name not in ("PWD", "OLDPWD")
        is_database = "://" in value and not value.startswith(("http", "sqlite", "file"))
        logins = _LOGIN.findall(value)
        found = [login.rpartition(":")[2] for login in logins]
        if is_named or logins or (by_look and (is_database or _RANDOM.search(value))):
            found.append(value)
        yield from (each for each in found if each.lower() not in _STAND_INS)


def looks_secret(line: str) -> bool:
    """Whether it holds a login in an address, or a key of a form that is well known."""
    logins = (login for login in _LOGIN.findall(line) if not _NO_REAL_LOGIN.fullmatch(login))
    is_real = any(login.rpartition(":")[2].lower() not in _STAND_INS for login in logins)
    return is_real or bool(_KNOWN_KEY.search(line))


def hide_logins(text: str) -> str:
    """Masks the login of an address, and a key among its parameters."""
    return _SECRET_PARAMETER.sub("***", _LOGIN.sub("***", text))
