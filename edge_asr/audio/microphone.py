"""A microphone, through PortAudio."""

import queue
from collections.abc import Generator
from typing import Any

import numpy as np

from ..errors import AudioError
from .convert import RATE, Converter, Pcm
from .portaudio import load_sounddevice

BLOCK_SECONDS = 0.05
QUEUED_BLOCKS = 200


def _find(sounddevice: Any, device: str | None) -> dict[str, Any]:
    try:
        return dict(sounddevice.query_devices(int(device) if device and device.isdecimal() else device, "input"))
    except (ValueError, OverflowError, sounddevice.PortAudioError):
        names = [repr(found["name"]) for found in sounddevice.query_devices() if found["max_input_channels"]]
        if not names:
            raise AudioError(
                "no microphone was found: plug one in, close any program that holds it, or give a file"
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
    try:
        sounddevice.check_input_settings(samplerate=RATE, **layout)
        rate = RATE
    except sounddevice.PortAudioError:
        rate = found["default_samplerate"]
    converter = Converter(name, rate, channels, channel)
    blocks: queue.Queue[tuple[bytes, bool]] = queue.Queue(QUEUED_BLOCKS)
    dropped = False

    def take(data: Any, frames: int, time: Any, status: Any) -> None:
        nonlocal dropped
        if not (full := blocks.full()):
            blocks.put((bytes(data), dropped or status.input_overflow))
        dropped = full

    try:
        with sounddevice.RawInputStream(
            samplerate=rate, blocksize=round(rate * BLOCK_SECONDS), callback=take, **layout
        ):
            while True:
                data, after_gap = blocks.get(timeout=patience)
                if after_gap:
                    yield None
                yield converter.convert(np.frombuffer(data, np.float32).reshape(-1, channels))
    except sounddevice.PortAudioError as error:
        raise AudioError(f"cannot use {name} ({error.args[0]}); another program may be holding it") from None
    except queue.Empty:
        raise AudioError(f"{name} has stopped giving audio; it may be unplugged") from None
