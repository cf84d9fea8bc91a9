"""What passes between the daemon and its sound processes: a kind, a time on the monotonic clock, and some bytes."""

import struct
import sys
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    import asyncio

HEADER = struct.Struct("<cdI")


class Frame(NamedTuple):
    kind: bytes
    content: bytes = b""
    time: float = 0.0

    def packed(self) -> bytes:
        return HEADER.pack(self.kind, self.time, len(self.content)) + self.content

    def send(self) -> None:
        """From a child."""
        sys.stdout.buffer.write(self.packed())
        sys.stdout.buffer.flush()


async def receive(pipe: "asyncio.StreamReader") -> Frame:
    kind, time, size = HEADER.unpack(await pipe.readexactly(HEADER.size))
    return Frame(kind, await pipe.readexactly(size), time)
