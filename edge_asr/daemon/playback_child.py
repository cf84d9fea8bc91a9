"""Plays the sounds that come on standard input. A speaker can hang, and a process can be killed.

usage: python -m edge_asr.daemon.playback_child [DEVICE]
"""

import io
import math
import os
import select
import sys
import time
from array import array
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from ..audio.channels import check_layout
from ..audio.devices import portaudio, rescan
from ..binding.capture import Resampler, mixed
from ..errors import AudioError
from .footprint import spare_a_sound_process
from .frames import HEADER, Frame

FILE, CHIME = b"f", b"c"  # Each begins a sound, and gets one DONE, which holds any error.
STOP, VOLUME = b"x", b"v"
DONE, OPENED, PLAYED = b"d", b"o", b"a"  # PLAYED is 16 kHz audio, unbroken since the time of OPENED.

# Pure notes, which are no words to the model, so a person may speak over a chime.
NOTES_HZ = {"wake": (1319, 1760), "success": (1047, 1319, 1568), "refusal": (880, 659)}
NOTE_SECONDS = 0.07
AMPLITUDE = 6000
BLOCK_SECONDS = 0.04
LATENCY_SECONDS = 0.12
# An open speaker keeps its delay to the microphone, so what the echo canceller has learnt holds for the next sound.
LINGER_SECONDS = 10


def tones(notes_hz: tuple[int, ...], rate: int, amplitude: float = AMPLITUDE) -> bytes:
    length = int(NOTE_SECONDS * rate)
    swell = [amplitude * math.sin(math.pi * n / length) for n in range(length)]
    notes = (round(swell[n] * math.sin(2 * math.pi * hertz * n / rate)) for hertz in notes_hz for n in range(length))
    return array("h", notes).tobytes()


def _read(size: int) -> bytes:
    content = bytearray()
    while len(content) < size:
        if not (more := os.read(0, size - len(content))):
            raise EOFError
        content += more
    return bytes(content)


def _receive(patience: float | None) -> Frame | None:
    if not select.select([0], [], [], patience)[0]:
        return None
    kind, _, size = HEADER.unpack(_read(HEADER.size))
    return Frame(kind, _read(size))


class _Output:
    """An open speaker."""

    def __init__(self, stream: Any) -> None:
        self._stream, self.rate = stream, int(stream.samplerate)
        self.silence = bytes(2 * int(BLOCK_SECONDS * self.rate))
        self._written_until = time.monotonic()
        self.copier: Resampler | None = None  # Of what is played, for the echo canceller.

    def report_from_now(self) -> None:
        if not self.copier:
            self.copier = Resampler(self.rate)
            Frame(OPENED, time=self._written_until).send()

    @property
    def ahead(self) -> float:
        return self._written_until - time.monotonic()

    def write(self, samples: bytes) -> None:
        time.sleep(max(self.ahead - 2 * LATENCY_SECONDS, 0))  # Some devices take audio at any speed.
        if self._stream.write(samples) or self.ahead < -LATENCY_SECONDS:  # It ran dry, so all that follows is later.
            self._written_until = time.monotonic()
            if self.copier:
                self.copier = None
                self.report_from_now()
        self._written_until += len(samples) / 2 / self.rate
        if self.copier:
            Frame(PLAYED, self.copier.convert(samples)).send()


class _Player:
    def __init__(self) -> None:
        self._volume = 1.0

    def take(self, patience: float | None) -> Frame | None:
        """The next frame that begins or stops a sound."""
        while frame := _receive(patience):
            if frame.kind != VOLUME:
                return frame
            self._volume = float(frame.content) ** 2  # So that a slider's steps sound even.
        return None

    def _blocks(self, sound: Frame, output: _Output) -> Iterator[bytes]:
        if sound.kind == CHIME:
            yield tones(NOTES_HZ[sound.content.decode()], output.rate, AMPLITUDE * self._volume)
            return
        from ..audio.decoding import decode_file  # Chimes alone need no codecs.

        output.report_from_now()
        resampler = None
        for frames, channels, rate in decode_file(io.BytesIO(sound.content), "the sound"):
            check_layout("the sound", rate, channels)
            resampler = resampler or Resampler(rate, output.rate)
            for at in range(0, len(frames), size := int(BLOCK_SECONDS * rate) * channels):
                yield resampler.convert(mixed(frames[at : at + size], channels, self._volume))
        if resampler:
            yield resampler.finish()

    def play(self, sound: Frame, output: _Output) -> None:
        for block in self._blocks(sound, output):
            output.write(block)
            if self.take(0):
                return
        for _ in range(round(output.ahead / BLOCK_SECONDS)):  # Until the last of it has come out.
            output.write(output.silence)

    def linger(self, output: _Output) -> Frame | None:
        """The next sound, if it comes soon."""
        for _ in range(round(LINGER_SECONDS / BLOCK_SECONDS) * bool(output.copier)):
            if (frame := self.take(0)) and frame.kind != STOP:
                return frame
            output.write(output.silence)
        return None


def _main(device: str | None = None) -> None:
    player = _Player()
    with suppress(AudioError), portaudio():
        pass  # Loading it now makes the first sound prompt.
    while sound := player.take(None):
        if sound.kind == STOP:
            continue
        try:
            layout = {"device": device, "channels": 1, "dtype": "int16", "latency": LATENCY_SECONDS}
            with portaudio("the speaker") as sounddevice, sounddevice.RawOutputStream(**layout) as stream:
                output = _Output(stream)
                while sound:
                    player.play(sound, output)
                    sound = None
                    Frame(DONE).send()
                    sound = player.linger(output)
        except (AudioError, ValueError) as error:  # The second is for a name that matches no device.
            if sound:
                Frame(DONE, str(error).encode()).send()
            rescan()


if __name__ == "__main__":
    spare_a_sound_process()
    with suppress(EOFError, BrokenPipeError):
        _main(*sys.argv[1:])
    os._exit(0)
