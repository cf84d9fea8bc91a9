"""edge-asr init home

Write a configuration to start from.
Help: first steps, 2
"""

import base64
import os
import shlex
import sys
from argparse import ArgumentParser, Namespace
from contextlib import suppress
from functools import partial
from getpass import getpass
from pathlib import Path

from ..errors import UsageError
from ..starters import FOLDER
from .output import DONE, show


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("kind", nargs="?", choices=("home", "kiosk", "satellite", "wake"), default="home")
    parser.add_argument(
        "-o", "--output", type=Path, help="the file to write, which must not exist; by default KIND.yaml"
    )


def _create(path: Path, content: bytes, *, secret: bool = False) -> None:
    """Root lets the folder's group read a secret too, since under /etc that is the service's."""
    try:
        group = path.absolute().parent.stat().st_gid
        with open(path, "xb", opener=partial(os.open, mode=0o600 if secret else 0o666)) as file:
            file.write(content)
            if secret and os.geteuid() == 0 and group != 0:
                os.fchown(file.fileno(), -1, group)
                os.fchmod(file.fileno(), 0o640)
    except FileExistsError:
        raise UsageError(f"{path} exists, and stays as it is; choose another name with -o") from None
    except OSError as error:
        raise UsageError(f"cannot write {path}: {error.strerror}") from None


def _satellite_steps(path: Path) -> list[str]:
    """Makes the secrets that are missing. A key that is there may be known to Home Assistant already."""
    key, token = path.with_name("key"), path.with_name("token")
    if not key.exists():
        _create(key, base64.b64encode(os.urandom(32)) + b"\n", secret=True)
    if not token.exists() and sys.stdin.isatty():
        with suppress(EOFError):
            if typed := getpass("Paste a long-lived access token of Home Assistant, or press Enter: ").strip():
                _create(token, f"{typed}\n".encode(), secret=True)
    return [
        f"Wrote {path}. Check its `url` and `name`.",
        *([] if token.exists() else [f"Save a long-lived access token of Home Assistant in {token}."]),
        f"Start the daemon, add the ESPHome device in Home Assistant, and give it what {key} holds:",
        f"  edge-asr daemon -c {shlex.quote(str(path))}",
    ]


def run(options: Namespace) -> int:
    path = options.output or Path(f"{options.kind}.yaml")
    _create(path, (FOLDER / f"{options.kind}.yaml").read_bytes())
    listen, doctor = (f"  edge-asr {command} -c {shlex.quote(str(path))}" for command in ("listen", "doctor"))
    steps = _satellite_steps(path) if options.kind == "satellite" else [f"Wrote {path}. Try it:", listen]
    show({"event": "init", "file": str(path)}, [*steps, "If it does not hear you:", doctor])
    return DONE
