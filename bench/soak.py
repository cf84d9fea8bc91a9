"""Plays a day of commands to the real daemon through PortAudio, as fast as it takes them, while things go wrong."""

import argparse
import json
import os
import signal
import statistics
import sys
import tempfile
import time
from collections import Counter, deque
from contextlib import ExitStack
from pathlib import Path

from tests.audio.virtual import NAME, VirtualMicrophone, at_48_khz
from tests.daemon.running import Broker, Daemon, wait_until
from tests.support import HOME, LIGHT_OFF, LIGHT_ON, RATE, WOKEN, compiled, gist, scene

from .processes import anonymous_megabytes, descriptors
from .targets import report

SCENE_SECONDS = 8  # Less than the microphone's queue holds, so that playing fast loses no audio.
SCENES_A_DAY = 24 * 3600 // SCENE_SECONDS
UNPLUGS, RELOADS, SLOW_CLIENTS, SAMPLES = 100, 100, 100, 100
BROKER_RESTARTS, BROKER_FREEZES, OVERWRITES = 20, 20, 20
CONFIG = """
audio: {{device: {name}}}
actions:
  set_light: [{{run: [tee, -a, acted]}}, {{mqtt: acted}}]
  stop: {{run: [sleep, "60"], timeout: 1}}
mqtt: {{port: {port}}}
web: {{port: $PORT}}
"""


def spoken(name: str) -> bytes:
    return bytes(at_48_khz(scene(SCENE_SECONDS, "computer", name, 1.3)[-SCENE_SECONDS * RATE :]))


