"""edge-asr explain -c home.yaml said.wav

Say why a recording was or was not understood.
Help: when it does not hear you, 3
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from importlib import import_module
from pathlib import Path
from typing import Any

from ..bundle_cache import open_bundle
from ..config.file import load_config
from ..diagnosis.explanation import Explainer
from ..errors import AudioError, UsageError
from ..events import Meaning
from ..model.frontend import RATE
from ..toolkit.features import read_audio
from .arguments import add_config
from .output import DONE, output_file, show

LONGEST_SECONDS = 120
PICTURE = Path("explain.png")
PICTURES = (".png", ".svg", ".pdf")


def _readable(row: dict[str, Any]) -> Iterator[str]:
    what = Meaning(row["intent"], row["slots"]) if "intent" in row else row.get("reason", "").replace("_", " ")
    yield f"{row['start']:.2f} to {row['end']:.2f} s: {row['event']}, {row.get('phrase', what)}"
    yield f"  confidence {row['confidence']:.2f}; it needs {row['threshold']:g}"
    if "nearest" in row:
        yield f"  {'word':16}{'score':>6}  {'expected':28}heard"
        yield from ("  {text:16}{score:6.1f}  {expected:28}{heard}".format_map(word) for word in row["words"])
        yield from ("  rival, {behind} behind: {text}".format_map(rival) for rival in row["rivals"])
    elif "heard" in row:
        yield f"  the sounds were: {row['heard']}"
    yield from (f"  {advice}" for advice in row.get("advice", ()))


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("audio", type=Path)
    does = f"draw it too, by default as {PICTURE}"
    parser.add_argument("--plot", type=Path, nargs="?", const=PICTURE, metavar="PICTURE", help=does)


def run(options: Namespace) -> int:
    if options.plot and options.plot.suffix.lower() not in PICTURES:
        raise UsageError(f"the picture's name must end in one of {', '.join(PICTURES)}")
    picture = import_module("edge_asr.diagnosis.picture") if options.plot else None
    config = load_config(options.config)
    bundle, pcm = open_bundle(config), read_audio(options.audio, config.channel)
    if len(pcm) > LONGEST_SECONDS * RATE:
        raise AudioError(f"{options.audio} is longer than {LONGEST_SECONDS} s; cut out the part in question")
    explanation = Explainer(bundle, config.sensitivity(bundle), pcm).explain()
    for advice in explanation.advice:
        show({"event": "advice", "text": advice}, [advice])
    for row in explanation.events:
        show(row, _readable(row))
    if picture:
        with output_file(options.plot) as file:
            picture.draw(pcm, explanation, file, options.plot.suffix[1:].lower())
    return DONE
