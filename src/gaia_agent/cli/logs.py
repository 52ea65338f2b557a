"""Tracebacks go to a file in the product's home, without keys, and not to the terminal."""

import logging
from contextlib import suppress
from logging.handlers import RotatingFileHandler

from gaia_agent.common.home import make_home
from gaia_agent.settings import Settings
from gaia_agent.settings.secrets import redactor


def log_to_file(settings: Settings) -> None:
    redact = redactor(settings)

    class Redacting(logging.Formatter):
        def format(self, record: logging.LogRecord) -> str:
            return redact(super().format(record))

    with suppress(OSError):
        make_home(settings.home)
    handler = RotatingFileHandler(
        settings.home / "gaia.log", maxBytes=2_000_000, backupCount=1, encoding="utf-8", delay=True
    )
    handler.setLevel(logging.WARNING)
    handler.setFormatter(Redacting("%(asctime)s %(levelname)s %(name)s: %(message)s"))
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    logging.raiseExceptions = False  # do not print an error if the log cannot be written
    # With no handler of its own, the line that names a project's files goes to standard error.
    logging.getLogger("gaia_agent.project").propagate = False
