"""The daemon's memory, idle CPU and reaction times, on a virtual 48 kHz stereo microphone. Exits with 1 on a miss."""

import json
import os
import random
import statistics
import sys
import tempfile
import time
from itertools import product
from pathlib import Path

from tests.audio.virtual import NAME, VirtualMicrophone
from tests.daemon.running import Daemon, wait_until
from tests.support import HOME, model, run, scene

from .processes import as_installed, cpu_seconds, megabytes
from .targets import report

CONFIG = f"{HOME}audio: {{device: {NAME}}}\nactions: {{set_light: {{run: [date, '+started %s.%N']}}}}"
IDLE_SECONDS = 30
SETTLING_SECONDS = 6
COMMANDS = 10
NAMES = 1000


def milliseconds_to_act(daemon: Daemon, microphone: VirtualMicrophone) -> float:
    """From the event's line on standard output until the action's program has read the clock."""
    microphone.play(scene(0.3, "computer", "light_on"))
    assert json.loads(daemon.output.next('"command"'))["intent"] == "set_light"
    printed = time.time()
    return 1000 * (float(daemon.log.next("started ").split()[1]) - printed)


def seconds_to_recover(daemon: Daemon, microphone: VirtualMicrophone, fault: str, seconds: float) -> float:
    with microphone.fault(fault):
        daemon.notified("STATUS=the microphone")
        time.sleep(seconds)
    began = time.monotonic()
    daemon.notified("STATUS=listening")
    return time.monotonic() - began


def seconds_to_replace_a_list(folder: Path) -> float:
    """CPU time, with the compiler's, for names of two words that it has not met. The median of three lists."""
    words = [word for word in model().common_words[1000:] if word.isalpha() and len(word) > 4]
    chosen = iter(random.Random(0).sample(words, 8 * NAMES))
    first, *others = ([f"{next(chosen)} {next(chosen)}" for _ in range(NAMES)] for _ in range(4))
    config = {"wake": "computer", "intents": {"call": "(call|ring) {name} [at home]"}, "lists": {"name": first}}
    daemon, spent = Daemon(folder, json.dumps(config | {"audio": "off", "web": {"port": "$PORT"}})), []
    try:
        daemon.notified("READY=1")
        for names in others:
            before = cpu_seconds([daemon.process.pid])
            assert daemon.request("list", name="name", values=names)["ok"]
            spent.append(cpu_seconds([daemon.process.pid]) - before)
    finally:
        daemon.stop()
    return statistics.median(spent)


def main() -> int:
    as_installed()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["XDG_CACHE_HOME"] = scratch
        microphone = VirtualMicrophone(folder)
        (folder / "daemon.yaml").write_text(CONFIG)
        run("listen", "-c", folder / "daemon.yaml", "-", input=b"")  # Fills the cache.
        daemon = Daemon(folder, CONFIG, environment=microphone.environment)
        daemon.notified("READY=1")
        pids = [daemon.process.pid, *wait_until(daemon.children)]
        time.sleep(SETTLING_SECONDS)
        before = cpu_seconds(pids)
        time.sleep(IDLE_SECONDS)
        idle = 100 * (cpu_seconds(pids) - before) / IDLE_SECONDS
        acting = max(milliseconds_to_act(daemon, microphone) for _ in range(COMMANDS))
        print(f"{megabytes(pids):.1f} MB while it hears commands, with the second look's file")
        time.sleep(SETTLING_SECONDS)
        memory = megabytes(pids)
        faults = product(("unplugged", "hung", "zeros"), (0.3, 1.1, 2.9))
        recovery = max(seconds_to_recover(daemon, microphone, *fault) for fault in faults)
        began = time.monotonic()
        daemon.stop()
        stopping = time.monotonic() - began
        replacing = seconds_to_replace_a_list(folder)
    return report(
        [
            ("MB of all its processes, once it is quiet again", memory, 42),
            ("percent of a core in a quiet room", idle, 0.3),
            (f"ms from event to action, worst of {COMMANDS}", acting, 20),
            ("seconds to hear again after a fault, worst", recovery, 3),
            ("seconds to end on SIGTERM", stopping, 2),
            (f"CPU seconds to replace a list of {NAMES} names", replacing, 1.5),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
