"""Finds the command that is named without importing the others, which is quick on a small board, and runs it.

A command is a module in this package with `run(options)`, `add_arguments(parser)` if it takes any, and a docstring like
listen.py's: an example, what it does, and its group and place in the help.
"""

import argparse
import io
import logging
import os
import re
import sys
from importlib import import_module
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from ..errors import EdgeAsrError
from .output import BAD_INPUT, DONE, FAILED, complain, printable

GROUPS = ("first steps", "when it does not hear you", "running", "measuring and tuning")
HEADING = re.compile(r'"""(?P<example>edge-asr \w.*)\n\n(?P<does>.+)\.\nHelp: (?P<group>.+), (?P<place>\d+)\n')

EXTRAS = {"matplotlib": "plots"}


class Command(NamedTuple):
    group: int
    place: int
    name: str
    module: str
    does: str
    example: str


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *unused: object) -> None:
        from importlib.metadata import version

        print(f"edge-asr {version('edge-asr')}")
        parser.exit()


def find_commands() -> list[Command]:
    folder, found = Path(__file__).parent, []
    for path in folder.rglob("*.py"):
        if heading := HEADING.match(path.read_text("utf-8")):
            module = ".".join([__package__, *path.relative_to(folder).with_suffix("").parts])
            rank = GROUPS.index(heading["group"]), int(heading["place"])
            found.append(Command(*rank, path.stem, module, heading["does"], heading["example"]))
    return sorted(found)


def _overview(commands: list[Command]) -> str:
    lines = ["Offline wake phrases and voice commands, from sentences typed in YAML."]
    for group, members in groupby(commands, lambda command: command.group):
        lines += ["", f"{GROUPS[group]}:"]
        for command in members:
            lines += [f"  {command.name:10}{command.does[0].lower()}{command.does[1:]}", f"{'':14}{command.example}"]
    return "\n".join(lines)


def parse(arguments: list[str]) -> argparse.Namespace:
    """Imports only the command that is named. Its `run` is among the options."""
    commands = find_commands()
    top = argparse.ArgumentParser(
        prog="edge-asr",
        usage="edge-asr COMMAND [--help] ...",
        description=_overview(commands),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    top.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    choices = top.add_subparsers(
        dest="command", metavar="COMMAND", help=argparse.SUPPRESS, prog=top.prog, required=True
    )
    for command in commands:
        parser = choices.add_parser(command.name, description=f"{command.does}.", epilog=f"example: {command.example}")
        if command.name in arguments[:1]:
            module = import_module(command.module)
            parser.set_defaults(run=module.run)
            if hasattr(module, "add_arguments"):
                module.add_arguments(parser)
    return top.parse_args(arguments or ["--help"])


class _Printable(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return printable(f"edge-asr: {record.getMessage()}")


def main(arguments: list[str] | None = None) -> int:
    options = None
    # Nothing here multiplies matrices, and NumPy's idle threads would cost time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A board's locale may lack the letters of a name.
    (messages := logging.StreamHandler()).setFormatter(_Printable())
    logging.getLogger().addHandler(messages)
    logging.getLogger("edge_asr").setLevel(logging.INFO if sys.stderr.isatty() else logging.NOTSET)
    try:
        options = parse(sys.argv[1:] if arguments is None else arguments)
        status: int = options.run(options)
        sys.stdout.flush()
    except EdgeAsrError as error:
        complain(error)
        return BAD_INPUT
    except ModuleNotFoundError as error:
        if not (extra := EXTRAS.get(str(error.name).split(".")[0])):
            raise
        complain(f"this needs {error.name}; install it with: pip install 'edge-asr[{extra}]'")
        return FAILED
    except KeyboardInterrupt:
        return DONE if options and options.command == "listen" and not options.audio else FAILED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python fails again on its last flush.
        if isinstance(error, BrokenPipeError):
            return DONE
        complain(error)
        return FAILED
    return status
