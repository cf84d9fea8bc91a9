"""edge-asr features *.wav --format htk -o features

Write the front end's cepstra or bands.
Help: measuring and tuning, 6
"""

from argparse import ArgumentParser, Namespace
from contextlib import nullcontext
from pathlib import Path

from ...formats.matrices import KALDI_SUFFIX
from ...toolkit.features import SUFFIXES, feature_bytes, features, parse_kind, read_audio
from ...toolkit.inputs import Input, named_inputs
from ..output import output_file, show
from .arguments import add_inputs
from .results import for_each, in_folder


def add_arguments(parser: ArgumentParser) -> None:
    add_inputs(parser, "audio")
    parser.add_argument("-o", "--output", type=Path, required=True, help="a folder, or for kaldi the archive")
    parser.add_argument(
        "--format", choices=("htk", "kaldi", "numpy"), help="by default kaldi for -o FILE.ark, else htk"
    )
    parser.add_argument(
        "--kind", type=str.upper, default="MFCC_0_D_A", help="MFCC or FBANK, with any of _0, _D, _A and _Z"
    )
    parser.add_argument("--cepstra", type=int, default=12, metavar="N", help="beside c0")


def run(options: Namespace) -> int:
    inputs, target, kind = named_inputs(options.inputs, options.list), options.output, parse_kind(options.kind)
    form, done = options.format or ("kaldi" if target.suffix == KALDI_SUFFIX else "htk"), list[str]()
    paths = [options.list, *(item.path for item in inputs)]
    with output_file(target, paths, lambda: bool(done)) if form == "kaldi" else nullcontext() as archive:

        def one(item: Input) -> None:
            name, matrix = item.name, features(read_audio(item.path), kind, options.cepstra, c0_last=form == "htk")
            written = target if archive else in_folder(target, name, SUFFIXES[form])
            with nullcontext(archive) if archive else output_file(written, [item.path]) as file:
                file.write(feature_bytes(form, name, matrix, kind))
            done.append(name)
            row = {"event": "features", "name": name, "frames": len(matrix), "values": matrix.shape[1]}
            row["file"] = str(written)
            show(row, ["{name}: {frames} frames of {values} in {file}".format_map(row)])

        return for_each(inputs, one, len(inputs))
