"""A file, as the engine takes it."""

from collections.abc import Generator
from itertools import chain
from pathlib import Path

import numpy as np

from ..errors import AudioError
from .convert import Converter, Pcm
from .decoding import decode_file
from .pipe import read_pipe


def read_file(path: Path, channel: int | None = None) -> Generator[Pcm, None, None]:
    """`channel` is ignored where there is only one."""
    try:
        with path.open("rb") as file:
            if not file.seekable():
                yield from read_pipe(file, str(path), channel)
            elif path.stat().st_size:
                blocks = decode_file(file, str(path))
                for first in blocks:
                    converter = Converter(
                        str(path), first.rate, first.channels, channel if first.channels > 1 else None
                    )
                    frames = (np.asarray(block.frames).reshape(-1, block.channels) for block in chain([first], blocks))
                    yield from converter.convert_all(frames)
    except OSError as error:
        raise AudioError(f"cannot read {path}: {error.strerror}") from None
