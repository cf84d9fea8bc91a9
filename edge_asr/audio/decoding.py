"""Any file that libsndfile reads, as it is stored. This needs no NumPy, since the daemon's speaker uses it."""

import io
import os
import threading
from collections.abc import Iterator
from contextlib import suppress
from typing import BinaryIO, NamedTuple

import soundfile

from ..errors import AudioError

BLOCK_FRAMES = 16384


class Decoded(NamedTuple):
    frames: "memoryview[float]"  # From -1 to 1, one for each channel in turn.
    channels: int
    rate: int


class _Piped(soundfile.SoundFile):  # type: ignore[misc]
    def seekable(self) -> bool:
        return False


def _pour(content: bytes, pipe: int) -> None:
    with suppress(BrokenPipeError), open(pipe, "wb") as end:
        end.write(content)


def _opened(file: BinaryIO) -> soundfile.SoundFile:
    """If it can seek, libsndfile guesses an MP3's length from the first frame and stops there, so it gets a pipe."""
    sound = soundfile.SoundFile(file if isinstance(file, io.BytesIO) else file.fileno(), closefd=False)
    if sound.format != "MP3":
        return sound
    sound.close()
    file.seek(0)
    content, (reading, writing) = file.read(), os.pipe()
    threading.Thread(target=_pour, args=[content, writing], daemon=True).start()
    return _Piped(reading)


def decode_file(file: BinaryIO, name: str) -> Iterator[Decoded]:
    try:
        with _opened(file) as sound:
            # Not sound.blocks(), which trusts the header's length and pads a file that was cut short.
            while count := sound.buffer_read_into(room := bytearray(4 * sound.channels * BLOCK_FRAMES), "float32"):
                yield Decoded(memoryview(room).cast("f")[: count * sound.channels], sound.channels, sound.samplerate)
    except soundfile.LibsndfileError as error:
        problem = error.error_string.rstrip(".")
        raise AudioError(f"cannot read {name} as audio ({problem}); WAV, FLAC, Ogg and MP3 work") from None
