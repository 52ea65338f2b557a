"""Turns a file into a `Document`, by way of a worker process."""

from gaia_agent.readers.service import Readers

__all__ = ["Readers"]
