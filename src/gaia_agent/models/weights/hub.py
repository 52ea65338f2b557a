"""One repository on the Hugging Face hub, with progress as events and failures in a few words."""

import errno
from collections.abc import Callable
from pathlib import Path, PurePosixPath
from typing import Any

from gaia_agent.events import Progress
from gaia_agent.settings.sections.embedded import WeightsSettings

_WORTH_A_BAR = 1_000_000


class Unavailable(Exception):
    """A model is not available at the moment."""


class HubRefused(Unavailable):
    """The hub refused the download, so it is not worth retrying soon."""


class Repository:
    def __init__(self, settings: WeightsSettings, name: str) -> None:
        self.settings, self.name = settings, name
        # None lets the hub's client use a saved login, and False sends no token.
        token = settings.token
        self._token: str | bool | None = token.get_secret_value() if token else None
        self._revision: str | None = None
        self._offline = False

    def listing(self) -> list[str]:
        """Its files' names; without a connection, those that are in the hub's cache."""
        from huggingface_hub import HfApi

        try:
            info = HfApi(self.settings.hub_url).model_info(
                self.name, token=self._token, timeout=self.settings.timeout_seconds
            )
        except Exception as error:
            if _status(error) == 401 and self._token is not False:
                self._token = False  # an expired token must not bar a public model
                return self.listing()
            if cached := self._list_cached():
                self._offline = True
                return cached
            raise _explain_error(error) from None
        return [file.rfilename for file in info.siblings or []]

    def download(self, names: list[str], report: Callable[[Progress], None]) -> Path:
        """Returns the folder that holds them. `report` may raise to stop the download."""
        from huggingface_hub import hf_hub_download

        for name in names:
            try:
                path = hf_hub_download(
                    self.name,
                    name,
                    revision=self._revision,
                    endpoint=self.settings.hub_url,
                    token=self._token,
                    local_files_only=self._offline,
                    tqdm_class=_bar(f"Downloading {self.name} ({name})", report),
                )
            except Exception as error:
                raise _explain_error(error) from None
            folder = Path(path).parents[len(PurePosixPath(name).parts) - 1]
            self._revision = folder.name  # all files come from one commit
        return folder

    def _list_cached(self) -> list[str]:
        from huggingface_hub import snapshot_download

        try:
            folder = Path(snapshot_download(self.name, local_files_only=True))
        except (OSError, ValueError):
            return []
        return [file.relative_to(folder).as_posix() for file in folder.rglob("*") if file.is_file()]


def _bar(label: str, report: Callable[[Progress], None]) -> Any:
    from tqdm import tqdm

    class Bar(tqdm):  # type: ignore[misc]
        monitor_interval = 0
        arrived = written = 0
        n: int

        def __init__(self, total: int | None = None, initial: int = 0, **_: object) -> None:
            super().__init__(total=total, disable=True)
            self.update(initial)

        def update(self, n: int = 1) -> None:
            self.written += n
            self._show()

        def update_transfer(self, n: int = 1) -> None:
            """Xet downloads count what has arrived long before it is written."""
            self.arrived += n
            self._show()

        def set_transfer_postfix_str(self, *_: object, **__: object) -> None:
            pass

        def _show(self) -> None:
            if self.total and self.total >= _WORTH_A_BAR and self.n < self.total:
                self.n = max(self.written, min(self.arrived, self.total - 1))
                report(Progress(label=label, done=self.n, total=self.total, unit="bytes"))

    return Bar


def _status(error: BaseException | None) -> int | None:
    """The hub's client wraps some refusals in an error about its cache."""
    if error is None:
        return None
    response = getattr(error, "response", None)
    return getattr(response, "status_code", None) or _status(error.__cause__)


def _explain_error(error: Exception) -> Unavailable:
    status = _status(error)
    if status in (401, 403, 404):
        return HubRefused(f"the hub answered {status}: it is missing, gated or blocked")
    if status:
        return Unavailable(f"the hub answered {status}")
    if isinstance(error, OSError) and (error.filename or error.errno == errno.ENOSPC):
        return Unavailable(f"the hub's cache cannot be written: {error}; HF_HOME moves it")
    return Unavailable(f"the download failed with {type(error).__name__}")
