"""What may keep a board from hearing, each with its fix."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..model.frontend import RATE

FRAME = RATE // 20
FAINTEST_DB = -50
LEAST_CONTRAST_DB = 12
LOUDEST_ROOM_DB = -35
MOST_CLIPPED = 0.002
MOST_LOAD = 0.5
MIXER = "in `alsamixer` (F6 chooses the card, F4 its inputs)"


class Finding(NamedTuple):
    check: str
    found: str
    fix: str | None = None  # None if all is well.


def permissions(devices: Path = Path("/dev/snd")) -> Finding:
    if barred := [path for path in sorted(devices.glob("pcmC*c")) if not os.access(path, os.R_OK | os.W_OK)]:
        return Finding(
            "permissions", f"this user may not open {barred[0]}", "run `sudo usermod -aG audio $USER`, and log in again"
        )
    return Finding("permissions", "no sound card is barred to this user")


def holders(proc: Path = Path("/proc")) -> Iterator[Finding]:
    """A sound server shares its card, so its holding one is no fault."""
    for status in sorted(proc.glob("asound/card*/pcm*c/sub*/status")):
        with suppress(OSError):
            if owner := re.search(r"owner_pid\s*:\s*(\d+)", status.read_text()):
                name = (proc / owner[1] / "comm").read_text().strip()
                shared = re.match("pipewire|pulseaudio|wireplumber|alsa-source|data-loop", name)
                fix = f"stop it: `kill {owner[1]}`, or `sudo systemctl stop edge-asr` if it is the daemon"
                found = f"{name} (process {owner[1]}) is recording from {status.parents[2].name}"
                yield Finding("busy", found, None if shared else fix)


def recording(pcm: NDArray[np.int16]) -> Iterator[Finding]:
    """Of a few seconds in which somebody spoke, and paused."""
    frames = pcm[: len(pcm) // FRAME * FRAME].reshape(-1, FRAME) / 32768
    if not frames.std(1).any():
        unmute = f"unmute it {MIXER}, or choose another from `edge-asr devices`"
        yield Finding("level", "the microphone gives no sound at all", unmute)
        return
    room, voice = np.percentile(20 * np.log10(frames.std(1) + 1e-6), [10, 97])
    faint, clipped = voice < FAINTEST_DB, np.mean(np.abs(frames) > 0.98)
    louder, softer = f"speak closer, or raise the capture level {MIXER}", f"lower the capture level {MIXER}"
    yield Finding("level", f"the loudest sound is at {voice:.0f} dBFS", louder if faint else None)
    yield Finding("clipping", f"{clipped:.1%} of the samples are clipped", softer if clipped > MOST_CLIPPED else None)
    fix = None
    if voice - room < LEAST_CONTRAST_DB and not faint:
        fix = "move the microphone nearer to you and away from fans, and switch its automatic gain off"
        fix = fix if room > LOUDEST_ROOM_DB else f"speak while it records; if you did, {fix}"
    yield Finding("noise", f"the room is at {room:.0f} dBFS, {voice - room:.0f} dB below that", fix)


def speed(load: float) -> Finding:
    fix = "use `model: en-us-small`, and check the power supply: a throttled board is slow"
    return Finding("speed", f"hearing commands takes {load:.1%} of one core", fix if load > MOST_LOAD else None)
