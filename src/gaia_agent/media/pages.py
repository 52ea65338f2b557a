"""A document's page, or a slide, as a picture."""

import asyncio
import os
import shutil
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from gaia_agent.errors import ToolError

if TYPE_CHECKING:
    from PIL import Image

    from gaia_agent.readers.source import Source

_SIDE = 3500  # 300 dots an inch on A4, which leaves detail for a crop
_OFFICE_FOLDERS = (
    "/Applications/LibreOffice.app/Contents/MacOS",
    r"C:\Program Files\LibreOffice\program",
)
# Hidden slides are kept so that the numbers match those of `read`.
_SLIDES_TO_PDF = 'pdf:impress_pdf_Export:{"ExportHiddenSlides":{"type":"boolean","value":"true"}}'
# A document must not make LibreOffice run macros, or fetch what it links to.
_PROFILE = """<?xml version="1.0" encoding="UTF-8"?>
<oor:items xmlns:oor="http://openoffice.org/2001/registry">
<item oor:path="/org.openoffice.Office.Common/Security/Scripting">
<prop oor:name="BlockUntrustedRefererLinks"><value>true</value></prop>
<prop oor:name="DisableMacrosExecution"><value>true</value></prop>
</item></oor:items>
"""


def render_page(source: "Source") -> "Image.Image":
    """Runs in one of the readers' worker processes, since PDFium is not safe in threads."""
    import pypdfium2

    with pypdfium2.PdfDocument(source.path, password=source.password) as pdf:
        pdf.init_forms()
        number = source.pages[0]
        if not 1 <= number <= len(pdf):
            raise ToolError(f"{source.name} has no page {number}; the last is {len(pdf)}.")
        page = pdf[number - 1]
        image: Image.Image = page.render(scale=_SIDE / max(page.get_size())).to_pil()
        return image.convert("RGB")


def find_office() -> str | None:
    folders = os.pathsep.join([os.environ.get("PATH", ""), *_OFFICE_FOLDERS])
    return shutil.which("soffice", path=folders) or shutil.which("libreoffice")


async def to_pdf(office: str, path: Path, *, slides: bool) -> Path:
    """An office document as LibreOffice prints it, kept beside `path` for the next page."""
    pdf = path.with_name(f"{path.name}.printed.pdf")
    if pdf.exists():
        return pdf
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        profile = Path(scratch, "profile")
        (profile / "user").mkdir(parents=True)
        (profile / "user" / "registrymodifications.xcu").write_text(_PROFILE)
        process = await asyncio.create_subprocess_exec(
            office,
            f"-env:UserInstallation={profile.as_uri()}",
            *("--headless", "--norestore", "--convert-to", _SLIDES_TO_PDF if slides else "pdf"),
            *("--outdir", scratch, path),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.DEVNULL,
            stderr=asyncio.subprocess.DEVNULL,
        )
        try:
            await process.wait()
        except asyncio.CancelledError:
            _end(process.pid)
            raise
        if not (made := next(Path(scratch).glob("*.pdf"), None)):
            raise ToolError(f"LibreOffice could not draw {path.name}.")
        await asyncio.to_thread(shutil.move, made, pdf)
    return pdf


def _end(pid: int) -> None:
    """`soffice` only launches the program that does the work."""
    import psutil

    with suppress(psutil.Error):
        launcher = psutil.Process(pid)
        for process in [*launcher.children(recursive=True), launcher]:
            process.kill()
