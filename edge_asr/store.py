"""Bundles on disk: written whole, and cached by a digest of all that they are made from."""

import hashlib
import os
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .binding.bundle import Bundle
from .config.file import Config, Recipe
from .config.grammar import without_sensitivity
from .errors import BundleError
from .model.folder import FILES

CACHED_BUNDLES = 16


def write_bundle(path: Path, content: bytes) -> None:
    """By rename, since a running program may have the old file mapped."""
    partial = path.parent / f".{os.urandom(8).hex()}.partial"
    try:
        with partial.open("xb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())  # Boards lose power.
        partial.replace(path)
    except OSError as error:
        raise BundleError(f"cannot write {path}: {error.strerror}") from None
    finally:
        with suppress(OSError):
            partial.unlink()


def cache_folder() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "edge-asr"  # noqa: PTH111


def _digest(recipe: Recipe) -> str:
    package = Path(__file__).parent
    compiler = sorted(path for part in ("compiler", "config", "model") for path in (package / part).glob("*.py"))
    digest = hashlib.sha256(recipe.grammar.source.encode())
    for path in [*(recipe.model / name for name in FILES), *compiler]:
        with path.open("rb") as file:  # In pieces, or a daemon's heap would keep the room that the dictionary took.
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def _compile_here(recipe: Recipe) -> bytes:
    from .compiler.build import compile_recipe  # Running a compiled bundle must not load the compiler's libraries.

    return compile_recipe(recipe).bundle


def open_bundle(config: Config, compiler: Callable[[Recipe], bytes] = _compile_here) -> Bundle:
    if isinstance(config.source, Path):
        return Bundle(config.source)
    recipe = replace(config.source, grammar=without_sensitivity(config.source.grammar))
    cached = cache_folder() / f"{_digest(recipe)}.easr"
    with suppress(BundleError):
        return Bundle(cached)
    content = compiler(recipe)
    with suppress(OSError, BundleError):  # A read-only system works too, and only starts slower.
        cached.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        write_bundle(cached, content)
        for left_by_a_power_cut in cached.parent.glob(".*.partial"):
            if left_by_a_power_cut.stat().st_mtime < time.time() - 3600:
                left_by_a_power_cut.unlink()
        for old in sorted(cached.parent.glob("*.easr"), key=lambda path: path.stat().st_mtime)[:-CACHED_BUNDLES]:
            old.unlink()
        return Bundle(cached)
    return Bundle(content)
