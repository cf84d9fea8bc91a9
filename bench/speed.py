"""CPU time beside Rhino's and Porcupine's, and the time to compile and to start."""

import json
import re
import statistics
import subprocess
import sys
import time
from argparse import Namespace
from pathlib import Path

import numpy as np
import soundfile

from edge_asr import Command, Recognizer
from edge_asr.model.frontend import RATE

from .recordings import Pcm, noisy_orders, quiet_room, talk
from .targets import Targets

CHUNK = 512  # As the peers take it.
RUNS = 3
Heard = list[list[object]]


def run_ours(config: Path, clips: list[Pcm]) -> tuple[float, Heard]:
    """CPU seconds for a second of audio, and each clip's slots. Like Rhino, it is given a clip up to its result."""
    recognizer, spent, samples = Recognizer.from_config(config), 0.0, 0
    heard: Heard = []
    for clip in clips:
        recognizer.reset()
        heard.append([])
        padded = np.pad(clip, (0, 2 * RATE * recognizer.awake))
        for chunk in padded[: len(padded) // CHUNK * CHUNK].reshape(-1, CHUNK):
            began = time.process_time()
            events = recognizer.feed(chunk)
            spent, samples = spent + time.process_time() - began, samples + CHUNK
            heard[-1] += [event.slots for event in events if isinstance(event, Command)]
            if heard[-1]:
                break
    return spent * RATE / samples, heard


def _run_peer(peer: Path, config: Path, files: list[str]) -> tuple[float, Heard]:
    command = [sys.executable, str(peer), "picovoice", "listen", "-c", str(config), *files]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    events = [json.loads(line) for line in done.stdout.splitlines()]
    (seconds,) = re.findall(r"([\d.]+) CPU seconds a second", done.stderr)
    return float(seconds), [[event.get("slots") for event in events if event["source"] == file] for file in files]


def _side_by_side(name: str, peer: Path, config: Path, clips: list[Pcm], scratch: Path) -> tuple[float, list[Heard]]:
    files = [f"{scratch}/{number}.wav" for number in range(len(clips))]
    for file, clip in zip(files, clips, strict=True):
        soundfile.write(file, clip, RATE)
    runs = [(run_ours(config, clips), _run_peer(peer, config, files)) for _ in range(RUNS)]
    ours, theirs = (statistics.median(run[side][0] for run in runs) for side in (0, 1))
    print(f"{name}: {1000 * ours:.2f} ms of CPU for a second of audio, and the peer {1000 * theirs:.2f}")
    return ours / theirs, [heard for _, heard in runs[0]]


def _wall_seconds(*arguments: object) -> float:
    def once() -> float:
        began = time.perf_counter()
        command = [sys.executable, "-m", "edge_asr", *map(str, arguments)]
        subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        return time.perf_counter() - began

    return statistics.median(once() for _ in range(RUNS))


def measure(options: Namespace, scratch: Path) -> Targets:
    folder, peer, wake, bundle = options.recordings, options.peer, scratch / "wake.yaml", scratch / "orders.easr"
    config, (labels, orders) = folder / "orders.yaml", zip(*noisy_orders(folder), strict=True)
    wake.write_text("wake: [alexa, computer, jarvis]")
    commands, heard = _side_by_side("commands", peer, config, list(orders), scratch)
    right = [np.mean([got == [slots] for got, slots in zip(side, labels, strict=True)]) for side in heard]
    print(f"of {len(orders)} orders, {right[0]:.1%} were right, and {right[1]:.1%} of Rhino's")
    waiting, _ = _side_by_side("talk", peer, wake, [np.concatenate([pcm for _, pcm in talk(folder, 20)])], scratch)
    quiet, _ = _side_by_side("a quiet room", peer, wake, [np.tile(quiet_room(folder), 3)], scratch)
    return [
        ("commands, as a share of Rhino's CPU time", commands, 0.3),
        ("waiting in talk, as a share of Porcupine's", waiting, 0.75),
        ("a quiet room, as a share of Porcupine's", quiet, 0.2),
        ("seconds to compile", _wall_seconds("compile", "-c", config, "-o", bundle), 3),
        ("seconds to start from the cache", _wall_seconds("listen", "-c", config, "-"), 0.5),
        ("seconds for --help", _wall_seconds("--help"), 0.2),
        ("MB in the bundle", bundle.stat().st_size / 1e6, 2),
        ("KB of RAM for the engine", Recognizer.from_config(bundle).stats.memory_bytes / 1e3, 256),
    ]
