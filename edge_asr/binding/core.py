"""The one import of the extension, and memory for it."""

from typing import Any

from ..errors import UsageError
from ._core import bound_feed, ffi, lib

__all__ = ["HOST_CPU", "Block", "bound_feed", "ffi", "lib"]

HOST_CPU: int = lib.easr_host_cpu()


class Block:
    """Zeroed, or a copy of some bytes. `pointer` is valid while this lives."""

    def __init__(self, content: int | bytes) -> None:
        self.size = content if isinstance(content, int) else len(content)
        try:
            self._owner = ffi.new("uint8_t[]", self.size + lib.EASR_ALIGNMENT)
        except MemoryError:
            raise UsageError(f"this needs {self.size >> 20} MB of memory, and there is not so much") from None
        self.pointer: Any = self._owner + -int(ffi.cast("uintptr_t", self._owner)) % lib.EASR_ALIGNMENT
        if isinstance(content, bytes):
            ffi.memmove(self.pointer, content, self.size)
