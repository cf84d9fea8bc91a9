"""The pieces of the last large compile, so that replacing one list compiles only that list."""

import hashlib
import pickle
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

from ..errors import UsageError
from ..files import keep

Piece = TypeVar("Piece")


class Earlier:
    def __init__(self, path: Path | None = None, made_by: str = "") -> None:
        """`made_by` tells the model and the compiler from others. With no path, nothing is kept."""
        self._path, self._made_by = path, made_by
        self._old: dict[bytes, Any] = {}
        self._used: dict[bytes, Any] = {}

    def load(self) -> None:
        with suppress(OSError):
            content = self._path.read_bytes() if self._path else b""
            if content[:32] == self._seal(content[32:]):
                self._old = pickle.loads(content[32:])

    def _seal(self, content: bytes) -> bytes:
        return hashlib.sha256(self._made_by.encode() + content).digest()

    def piece(self, made_from: object, make: Callable[[], Piece]) -> Piece:
        """The `repr` of `made_from` must show all that the piece depends on."""
        key = hashlib.sha256(repr(made_from).encode()).digest()
        self._used[key] = self._old[key] if key in self._old else make()
        return cast(Piece, self._used[key])

    def keep(self) -> None:
        """A read-only system works without, so nothing is raised."""
        if self._path:
            with suppress(UsageError):
                keep(self._path, self._seal(content := pickle.dumps(self._used)) + content)
