"""The engine's speed and memory, part by part. Exits with 1 if a target is missed."""

import argparse
import os
import sys
import tempfile
from importlib import import_module
from pathlib import Path

from .targets import report

PARTS = ("speed", "stages", "instructions", "growth", "endurance", "search")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("recordings", type=Path, help="the folder with orders.jsonl, orders.yaml, talk/ and noise/")
parser.add_argument("--peer", type=Path, required=True, help="peer.py, which runs the peers behind our command line")
parser.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
options, missed = parser.parse_args(), False
for needed in (path for path in (options.recordings / "orders.yaml", options.peer) if not path.exists()):
    parser.error(f"{needed} is missing; run: make bench RECORDINGS=FOLDER TOOLS=FOLDER")
options.recordings, options.peer = options.recordings.absolute(), options.peer.absolute()
for part in options.parts:
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_CACHE_HOME"] = scratch
        print(f"\n== {part}", flush=True)
        missed |= report(import_module(f"bench.{part}").measure(options, Path(scratch)))
sys.exit(missed)
