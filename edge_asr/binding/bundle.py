"""A checked bundle, and the second look that goes with it, used in place."""

import hashlib
import json
import mmap
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import BundleError, ModelError
from ..files import cache_folder, keep_bundle, shipped_model
from .core import Block, ffi, lib

BUNDLE_MAGIC = b"\x89EASR\r\n\x1a"
SECOND_LOOK = "second-look.bin"
CHECKSUM = slice(12, 16)  # Then comes the size, with which the checked bytes begin.
PROBLEMS = {
    lib.EASR_ERR_NOT_A_BUNDLE: "is not a bundle; make one with `edge-asr compile`",
    lib.EASR_ERR_VERSION: "is damaged, or was made by a newer version of edge-asr; upgrade, or compile it again",
    lib.EASR_ERR_CORRUPT: "is damaged or cut short; copy it or compile it again",
}

# Each setting's field of easr_search_options, and its unit.
SEARCH_FIELDS = {
    "beam": ("beam", lib.EASR_NAT),
    "grammar_scale": ("grammar_scale_q8", 256),
    "word_penalty": ("word_penalty", lib.EASR_NAT),
}
COST_HEADER_BYTES = 24

_mapped_looks: list[mmap.mmap] = []


class Bundle:
    """Any number of recognisers may share one. The memory is released with the last reference."""

    def __init__(self, source: str | os.PathLike[str] | bytes, second_look: Path | bool = True) -> None:
        """`second_look` may name a model's folder that has one, in place of the default model's."""
        self.second_look = second_look
        content, name = (source, "the bundle") if isinstance(source, bytes) else (_unchanging(Path(source)), source)
        self._memory: Any = Block(content) if isinstance(content, bytes) else ffi.from_buffer(content)
        pointer, size = self._memory.pointer if isinstance(content, bytes) else self._memory, len(content)
        self.handle = ffi.new("easr_bundle *")
        if status := lib.easr_bundle_open(self.handle, pointer, size):
            raise BundleError(f"{name} {PROBLEMS[status]}")
        self.size = size

    def open_second_look(self) -> tuple[Any, Any] | None:
        """An easr_second_look and its memory. None if it is missing, not wanted, or does not suit the model."""
        if not self.second_look or not self.section(lib.EASR_SECTION_SECOND_LOOK):
            return None
        folders = [shipped_model("en-us")] if self.second_look is True else [self.second_look, shipped_model("en-us")]
        paths = (path for folder in folders if (path := folder / SECOND_LOOK).exists())
        looks = (_second_look(path, path.stat().st_mtime_ns) for path in paths)
        return next((look for look in looks if lib.easr_second_look_size(look[0], self.handle)), None)

    def name(self, table: int, number: int) -> str:
        return str(ffi.string(lib.easr_bundle_name(self.handle, table, number)).decode(errors="replace"))

    def section(self, kind: int) -> memoryview:
        """Valid while the bundle lives."""
        span = lib.easr_bundle_section(self.handle, kind)
        return memoryview(ffi.buffer(span.bytes, span.size) if span.size else b"").toreadonly()

    def sections(self) -> list[bytes]:
        return [bytes(self.section(kind)) for kind in range(lib.EASR_SECTIONS)]

    def with_search_setting(self, name: str, value: float) -> "Bundle":
        """A copy with one of `search_settings` changed."""
        content, (field, unit) = bytearray(ffi.buffer(self.handle.bytes, self.size)), SEARCH_FIELDS[name]
        with ffi.from_buffer("uint8_t[]", content) as start:
            copied = ffi.cast("easr_settings *", start + (ffi.cast("uint8_t *", self._settings) - self.handle.bytes))
            setattr(copied.command_search, field, round(unit * value))
        end = int.from_bytes(content[CHECKSUM.stop :][:4], "little")
        content[CHECKSUM] = zlib.crc32(content[CHECKSUM.stop : end]).to_bytes(4, "little")
        return Bundle(bytes(content), self.second_look)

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
        return "".join(self._names(lib.EASR_NAMES_SOURCE)[:1])

    @cached_property
    def notes(self) -> dict[str, Any]:
        """What the compiler noted of the model, and of how the sentences are written. The first release noted none."""
        empty = {"language": "en", "intents": {}, "values": {}, "secret_words": [], "secret_slots": []}
        noted = lib.easr_bundle_count(self.handle, lib.EASR_NAMES_SOURCE) > 1
        return empty | (json.loads(self.name(lib.EASR_NAMES_SOURCE, 1)) if noted else {})

    # For those who search it themselves, or tune it

    def word(self, number: int) -> str:
        return self.name(lib.EASR_NAMES_WORD, number)

    @property
    def command_graph(self) -> memoryview:
        return self.section(lib.EASR_SECTION_COMMAND_GRAPH)

    @property
    def state_ends(self) -> list[int]:
        """Of each phone state's run of units."""
        return self.section(lib.EASR_SECTION_COSTS)[COST_HEADER_BYTES:].cast("H").tolist()

    @property
    def _settings(self) -> Any:
        return lib.easr_bundle_settings(self.handle)

    @property
    def default_sensitivity(self) -> float:
        return float(self._settings.sensitivity / lib.EASR_ONE)

    @property
    def search_settings(self) -> dict[str, float]:
        """For commands, as a configuration's `search` gives them."""
        options = self._settings.command_search
        return {name: getattr(options, field) / unit for name, (field, unit) in SEARCH_FIELDS.items()}

    def judge_weight(self, test: int, measure: int) -> float:
        """For commands."""
        return float(self._settings.command_judge.weights_q12[test][measure] / 4096)


