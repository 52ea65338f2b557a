"""A short traceback: the code's own lines, without the libraries' or the kernel's."""

import errno
import traceback
from pathlib import Path

from .protocol import SandboxSpec

_FRAMES = 6
_LINE_CHARS = 200
_MESSAGE_CHARS = 2000


def describe(error: BaseException, spec: SandboxSpec, *, first_run: bool) -> str:
    frames = [each for each in traceback.extract_tb(error.__traceback__) if _is_own(each, spec)]
    lines = [
        f"  {each.filename}, line {each.lineno}, in {each.name}: {_cut(each.line, _LINE_CHARS)}"
        for each in frames
    ]
    if len(lines) > _FRAMES:
        lines[1 : 1 - _FRAMES] = [f"  ({len(lines) - _FRAMES} more calls)"]
    parts = ["Traceback:", *lines] if lines else []
    if not isinstance(error, KeyboardInterrupt) or not lines:
        parts.append(_message(error))
    if error.__cause__:
        parts.append(f"Caused by {_message(error.__cause__)}")
    return "\n".join([*parts, _hint(error, spec, first_run)]).rstrip()


def _is_own(frame: traceback.FrameSummary, spec: SandboxSpec) -> bool:
    name = frame.filename
    if name.startswith("<"):
        return name.startswith("<run ")
    # Compiled extensions have relative names too, but no source to show.
    relative = not Path(name).is_absolute() and bool(frame.line)
    return relative or name.startswith(spec["workspace"])


def _message(error: BaseException) -> str:
    return _cut("".join(traceback.format_exception_only(error)).rstrip(), _MESSAGE_CHARS)


def _cut(text: str | None, limit: int) -> str:
    text = text or ""
    return (
        text if len(text) <= limit else f"{text[:limit]}… ({len(text) - limit:,} more characters)"
    )


def _hint(error: BaseException, spec: SandboxSpec, first_run: bool) -> str:
    modules = {
        frame.f_globals.get("__name__") for frame, _ in traceback.walk_tb(error.__traceback__)
    }
    # A Manager needs a socket, and a Pool ends by a signal, which an older Landlock must refuse.
    unsupported = "multiprocessing.managers" in modules or (
        "multiprocessing.popen_fork" in modules and isinstance(error, PermissionError)
    )
    if spec["kind"] == "landlock" and unsupported:
        return "This does not work in this sandbox; use concurrent.futures.ProcessPoolExecutor."
    if spec["kind"] != "process" and modules & {"socket", "urllib.request", "requests.adapters"}:
        return "Code has no network. Fetch a page with the read tool."
    match error:
        case MemoryError():
            return f"Code may use {spec['memory_bytes'] >> 20} MB of memory (sandbox.memory_mb)."
        case OSError(errno=errno.EFBIG):
            return f"A file may hold {spec['file_bytes'] >> 20} MB (sandbox.file_mb)."
        case OSError(errno=errno.EACCES | errno.EROFS) if spec["kind"] != "process":
            return "Code can use only the files in its working folder."
        case FileNotFoundError():
            names = sorted(path.name for path in Path(spec["workspace"]).glob("*"))
            return f"In the working folder: {', '.join(names[:30]) or 'nothing'}."
        case ModuleNotFoundError():
            return "Packages cannot be installed; use another."
        case EOFError() if "reading a line" in str(error):
            return "There is no input; set sys.stdin = io.StringIO(...) first."
        case NameError() if first_run:
            return "This is a new interpreter, with no earlier variables or imports."
    return ""
