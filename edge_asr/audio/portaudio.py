"""PortAudio, loaded only when a device is wanted."""

from contextlib import suppress
from typing import Any

from ..errors import AudioError


def load_sounddevice() -> Any:
    try:
        import sounddevice
    except OSError:
        raise AudioError("sound devices need PortAudio; install it with: sudo apt install libportaudio2") from None
    return sounddevice


def rescan() -> None:
    """PortAudio lists the devices only as it starts, and a card may be back under another number."""
    with suppress(AudioError):
        sounddevice = load_sounddevice()
        sounddevice._terminate()
        sounddevice._initialize()
