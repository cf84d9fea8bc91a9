"""Clips, configurations and ways of running the product that the tests share."""

import json
import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import numpy as np
import pytest
import soundfile

from edge_asr import Recognizer
from edge_asr.binding.bundle import Bundle
from edge_asr.compiler.build import compile_grammar
from edge_asr.config.file import parse_config
from edge_asr.model.folder import DEFAULT_MODEL, find_model
from edge_asr.model.loaded import Model

ROOT = Path(__file__).parent.parent
RATE = 16000
MODEL_FOLDER = find_model(DEFAULT_MODEL, ROOT)
RECORDINGS = Path(os.environ.get("RECORDINGS") or ROOT.parent / "shared/speech").resolve()  # Tests change folder.
NO_RECORDINGS = "no real recordings: set RECORDINGS to their folder"
needs_recordings = pytest.mark.skipif(not (RECORDINGS / "orders.jsonl").exists(), reason=NO_RECORDINGS)

COMMANDS = """
intents:
  set_light: "(turn|switch) {state} [the] {room} light[s]"
  dim: "dim [the] {room} to {level} percent"
  shut_down: "turn off the computer"
  count: "count to {0..9999:n}"
  stop: "stop [the music]"
lists:
  state: [on, off]
  room: [kitchen, bedroom, {in: "(lounge|living room)", out: living_room}]
  level: {range: {from: 0, to: 100}}
contexts:
  dimming: [dim]
  lights: [dim, set_light]
"""
HOME = "wake: [computer, hey kitchen]" + COMMANDS
LIGHT_ON = ("command", "set_light", {"state": "on", "room": "kitchen"})
LIGHT_OFF = ("command", "set_light", {"state": "off", "room": "bedroom"})
WOKEN = ("wake", "computer")


def needs_tools(*names):
    missing = [name for name in names if not shutil.which(name)]
    return pytest.mark.skipif(bool(missing), reason=f"not installed: {', '.join(missing)}")


@cache
def model(folder=MODEL_FOLDER):
    return Model.load(folder)


def recipe(text):
    return parse_config(text if isinstance(text, bytes) else text.encode(), "test.yaml", ROOT).source


def grammar(text):
    return recipe(text).grammar


@cache
def compiled(text):
    return compile_grammar(grammar(text), model(recipe(text).model))


def recognizer(text, **options):
    return Recognizer(Bundle(compiled(text).bundle), **options)


@cache
def clip(name):
    """Without the silence at its ends."""
    pcm = soundfile.read(ROOT / "tests/clips" / f"{name}.flac", dtype="int16")[0]
    loud = np.flatnonzero(np.abs(pcm) > 150)
    return pcm[loud[0] : loud[-1]]


def scene(*parts, hiss=10):
    """Clips by name and pauses in seconds, over a faint hiss."""
    pcm = np.concatenate([clip(part) if isinstance(part, str) else np.zeros(int(part * RATE)) for part in parts])
    return (pcm + np.random.default_rng(0).normal(0, hiss, len(pcm))).round().astype(np.int16)


def hear(listener, pcm, chunk=None):
    chunk = chunk or max(len(pcm), 1)
    return [
        event for at in range(0, len(pcm), chunk) for event in listener.feed(pcm[at : at + chunk])
    ] + listener.flush()


def gist(events):
    """What matters of each event, from objects or from JSON."""
    keys = {"wake": ["phrase"], "command": ["intent", "slots"], "rejected": ["reason"], "answer": ["yes"]}
    keys |= {"confirm": keys["command"], "cancelled": ["reason"]}
    rows = [event if isinstance(event, dict) else event.to_dict() for event in events]
    return [(row["event"], *(row[key] for key in keys[row["event"]])) for row in rows]


def orders(count=None):
    """Labelled real recordings, and their audio."""
    rows = map(json.loads, (RECORDINGS / "orders.jsonl").read_text().splitlines()[:count])
    return [(row, soundfile.read(RECORDINGS / row["file"], dtype="int16")[0]) for row in rows]


COMMAND_LINE = [sys.executable, "-m", "edge_asr"]


def run(*arguments, **options):
    """The command line's status, its events and its messages."""
    done = subprocess.run([*COMMAND_LINE, *map(str, arguments)], capture_output=True, timeout=60, **options)
    assert b"Traceback" not in done.stderr, done.stderr.decode()
    return done.returncode, [json.loads(line) for line in done.stdout.splitlines()], done.stderr.decode()
