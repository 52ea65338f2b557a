"""What code prints, kept within a limit."""

import asyncio
import secrets


class Output:
    """Keeps the start and the end. The kernel closes each run's output with `mark`."""

    def __init__(self, limit: int) -> None:
        self.mark = f"\0{secrets.token_hex(8)}\0"
        self.complete = asyncio.Event()
        self._half = limit // 2
        self._kept = bytearray()
        self._dropped = 0

    def add(self, data: bytes) -> None:
        start = max(0, len(self._kept) - len(self.mark))
        self._kept += data
        if (place := self._kept.find(self.mark.encode(), start)) >= 0:
            del self._kept[place : place + len(self.mark)]
            self.complete.set()
        # The slack keeps a mark that has only half arrived from pushing output out.
        if (excess := len(self._kept) - 2 * self._half - len(self.mark)) > 0:
            del self._kept[self._half : self._half + excess]
            self._dropped += excess

    def take(self) -> str:
        if self._dropped:
            self._kept[self._half : self._half] = (
                f"\n[{self._dropped:,} bytes of output were dropped here (sandbox.output_kb); "
                "print less, or write to a file and read that]\n"
            ).encode()
        text = self._kept.decode(errors="replace").replace("\r\n", "\n")
        self._kept, self._dropped = bytearray(), 0
        self.complete.clear()
        return text
