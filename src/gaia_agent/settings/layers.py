"""Where settings come from, and how the sources are merged."""

import io
import json
import os
from collections.abc import Collection, Mapping
from copy import deepcopy
from dataclasses import dataclass
from functools import cache, reduce
from pathlib import Path
from typing import Any

import yaml
from dotenv import dotenv_values
from platformdirs import user_data_path

from gaia_agent.common.home import make_home
from gaia_agent.errors import UsageError
from gaia_agent.settings import trust
from gaia_agent.settings.foreign import CONVERTERS
from gaia_agent.settings.implied import add_implied
from gaia_agent.settings.migration import migrate
from gaia_agent.settings.section import leaves
from gaia_agent.settings.yaml_file import is_secret_setting, parse_yaml
from gaia_agent.tabular.encoding import WESTERN, decode_exactly
from gaia_agent.util.atomic import write_atomically

Values = dict[str, Any]

DEFAULTS = Path(__file__).parents[1] / "defaults.yaml"
_SAVED = "choices.yaml"


@dataclass(frozen=True)
class SettingsLayers:
    """`variables` maps each conventional variable, such as GROQ_API_KEY, to the keys it sets."""

    variables: Mapping[str, Collection[str]]
    sections: Collection[str]

    def gather(
        self,
        overrides: Mapping[str, Any],
        config: str | Path | None,
        environ: Mapping[str, str] | None,
    ) -> Values:
        folder = Path.cwd()
        in_file = _settings_file(Path(config)) if config else self._config_of(folder)
        in_dotenv = dotenv() if environ is None else {}
        own = [self._from_variables(os.environ if environ is None else environ), nest(overrides)]
        # Naming a settings file trusts it, and the `.env` beside it.
        is_named = config and Path(config).absolute().parent.resolve() == folder
        if not is_named and not trust.is_trusted_process():
            named, found = ([in_file], {}) if config else ([], in_file)
            self._check_trust(folder, found, in_dotenv, [*named, *own])
        chosen = [in_file, self._from_variables(in_dotenv), *own]
        home = _home_of(chosen)
        return reduce(
            merge, [defaults(), *map(add_implied, [_saved_choices(home), *chosen]), {"home": home}]
        )

    def trust_home(self) -> Path:
        """Where trust is recorded. No folder's own settings can move it."""
        return _home_of([self._from_variables(os.environ)])

    def risks_of(self, folder: Path) -> list[trust.Risk]:
        """All of a folder's settings that can need trust, whatever the environment holds."""
        return self._risks(folder, self._config_of(folder), dotenv(folder), None)

    def _check_trust(
        self, folder: Path, in_file: Values, in_dotenv: dict[str, str], own: list[Values]
    ) -> None:
        if not in_file and not in_dotenv:
            return
        home = self.trust_home()
        elsewhere = {key for source in (_saved_choices(home), *own) for key, _ in leaves(source)}
        risks = self._risks(folder, in_file, in_dotenv, elsewhere)
        if new := trust.find_untrusted(home, folder, risks):
            raise trust.Untrusted(folder, home, risks, new)

    def _risks(
        self, folder: Path, in_file: Values, in_dotenv: dict[str, str], elsewhere: set[str] | None
    ) -> list[trust.Risk]:
        used = {
            name: value
            for name, value in in_dotenv.items()
            if name.upper() in self.variables
            or name.upper().startswith(("GAIA_", *trust.LIBRARY_PREFIXES))
            if value
        }
        as_typed = dotenv(folder, as_typed=True) if used else {}
        risks = list(
            trust.variable_risks(used, as_typed, None if elsewhere is None else os.environ)
        )
        for source in (in_file, self._from_variables(in_dotenv)):
            risks += trust.setting_risks(source, folder, _parsed_defaults(), elsewhere)
        return risks

    def _config_of(self, folder: Path) -> Values:
        path = folder / "config.yaml"
        return _settings_file(path) if path.is_file() else {}

    def _from_variables(self, environ: Mapping[str, str]) -> Values:
        given = {name.upper(): value.strip() for name, value in environ.items() if value.strip()}
        values: Values = {}
        for name, keys in self.variables.items():
            if name in given and (value := CONVERTERS.get(name, str)(given[name])):
                values |= dict.fromkeys(keys, value)
        for name, value in given.items():
            key = name.removeprefix("GAIA_").lower().replace("__", ".")
            if name.startswith("GAIA_") and ("." in key or key in self.sections):
                values[key] = _parse_variable(name, key, value)
            elif name.startswith("GAIA_") and name not in self.variables:
                _refuse_if_misspelt(name, *key.partition("_")[::2], self.sections)
        return nest(values)


