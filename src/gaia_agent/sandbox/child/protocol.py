"""The protocol of host, supervisor and kernel. Each message is one line of JSON."""

from typing import TypedDict

# The first byte of a line to the supervisor.
TO_KERNEL, INTERRUPT, COMPILE = b">", b"!", b"+"

# The supervisor's exit codes, beside the kernel's own. A signal's number is added to the last.
OUT_OF_MEMORY, TOO_MANY_PROCESSES, SIGNALLED = 117, 118, 128

DOCUMENT_TABLE = "load_table:document"  # the call by which code asks for a document's table

PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".bmp", ".tif", ".tiff")


class SandboxSpec(TypedDict):
    """The first message, which the supervisor reads and passes on."""

    kind: str
    kernel: list[str]
    workspace: str
    scratch: str
    readable: list[str]
    packages: list[str]
    memory_bytes: int
    file_bytes: int
    processes: int


class Function(TypedDict):
    """A tool as code sees it."""

    name: str
    description: str
    parameters: list[str]
