"""PortAudio, loaded only when a device is wanted, and the microphones that it can open."""

import json
import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NamedTuple

from ..errors import AudioError

NO_MICROPHONE = "no microphone was found"


@contextmanager
def portaudio(device: str = "the sound devices") -> Iterator[Any]:
    """Gives the sounddevice module, and turns its errors into ours."""
    try:
        import sounddevice
    except OSError:
        raise AudioError("sound devices need PortAudio; install it with: sudo apt install libportaudio2") from None
    except Exception as error:  # It starts PortAudio as it is imported, so its own class cannot be named yet.
        raise AudioError(f"PortAudio cannot start ({error}); see that the sound server is running") from None
    try:
        yield sounddevice
    except sounddevice.PortAudioError as error:
        raise AudioError(f"cannot use {device} ({error.args[0]}); another program may be holding it") from None
    except UnicodeDecodeError:
        raise AudioError("a sound device has a name that is not UTF-8, so PortAudio cannot list them") from None


def rescan() -> None:
    """PortAudio lists the devices only as it starts, and a card may be back under another number."""
    with suppress(AudioError), portaudio() as sounddevice:
        with suppress(sounddevice.PortAudioError):  # The last start may have failed.
            sounddevice._terminate()
        sounddevice._initialize()


class Microphone(NamedTuple):
    name: str
    choice: str  # What selects it, and no other.
    channels: int
    rate: int
    default: bool

    @property
    def line(self) -> str:
        return f"audio: {{device: {json.dumps(self.choice, ensure_ascii=False)}}}"


def _choice(sounddevice: Any, name: str) -> str:
    """Without the card's number if that is enough, since the number can change at a reboot."""
    short = re.sub(r" \(hw:\d+,\d+\)$", "", name)
    with suppress(ValueError):
        if sounddevice.query_devices(short, "input")["name"] == name:
            return short
    return name


def microphones() -> list[Microphone]:
    found = []
    with portaudio() as sounddevice:
        for one in (one for one in sounddevice.query_devices() if one["max_input_channels"]):
            name, channels, rate = one["name"], one["max_input_channels"], round(one["default_samplerate"])
            default = one["index"] == sounddevice.default.device[0]
            found.append(Microphone(name, _choice(sounddevice, name), channels, rate, default))
    return found