def _home_of(sources: list[Values]) -> Path:
    home = reduce(merge, sources).get("home") or user_data_path("gaia-agent", appauthor=False)
    return Path(str(home)).expanduser().absolute()


def _saved_choices(home: Path) -> Values:
    return read_config(home / _SAVED) if (home / _SAVED).is_file() else {}


def _settings_file(path: Path) -> Values:
    """Reads a settings file. Paths under `project` are relative to the file's folder."""
    values = read_config(path)
    if not isinstance(project := values.get("project"), dict):
        return values
    named = {
        key: path.parent / Path(name).expanduser()
        for key, name in project.items()
        if isinstance(name, str)
    }
    return values | {"project": project | named}


def defaults() -> Values:
    return deepcopy(_parsed_defaults())


@cache
def _parsed_defaults() -> Values:
    return read_config(DEFAULTS)


def dotenv(folder: Path = Path(), *, as_typed: bool = False) -> dict[str, str]:
    """The variables of the folder's `.env`. `as_typed` leaves each `${NAME}` unexpanded."""
    if not (path := folder / ".env").is_file():
        return {}
    values = dotenv_values(stream=io.StringIO(read_text(path)), interpolate=not as_typed)
    return {name: value for name, value in values.items() if value is not None}


def save_choice(home: Path, key: str, value: object) -> Path:
    """Remembers an answer that the user gave, for later commands."""
    make_home(home)
    path = home / _SAVED
    values = merge(
        read_config(path) if path.is_file() else {"format_version": 1}, nest({key: value})
    )
    write_atomically(path, yaml.safe_dump(values).encode())
    return path


def merge(under: Values, over: Mapping[str, Any]) -> Values:
    merged = dict(under)
    for key, value in over.items():
        if not isinstance(merged.get(key), dict):
            merged[key] = value
        elif isinstance(value, Mapping):
            merged[key] = merge(merged[key], value)
        elif value is not None:  # a section whose lines are all commented out reads as null
            merged[key] = value
    return merged


def nest(values: Mapping[str, Any]) -> Values:
    """`{"a.b": 1}` as `{"a": {"b": 1}}`. Inner keys keep their dots, as model ids have them."""
    nested: Values = {}
    for key, value in values.items():
        for step in reversed(str(key).split(".")):
            value = {step: value}
        nested = merge(nested, value)
    return nested


def _refuse_if_misspelt(name: str, section: str, key: str, sections: Collection[str]) -> None:
    """Other programs have `GAIA_` variables too, so only a real setting counts."""
    if section in sections and isinstance(keys := defaults().get(section), dict) and key in keys:
        meant = f"GAIA_{section}__{key}".upper()
        raise UsageError(f"Unknown setting {name}. Did you mean {meant}, with two underscores?")


def _parse_variable(name: str, key: str, value: str) -> object:
    if value != "null" and (is_secret_setting(key) or not value.startswith(("[", "{"))):
        return value
    try:
        return json.loads(value)
    except json.JSONDecodeError as error:
        raise UsageError(
            f'{name} is not valid JSON ({error.msg}); write a list as ["a", "b"].'
        ) from None


def read_config(path: Path) -> Values:
    text = read_text(path)
    try:
        values = parse_yaml(text)
    except (yaml.YAMLError, ValueError) as error:
        mark = getattr(error, "problem_mark", None)
        place = f"{path}, line {mark.line + 1}," if mark else path
        problem = getattr(error, "problem", "it holds a control character or an impossible date")
        raise UsageError(f"{place} is not valid YAML: {problem}. Correct or remove it.") from None
    if values is not None and not isinstance(values, dict):
        raise UsageError(f"{path} must hold settings as `section:` with `key: value` lines below.")
    nested = nest(values or {})
    migrate(nested)
    return nested


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes())
    except OSError as error:
        raise UsageError(f"Cannot read {path}: {error.strerror}. Check the path.") from None


def decode(data: bytes) -> str:
    """UTF-8, and what Windows editors and PowerShell save instead."""
    return decode_exactly(data, among=WESTERN).text
