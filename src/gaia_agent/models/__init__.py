"""Providers, the failover pool, the embedded model, and weights on disk."""

from gaia_agent.models.by_role import Models
from gaia_agent.models.requests.gemini import gemini_text
from gaia_agent.models.requests.speech import Segment, Transcription