class Soak:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.microphone, self.broker = VirtualMicrophone(folder), Broker(folder)
        (folder / "hasty").touch()
        self.subscriptions = [self.broker.subscribe()]
        self.daemon = Daemon(folder, self.config(0), environment=self.microphone.environment)
        self.daemon.log.next("connected to")
        self.scenes = [(spoken("light_on"), LIGHT_ON), (spoken("light_off"), LIGHT_OFF)] * 10
        self.scenes.append((spoken("stop"), ("command", "stop", {})))
        self.slow_clients: deque[ExitStack] = deque()
        self.broker_is_back = True
        self.faults: Counter[str] = Counter()
        self.misheard = 0
        self.must_act: list[float] = []  # Commands are told apart by their times.
        self.must_publish: list[float] = []
        self.must_not_publish: list[float] = []
        self.footprints: list[tuple[float, int]] = []

    def config(self, number: int) -> str:
        """Each is new, so each reload compiles."""
        return f"{HOME}pronunciations: {{unused{number}: AH}}" + CONFIG.format(name=NAME, port=self.broker.port)

    def say(self, number: int) -> None:
        audio, expected = self.scenes[number % len(self.scenes)]
        self.broker_is_back = self.broker_is_back or self.daemon.health()["mqtt_connected"]
        self.microphone.play(audio)
        events = self.daemon.events(2)
        self.misheard += gist(events) != [WOKEN, expected]
        if expected[1] == "set_light":
            self.must_act.append(events[1]["at"])
            self.must_publish += [events[1]["at"]] * self.broker_is_back

    def unplug(self) -> None:
        with self.microphone.fault("unplugged"):
            wait_until(lambda: not self.daemon.health()["ok"])
        self.microphone.discard()
        self.microphone.play(scene(3))
        wait_until(lambda: self.daemon.health()["ok"])

    def reload(self) -> None:
        self.daemon.write(self.config(self.faults["reload"]))
        self.daemon.process.send_signal(signal.SIGHUP)

    def let_messages_arrive(self) -> None:
        """The last command may be on its way. If it never comes, it is counted as lost."""
        deadline, mark = time.monotonic() + 5, f'"at": {self.must_publish[-1]},'
        while time.monotonic() < deadline:
            if any(line.startswith("acted") and mark in line for line in self.subscriptions[-1].all[-200:]):
                return
            time.sleep(0.02)

    def restart_broker(self) -> None:
        self.let_messages_arrive()
        self.broker.stop()
        wait_until(lambda: not self.daemon.health()["mqtt_connected"])
        self.broker.start()
        self.subscriptions.append(self.broker.subscribe())
        self.broker_is_back = False

    def freeze_broker(self) -> None:
        wait_until(lambda: self.daemon.health()["mqtt_connected"])
        self.let_messages_arrive()
        dropped, promised = self.dropped_messages(), len(self.must_publish)
        self.broker.process.send_signal(signal.SIGSTOP)
        self.say(0)
        self.must_not_publish += self.must_act[-1:]
        del self.must_publish[promised:]
        wait_until(lambda: self.dropped_messages() > dropped)
        self.broker.process.send_signal(signal.SIGCONT)

    def dropped_messages(self) -> int:
        return sum("failed: the MQTT broker" in line for line in self.daemon.log.all)

    def overwrite_bundle(self) -> None:
        """As `cp` does it, while the daemon runs on that file. It does so until the next reload."""
        bundle = self.folder / "home.easr"
        bundle.write_bytes(compiled(HOME).bundle)
        self.daemon.write("bundle: home.easr" + CONFIG.format(name=NAME, port=self.broker.port))
        assert self.daemon.request("reload")["ok"]
        self.say(0)
        bundle.write_bytes(compiled("wake: jarvis").bundle[: 100_000 * self.faults["overwrite_bundle"]])

    def add_slow_client(self) -> None:
        self.slow_clients.append(ExitStack())
        self.slow_clients[-1].enter_context(self.daemon.socket(max_queue=1, close_timeout=0, ping_interval=None))
        if len(self.slow_clients) > 12:
            self.slow_clients.popleft().close()

    def measure(self) -> None:
        pids = [self.daemon.process.pid, *self.daemon.children("capture_child")]
        self.footprints.append((anonymous_megabytes(pids), descriptors(pids)))

    def stop(self) -> None:
        for client in self.slow_clients:
            client.close()
        self.broker.stop()
        self.daemon.stop()

    def run(self, scenes: int) -> None:
        plan = [
            (self.unplug, UNPLUGS), (self.reload, RELOADS), (self.restart_broker, BROKER_RESTARTS),
            (self.add_slow_client, SLOW_CLIENTS), (self.measure, SAMPLES),
            (self.freeze_broker, BROKER_FREEZES), (self.overwrite_bundle, OVERWRITES),
        ]  # fmt: skip
        for number in range(scenes):
            for order, (happen, count) in enumerate(plan):
                if number % (SCENES_A_DAY // count) == 5 + 20 * order:
                    self.faults[happen.__name__] += 1
                    happen()
            self.say(number)
            if number % (3600 // SCENE_SECONDS) == 0:
                print(f"hour {number * SCENE_SECONDS // 3600}: {self.footprints[-1:]}", file=sys.stderr, flush=True)


def wrong_counts(expected: list[float], delivered: list[float]) -> tuple[int, int]:
    """Lost, and doubled."""
    return len(set(expected) - set(delivered)), len(delivered) - len(set(delivered))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=float, default=24)
    hours, began = parser.parse_args().hours, time.monotonic()
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        os.environ["XDG_CACHE_HOME"] = scratch
        soak = Soak(Path(scratch))
        running.callback(soak.stop)
        soak.run(round(hours * 3600 / SCENE_SECONDS))
        soak.let_messages_arrive()
        time.sleep(0.5)
        health, left_over = soak.daemon.health(), soak.daemon.output.new.qsize()
        acted = [json.loads(line)["at"] for line in Path(scratch, "acted").read_text().splitlines()]
    lines = (line.split(" ", 1) for subscription in soak.subscriptions for line in subscription.all)
    published = [json.loads(payload)["at"] for topic, payload in lines if topic == "acted"]
    print(f"{health['audio_seconds'] / 3600:.1f} hours in {(time.monotonic() - began) / 60:.0f} minutes")
    print(f"with: {dict(soak.faults)}")
    print(f"counters: {health['counters']}; slow clients dropped: {health['web_clients_dropped']}")
    fifth = max(len(soak.footprints) // 5, 1)
    early, late = (
        [statistics.median(column) for column in zip(*part, strict=True)]
        for part in (soak.footprints[fifth:][:fifth], soak.footprints[-fifth:])
    )
    print(f"MB and descriptors, in the second fifth: {early[0]:.1f}, {early[1]}; in the last: {late[0]:.1f}, {late[1]}")
    return report(
        [
            ("commands misheard, or events too many", soak.misheard + left_over, 0),
            ("programs not run, or run twice", sum(wrong_counts(soak.must_act, acted)), 0),
            ("messages lost with the broker up, or doubled", sum(wrong_counts(soak.must_publish, published)), 0),
            ("messages delivered by a broker that had frozen", len(set(soak.must_not_publish) & set(published)), 0),
            ("growth of memory, MB", late[0] - early[0], 3),
            ("growth of descriptors", late[1] - early[1], 3),
        ]
    )


if __name__ == "__main__":
    sys.exit(main())
