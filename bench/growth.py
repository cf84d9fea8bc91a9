"""Lists of 10 to 10,000 two-word names, said by flite's voices at 20 dB; and one list in many sentences."""

import json
import random
import subprocess
from argparse import Namespace
from pathlib import Path
from typing import Any

import numpy as np
import soundfile

from edge_asr import Recognizer
from edge_asr.files import cache_folder
from edge_asr.model.folder import DEFAULT_MODEL, find_model
from edge_asr.model.loaded import Model

from .interfaces import command_cost
from .recordings import Pcm, as_pcm, with_noise
from .speed import run_ours
from .targets import Targets

SIZES = (10, 100, 1000, 10_000)
VOICES = ("rms", "awb")
SAID, SNR_DB, RUNS = 50, 20, 3


def _names() -> list[str]:
    model = Model.load(find_model(DEFAULT_MODEL, Path()) or Path())
    rng, words = random.Random(0), [word for word in model.common_words[1000:] if word.isalpha() and 4 < len(word) < 9]
    return list(dict.fromkeys(" ".join(rng.sample(words, 2)) for _ in range(2 * SIZES[-1])))


def _say(text: str, number: int, recordings: Path, scratch: Path) -> Pcm:
    subprocess.run(
        ["flite", "-voice", VOICES[number % len(VOICES)], "-t", text, "-o", scratch / "said.wav"], check=True
    )
    return as_pcm(with_noise(np.pad(soundfile.read(scratch / "said.wav")[0], 8000), recordings, text, SNR_DB))


def _compile(keys: dict[str, Any], bundle: Path) -> tuple[float, float]:
    """CPU seconds and MB, with no pieces of an earlier compile."""
    (cache_folder() / "pieces").unlink(missing_ok=True)
    (config := bundle.with_suffix(".yaml")).write_text(json.dumps(keys))
    return command_cost(["compile", "-c", str(config), "-o", str(bundle)])


def _paid_once(names: list[str], bundle: Path) -> Targets:
    words = list(dict.fromkeys(name.split()[0] for name in names[-200:]))
    lists = {"name": names[:300], "area": words[-15:]}

    def house(count: int) -> dict[str, Any]:
        intents = {word: f"{word} [the] {{name}} [in [the] {{area}}]" for word in words[:count]}
        return {"intents": intents, "lists": lists, "skip_words": ["please", "could you"]}

    few, many = (_compile(house(count), bundle) for count in (4, 40))
    skipping = _compile({"intents": {"call": "call {name}"}, "lists": lists, "skip_words": words[:50]}, bundle)
    return [
        ("seconds to compile 40 intents on 300 names", many[0], 4),
        ("as a multiple of the time for 4", many[0] / few[0], 2),
        ("MB for that", many[1], 200),
        ("seconds to compile 300 names with 50 skip words", skipping[0], 4),
        ("MB for that", skipping[1], 200),
    ]


def measure(options: Namespace, scratch: Path) -> Targets:
    names, costs = _names(), []
    listed = [names[number % SIZES[0]] for number in range(SAID)]
    spoken = [listed, names[-SAID:]]
    clips = [
        [_say(f"call {name}", n // 10, options.recordings, scratch) for n, name in enumerate(group)] for group in spoken
    ]
    for size in SIZES:
        bundle = scratch / f"{size}.easr"
        seconds, megabytes = _compile({"intents": {"call": "call {name}"}, "lists": {"name": names[:size]}}, bundle)
        recognizer = Recognizer.from_config(bundle)
        cost, heard = min(run_ours(recognizer, clips[0]) for _ in range(RUNS))
        right = np.mean([got == [{"name": name}] for got, name in zip(heard, listed, strict=True)])
        wrong = np.mean(list(map(bool, heard))) - right
        unlisted = np.mean(list(map(bool, run_ours(recognizer, clips[1])[1])))
        print(
            f"{size:6} names: {seconds:.1f} s and {megabytes:.0f} MB to compile {bundle.stat().st_size / 1e6:.1f} MB; "
            f"{1000 * cost:.2f} ms for a second; {right:.0%} right, {wrong:.0%} wrong, "
            f"{unlisted:.0%} of unlisted accepted",
            flush=True,
        )
        costs.append(cost)
    return [
        ("seconds to compile 10,000 names", seconds, 20),
        ("MB for that", megabytes, 500),
        ("their CPU time, as a multiple of that of 10", costs[-1] / costs[0], 2),
        *_paid_once(names, scratch / "shared.easr"),
    ]
