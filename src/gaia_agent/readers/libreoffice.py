"""Converts files with LibreOffice, where it is installed: above all old Word and PowerPoint."""

import asyncio
import os
import shutil
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path

from gaia_agent.readers.input_file import InputFile, Unreadable

# What each kind becomes, and the part of LibreOffice that does it.
MODERN = {"doc": ("docx", "writer"), "ppt": ("pptx", "impress")}
_USUAL_PLACES = (
    "soffice",
    "libreoffice",
    "/Applications/LibreOffice.app/Contents/MacOS/soffice",
    r"C:\Program Files\LibreOffice\program\soffice.exe",
)
_RESTART = 81  # its exit code once it has set up a new profile
# It runs no macro, follows no link, and computes every formula anew.
_SETTINGS = """<?xml version="1.0"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
</item><item oor:path="/org.openoffice.Office.Calc/Content/Update">
<prop oor:name="Link"><value>1</value></prop>
</item><item oor:path="/org.openoffice.Office.Calc/Formula/Load">
<prop oor:name="OOXMLRecalcMode"><value>0</value></prop>
<prop oor:name="ODFRecalcMode"><value>0</value></prop>
</item></oor:items>"""


async def to_modern_format(source: InputFile, kind: str, seconds: float) -> Path:
    """An old file in today's format, inside `source.scratch`."""
    target, component = MODERN[kind]
    if not (program := find_program(source.settings.libreoffice)):
        raise Unreadable(
            f"is an old {kind} file, which needs LibreOffice: sudo apt-get install "
            f"libreoffice-{component} (macOS: brew install --cask libreoffice; "
            "Windows: winget install TheDocumentFoundation.LibreOffice)"
        )
    try:
        async with asyncio.timeout(seconds):
            converted = await convert(program, source.path, kind, target, source.scratch)
    except TimeoutError:
        raise Unreadable(f"took over {seconds:g} s to convert; raise limits.tool_seconds") from None
    if not converted:
        raise Unreadable(
            f"could not be converted: it is encrypted or damaged, "
            f"or libreoffice-{component} is missing"
        )
    return converted


async def recalculate(source: InputFile, kind: str, target: str, seconds: float) -> Path | None:
    """A workbook as xlsx or html, with its formulas computed; None if not done in time."""
    if program := find_program(source.settings.libreoffice):
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return await convert(program, source.path, kind, target, source.scratch)
    return None


def find_program(chosen: str | None) -> str | None:
    found = next(filter(None, map(shutil.which, [chosen] if chosen else _USUAL_PLACES)), None)
    # `soffice` is a launcher; killing it would leave the program itself running.
    return found and (shutil.which(str(Path(found).resolve().with_name("soffice.bin"))) or found)


async def convert(program: str, path: Path, kind: str, target: str, scratch: Path) -> Path | None:
    """`target` is as for `--convert-to`. It writes only in `scratch`, and ends when cancelled."""
    folder = Path(tempfile.mkdtemp(prefix="libreoffice", dir=scratch))
    (folder / "user").mkdir()
    (folder / "user" / "registrymodifications.xcu").write_text(_SETTINGS)
    original = folder / f"file.{kind}"
    await asyncio.to_thread(shutil.copyfile, path, original)
    command = [program, f"-env:UserInstallation={folder.as_uri()}", "--headless", "--norestore"]
    command += ["--convert-to", target, "--outdir", str(folder / "out"), str(original)]
    while await _run(command, folder) == _RESTART:
        pass
    return next(folder.glob("out/file.*"), None)


async def _run(command: list[str], folder: Path) -> int:
    quiet = subprocess.DEVNULL
    environment = os.environ | {"TMPDIR": str(folder)}
    process = subprocess.Popen(command, stdin=quiet, stdout=quiet, stderr=quiet, env=environment)  # noqa: ASYNC220
    try:
        return await asyncio.to_thread(process.wait)
    finally:
        process.kill()
        process.wait()
