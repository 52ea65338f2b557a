"""Settings: their shape here, their values in `defaults.yaml`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import ValidationError

from gaia_agent.settings import layers
from gaia_agent.settings.explain import explain
from gaia_agent.settings.implied import add_implied
from gaia_agent.settings.section import Section
from gaia_agent.settings.sections import (
    agent,
    chess,
    embedded,
    evaluation,
    history,
    mcp,
    media,
    models,
    practice,
    readers,
    retrieval,
    sandbox,
    ui,
    web,
)
from gaia_agent.settings.sections.embedded import WeightsSettings

_WITH_VARIABLES = (models, embedded, sandbox, web, chess, evaluation, ui)

# Environment variables with conventional names, such as GROQ_API_KEY, and the keys that each sets.
# If two set the same key, the later one wins.
VARIABLES = {
    name: [other.VARIABLES[name] for other in _WITH_VARIABLES if name in other.VARIABLES]
    for part in _WITH_VARIABLES
    for name in part.VARIABLES
}


class Settings(Section):
    format_version: Literal[1]
    home: Path
    project: agent.ProjectSettings
    limits: agent.LimitsSettings
    history: history.HistorySettings
    formatter: agent.FormatterSettings
    context: agent.ContextSettings
    compact: agent.CompactSettings
    effort: agent.EffortSettings
    tools: agent.ToolsSettings
    specialists: agent.SpecialistsSettings
    models: models.ModelsSettings
    embedded: embedded.EmbeddedSettings
    weights: WeightsSettings
    sandbox: sandbox.SandboxSettings
    readers: readers.ReadersSettings
    web: web.WebSettings
    media: media.MediaSettings
    chess: chess.ChessSettings
    examples: retrieval.ExamplesSettings
    retrieval: retrieval.RetrievalSettings
    course: evaluation.CourseSettings
    dataset: evaluation.DatasetSettings
    runs: evaluation.RunsSettings
    practice: practice.PracticeSettings
    ui: ui.UiSettings
    mcp: mcp.McpSettings

    @classmethod
    def load(
        cls,
        overrides: Mapping[str, Any] | None = None,
        *,
        config: str | Path | None = None,
        environ: Mapping[str, str] | None = None,
    ) -> Self:
        """Later wins: defaults, saved choices, `config.yaml`, `.env`, the environment, overrides.

        Overrides are nested or dotted, as in `{"limits.steps": 5}`. Giving `environ` replaces both
        the environment and `.env`. Settings of the current folder that are not trusted are refused.
        """
        return cls._validate(LAYERS.gather(overrides or {}, config, environ))

    def changed(self, overrides: Mapping[str, Any]) -> Self:
        """A copy with some values replaced."""
        return self._validate(layers.merge(self.model_dump(), add_implied(layers.nest(overrides))))

    @classmethod
    def _validate(cls, values: dict[str, Any]) -> Self:
        try:
            return cls.model_validate(values)
        except ValidationError as error:
            raise explain(error, layers.defaults()) from None


LAYERS = layers.SettingsLayers(VARIABLES, set(Settings.model_fields))
