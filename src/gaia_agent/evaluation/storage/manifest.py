"""A run's source, models, prompts and settings, so that others can reproduce its score."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import UTC, datetime
from functools import cache
from typing import Any

from pydantic import BaseModel

from gaia_agent.evaluation.tasks import Shard, SourceKind
from gaia_agent.settings import Settings, layers
from gaia_agent.settings.migration import RENAMED
from gaia_agent.settings.secrets import hide_logins, names_a_secret
from gaia_agent.settings.section import leaves

FORMAT_VERSION = 1

# The version, models, prompts, settings and source revision, by dotted key.
Setup = dict[str, Any]

# Settings that cannot change an answer: speed, budget, grading and access. The dataset's revision
# is recorded separately.
_NEUTRAL_KEYS = tuple(
    f"settings.{key}"
    for key in (
        "runs.workers",
        "runs.usd",
        "runs.task_file_mb",
        "models.roles.grader",
        "ui.",
        "course.",
        "dataset.",
        "weights.token",
    )
)
# Settings that older runs recorded, and that now come from the price list or from Ollama.
_NOW_LOOKED_UP = re.compile(
    r"settings\.models\.(ollama\.window"
    r"|(openai|anthropic|groq|gemini)\.catalog\..*\.(window|price_changes|\w{1,20}_usd))"
)
_CAME_WITH_THE_PRICE_LIST = "settings.limits.paid_searches"
_PROVIDER_KEY = re.compile(r"settings\.models\.\w+\.api_key")
_MASK = "***"


class Origin(BaseModel, frozen=True):
    """`revision` is the dataset's commit, or a hash of the task file."""

    kind: SourceKind
    name: str
    revision: str | None = None
    overrides: dict[str, Any] = {}


class Change(BaseModel, frozen=True):
    before: Any
    after: Any


class Resume(BaseModel, frozen=True):
    """A resume with other settings, prompts or models, by dotted key."""

    at: str
    finished_before: int
    changes: dict[str, Change]


class Redo(BaseModel, frozen=True):
    """`tries` has the number of the new try for each task id. They all get the `hint`."""

    at: str
    tries: dict[str, int]
    hint: str | None = None


class Manifest(BaseModel, frozen=True):
    """The setup at the run's start. `task_ids` includes the tasks that resumes added.

    `listed_count` is how many tasks the source has. A `shard` has the ids of all the shards
    together in `sharded_ids`.
    """

    format_version: int = FORMAT_VERSION
    product_version: str
    created: str
    source: Origin
    replay_of: str | None = None
    models: dict[str, list[str]] = {}
    prompt_hashes: dict[str, str] = {}
    prompts: dict[str, str] = {}
    project: dict[str, str] = {}  # the user's own prompt and playbook, and a hash of their tools
    resumes: list[Resume] = []
    redos: list[Redo] = []
    shard: Shard | None = None
    merged_from: list[str] = []
    listed_count: int | None = None
    task_ids: list[str] = []
    sharded_ids: list[str] = []
    settings: dict[str, Any] = {}

    def setups(self) -> list[Setup]:
        """The setup at the start, then the one after each resume."""
        parts = {"product_version", "models", "prompt_hashes", "project", "settings"}
        setups = [dict(leaves(self.model_dump(include=parts))) | {"revision": self.source.revision}]
        for resume in self.resumes:
            setups.append(setups[-1] | {key: one.after for key, one in resume.changes.items()})
        return setups

    @property
    def cap_usd(self) -> float | None:
        """The cost cap that the run was last started with."""
        return self.setups()[-1].get("settings.runs.usd")

    def ever_had(self, key: str, value: object) -> bool:
        """Whether a setting had this value at the start or after any resume."""
        return any(setup.get(f"settings.{key}") == value for setup in self.setups())

    def changes_to(self, other: "Manifest") -> dict[str, Change]:
        return differences(upgrade_setup(self.setups()[-1]), upgrade_setup(other.setups()[-1]))

    def with_setup(self, setup: Setup, finished: int) -> "Manifest":
        """A copy whose last setup is this one."""
        if not (changes := differences(self.setups()[-1], setup)):
            return self
        resume = Resume(at=now(), finished_before=finished, changes=changes)
        return self.model_copy(update={"resumes": [*self.resumes, resume]})

    def with_resume(self, current: "Manifest", finished: int) -> "Manifest":
        added = {
            name: list(dict.fromkeys([*getattr(self, name), *getattr(current, name)]))
            for name in ("task_ids", "sharded_ids")
        }
        return self.with_setup(current.setups()[-1], finished).model_copy(update=added)


