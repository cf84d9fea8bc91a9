"""A checked bundle, used in place."""

import mmap
import zlib
from pathlib import Path
from typing import Any

from ..errors import BundleError
from .core import ffi, lib
from .memory import Block

CHECKSUM = slice(12, 16)  # Then comes the size, with which the checked bytes begin.
PROBLEMS = {
    lib.EASR_ERR_NOT_A_BUNDLE: "is not a bundle; make one with `edge-asr compile`",
    lib.EASR_ERR_VERSION: "is damaged, or was made by a newer version of edge-asr; upgrade, or compile it again",
    lib.EASR_ERR_CORRUPT: "is damaged or cut short; copy it or compile it again",
}


class Bundle:
    """Any number of recognisers may share one. The memory is released with the last reference."""

    def __init__(self, source: Path | bytes) -> None:
        self._memory: Any
        if isinstance(source, bytes):
            self._memory = Block(source)
            pointer, size, name = self._memory.pointer, len(source), "the bundle"
        else:
            pointer = self._memory = ffi.from_buffer(_map(source))
            size, name = len(pointer), str(source)
        self.handle = ffi.new("easr_bundle *")
        if status := lib.easr_bundle_open(self.handle, pointer, size):
            raise BundleError(f"{name} {PROBLEMS[status]}")
        self.size = size

    def name(self, table: int, number: int) -> str:
        return str(ffi.string(lib.easr_bundle_name(self.handle, table, number)).decode(errors="replace"))

    def section(self, kind: int) -> memoryview:
        """Valid while the bundle lives."""
        span = lib.easr_bundle_section(self.handle, kind)
        return memoryview(ffi.buffer(span.bytes, span.size)).toreadonly()

    def with_search(self, **changes: int) -> "Bundle":
        """A copy with other fields of easr_search_options for commands."""
        content = bytearray(ffi.buffer(self.handle.bytes, self.size))
        settings = lib.easr_bundle_settings(self.handle)
        with ffi.from_buffer("uint8_t[]", content) as start:
            copied = ffi.cast("easr_settings *", start + (ffi.cast("uint8_t *", settings) - self.handle.bytes))
            for name, value in changes.items():
                setattr(copied.command_search, name, value)
        end = int.from_bytes(content[CHECKSUM.stop :][:4], "little")
        content[CHECKSUM] = zlib.crc32(content[CHECKSUM.stop : end]).to_bytes(4, "little")
        return Bundle(bytes(content))

    def _names(self, table: int) -> list[str]:
        return [self.name(table, number) for number in range(lib.easr_bundle_count(self.handle, table))]

    @property
    def phrases(self) -> list[str]:
        return self._names(lib.EASR_NAMES_PHRASE)

    @property
    def intents(self) -> list[str]:
        return self._names(lib.EASR_NAMES_INTENT)

    @property
    def contexts(self) -> list[str]:
        return self._names(lib.EASR_NAMES_CONTEXT)

    @property
    def slots(self) -> list[str]:
        return self._names(lib.EASR_NAMES_SLOT)

    @property
    def values(self) -> list[str]:
        """Of slots, each as JSON."""
        return self._names(lib.EASR_NAMES_VALUE)

    @property
    def source(self) -> str:
        """The sentences that it was made from, as a configuration in JSON."""
        return "".join(self._names(lib.EASR_NAMES_SOURCE))


def _map(path: Path) -> mmap.mmap:
    try:
        with path.open("rb") as file:
            return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    except OSError as error:
        raise BundleError(f"cannot read {path}: {error.strerror}") from None
    except ValueError:
        raise BundleError(f"{path} is empty; copy it or compile it again") from None
