"""A microphone, through PortAudio."""

import math
import queue
from collections.abc import Generator
from typing import Any

import numpy as np

from ..errors import AudioError
from .convert import Converter, Pcm
from .devices import NO_MICROPHONE
from .portaudio import load_sounddevice

BLOCK_SECONDS = 0.08
MOST_QUEUED = 125
# Waking threads and processes is most of the cost of a quiet room, so quiet blocks are passed on several at a time.
QUIET_BATCH = 6
PROMPT_BLOCKS = 30  # After a sound, long enough for any pause that ends a command.
FLOOR_RISE = 1.02


class _Inbox:
    """Filled by PortAudio's thread, which must never wait."""

    def __init__(self) -> None:
        self.batches: queue.Queue[tuple[bytes, bool]] = queue.Queue(MOST_QUEUED)  # With whether a gap precedes each.
        self._held: list[bytes] = []
        self._after_gap, self._prompt, self._floor = False, PROMPT_BLOCKS, math.inf

    def take(self, data: Any, frames: int, time: Any, status: Any) -> None:
        if status.input_overflow:
            self._held, self._after_gap = [], True
        self._held.append(bytes(data))
        samples = np.frombuffer(self._held[-1], np.float32)
        energy = float(samples.dot(samples)) + 1e-9
        self._floor = min(self._floor * FLOOR_RISE, energy)
        self._prompt = PROMPT_BLOCKS if energy > 2 * self._floor else max(self._prompt - 1, 0)
        if self._prompt or len(self._held) == QUIET_BATCH:
            if not (full := self.batches.full()):
                self.batches.put((b"".join(self._held), self._after_gap))
            self._held, self._after_gap = [], full


def _find(sounddevice: Any, device: str | None) -> dict[str, Any]:
    try:
        return dict(sounddevice.query_devices(int(device) if device and device.isdecimal() else device, "input"))
    except (ValueError, OverflowError, sounddevice.PortAudioError):
        names = [repr(found["name"]) for found in sounddevice.query_devices() if found["max_input_channels"]]
        if not names:
            raise AudioError(
                f"{NO_MICROPHONE}: plug one in, or give a file; `edge-asr doctor` looks for the cause"
            ) from None
        wanted = f"no single microphone matches {device!r}" if device else "there is no default microphone"
        raise AudioError(f"{wanted}; choose with --device from: {', '.join(names)}") from None


def read_microphone(
    device: str | None = None, channel: int | None = None, patience: float = 3
) -> Generator[Pcm | None, None, None]:
    """Blocks without end. None marks a place where audio was lost.

    An unplugged card only stops calling back, so `patience` seconds with no audio count as its loss.
    """
    sounddevice = load_sounddevice()
    found = _find(sounddevice, device)
    name = f"the microphone {found['name']!r}"
    channels = min(found["max_input_channels"], 2 if channel is None else channel + 1)
    layout = {"device": found["index"], "channels": channels, "dtype": "float32"}
    rate = found["default_samplerate"]  # Many refuse 16 kHz, and PortAudio prints errors when it is tried.
    converter = Converter(name, rate, channels, channel)
    inbox = _Inbox()
    try:
        with sounddevice.RawInputStream(
            samplerate=rate, blocksize=round(rate * BLOCK_SECONDS), callback=inbox.take, **layout
        ):
            while True:
                data, after_gap = inbox.batches.get(timeout=patience)
                if after_gap:
                    yield None
                yield converter.convert(np.frombuffer(data, np.float32).reshape(-1, channels))
    except sounddevice.PortAudioError as error:
        raise AudioError(f"cannot use {name} ({error.args[0]}); another program may be holding it") from None
    except queue.Empty:
        raise AudioError(f"{name} has stopped giving audio; it may be unplugged") from None
