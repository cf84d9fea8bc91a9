"""edge-asr compile"""

import sys
from argparse import Namespace
from pathlib import Path

from ..compiler.build import compile_recipe
from ..config.file import BUNDLE_MAGIC, load_config
from ..errors import BundleError, ConfigError
from ..store import write_bundle
from .status import DONE, printable


def _may_replace(path: Path) -> bool:
    if not path.is_file():
        return not path.exists()
    with path.open("rb") as file:
        return path.suffix == ".easr" or file.read(len(BUNDLE_MAGIC)) in (BUNDLE_MAGIC, b"")


def run(options: Namespace) -> int:
    source = load_config(options.config).source
    if isinstance(source, Path):
        raise ConfigError(f"{source} is a bundle already; give the YAML file with its sentences")
    if not _may_replace(options.output):
        raise BundleError(
            f"{options.output} exists and is no bundle, so it stays as it is; choose a name such as home.easr"
        )
    bundle = compile_recipe(source).bundle
    write_bundle(options.output, bundle)
    print(printable(f"wrote {options.output} ({len(bundle) / 1e6:.2f} MB)"), file=sys.stderr)
    return DONE
