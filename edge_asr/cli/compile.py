"""edge-asr compile -c home.yaml -o home.easr

Write a bundle, which runs without the compiler.
Help: running, 2
"""

import sys
from argparse import ArgumentParser, Namespace
from pathlib import Path

from ..binding.bundle import BUNDLE_MAGIC, Bundle
from ..bundle_cache import compile_here
from ..compiler.c_header import FIRST_WORDS, c_header
from ..config.file import Config
from ..daemon.home_assistant import fresh_names
from ..errors import BundleError, ConfigError
from ..files import replacing
from ..model.folder import NOTICE, model_file
from ..recognizer import Recognizer
from .arguments import add_config
from .output import DONE, printable


def _may_replace(path: Path, beginning: bytes) -> bool:
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        return (beginning, path.suffix) == (BUNDLE_MAGIC, ".easr") or file.read(len(beginning)) in (beginning, b"")


def add_arguments(parser: ArgumentParser) -> None:
    add_config(parser)
    parser.add_argument("-o", "--output", type=Path, required=True, help="the bundle to write")
    parser.add_argument("--format", choices=("bundle", "c"), default="bundle", help="c: a header for firmware")
    parser.add_argument("--name", help="the prefix of the header's names; by default the output's")


def run(options: Namespace) -> int:
    with fresh_names.taken_from(options.config) as (config, _):
        return _compile(options, config)


def _compile(options: Namespace, config: Config) -> int:
    source, output, as_c = config.source, options.output, options.format == "c"
    if isinstance(source, Path):
        raise ConfigError(f"{source} is a bundle already; give the YAML file with its sentences")
    if not _may_replace(output, FIRST_WORDS.encode() if as_c else BUNDLE_MAGIC):
        raise BundleError(
            f"{output} exists and was not made by this command, so it stays as it is; choose another name"
        )
    content = compile_here(source)
    # What does not open and run must not replace what does. A second look has memory apart from the engine's.
    bundle = Bundle(content, second_look=False)
    size, memory_bytes = len(content), Recognizer(bundle).stats.memory_bytes
    if as_c:
        notice = model_file(source.model, NOTICE).read_text("utf-8")
        tables = {kind: getattr(bundle, f"{kind}s") for kind in ("phrase", "intent", "context", "slot", "value")}
        content = c_header(content, options.name or output.stem, tables, memory_bytes, notice).encode()
    with replacing(output) as file:
        file.write(content)
    print(printable(f"wrote {output} ({size / 1e6:.2f} MB{' of flash' * as_c})"), file=sys.stderr)
    return DONE
