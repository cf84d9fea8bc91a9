"""The engine, run on labelled recordings with one setting changed at a time."""

import json
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime
from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...audio.convert import Pcm
from ...binding.bundle import Bundle
from ...config.file import Config
from ...config.tables import NUMBERS, as_number, heading
from ...errors import UsageError
from ...events import Command, Event, Rejected, Wake, without_secrets
from ...model.frontend import RATE
from ...recognizer import Recognizer
from ..features import read_audio
from .labels import Recording

BLOCK = 2048
LEAP_YEAR = 2028
DATES = ("%Y %m %d", "%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y", "%d %m %Y", "%m %d %Y")  # Without their signs.
TIMES = ("%H:%M", "%H:%M:%S", "%I:%M%p", "%I:%M:%S%p", "%I%p")


class Setting(NamedTuple):
    name: str
    value: float


def _plain(text: str) -> str:
    return heading(text.replace("_", " ")).removesuffix(".")


def _readings(text: str, forms: Iterable[str]) -> Iterator[datetime]:
    for form in forms:
        with suppress(ValueError):
            yield datetime.strptime(text, form)


def _same_date(text: str, heard: dict[str, int]) -> bool:
    plain = " ".join(re.findall(r"\d+|(?!(?:st|nd|rd|th|the|of)\b)\b[a-z]+", text.lower()))
    days = {
        (day.month, day.day)
        for day in _readings(plain if re.search(r"\d{4}", plain) else f"{plain} {LEAP_YEAR}", DATES)
    }
    if len(days) != 1:
        problem = "could be more than one date" if days else "is no date"
        raise UsageError(f"the label '{text}' {problem}; write it as 2028-03-04 or March 4")
    return (heard["month"], heard["day"]) in days


def _same_number(text: str, heard: float) -> bool:
    if clock := re.fullmatch(r"(\d{1,9}):(\d\d):(\d\d)", text):  # A duration.
        return heard == 3600 * int(clock[1]) + 60 * int(clock[2]) + int(clock[3])
    plain = re.sub(r"\s*(%|°[CF]?)$", "", text)
    with suppress(ValueError):
        return float(plain) == heard
    return any((number := as_number(plain, point)) is not None and float(number) == heard for point in NUMBERS)


def _same(label: Any, heard: Any) -> bool:
    """The slot's own type decides: a spreadsheet's "40.0" is the number 40, and "1.10" is not the code "1.1"."""
    text = label if isinstance(label, str) else json.dumps(label)
    if isinstance(heard, dict) and set(heard) == {"start", "end"}:
        return True  # A wildcard's slot only has to be there.
    if isinstance(heard, dict) and set(heard) == {"month", "day"} and not text.startswith("{"):
        return _same_date(text, heard)
    if isinstance(heard, str | bool):
        own = heard if isinstance(heard, str) else json.dumps(heard)
        times = (f"{time:%H:%M}" for time in _readings(re.sub(r"[\s.]", "", text), TIMES))
        return _plain(text) == _plain(own) or own in times
    if isinstance(heard, int | float):
        return _same_number(text, heard)
    try:
        label = json.loads(text)
    except (ValueError, RecursionError):
        return False
    if type(label) is not type(heard) or len(label or ()) != len(heard or ()):
        return False
    if isinstance(heard, dict):
        return all(key in label and _same(label[key], heard[key]) for key in heard)
    return all(map(_same, label or (), heard or ()))


