"""Where files are kept, and writing one whole or not at all."""

import os
import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import BinaryIO

from .errors import UsageError

CACHED_BUNDLES = 16


def shipped_model(name: str) -> Path:
    """The folders of models/ are installed as packages."""
    spec = find_spec(f"edge_asr.model.{name.replace('-', '_')}")
    assert spec and spec.origin
    return Path(spec.origin).parent


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "edge-asr"  # noqa: PTH111


@contextmanager
def replacing(path: Path, has_result: Callable[[], bool] = lambda: True) -> Iterator[BinaryIO]:
    """By rename, which also leaves the old file to a running program that has it mapped.

    The old file stays after an exception, or if `has_result` says no at the end. Its mode and links to it last.
    """
    target = Path(os.path.realpath(path))
    partial = target.parent / f".{os.urandom(8).hex()}.partial"
    try:
        with partial.open("xb") as file:
            with suppress(OSError):  # There may be no old file, or no modes, as on FAT.
                shutil.copymode(target, partial)
            yield file
            file.flush()
            os.fsync(file.fileno())  # Boards lose power.
        if has_result():
            partial.replace(target)
    except OSError as error:
        if isinstance(error, BrokenPipeError):
            raise
        raise UsageError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def keep(path: Path, content: bytes) -> None:
    """In one of our own folders, which is made if it is missing. Raises UsageError."""
    try:
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make {path.parent}: {error.strerror}") from None
    with replacing(path) as file:
        file.write(content)


def keep_bundle(cached: Path, content: bytes) -> None:
    """Writes it into the cache, and drops the oldest there. A read-only system works without, so nothing is raised."""
    with suppress(OSError, UsageError):
        keep(cached, content)
        for left_by_a_power_cut in cached.parent.glob(".*.partial"):
            if left_by_a_power_cut.stat().st_mtime < time.time() - 3600:
                left_by_a_power_cut.unlink()
        others = set(cached.parent.glob("*.easr")) - {cached}  # The clock may have gone back.
        for old in sorted(others, key=lambda path: path.stat().st_mtime)[: 1 - CACHED_BUNDLES]:
            old.unlink()
