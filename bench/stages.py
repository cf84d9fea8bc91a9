"""Where the engine's time goes on this machine, in C alone, with the silence detector off."""

import json
import subprocess
from argparse import Namespace
from pathlib import Path

import numpy as np

from edge_asr.bundle_cache import compile_here, recipe_of
from edge_asr.config.file import parse_config
from edge_asr.model.frontend import RATE
from tests.targets import HOST, command

from .recordings import noisy_orders
from .targets import Targets

STAGES = ("spectrum and bands", "cepstra and features", "gate", "network and costs")


def write_bundle(config: str, path: Path) -> Path:
    path.write_bytes(compile_here(recipe_of(parse_config(config.encode(), "a benchmark", Path()))))
    return path


def write_inputs(recordings: Path, scratch: Path, every: int) -> float:
    """orders.easr and orders.raw. Returns the seconds of audio."""
    write_bundle((recordings / "orders.yaml").read_text(), scratch / "orders.easr")
    audio = np.concatenate([pcm for _, pcm in list(noisy_orders(recordings))[::every]])
    audio.tofile(scratch / "orders.raw")
    return len(audio) / RATE


def measure(options: Namespace, scratch: Path) -> Targets:
    seconds = write_inputs(options.recordings, scratch, 4)
    words = command(HOST._replace(flags="-O3"), "bench/c/stages.c")
    found = json.loads(subprocess.check_output([*words, "orders.easr", "orders.raw"], cwd=scratch))
    times = {name: found[name] for name in STAGES} | {
        "search and decisions": found["all"] - sum(map(found.get, STAGES))
    }
    for name, spent in {**times, "all": found["all"]}.items():
        print(f"{name:24}{1000 * spent / seconds:6.3f} ms for a second of audio, {spent / found['all']:4.0%}")
    rate, cached = found["products"] / found["kernel"], found["cached products"] / found["cached kernel"]
    print(f"the kernel takes {found['kernel'] / found['all']:.0%} of all, at {rate / 1e9:.0f} products a nanosecond")
    if peak := found["products at peak"] / found["peak"]:
        print(f"that is {rate / peak:.0%} of the CPU's peak, and {cached / peak:.0%} with weights in the first cache")
    print(f"{found['bytes'] / seconds / 1e6:.1f} MB of weights are read for a second of audio")
    print(f"the worst call on 10 ms of audio took {1000 * found['worst call']:.2f} ms")
    return []
