"""What `decode` and `align` ask of any kind of acoustic model, and the search of many inputs on all cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Protocol, TypeVar

from ..errors import UsageError
from ..formats.lattice import Lattice
from ..formats.transcripts import Segment
from ..search.decoder import Decoder, Options
from ..search.decoding import Decoding, Distinct, Hypothesis, Step
from ..search.graph import Graph
from .inputs import Input
from .lattices import word_lattice

LATTICE_BEAM = 20
Item = TypeVar("Item")
Result = TypeVar("Result")


class System(Protocol):
    @property
    def takes_audio(self) -> bool: ...

    @property
    def search(self) -> dict[str, float]:
        """The fields of Options that suit it."""

    def decode(self, decoder: Decoder, item: Input) -> Decoding: ...

    def segments(self, found: Hypothesis, level: str) -> list[Segment]:
        """`level` is "words", "phones" or "states". States are numbered from 2, as in HTK."""


class GivenScores:
    """Another system's log likelihoods, which are the inputs."""

    takes_audio = False
    search: ClassVar[dict[str, float]] = {}

    def decode(self, decoder: Decoder, item: Input) -> Decoding:
        scores = item.features()
        assert scores
        return decoder.decode(scores.matrix)

    def segments(self, found: Hypothesis, level: str) -> list[Segment]:
        return found.words


def segment_of(text: str, steps: list[Step]) -> Segment:
    return Segment(text, steps[0].start, steps[-1].end, -sum(step.acoustic_cost for step in steps))


def nested(segments: list[Segment], *levels: list[Segment]) -> list[Segment]:
    """Each with the names of the larger ones that begin with it."""
    starts = [{larger.start: larger.text for larger in level} for level in levels]
    return [
        one._replace(above=tuple(names[one.start] for names in starts if one.start in names and one.start != one.end))
        for one in segments
    ]


class Alignment(NamedTuple):
    found: Hypothesis
    segments: list[Segment]
    misfit: str | None = None  # Why the text may not be what was said.


def whole_text(attempts: Iterable[Decoding], name: str, n_words: int) -> Hypothesis:
    """From the first search that reaches its end."""
    for decoding in attempts:
        if not decoding.partial:
            return decoding.best
    reached = len(decoding.best.words)
    raise UsageError(f"{name}: the text does not fit the audio, which ends after {reached} of its {n_words} words")


def in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Future[Result]]:
    """In order. Unlike a pool's own map, it does not read a whole archive first."""
    jobs, waiting = jobs or os.cpu_count() or 1, deque[Future[Result]]()
    pool = ThreadPoolExecutor(jobs)
    try:
        for item in items:
            waiting.append(pool.submit(work, item))
            if len(waiting) > 2 * jobs:
                yield waiting.popleft()
        yield from waiting
    finally:
        pool.shutdown(cancel_futures=True)


class Decoded(NamedTuple):
    item: Input
    decoding: Decoding
    found: list[Hypothesis]
    lattice: Lattice | None


@dataclass
class Batch:
    """Decodes an input when it is called, from any thread. `given` has fields of Options."""

    graph: Graph
    system: System
    given: dict[str, Any]
    count: int = 1
    distinct: Distinct | None = None
    lattices: bool = False
    with_inputs: bool = False  # Whether the lattices have the input label of each step.
    partial: bool = False  # Whether a path that reaches no final state is a result.

    def __post_init__(self) -> None:
        suited: dict[str, Any] = {"lattice_beam": LATTICE_BEAM, **self.system.search}
        suited["lattice_beam"] *= self.count > 1 or self.lattices
        self._options, self._own = Options(**suited | self.given), threading.local()
        self._distinct: Distinct = self.distinct or ("meaning" if self.graph.has_intents else "words")

    def __call__(self, item: Input) -> Decoded:
        if not hasattr(self._own, "decoder"):
            self._own.decoder = Decoder(self.graph, self._options)
        decoding = self.system.decode(self._own.decoder, item)
        if decoding.partial and not self.partial:
            return Decoded(item, decoding, [], None)
        lattice = word_lattice(decoding, item.name, with_inputs=self.with_inputs) if self.lattices else None
        return Decoded(item, decoding, decoding.nbest(self.count, self._distinct), lattice)
