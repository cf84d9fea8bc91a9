"""Instructions on each ARM CPU, counted by QEMU, and what firmware needs. They say nothing of cycles."""

import re
import subprocess
from argparse import Namespace
from functools import partial
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from edge_asr import Recognizer
from edge_asr.binding.bundle import SECOND_LOOK, Bundle
from edge_asr.files import shipped_model
from edge_asr.model.frontend import RATE, STEP_SECONDS
from tests.targets import ARM, command

from .recordings import Pcm, Recordings, as_pcm, levelled, noisy_orders, trimmed, with_noise
from .stages import write_bundle, write_inputs
from .targets import Targets

MILLIONS = {"Cortex-A76": 8, "Cortex-A72": 15, "Cortex-A53": 15, "Cortex-A7": 22, "ARM1176": 90, "Cortex-M7": 90}
LOOKING_MILLIONS = {"Cortex-A76": 250, "Cortex-A72": 550, "Cortex-A7": 800}
CPUS = ARM | {"Cortex-A72": ARM["Cortex-A53"]._replace(emulator=("qemu-aarch64", "-cpu", "cortex-a72"))}
SMALL_HOME = """
model: en-us-small
wake: [computer]
intents:
  set_light: "(turn|switch) {state} [the] {room} light[s]"
  dim: "dim [the] {room} to {0..100:level} percent"
  timer: "set a timer for {1..90:minutes} minute[s]"
lists: {state: [on, off], room: [kitchen, bedroom, living room]}
"""


class Count(NamedTuple):
    millions: float
    worst_call: float
    seconds_looked_at: float


def _count(scratch: Path, name: str, bundle: str, audio: str, *how: object) -> Count:
    """Less what it takes to start."""

    def run(file: str) -> tuple[str, list[int]]:
        plugin = ("-plugin", scratch / "count.so")
        words = command(CPUS[name], "bench/c/listen.c", bundle, file, *how, emulator_options=plugin)
        done = subprocess.run(words, cwd=scratch, capture_output=True, text=True, check=True)
        return done.stdout.strip(), [int(number) for number in re.findall(r"\d+", done.stderr + done.stdout)]

    (printed, (total, worst, _, looked, *_)), (_, (start, *_)) = run(audio), run("none.raw")
    print(f"{name}, {bundle}: {printed}", flush=True)
    return Count((total - start) / 1e6, worst / 1e6, looked * STEP_SECONDS)


def _looking(folder: Path, scratch: Path) -> Targets:
    """With the search and the judging that follow it, on two orders."""
    np.concatenate([pcm for _, pcm in islice(noisy_orders(folder), 2)]).tofile(scratch / "two.raw")
    targets = Targets()
    for name, limit in LOOKING_MILLIONS.items():
        count = partial(_count, scratch, name, "orders.easr", "two.raw", "awake")
        alone, both = count(), count(shipped_model("en-us") / SECOND_LOOK)
        looking = (both.millions - alone.millions) / both.seconds_looked_at
        targets += [(f"millions for a second of the second look on {name}", looking, limit)]
    return targets


def _busy_scene(folder: Path) -> Pcm:
    """All that makes for a long call: waking from sleep, wake phrases, two orders in one breath, and other talk."""
    recordings = Recordings(folder, 40)
    wakes, orders, talk = (
        [levelled(trimmed(recordings.audio(row))) for row in recordings.rows(name)[:4]]
        for name in ("wake", "orders", "talk")
    )
    said = [orders[:1], orders[1:3], [orders[3], talk[0]], talk[1:2]]
    parts = [part for wake, then in zip(wakes, said, strict=True) for part in (wake, *then, np.zeros(3 * RATE))]
    return as_pcm(with_noise(np.concatenate(parts), folder, "busy", 20))


def _worst_calls(folder: Path, scratch: Path) -> Targets:
    _busy_scene(folder).tofile(scratch / "busy.raw")
    orders = (folder / "orders.yaml").read_text() + "\nwake: [alexa, computer, jarvis]\nmodel: "
    configs = {"en-us": orders + "en-us", "en-us-small": orders + "en-us-small", "small-home": SMALL_HOME}
    configs["code"] = "{model: en-us-small, intents: {code: '{c}'}, lists: {c: {code: alphanumeric, length: 6}}}"
    worst = {
        name: _count(scratch, "Cortex-M7", write_bundle(config, scratch / name).name, "busy.raw", "default").worst_call
        for name, config in configs.items()
    }
    memory = Recognizer(Bundle(scratch / "small-home")).stats.memory_bytes
    calls = [(f"millions in Cortex-M7's worst call, {name}", millions, 1.5) for name, millions in worst.items()]
    return [*calls, ("KB of RAM for small-home", memory / 1e3, 80)]


def measure(options: Namespace, scratch: Path) -> Targets:
    seconds, plugin = write_inputs(options.recordings, scratch, 28), Path(__file__).parent / "c/count_instructions.c"
    subprocess.run(["gcc", "-O2", "-shared", "-fPIC", plugin, "-o", scratch / "count.so"], check=True)
    (scratch / "none.raw").touch()
    alone = {name: _count(scratch, name, "orders.easr", "orders.raw", "awake").millions for name in CPUS}
    targets: Targets = [(f"millions on {name}", alone[name] / seconds, limit) for name, limit in MILLIONS.items()]
    targets += [("Cortex-M55, as a share of Cortex-M7's", alone["Cortex-M55"] / alone["Cortex-M7"], 0.33)]
    return targets + _looking(options.recordings, scratch) + _worst_calls(options.recordings, scratch)
