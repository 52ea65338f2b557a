"""The model that answers when no provider is set up: llama.cpp, and help for a small model."""

from gaia_agent.models.embedded.model import EmbeddedModel

__all__ = ["EmbeddedModel"]