@dataclass(frozen=True)
class Outcome:
    recording: Recording
    seconds: float
    events: list[Event]
    accepted: list[Command | Wake]  # Those of the kind that the label is about.

    def counts(self) -> Counter[str]:
        label, got = self.recording, self.accepted
        if not label.intent and not label.phrase:
            wakes = sum(isinstance(event, Wake) for event in self.events)
            return Counter(false_accepts=len(got), false_wakes=wakes, negative_samples=round(self.seconds * RATE))
        names = [event.intent if isinstance(event, Command) else event.phrase for event in got]
        heard = got[0].slots if got and isinstance(got[0], Command) else {}
        n_slots, intent_right = len(label.slots | heard), names == [label.intent or label.phrase]
        slots_right = sum(name in heard and _same(value, heard[name]) for name, value in label.slots.items())
        right = intent_right and slots_right == n_slots
        return Counter(
            labelled=1, right=right, wrong=bool(got) and not right, missed=not got, intents_right=intent_right,
            slots=n_slots, slots_right=slots_right * intent_right,
        )  # fmt: skip

    @property
    def right(self) -> bool:
        return bool(self.counts()["right"]) if self.recording.intent or self.recording.phrase else not self.accepted

    @property
    def secret(self) -> bool:
        """Whether one may have been said."""
        return without_secrets(self.recording.slots) != self.recording.slots or any(one.secret for one in self.events)

    def row(self) -> dict[str, str]:
        def meaning(intent: str, slots: dict[str, Any]) -> str:
            return f"{intent} {json.dumps(without_secrets(slots), ensure_ascii=False)}"

        def text(event: Event) -> str:
            if isinstance(event, Rejected):
                return f"refused '{event.text}' ({event.reason})"
            return meaning(event.intent, event.slots) if isinstance(event, Command) else "woke"

        label, got = self.recording, "; ".join(map(text, (self.accepted or self.events)[:5]))
        expected = meaning(label.intent, label.slots) if label.intent else label.phrase
        return {"file": label.name, "expected": expected or "nothing", "got": got or "nothing"}


def _peak_energy(audio: NDArray[np.float32]) -> float:
    return float(np.square(np.pad(audio, (0, BLOCK - len(audio) % BLOCK))).reshape(-1, BLOCK).sum(1).max())


class Evaluation:
    def __init__(self, config: Config, bundle: Bundle, noise: Pcm | None, snr_db: float, *, no_wake: bool) -> None:
        if noise is not None and not noise.any():
            raise UsageError("the noise is silent")
        self.bundle, self._noise, self._snr_db, self._no_wake = bundle, noise, snr_db, no_wake
        self._sensitivity, self._channel = config.sensitivity(bundle), config.channel
        self._bundle_for = cache(bundle.with_search_setting)

    def current(self, name: str) -> float:
        if name != "sensitivity":
            return self.bundle.search_settings[name]
        default = self._sensitivity.default
        return self.bundle.default_sensitivity if default is None else default

    def audio(self, recording: Recording) -> Pcm:
        """The ratio is that of the loudest 128 ms of each. A recording gets the same noise in every run."""
        pcm = read_audio(recording.path, self._channel)
        if self._noise is None:
            return pcm
        speech, first = pcm.astype(np.float32), -zlib.crc32(recording.name.encode()) % len(self._noise)
        rolled = np.concatenate([self._noise[first:][: len(pcm)], self._noise[:first][: len(pcm)]])
        noise = np.resize(rolled, len(pcm)).astype(np.float32)
        mix = speech + noise * np.sqrt(_peak_energy(speech) / (_peak_energy(noise) + 1e-9) / 10 ** (self._snr_db / 10))
        return np.asarray(mix * min(1, 32767 / (np.abs(mix).max(initial=0) + 1)), np.int16)

    def outcomes(self, tried: list[Setting], recording: Recording) -> list[Outcome]:
        """As things are, and then with each of the settings."""
        pcm = self.audio(recording)
        return [self._hear(recording, pcm, setting) for setting in (None, *tried)]

    def _hear(self, recording: Recording, pcm: Pcm, setting: Setting | None) -> Outcome:
        bundle, sensitivity = self.bundle, self._sensitivity
        if setting and setting.name == "sensitivity":
            sensitivity = replace(sensitivity, default=setting.value)
        elif setting:
            bundle = self._bundle_for(*setting)
        recognizer = Recognizer(bundle, mode="always" if self._no_wake else None, sensitivity=sensitivity)
        events = recognizer.feed(pcm) + recognizer.flush()
        kind = Command if bundle.intents and (recording.intent or not recording.phrase) else Wake
        accepted = [event for event in events if isinstance(event, Command | Wake) and isinstance(event, kind)]
        return Outcome(recording, len(pcm) / RATE, events, accepted)
