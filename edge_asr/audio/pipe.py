"""A stream that cannot seek: WAV, whose length may be unknown, or raw 16 kHz s16le."""

import io
import struct
from collections.abc import Iterator
from typing import NamedTuple

import soundfile

from ..binding import RATE
from ..errors import AudioError
from .convert import Converter, Frames, Pcm

SUBTYPES = {
    (1, 8): "PCM_U8", (1, 16): "PCM_16", (1, 24): "PCM_24", (1, 32): "PCM_32",
    (3, 32): "FLOAT", (3, 64): "DOUBLE", (6, 8): "ALAW", (7, 8): "ULAW",
}  # fmt: skip
EXTENSIBLE = 0xFFFE
# Recorders that cannot go back to their header write 0 there, or a length of about 2 GB or more.
UNKNOWN_LENGTH = 0x7FFF0000
LONGEST_HEADER_CHUNK = 1 << 24


class Format(NamedTuple):
    rate: int = RATE
    channels: int = 1
    subtype: str = "PCM_16"
    frame_bytes: int = 2
    length: int | None = None


def _read_header(stream: io.BufferedReader, name: str) -> Format:
    found = None
    while len(header := stream.read(8)) == 8:
        kind, length = struct.unpack("<4sI", header)
        if kind == b"data" and found:
            return found._replace(length=length if 0 < length < UNKNOWN_LENGTH else None)
        if length > LONGEST_HEADER_CHUNK:
            break
        chunk = stream.read(length + length % 2)
        if kind == b"fmt " and len(chunk) >= 16:
            code, channels, rate, _, _, bits = struct.unpack_from("<HHIIHH", chunk)
            code = int.from_bytes(chunk[24:26], "little") if code == EXTENSIBLE else code
            if (code, bits) not in SUBTYPES:
                raise AudioError(f"{name} is a kind of WAV that cannot be piped; send plain PCM, or give it as a file")
            found = Format(rate, channels, SUBTYPES[code, bits], channels * bits // 8)
    raise AudioError(f"{name} has a damaged or incomplete WAV header")


def decode(data: bytes, form: Format) -> Frames:
    layout = {"samplerate": form.rate, "channels": form.channels, "subtype": form.subtype, "endian": "LITTLE"}
    frames: Frames = soundfile.read(io.BytesIO(data), dtype="float32", always_2d=True, format="RAW", **layout)[0]
    return frames


def _blocks(stream: io.BufferedReader, held: bytes, form: Format) -> Iterator[Frames]:
    left = form.length or 1 << 62
    while True:
        more = stream.read1(min(left, 1 << 16))  # Whatever has come, so that a live pipe has no delay.
        left, held = left - len(more), held + more
        if whole := len(held) - len(held) % form.frame_bytes:
            yield decode(held[:whole], form)
            held = held[whole:]
        if not more:
            return


def read_pipe(stream: io.BufferedReader, name: str, channel: int | None = None) -> Iterator[Pcm]:
    start, form = stream.read(12), Format()
    if start.startswith((b"fLaC", b"OggS", b"ID3\x03", b"ID3\x04")):
        raise AudioError(f"{name} is compressed, and a pipe takes WAV or raw 16 kHz s16le; give it as a file")
    if start.startswith(b"RIFF"):
        start, form = b"", _read_header(stream, name)
    converter = Converter(name, form.rate, form.channels, channel if form.channels > 1 else None)
    yield from converter.convert_all(_blocks(stream, start, form))
