"""The unpacked size of an xz file, from its indexes, without unpacking it."""

from pathlib import Path

_EDGE_BYTES = 12  # of a stream's header, and of its footer
_MAX_INDEX_BYTES = 2**22


def stated_size(path: Path) -> int:
    """The sum over its streams, as far back as their indexes can be read."""
    total, end = 0, path.stat().st_size
    with path.open("rb") as file:
        while end > 2 * _EDGE_BYTES:
            file.seek(max(end - 4096, 0))
            tail = file.read(min(end, 4096))
            end -= len(tail) - len(tail := tail.rstrip(b"\0"))  # padding between streams
            size = (int.from_bytes(tail[-8:-4], "little") + 1) * 4
            if not tail.endswith(b"YZ") or size > min(end - _EDGE_BYTES, _MAX_INDEX_BYTES):
                break
            file.seek(end - _EDGE_BYTES - size)
            index = file.read(size)
            blocks, position = variable_integer(index, 1)
            for _ in range(min(blocks, size)):
                packed, position = variable_integer(index, position)
                unpacked, position = variable_integer(index, position)
                total += unpacked
                end -= (packed + 3) // 4 * 4
            end -= size + 2 * _EDGE_BYTES
    return total


def variable_integer(data: bytes, position: int) -> tuple[int, int]:
    """A number stored seven bits to a byte (LEB128), and the position after it."""
    number = shift = 0
    for byte in data[position : position + 9]:
        number, shift, position = number | (byte & 0x7F) << shift, shift + 7, position + 1
        if byte < 0x80:
            break
    return number, position
