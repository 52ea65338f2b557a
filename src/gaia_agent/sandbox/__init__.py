"""Runs model-written Python isolated from the user's keys, files and network."""

from gaia_agent.sandbox.child.protocol import DOCUMENT_TABLE, PICTURE_SUFFIXES, Function
from gaia_agent.sandbox.interpreter import Execution, Interpreter
from gaia_agent.sandbox.kinds import available, isolation
