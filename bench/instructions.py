"""Instructions for a second of noisy orders on each ARM CPU, counted by QEMU. They say nothing of cycles."""

import re
import subprocess
from argparse import Namespace
from pathlib import Path

from tests.targets import ARM, command

from .stages import write_inputs
from .targets import Targets

MILLIONS = {"Cortex-A76": 8, "Cortex-A72": 15, "Cortex-A53": 15, "Cortex-A7": 22, "ARM1176": 90, "Cortex-M7": 90}


def measure(options: Namespace, scratch: Path) -> Targets:
    seconds, plugin = write_inputs(options.recordings, scratch, 28), scratch / "count.so"
    subprocess.run(
        ["gcc", "-shared", "-fPIC", Path(__file__).parent / "c/count_instructions.c", "-o", plugin], check=True
    )
    (scratch / "none.raw").touch()
    cpus = ARM | {"Cortex-A72": ARM["Cortex-A53"]._replace(emulator=("qemu-aarch64", "-cpu", "cortex-a72"))}

    def count(name: str, audio: str) -> int:
        words = command(
            cpus[name], "bench/c/listen_awake.c", "orders.easr", audio, emulator_options=("-plugin", plugin)
        )
        done = subprocess.run(words, cwd=scratch, capture_output=True, text=True, check=True)
        if audio == "orders.raw":
            print(f"{name}: {seconds:.0f} s of audio, {done.stdout.strip()}", flush=True)
        return int(re.findall(r"(\d+) instructions", done.stderr)[0])

    return [
        (f"millions on {name}", (count(name, "orders.raw") - count(name, "none.raw")) / seconds / 1e6, limit)
        for name, limit in MILLIONS.items()
    ]