def differences(before: Setup, after: Setup) -> dict[str, Change]:
    return {
        key: Change(before=before.get(key), after=after.get(key))
        for key in sorted(before.keys() | after.keys())
        if before.get(key) != after.get(key)
    }


def upgrade_setup(setup: Setup) -> Setup:
    """A setup under this version's keys, so that a key that is merely new or moved is no change.

    A setting that it lacks takes its default, a moved one its new name, and a retired one goes.
    """
    setup = dict(setup)
    if _CAME_WITH_THE_PRICE_LIST not in setup:
        setup = {key: value for key, value in setup.items() if not _NOW_LOOKED_UP.fullmatch(key)}
    for old, new in RENAMED.items():
        value = setup.pop(f"settings.{old}", None)
        if new and value is not None:
            setup.setdefault(f"settings.{new}", value)
    return {**_default_setup(), **setup}


def combine_setups(setups: Iterable[Setup]) -> Setup:
    """One setup for several. A key with several values has them as `{"mixed": [...]}`."""
    setups, result = list(setups), {}
    for key in {key for setup in setups for key in setup}:
        values = list({repr(setup.get(key)): setup.get(key) for setup in setups}.values())
        result[key] = values[0] if len(values) == 1 else {"mixed": values}
    return result


def significant(keys: Iterable[str]) -> list[str]:
    """The keys among these that can change an answer."""
    return [
        key.removeprefix("settings.")
        for key in keys
        if not key.startswith(_NEUTRAL_KEYS) and not _PROVIDER_KEY.fullmatch(key)
    ]


def changed_settings(setup: Setup, others: Iterable[Setup], used: Collection[str]) -> list[str]:
    """The keys in which the others differ from `setup`, if that can have changed an answer.

    A new key adds its provider's models to the roles. That counts only if one of them is `used`.
    """
    keys = {
        key
        for other in others
        for key, change in differences(other, setup).items()
        if key != "revision" and not (key.startswith("models.") and _adds_unused(change, used))
    }
    return significant(sorted(keys))


def _adds_unused(change: Change, used: Collection[str]) -> bool:
    fewer, more = sorted((change.before or [], change.after or []), key=len)
    if [name for name in more if name in fewer] != fewer:
        return False
    # An answer names its models without their providers.
    had, has = ({name.partition(":")[2] for name in names} for names in (fewer, more))
    return (has - had).isdisjoint(used)


def now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


def public_settings(settings: Settings) -> dict[str, Any]:
    """Without secrets, and without the user's paths and contact address."""
    private: dict[str, Any] = {"home": True, "project": True, "web": {"contact"}}
    values = settings.model_dump(mode="json", exclude=private)
    return dict(_mask_secrets(values))


@cache
def _default_setup() -> Mapping[str, Any]:
    settings = Settings.model_validate(layers.defaults() | {"home": "."})
    return dict(leaves(public_settings(settings), "settings."))


def _mask_secrets(value: Any, key: str = "") -> Any:
    if isinstance(value, dict):
        return {name: _mask_secrets(inner, name) for name, inner in value.items()}
    if isinstance(value, list):
        # In a command line, `--token` names the word after it.
        flags = [
            word if str(word).startswith("-") and "=" not in str(word) else key for word in value
        ]
        return [
            _mask_secrets(inner, str(name))
            for inner, name in zip(value, [key, *flags], strict=False)
        ]
    if isinstance(value, str):
        return _MASK if names_a_secret(key) else hide_logins(value)
    return value
