"""The model that answers when no provider is set up: llama.cpp, and the help a small model needs."""

from gaia_agent.models.embedded.model import EmbeddedModel

__all__ = ["EmbeddedModel"]
