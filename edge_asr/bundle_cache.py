"""Bundles, cached by a digest of all that they are made from."""

import hashlib
import logging
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from .binding.bundle import Bundle
from .config.file import Config, Recipe, parse_config
from .config.grammar import without_sensitivity
from .errors import BundleError
from .files import cache_folder, keep_bundle
from .model.folder import OWN_FILES, SHARED_FILES, model_file

SHOWN_NOTES = 5
COMPILER = ("compiler", "config", "graphs", "lang", "model")  # The folders whose code decides a bundle.

log = logging.getLogger(__name__)


def _digest(model: Path, source: str = "") -> str:
    compiler = sorted(path for part in COMPILER for path in (Path(__file__).parent / part).rglob("*.py"))
    digest = hashlib.sha256(source.encode())
    for path in [*(model_file(model, name) for name in OWN_FILES + SHARED_FILES), *compiler]:
        with path.open("rb") as file:  # In pieces, or a daemon's heap would keep the room that the dictionary took.
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.hexdigest()[:32]


def compile_here(recipe: Recipe) -> bytes:
    from .compiler.build import compile_recipe  # Running a compiled bundle must not load the compiler's libraries.
    from .compiler.earlier import Earlier

    log.info("compiling the sentences...")
    compiled = compile_recipe(recipe, Earlier(cache_folder() / "pieces", _digest(recipe.model)))
    notes = compiled.sentences.notes
    for note in notes[:SHOWN_NOTES]:
        log.warning("%s", note)
    if len(notes) > SHOWN_NOTES:
        log.warning("`edge-asr check` shows %d more of these", len(notes) - SHOWN_NOTES)
    return compiled.bundle


def recipe_of(config: Config) -> Recipe:
    """For a bundle: the sentences that it holds, with the default model."""
    if isinstance(config.source, Recipe):
        return config.source
    return recipe_of(parse_config(Bundle(config.source).source.encode(), str(config.source), Path()))


def open_bundle(config: Config, compiler: Callable[[Recipe], bytes] = compile_here) -> Bundle:
    if isinstance(config.source, Path):
        return Bundle(config.source, config.second_look_from)
    recipe = replace(config.source, grammar=without_sensitivity(config.source.grammar))
    cached = cache_folder() / f"{_digest(recipe.model, recipe.grammar.source)}.easr"
    with suppress(BundleError):
        return Bundle(cached, config.second_look_from)
    keep_bundle(cached, content := compiler(recipe))
    with suppress(BundleError):
        return Bundle(cached, config.second_look_from)
    return Bundle(content, config.second_look_from)
