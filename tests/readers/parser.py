"""Parses in this process, which is quicker than a worker and shows a reader's traceback."""

import tempfile
from pathlib import Path

from gaia_agent.common.document import Document
from gaia_agent.readers.dispatch import parse
from gaia_agent.readers.input_file import InputFile
from gaia_agent.settings import Settings


class Parser:
    def __init__(self, folder):
        self.folder = folder
        self.limits = Settings.load().readers

    def parse(self, name, content, *, password=None, url="", **limits):
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        path = folder / "file"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        source = InputFile(path, name, self.limits.model_copy(update=limits), folder, password, url)
        parsed = parse(source)
        if parsed.page_count > 1:
            source.pages = range(1, parsed.page_count + 1)
            return parse(source)
        return parsed

    def document(self, name, content, **options):
        p = self.parse(name, content, **options)
        return Document(name, p.kind, p.parts, p.notes, p.overview, p.unit)

    def text(self, name, content, **options):
        document = self.document(name, content, **options)
        return "\n".join([*document.notes, document.text])
