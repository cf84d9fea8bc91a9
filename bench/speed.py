"""CPU time beside Rhino's on noisy orders, and the time to compile and to start. Exits with 1 if a target is missed."""

import argparse
import json
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import soundfile
from numpy.typing import NDArray

from edge_asr import Command, Recognizer
from edge_asr.model.frontend import RATE

from .recordings import noisy_orders
from .targets import report

SNR_DB = 12
CHUNK = 512  # As Rhino takes it.
RUNS = 3
Clips = list[NDArray[np.int16]]


def run_ours(config: Path, clips: Clips) -> tuple[float, list[list[object]]]:
    """CPU seconds for a second of audio, and each clip's slots. Like Rhino, it is given a clip up to its result."""
    recognizer, spent, samples = Recognizer.from_config(config), 0.0, 0
    heard: list[list[object]] = []
    for clip in clips:
        recognizer.reset()
        heard.append([])
        padded = np.pad(clip, (0, 2 * RATE))
        for chunk in padded[: len(padded) // CHUNK * CHUNK].reshape(-1, CHUNK):
            began = time.process_time()
            events = recognizer.feed(chunk)
            spent, samples = spent + time.process_time() - began, samples + CHUNK
            heard[-1] += [event.slots for event in events if isinstance(event, Command)]
            if heard[-1]:
                break
    return spent * RATE / samples, heard


def run_rhino(peer: Path, config: Path, files: list[str]) -> tuple[float, list[list[object]]]:
    command = [sys.executable, str(peer), "picovoice", "listen", "-c", str(config), *files]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    (seconds,) = re.findall(r"([\d.]+) CPU seconds a second", done.stderr)
    return float(seconds), [[event["slots"] for event in events if event["source"] == file] for file in files]


def wall_seconds(*arguments: object) -> float:
    def once() -> float:
        began = time.perf_counter()
        command = [sys.executable, "-m", "edge_asr", *map(str, arguments)]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(RUNS))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("recordings", type=Path, help="the folder with orders.jsonl, orders.yaml and noise/")
    parser.add_argument("--peer", type=Path, required=True, help="peer.py, which runs Rhino behind our command line")
    options = parser.parse_args()
    config = options.recordings / "orders.yaml"
    for needed in (path for path in (config, options.peer) if not path.exists()):
        parser.error(f"{needed} is missing; run: make bench RECORDINGS=FOLDER TOOLS=FOLDER")
    labels, clips = map(list, zip(*noisy_orders(options.recordings, SNR_DB), strict=True))
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        files = [f"{scratch}/{number}.wav" for number in range(len(clips))]
        for file, clip in zip(files, clips, strict=True):
            soundfile.write(file, clip, RATE)
        runs = [(run_ours(config, clips), run_rhino(options.peer, config, files)) for _ in range(RUNS)]
        compiling = wall_seconds("compile", "-c", config, "-o", f"{scratch}/orders.easr")
        starting = wall_seconds("listen", "-c", config, "-")
        stats, bundle_bytes = Recognizer.from_config(config).stats, Path(scratch, "orders.easr").stat().st_size

    print(f"{len(clips)} orders at {SNR_DB} dB, median of {RUNS} runs, {stats.kernels} kernels")
    costs = [statistics.median(run[side][0] for run in runs) for side in (0, 1)]
    for name, cost, (_, heard) in zip(("edge_asr", "Rhino 1.6"), costs, runs[0], strict=True):
        right = np.mean([got == [slots] for got, slots in zip(heard, labels, strict=True)])
        print(f"{name:10} {1000 * cost:.2f} ms of CPU for a second of audio, {right:.1%} right")
    print(f"The bundle has {bundle_bytes / 1e6:.2f} MB, and the engine takes {stats.memory_bytes / 1e3:.0f} KB.")
    targets = [
        ("CPU time, as a share of Rhino's", costs[0] / costs[1], 0.5),
        ("seconds to compile", compiling, 3),
        ("seconds to start from the cache", starting, 0.5),
    ]
    return report(targets)


if __name__ == "__main__":
    sys.exit(main())
