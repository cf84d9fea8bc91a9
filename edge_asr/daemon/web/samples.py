"""Sample sentences for the built-in page. They are drawn from the compiler's graph, so each is one that it takes."""

import asyncio
from pathlib import Path

from ...binding.bundle import Bundle
from ...bundle_cache import recipe_of
from ...config.file import Recipe, parse_config
from ...errors import EdgeAsrError
from ..background import in_thread, spawn
from ..loading import Loaded
from ..worker import in_child

EACH = 3
ByIntent = dict[str, list[str]]


def _draw(source: str, model: Path | None) -> ByIntent:
    from ...compiler.sentences import read_sentences
    from ...diagnosis.sentence_text import samples_by_intent
    from ...model.loaded import Model

    recipe = recipe_of(parse_config(source.encode(), "the bundle's sentences", Path()))
    commands = read_sentences(recipe.grammar, Model.load(model or recipe.model)).commands
    return samples_by_intent(commands, recipe.grammar.intents, EACH)


class Samples:
    """Drawn only when a page asks, and once for each bundle."""

    def __init__(self) -> None:
        self._bundle: Bundle | None = None
        self._one_child = asyncio.Lock()

    async def _drawn(self, loaded: Loaded) -> ByIntent:
        model = loaded.config.source.model if isinstance(loaded.config.source, Recipe) else None
        try:
            async with self._one_child:
                return await in_thread(lambda: in_child(_draw, loaded.bundle.source, model))
        except EdgeAsrError:  # A bundle may run where there is no compiler. The page then shows the templates.
            return {}

    async def of(self, loaded: Loaded) -> ByIntent:
        if loaded.bundle is not self._bundle:
            self._bundle, self._drawing = loaded.bundle, spawn(self._drawn(loaded))
        return await asyncio.shield(self._drawing)
