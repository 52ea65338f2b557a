"""Finds an installed Chromium, Chrome or Edge."""

import os
import shutil
from pathlib import Path

from gaia_agent.errors import install_hint, installed
from gaia_agent.settings.sections.web import WebSettings

_COMMANDS = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
    "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
    "/Applications/Chromium.app/Contents/MacOS/Chromium",
    "/Applications/Microsoft Edge.app/Contents/MacOS/Microsoft Edge",
)
_WINDOWS_FOLDERS = ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA")
_WINDOWS_PROGRAMS = (
    "Google/Chrome/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)


def find_chromium(settings: WebSettings) -> str | None:
    if settings.browser_path:
        return shutil.which(Path(settings.browser_path).expanduser())
    folders = filter(None, map(os.environ.get, _WINDOWS_FOLDERS))
    on_windows = [str(Path(folder, name)) for folder in folders for name in _WINDOWS_PROGRAMS]
    return next(filter(None, map(shutil.which, [*_COMMANDS, *on_windows])), None)


def why_unavailable(settings: WebSettings) -> tuple[str, str] | None:
    """Why the browser cannot be used, and the fix."""
    if not settings.browser:
        return "The browser is off", "set web.browser to true"
    if not installed("playwright"):
        return "The browser needs the browser extra", install_hint("browser")
    if find_chromium(settings):
        return None
    if settings.browser_path:
        return f"There is no program at {settings.browser_path}", "correct web.browser_path"
    return "Chromium was not found", "sudo apt-get install chromium, or set web.browser_path"
