"""The satellite with a real Home Assistant: accuracy, delay, memory and compiling. Exits with 1 on a miss."""

import json
import os
import random
import re
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np
from home_assistant_intents import get_speech_to_phrase_intents
from numpy.typing import NDArray

from edge_asr import Command, Recognizer
from edge_asr.model.frontend import RATE
from tests.daemon.running import Broker, free_port
from tests.home_assistant import houses, offline
from tests.home_assistant.real.room import furnished
from tests.home_assistant.speech import said, spoken
from tests.support import COMMAND_LINE, ROOT, hear, scene

from .daemon import SETTLING_SECONDS
from .processes import as_installed, megabytes
from .recordings import as_pcm
from .targets import Targets, report
from .voices import PIPER, kept

SENTENCES = 200
TIMED_COMMANDS = 11
VOICES = ("slt", "rms", "awb", "kal16", *PIPER)
CHANGING = ("HassTurnOn", "HassTurnOff", "HassLightSet", "HassFanSetSpeed", "HassSetPosition")
CLIPS = ROOT / "build/bench/home-assistant"
FAN_AREAS = sorted({area for domain, _, area in houses.ENTITIES if domain == "fan"})


def official_sentences(seed: int) -> Iterator[tuple[str, str | None]]:
    """Those of the package that change something, with the entity that each names. Each template is as likely."""
    official, rng = get_speech_to_phrase_intents("en") or {}, random.Random(seed)
    blocks = [block for intent in CHANGING for block in official["intents"][intent]["data"]]
    templates = [(template, block) for block in blocks for template in block["sentences"]]
    while True:
        template, block = rng.choice(templates)
        domains = block.get("requires_context", {}).get("domain")
        domain, name, area = rng.choice([one for one in houses.ENTITIES if not domains or one[0] in domains])
        area = rng.choice(FAN_AREAS) if "fans" in template else area
        values = {"name": name, "area": area, "floor": rng.choice(list(houses.FLOORS))}
        text = said(template, rng, lambda slot, values=values: values.get(slot) or str(rng.randint(1, 100)), {})
        yield text, f"{domain}.{re.sub('[^a-z0-9]+', '_', name.lower().replace(chr(39), ''))}" if domains else None


def speech(text: str, voice: str) -> NDArray[np.int16]:
    """Capitals that are said as letters are spelt out for the synthesiser. Each clip is made once."""
    text = re.sub(r"\b(TV|EV|HDMI|3D)\b", lambda found: " ".join(found[0]), text).replace("%", " percent")
    return as_pcm(kept(voice, text, 1, CLIPS)) if voice in PIPER else np.asarray(spoken(text, voice))


def service_calls(home: Any, text: str, device: str) -> set[str]:
    """What Home Assistant does about a text."""
    with home.session() as session:
        session.send("subscribe_events", event_type="call_service")
        session.result()
        session.send("conversation/process", text=text, device_id=device)
        calls = set()
        while (message := session.next())["type"] == "event":
            calls.add(json.dumps(message["event"]["data"], sort_keys=True))
        return calls


def accuracy(room: Any, seed: int) -> Targets:
    """Right is what Home Assistant does about the typed sentence. A door's question is taken as answered."""
    recognizer = Recognizer.from_config(room.daemon.config, mode="wake")
    devices = room.home.call("config/device_registry/list")
    device = next(device["id"] for device in devices if device["manufacturer"] == "edge-asr")
    outcomes: Counter[str] = Counter()
    for voice, (text, entity) in zip((VOICES * SENTENCES)[:SENTENCES], official_sentences(seed), strict=False):
        right = service_calls(room.home, text, device)
        assert right and (not entity or entity in "".join(right)), f"Home Assistant misreads the typed '{text}'"
        recognizer.listen()
        events = hear(recognizer, np.concatenate([scene(0.5), speech(text, voice), scene(2)]))
        written = [event.written for event in events if isinstance(event, Command)]
        done = {call for one in written for call in service_calls(room.home, one, device)}
        outcomes[outcome := "right" if done == right else "wrong" if done else "missed"] += 1
        if outcome != "right":
            heard = [(getattr(event, "reason", ""), getattr(event, "text", "")) for event in events]
            print(f"  {outcome}: '{text}' by {Path(voice).name}: {'; '.join(' '.join(one).strip() for one in heard)}")
    return [
        (f"percent of {SENTENCES} official sentences not right", 100 - 100 * outcomes["right"] / SENTENCES, 5),
        ("percent that changed something else", 100 * outcomes["wrong"] / SENTENCES, 1),
    ]


def seconds_to_call(room: Any, text: str) -> float:
    """From the last loud sample at the microphone to Home Assistant's own time of the service call."""
    pcm = np.concatenate([scene(0.4, "hey_kitchen", 0.1), spoken(text)])
    with room.home.session() as session:
        session.send("subscribe_events", event_type="call_service")
        session.result()
        try:
            with room.answering():
                room.microphone.play(pcm)
                ends_at = time.time() + len(pcm) / RATE
                return datetime.fromisoformat(session.next(10)["event"]["time_fired"]).timestamp() - ends_at
        except TimeoutError:
            return float("inf")


def liveliness(room: Any) -> Targets:
    names = [name for domain, name, _ in houses.ENTITIES if domain == "light"][:TIMED_COMMANDS]
    delays = [seconds_to_call(room, f"turn {('on', 'off')[n % 2]} the {name}") for n, name in enumerate(names)]
    pids = [room.daemon.process.pid, *room.daemon.children()]
    busy = megabytes(pids)
    time.sleep(SETTLING_SECONDS)
    quiet = megabytes(pids)
    seen, began = len(room.daemon.log.all), time.monotonic()
    room.home.call("config/entity_registry/update", entity_id="switch.boiler", aliases=[None, "Furnace"])
    room.wait_for_log("from Home Assistant", seen)
    return [
        ("seconds from the end of speech to the call, median", statistics.median(delays), 0.7),
        ("MB of all its processes with everything on, amid commands", busy, 110),
        ("MB once it is quiet again", quiet, 110),
        ("seconds until a new name is heard", time.monotonic() - began, 10),
    ]


def compiling(folder: Path) -> Targets:
    path = offline.with_names(folder, offline.house(500, here="Kitchen"))
    child = subprocess.Popen([*COMMAND_LINE, "compile", "-c", path, "-o", folder / "a.easr"], stderr=subprocess.DEVNULL)
    _, status, used = os.wait4(child.pid, 0)
    assert status == 0, "500 entities do not compile"
    return [
        ("seconds of CPU to compile 500 entities", used.ru_utime + used.ru_stime, 15),
        ("MB at the peak of that", used.ru_maxrss * 1024 / 1e6, 300),
    ]


def main(seed: int) -> int:
    as_installed()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"], folder = scratch, Path(scratch)
        missed, broker = report(compiling(folder)), Broker(folder)
        everything = f"""fallback: home_assistant\ntranscriber: {{port: $VOICE}}\nchimes: true
mqtt: {{port: {broker.port}}}\nwyoming: {{port: {free_port()}}}"""
        try:
            with furnished(folder, more=everything) as room:
                return missed | report(liveliness(room)) | report(accuracy(room, seed))
        finally:
            broker.stop()


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 0))
