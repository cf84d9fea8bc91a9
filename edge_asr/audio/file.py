"""Any file that libsndfile reads."""

from collections.abc import Generator, Iterator
from pathlib import Path

import soundfile

from ..errors import AudioError
from .convert import Converter, Frames, Pcm
from .pipe import read_pipe

BLOCK_FRAMES = 16384


def _blocks(sound: soundfile.SoundFile) -> Iterator[Frames]:
    # Not sound.blocks(), which trusts the header's length and pads a file that was cut short.
    while len(frames := sound.read(BLOCK_FRAMES, "float32", always_2d=True)):
        yield frames


def read_file(path: Path, channel: int | None = None) -> Generator[Pcm, None, None]:
    """`channel` is ignored where there is only one."""
    try:
        with path.open("rb") as file:
            if not file.seekable():
                yield from read_pipe(file, str(path), channel)
            elif path.stat().st_size:
                with soundfile.SoundFile(file.fileno(), closefd=False) as sound:
                    converter = Converter(
                        str(path), sound.samplerate, sound.channels, channel if sound.channels > 1 else None
                    )
                    yield from converter.convert_all(_blocks(sound))
    except OSError as error:
        raise AudioError(f"cannot read {path}: {error.strerror}") from None
    except soundfile.LibsndfileError as error:
        problem = error.error_string.rstrip(".")
        raise AudioError(f"cannot read {path} as audio ({problem}); WAV, FLAC, Ogg and MP3 work") from None
