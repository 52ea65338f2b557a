"""Plain text, YAML and source code, as they are."""

from gaia_agent.common.document import Part
from gaia_agent.readers.input_file import InputFile, Parsed, Unreadable
from gaia_agent.tabular.encoding import Decoded, declared_in_markup, decode


def read(source: InputFile) -> Parsed:
    decoded = text_of(source)
    return Parsed([Part("", decoded.text.rstrip())], decoded.notes)


def text_of(source: InputFile, *, markup: bool = False) -> Decoded:
    """`markup` is HTML or XML, which may name its own charset."""
    source.check_text_size(source.path.stat().st_size)
    data = source.path.read_bytes()
    decoded = decode(data, declared_in_markup(data) if markup else None)
    if not decoded.text or decoded.text.isspace():
        raise Unreadable("is empty: it holds only white space")
    return decoded