@contextmanager
def _opened(path: Path) -> Iterator[BinaryIO]:
    try:
        with path.open("rb") as file:
            if not os.fstat(file.fileno()).st_size:
                raise BundleError(f"{path} is empty; copy it or compile it again")
            yield file
    except OSError as error:
        raise BundleError(f"cannot read {path}: {error.strerror}") from None


def _map(path: Path) -> mmap.mmap:
    with _opened(path) as file:
        return mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)


def _map_holding(path: Path, content: bytes) -> mmap.mmap | None:
    with suppress(BundleError):
        if len(mapped := _map(path)) == len(content) and content.startswith(mapped):  # It compares in place.
            return mapped
    return None


def _unchanging(path: Path) -> mmap.mmap | bytes:
    """People deploy with `cp`, which would pull a mapped file from under the engine. So a copy in the cache is mapped,
    which processes share, and which is only ever replaced by rename."""
    if path.parent == cache_folder():
        return _map(path)
    with _opened(path) as file:
        if (start := os.pread(file.fileno(), len(BUNDLE_MAGIC), 0)) != BUNDLE_MAGIC:
            return start
        content = file.read()
    copy = cache_folder() / f"{hashlib.sha256(content).hexdigest()[:32]}.easr"
    if mapped := _map_holding(copy, content):
        return mapped
    keep_bundle(copy, content)
    return _map_holding(copy, content) or content


@cache
def _second_look(path: Path, _written: int) -> tuple[Any, Any]:
    """Its handle, and the memory that must outlive that."""
    mapped = _map(path)
    handle, memory = ffi.new("easr_second_look *"), ffi.from_buffer(mapped)
    if lib.easr_second_look_open(handle, memory, len(memory)):
        raise ModelError(f"{path} is damaged, or of a newer version; install it again, or set `second_look: false`")
    _mapped_looks.append(mapped)
    rest_second_looks()  # Checking read all of it.
    return handle, memory


def rest_second_looks() -> None:
    """They may not be needed for hours. Their pages come back from the system's cache as they are read."""
    for mapped in _mapped_looks:
        mapped.madvise(mmap.MADV_DONTNEED)
