"""A question's text, attachments and button, which waits for uploads that are under way."""

import json
from collections.abc import Iterable
from functools import partial
from typing import Any

import gradio as gr

from gaia_agent.agent.attachments import Attachment
from gaia_agent.errors import UsageError
from gaia_agent.ui.tabs.component import Trigger
from gaia_agent.ui.uploads import Uploads

_FAILED = "failed"  # in place of the keys
_WAITING = {"__type__": "update", "value": "Waiting for the upload…", "interactive": False}


class QuestionForm:
    def __init__(self, text: gr.Textbox, files: gr.File, button: gr.Button) -> None:
        self.text, self.files, self.button = text, files, button
        self.keys = gr.Textbox(visible=False)
        self._label = button.value
        self.submit: Trigger = partial(gr.on, [button.click, text.submit])

    def sending(self, trigger: Trigger) -> Trigger:
        """Fires after the trigger, once `keys` names the uploads."""
        show = f"() => gaiaUploads.isUploading() ? {json.dumps(_WAITING)} : {{__type__: 'update'}}"
        wait = f"async () => await gaiaUploads.settle() ? '' : '{_FAILED}'"
        # Only the uploads' keys go to the server: a call that names a path is refused.
        keys = "(files, failed) => failed || (files ?? []).map((file) => file.path).join(' ')"
        waited = trigger(None, None, self.button, js=show).then(None, None, self.keys, js=wait)
        return waited.then(None, [self.files, self.keys], self.keys, js=keys).then  # type: ignore[no-any-return]

    def enabled(self, is_enabled: bool) -> dict[str, Any]:
        return gr.update(value=self._label, interactive=is_enabled)


def attachments(uploads: Uploads, keys: str | None) -> list[Attachment]:
    if keys == _FAILED:
        raise UsageError("An upload failed, so the question was not sent. Attach the file again.")
    files = map(uploads.get, dict.fromkeys((keys or "").split()))
    return [Attachment(path, name, source=f"upload:{name}") for path, name in files]


def as_uploaded(uploads: Uploads, keys: Iterable[str]) -> list[dict[str, Any]] | None:
    """The value that a file input has after these uploads."""
    files = {key: uploads.get(key) for key in keys}
    return [
        {
            "path": key,
            "url": f"gradio_api/file={key}",
            "orig_name": name,
            "size": path.stat().st_size,
        }
        for key, (path, name) in files.items()
    ] or None
