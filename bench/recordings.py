"""The orders, mixed with noise as the accuracy figures define it."""

import json
import zlib
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

Audio = NDArray[np.float64]


def _peak_energy(audio: Audio) -> float:
    return float(np.square(audio[: len(audio) // 2048 * 2048]).reshape(-1, 2048).sum(axis=1).max())


def noisy_orders(folder: Path, snr_db: float) -> Iterator[tuple[dict[str, object], NDArray[np.int16]]]:
    """Each order's slots, and its audio."""
    noises = [soundfile.read(folder / f"noise/{name}.flac")[0] for name in ("kitchen", "cafe")]
    for row in map(json.loads, (folder / "orders.jsonl").read_text().splitlines()):
        speech, seed = soundfile.read(folder / row["file"])[0], zlib.crc32(row["file"].encode())
        noise = np.take(noises[seed % 2], np.arange(len(speech)) + seed % len(noises[seed % 2]), mode="wrap")
        mix = speech + noise * np.sqrt(_peak_energy(speech) / _peak_energy(noise) / 10 ** (snr_db / 10))
        yield row["slots"], np.rint(mix / np.abs(mix).max() * 16384).astype(np.int16)
