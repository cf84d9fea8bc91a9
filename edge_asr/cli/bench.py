"""edge-asr bench

Measure what listening costs this board.
Help: running, 3
"""

import platform
from argparse import ArgumentParser, Namespace

from .. import demo
from ..bundle_cache import open_bundle
from ..config.file import load_config
from ..diagnosis import speed
from ..model.frontend import RATE
from ..recognizer import Recognizer
from .arguments import add_config, number
from .output import DONE, show


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser, required=False)
    parser.add_argument(
        "--seconds", type=number(float, 0.1, 600), default=10, help="of CPU time for each of three tests"
    )


def run(options: Namespace) -> int:
    bundle, speech = open_bundle(load_config(options.config or demo.CONFIG)), speed.speech()
    stats = Recognizer(bundle).stats
    row = {"event": "board", "machine": platform.machine(), "kernels": stats.kernels}
    row |= {"bundle_bytes": bundle.size, "memory_bytes": stats.memory_bytes}  # type: ignore[dict-item]
    sizes = f"The bundle has {bundle.size / 1e6:.2f} MB, and the engine takes {stats.memory_bytes / 1e3:.0f} KB."
    show(row, [f"{platform.machine()}, with the {stats.kernels} kernels. {sizes}"])
    tests = {"a quiet room": (Recognizer(bundle), speed.hiss(30 * RATE))}
    if bundle.phrases:  # Backwards, speech has the same sounds and wakes nothing.
        tests["waiting in talk"] = (Recognizer(bundle), speech[::-1].copy())
    if bundle.intents:
        tests["hearing commands"] = (Recognizer(bundle, mode="always"), speech)
    for name, (recognizer, pcm) in tests.items():
        load, worst = speed.cost(recognizer, pcm, options.seconds)
        figures = {"percent_of_a_core": round(100 * load, 3), "worst_call_ms": round(1000 * worst, 3)}
        line = f"  {name:18}{load:8.3%} of one core; the worst call on 32 ms took {1000 * worst:.2f} ms"
        show({"event": "bench", "test": name, **figures}, [line])
    return DONE
