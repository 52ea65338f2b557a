"""Providers, the failover pool, the embedded model, and weights on disk."""

from gaia_agent.models.gemini import gemini_text
from gaia_agent.models.service import Models
from gaia_agent.models.speech import Segment, Transcription

__all__ = ["Models", "Segment", "Transcription", "gemini_text"]
