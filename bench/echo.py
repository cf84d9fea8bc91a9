"""How well the daemon hears over its own speaker, in simulated rooms. Exits with 1 on a miss.

Each trial has a new room, and a canceller that knows nothing of it. The speaker distorts a little, is up to 0.3 s late,
and in every other trial has a clock of its own. At the microphone it is 10 dB above the talker.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
import soxr

from edge_asr import Recognizer, Wake
from edge_asr.binding import RATE
from edge_asr.binding.bundle import Bundle
from edge_asr.bundle_cache import open_bundle
from edge_asr.config.file import parse_config
from edge_asr.daemon.echo import Echo
from edge_asr.daemon.frames import Frame
from edge_asr.daemon.loading import stop_word
from edge_asr.daemon.playback import ALARM_AMPLITUDE, ALARM_HZ, STOP_SENSITIVITY
from edge_asr.daemon.playback_child import OPENED, PLAYED, tones

from .recordings import Audio
from .targets import report

ABOVE_THE_TALKER_DB = 10
TALKER_RMS, HISS_RMS = 0.02, 0.0004
BLOCK = RATE * 80 // 1000
AHEAD = RATE // 8  # By how much the daemon knows what the speaker is about to play.
VOICES = ("slt", "rms", "awb", "kal16")
PHRASES = ("computer", "hey kitchen", "okay jarvis")
REPLIES = (
    "The weather today is mostly cloudy, with a chance of rain in the afternoon and a high of nine near the coast.",
    "Your shopping list has milk, eggs, two loaves of bread, a bag of oranges and washing powder for the weekend.",
    "I turned on the lamp in the living room, and set the heating upstairs to twenty one degrees until half past ten.",
)
BAITS = ("{0}.", "Sorry. {0}, turn on the light.", "To wake me up, say {0}, and then a command.", "Hello. {0}. {0}.")


@cache
def spoken(text: str, voice: str, stretch: float = 1) -> Audio:
    with tempfile.NamedTemporaryFile(suffix=".wav") as file:
        subprocess.run(
            ["flite", "-voice", voice, "--setf", f"duration_stretch={stretch}", "-t", text, file.name], check=True
        )
        audio = soundfile.read(file.name)[0]
    return np.asarray(0.7 * audio / np.abs(audio).max())


@cache
def bundle_of(phrase: str) -> Bundle:
    return stop_word() if phrase == "stop" else open_bundle(parse_config(f"wake: {phrase}".encode(), "bench", Path()))


def _across_the_room(audio: Audio, rng: np.random.Generator, direct_db: float, rms: float) -> Audio:
    """`rms` is that of the parts within 20 dB of the loudest."""
    response = rng.normal(size=RATE // 2) * 10 ** (-3 * np.arange(RATE // 2) / RATE / rng.uniform(0.25, 0.6))
    response[:40] = 0
    response[0] = np.linalg.norm(response) * 10 ** (direct_db / 20)
    size = 1 << (len(audio) + len(response)).bit_length()
    arrived = np.fft.irfft(np.fft.rfft(audio, size) * np.fft.rfft(response, size))[: len(audio) + len(response)]
    power = np.square(arrived[: len(arrived) // 320 * 320]).reshape(-1, 320).mean(axis=1)
    return np.asarray(arrived * rms / np.sqrt(power[power > power.max() / 100].mean()))


def _pcm(audio: Audio) -> bytes:
    return bytes((audio.clip(-1, 1) * 32767).astype(np.int16).tobytes())


def wakes(phrase: str, played: Audio, said: Audio | None, seed: int, *, playing: bool = True) -> bool:
    """The speaker starts after a second, and the talker from 0.5 to 4 s later."""
    rng = np.random.default_rng(seed)
    drift, late, start = rng.uniform(-50e-6, 50e-6) * (seed % 2), rng.uniform(0.01, 0.3), 1 + rng.uniform(0.5, 4)
    loud = TALKER_RMS * 10 ** (ABOVE_THE_TALKER_DB / 20)
    echo = _across_the_room(
        soxr.resample(2 * np.tanh(played / 2), RATE, RATE * (1 + drift)), rng, rng.uniform(3, 15), loud
    )
    parts = [(1 + late, echo * playing)]
    parts += [] if said is None else [(start + late, _across_the_room(said, rng, rng.uniform(-3, 5), TALKER_RMS))]
    heard = rng.normal(0, HISS_RMS, round(parts[-1][0] * RATE) + len(parts[-1][1]) + RATE // 2)
    for at, part in parts:
        place = heard[round(at * RATE) :][: len(part)]
        place += part[: len(place)]
    listener = Recognizer(bundle_of(phrase), sensitivity=STOP_SENSITIVITY if phrase == "stop" else None)
    canceller, sent = Echo(), 0
    canceller.played(Frame(OPENED, time=1))
    for end in range(BLOCK, len(heard), BLOCK):
        due = max(end + AHEAD - RATE, 0)
        canceller.played(Frame(PLAYED, _pcm(played[sent:due] * playing).ljust(2 * (due - sent), b"\0")))
        sent = due
        events = listener.feed(canceller.removed(_pcm(heard[end - BLOCK : end]), end / RATE))
        if any(isinstance(one, Wake) and not canceller.holds(one.to_dict(), bundle_of(phrase)) for one in events):
            return True
    return False


def talkers(recordings: Path | None, count: int, phrases: tuple[str, ...]) -> Iterator[tuple[str, Audio]]:
    if not recordings:
        for number in range(count):
            phrase, voice = phrases[number % len(phrases)], VOICES[number // len(phrases) % len(VOICES)]
            yield (
                phrase,
                soxr.resample(spoken(phrase, voice, 0.9 + number % 5 / 12), RATE * (0.93 + number % 7 / 43), RATE),
            )
        return
    rows = [
        json.loads(line)
        for name in ("wake", "words")
        for line in (recordings / f"{name}.jsonl").read_text().splitlines()
    ]
    rows = [row for row in rows if ("stop" in row.values() if "stop" in phrases else "phrase" in row)]
    for row in rows[:: max(len(rows) // count, 1)]:
        audio = soundfile.read(recordings / row["file"])[0]
        loud = np.flatnonzero(np.abs(audio) > np.abs(audio).max() / 10)
        yield row.get("phrase", "stop"), audio[max(loud[0] - RATE // 5, 0) : loud[-1] + RATE // 5]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, nargs="?", help="real talkers; without it they are synthesised")
    parser.add_argument("--trials", type=int, default=120)
    options = parser.parse_args()
    replies = [spoken(text, voice) for text in REPLIES for voice in VOICES[:3]]
    alarm = np.tile(np.frombuffer(tones(ALARM_HZ, RATE, ALARM_AMPLITUDE), np.int16) / 32768, 5)

    def missed(phrases: tuple[str, ...], sounds: list[Audio], playing: bool = True) -> float:
        trials = enumerate(talkers(options.recordings, options.trials, phrases))
        heard = [wakes(phrase, sounds[n % len(sounds)], said, n, playing=playing) for n, (phrase, said) in trials]
        return 100 * heard.count(False) / len(heard)

    baits = [(one, spoken(text.format(one), voice)) for one in (*PHRASES, "stop") for text in BAITS for voice in VOICES]
    baits += [(phrase, reply) for phrase in (*PHRASES, "stop") for reply in replies]
    for name, phrases in (("wake phrases", PHRASES), ('"stop"', ("stop",))):
        print(f"% of {name} missed in the same rooms with no playback: {missed(phrases, replies, False):.1f}")
    print(f'% of "stop" missed over a reply: {missed(("stop",), replies):.1f}')
    print(f'% of "stop" missed over the alarm: {missed(("stop",), [alarm]):.1f}')
    return report(
        [
            ("% of wake phrases missed over a reply", missed(PHRASES, replies), 15),
            ("% of wake phrases missed over the alarm", missed(PHRASES, [alarm]), 15),
            (
                f"wakes by its own speech, of {len(baits)}",
                sum(wakes(*bait, None, n) for n, bait in enumerate(baits)),
                0,
            ),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
