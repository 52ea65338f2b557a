"""Opens, shows and searches a document as the `read` tool does."""

import asyncio

from gaia_agent.readers.search.searched_file import SearchedFile
from gaia_agent.readers.view import find as finding
from gaia_agent.readers.view import pages
from gaia_agent.tools.sources.documents import open_source


async def open_document(context, source):
    return await (await open_source(context, source)).whole()


def show(document, chars, page=None):
    return pages.show(document, chars, page).text


def find(document, text, chars, page=None):
    search = finding.find([SearchedFile(document)], text, chars, page and str(page))
    return asyncio.run(search).view.text
