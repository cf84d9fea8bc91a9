"""edge-asr doctor -c home.yaml

Check the microphone, the links and the board, and say what to fix.
Help: when it does not hear you, 2
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from contextlib import closing

import numpy as np

from .. import demo
from ..audio.devices import NO_MICROPHONE, microphones
from ..audio.microphone import read_microphone
from ..bundle_cache import open_bundle
from ..config.file import Config, load_config
from ..daemon import link_checks
from ..diagnosis import health, speed
from ..diagnosis.health import Finding
from ..errors import AudioError, ConfigError
from ..model.frontend import RATE
from ..recognizer import Recognizer
from .arguments import DEVICE_HELP, add_config, number
from .output import DONE, FAILED, complain, show


def _listening(options: Namespace, config: Config) -> Iterator[Finding]:
    complain(f"recording for {options.seconds:g} s: say a sentence as you would a command, and then keep quiet")
    blocks, gaps = [], 0
    with closing(read_microphone(options.device or config.device, config.channel)) as stream:
        for block in stream:
            gaps += block is None
            blocks += [] if block is None else [block]
            if sum(map(len, blocks)) >= options.seconds * RATE:
                break
    fix = "stop other busy programs, or try another USB port"
    yield Finding("microphone", f"it records, with {gaps} gaps", fix if gaps else None)
    yield from health.recording(np.concatenate(blocks))


def _sound(options: Namespace, config: Config) -> Iterator[Finding]:
    try:
        found = microphones()
    except AudioError:
        yield Finding("portaudio", "PortAudio is not installed", "run `sudo apt install libportaudio2`")
        return
    yield Finding("portaudio", f"PortAudio lists {len(found)} microphones")
    yield health.permissions()
    yield from list(health.holders()) or [Finding("busy", "no other program is recording")]
    try:
        yield from _listening(options, config)
    except AudioError as error:
        if found:
            yield Finding("microphone", str(error), "choose one from `edge-asr devices`, or plug it in again")
        else:
            yield Finding("microphone", NO_MICROPHONE, "plug one in, and see that `arecord -l` lists it")


def _findings(options: Namespace) -> Iterator[Finding]:
    config = load_config(options.config or demo.CONFIG)
    yield from _sound(options, config)
    yield from link_checks.findings(config, (options.config or demo.CONFIG).absolute().parent)
    try:
        bundle = open_bundle(config)
    except ConfigError as error:
        yield Finding("configuration", str(error), "mend that, or give a compiled bundle with -c")
    else:
        recognizer = Recognizer(bundle, mode="always" if bundle.intents else None)
        yield health.speed(speed.cost(recognizer, speed.speech(), 0.2).load)


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser, required=False)
    parser.add_argument("--device", help=DEVICE_HELP)
    parser.add_argument("--seconds", type=number(float, 1, 60), default=5, help="how long to record")


def run(options: Namespace) -> int:
    status = DONE
    for check, found, fix in _findings(options):
        lines = [f"{'FIX' if fix else 'ok':5}{check:15}{found}", *([f"{'':20}{fix}"] if fix else [])]
        show({"event": "doctor", "check": check, "ok": not fix, "found": found, "fix": fix}, lines)
        status = FAILED if fix else status
    return status
