"""The real recordings, mixed with noise as the accuracy figures define it."""

import json
import zlib
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

Audio = NDArray[np.float64]
Pcm = NDArray[np.int16]
SPEED_SNR_DB = 12  # Clean orders are mostly silence.
QUIET_DBFS = -55


def _peak_energy(audio: Audio) -> float:
    return float(np.square(audio[: len(audio) // 2048 * 2048]).reshape(-1, 2048).sum(axis=1).max())


@cache
def _noise(folder: Path, number: int) -> Audio:
    return np.asarray(soundfile.read(folder / f"noise/{('kitchen', 'cafe')[number]}.flac")[0])


def with_noise(speech: Audio, folder: Path, name: str, snr_db: float) -> Pcm:
    seed = zlib.crc32(name.encode())
    noise = np.take(source := _noise(folder, seed % 2), np.arange(len(speech)) + seed % len(source), mode="wrap")
    mix = speech + noise * np.sqrt(_peak_energy(speech) / _peak_energy(noise) / 10 ** (snr_db / 10))
    return np.asarray(np.rint(mix / np.abs(mix).max() * 16384), np.int16)


def noisy_orders(folder: Path, snr_db: float = SPEED_SNR_DB) -> Iterator[tuple[dict[str, object], Pcm]]:
    """Each order's slots, and its audio."""
    for row in map(json.loads, (folder / "orders.jsonl").read_text().splitlines()):
        yield row["slots"], with_noise(soundfile.read(folder / row["file"])[0], folder, row["file"], snr_db)


def talk(folder: Path, every: int) -> list[tuple[str, Pcm]]:
    rows = map(json.loads, (folder / "talk.jsonl").read_text().splitlines()[::every])
    return [(row["text"], soundfile.read(folder / row["file"], dtype="int16")[0]) for row in rows]


def quiet_room(folder: Path) -> Pcm:
    kitchen = _noise(folder, 0)
    return np.asarray(np.rint(kitchen / kitchen.std() * 32768 * 10 ** (QUIET_DBFS / 20)), np.int16)
