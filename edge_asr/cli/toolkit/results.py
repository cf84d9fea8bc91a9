"""The results of many inputs, as rows and in each format that was asked for."""

import re
import sys
from argparse import Namespace
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from tqdm import tqdm

from ...errors import EdgeAsrError, UsageError
from ...formats import transcripts
from ...formats.kaldi_lattice import text_kaldi_lattice
from ...formats.lattice import Lattice
from ...formats.openfst import text_symbols
from ...formats.slf import text_slf
from ...formats.transcripts import Segment
from ...graphs.symbols import EPSILON
from ...search.decoding import Hypothesis
from ..output import BAD_INPUT, DONE, complain, output_file

KINDS = ("trn", "ctm", "mlf", "kaldi_lattices")
INPUTS, WORDS = ".inputs", ".words"  # What the names of a file's symbol tables end in.
Segments = Callable[[Hypothesis], list[Segment]]
Item = TypeVar("Item")


def for_each(items: Iterable[Item], act: Callable[[Item], None], total: int | None = None) -> int:
    """One bad input loses no other's result. A terminal gets a progress bar, once the work takes a while."""
    status = DONE
    with tqdm(items, total=total, disable=None, delay=0.5, leave=False, unit=" files", file=sys.stderr) as bar:
        for item in bar:
            bar.clear()
            try:
                act(item)
            except EdgeAsrError as error:
                complain(error)
                status = BAD_INPUT
    return status


def paths_in(options: Namespace, *outputs: str) -> list[object]:
    """All that the options name but those outputs, so that none of it is overwritten."""
    values = (value for key, value in vars(options).items() if key not in outputs)
    return [one for value in values for one in (value if isinstance(value, list) else [value])]


def beside(path: Path, suffix: str) -> Path:
    return path.with_name(path.name + suffix)


def in_folder(folder: Path, name: str, suffix: str) -> Path:
    """The folder is made if it is missing. The name may come from a file, and must not lead out of it."""
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise UsageError(f"cannot make the folder {folder}: {error.strerror}") from None
    return folder / (re.sub("[/\0]", "_", name) + suffix)


def segment_rows(segments: list[Segment]) -> list[dict[str, Any]]:
    return [
        {"text": one.text, "start": one.start, "end": one.end, "score": round(one.score or 0, 3)} for one in segments
    ]


def hypothesis_row(found: Hypothesis) -> dict[str, Any]:
    meaning = {} if found.intent is None else {"intent": found.intent, "slots": found.slots}
    costs = {name: round(getattr(found, name), 3) for name in ("cost", "acoustic_cost", "graph_cost")}
    return {"text": found.text, **meaning, **costs, "words": segment_rows(found.words)}


class Writers:
    """A file for which no input gave a result stays as it was."""

    def __init__(self, options: Namespace, stack: ExitStack, numbers: dict[str, int], inputs: Iterable[Path]) -> None:
        self._slf, self._inputs = getattr(options, "slf", None), [*inputs, *paths_in(options, *KINDS)]
        self.numbers, self.written = {EPSILON: 0, **numbers}, set[str]()
        self._files = {
            kind: stack.enter_context(output_file(path, self._inputs, partial(self.written.__contains__, kind)))
            for kind in KINDS
            if (path := getattr(options, kind, None))
        }

    def _write(self, kind: str, text: Callable[[], str]) -> None:
        if kind in self._files:
            head = f"{transcripts.MLF_HEADER}\n" * (kind == "mlf" and kind not in self.written)
            self._files[kind].write((head + text()).encode(errors="replace"))
            self.written.add(kind)

    def hypotheses(self, name: str, found: list[Hypothesis], segments: Segments = lambda one: one.words) -> None:
        """With none, the name is written all the same, so that scoring counts its words as lost."""
        self._write("trn", lambda: transcripts.text_trn(name, found[0].words if found else []))
        self._write("ctm", lambda: transcripts.text_ctm(name, segments(found[0]) if found else []))
        self._write("mlf", lambda: transcripts.text_mlf(name, map(segments, found)))

    def lattice(self, lattice: Lattice) -> None:
        self._write("kaldi_lattices", lambda: text_kaldi_lattice(lattice, self.numbers))
        if self._slf:
            with output_file(in_folder(self._slf, lattice.name, ".slf"), self._inputs) as file:
                file.write(text_slf(lattice).encode(errors="replace"))


@contextmanager
def writers(
    options: Namespace, inputs: Iterable[Path] = (), numbers: dict[str, int] | None = None
) -> Iterator[Writers]:
    """`numbers` has those of words that already have one."""
    with ExitStack() as stack:
        yield (opened := Writers(options, stack, numbers or {}, inputs))
        if "kaldi_lattices" in opened.written:
            with output_file(beside(options.kaldi_lattices, WORDS)) as file:
                file.write(text_symbols({number: word for word, number in opened.numbers.items()}).encode())
