"""Recordings and feature files, named one by one or in a list, and their texts."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from os.path import exists
from pathlib import Path

from ..errors import EdgeAsrError, UsageError
from ..formats.htk import STRING, Parameters
from ..formats.matrices import holds_matrices, read_matrices
from ..formats.reading import Line, lines, read_bytes
from ..formats.transcripts import name_key, read_transcripts

HTK_PART = re.compile(r"([^=]+)=(.+?)(?:\[(\d{1,9}),(\d{1,9})\])?")  # name=file[first frame,last frame]
KALDI_PLACE = re.compile(r"(.+):(\d{1,15})")  # archive:offset


@dataclass(frozen=True)
class Input:
    name: str
    path: Path
    offset: int | None = None
    frames: tuple[int, int] | None = None
    content: Parameters | EdgeAsrError | None = None  # None for audio, which is read only when it is needed.

    def features(self) -> Parameters | None:
        if isinstance(self.content, EdgeAsrError):
            raise self.content
        return self.content


def _listed(line: Line, folder: Path) -> Input:
    """A path; or Kaldi's key and path; or HCopy's source and target; or HTK's name for a part of a file."""

    def found(text: str) -> Path:
        return Path(text) if exists(text := text.strip('"')) else folder / text  # noqa: PTH110

    first, *others = STRING.findall(line.text)
    rest = line.text.removeprefix(first).strip()
    if exists(found(line.text)):  # noqa: PTH110
        return Input("", found(line.text))
    if line.text.endswith("|"):
        raise line.fault("a command is not run; run it, and list the file that it writes")
    if part := HTK_PART.fullmatch(line.text):
        return Input(Path(part[1]).stem, found(part[2]), None, (int(part[3]), int(part[4]) + 1) if part[3] else None)
    if not others or (len(others) == 1 and found(first).is_file()):
        return Input("", found(first))
    if place := KALDI_PLACE.fullmatch(rest):
        return Input(first, found(place[1]), int(place[2]))
    return Input(first, found(rest))


def named_inputs(paths: Iterable[Path], listing: Path | None = None) -> list[Input]:
    """One that no list names is named by its stem, and by as many of its folders as tell it from the others."""
    inputs: list[Input] = []
    for path, is_list in [*((path, path.suffix == ".scp") for path in paths), *[(listing, True)] * bool(listing)]:
        assert path
        rows = lines(read_bytes(path), str(path)) if is_list else None
        inputs += (
            (_listed(line, path.parent) for line in rows if not line.text.startswith("# "))
            if rows
            else [Input("", path)]
        )
    if not (inputs := list(dict.fromkeys(inputs))):
        raise UsageError("there are no inputs; name some files")
    parts = [
        (one.name,) if one.name or not one.path.name else one.path.absolute().with_suffix("").parts[1:]
        for one in inputs
    ]
    for depth in range(1, 1 + max(map(len, parts))):
        if len(set(names := ["-".join(own[-depth:]) for own in parts])) == len(inputs):
            return [replace(one, name=name) for one, name in zip(inputs, names, strict=True)]
    raise UsageError(f"two inputs would both be named '{Counter(parts).most_common(1)[0][0][-1]}'; rename one")


class Texts:
    """From a file of transcripts, or else from a .txt file beside each recording."""

    def __init__(self, path: Path | None) -> None:
        self._path, self._found = path, read_transcripts(path) if path else {}
        self._names = {name_key(name): name for name in self._found} | {name: name for name in self._found}

    def of(self, name: str, recording: Path) -> list[str]:
        if not self._path:
            beside = recording.with_suffix(".txt")
            return [word for line in lines(read_bytes(beside), str(beside)) for word in line.text.split()]
        if not (known := self._names.get(name) or self._names.get(name_key(name))):
            raise UsageError(f"{self._path} has no text for '{name}'")
        return [word.text for word in self._found[known][0]]


def _matrices(one: Input) -> Iterator[Input]:
    for key, found in read_matrices(one.path, one.offset):
        content = found._replace(matrix=found.matrix[slice(*one.frames)]) if one.frames else found
        yield replace(one, name=one.name if key == one.path.stem else key, content=content)


def opened(inputs: list[Input], *, only_matrices: bool = False) -> Iterator[Input]:
    """An archive gives each of its matrices."""
    for one in inputs:
        try:
            yield from _matrices(one) if only_matrices or one.offset is not None or holds_matrices(one.path) else [one]
        except EdgeAsrError as error:
            yield replace(one, content=error)
