"""Arguments and exit statuses. Each command's module is imported only when it runs, so that starting stays quick."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path

from ..errors import EdgeAsrError
from .status import BAD_INPUT, DONE, FAILED, complain


class _Version(argparse.Action):
    def __call__(self, parser: argparse.ArgumentParser, *unused: object) -> None:
        from importlib.metadata import version

        print(f"edge-asr {version('edge-asr')}")
        parser.exit()


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="edge-asr", description="Offline wake phrases and voice commands, from sentences typed in YAML."
    )
    parser.add_argument("--version", action=_Version, nargs=0, help="show the version and exit")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")

    def command(name: str, does: str, example: str) -> argparse.ArgumentParser:
        sub = commands.add_parser(
            name, help=does, description=f"{does.capitalize()}.", epilog=f"example: edge-asr {example}"
        )
        if name != "demo":
            sub.add_argument("-c", "--config", type=Path, required=True, help="a YAML file, or a compiled bundle")
        return sub

    command("demo", "show a wake phrase and commands being understood", "demo")
    listen = command("listen", "print the events heard in a microphone, files or a pipe", "listen -c home.yaml")
    listen.add_argument(
        "audio", nargs="*", help="files, or - for WAV or raw 16 kHz s16le on standard input; none: the microphone"
    )
    listen.add_argument("--device", help="a part of the microphone's name")
    listen.add_argument("--context", help="enable only the intents of this context")
    listen.add_argument("--no-silence-detector", action="store_true", help="run the network on silence too")
    daemon = command("daemon", "listen, print events and act on them, until stopped", "daemon -c home.yaml")
    daemon.add_argument(
        "--input", type=Path, metavar="AUDIO", help="play this file in real time, wait for its actions and exit"
    )
    command("check", "validate a configuration and report on it", "check -c home.yaml")
    compile_ = command(
        "compile", "write a bundle, which runs without the compiler", "compile -c home.yaml -o home.easr"
    )
    compile_.add_argument("-o", "--output", type=Path, required=True, help="the bundle to write")
    return parser


def main(arguments: list[str] | None = None) -> int:
    options = _parser().parse_args(arguments)
    # Nothing here multiplies matrices, and NumPy's idle threads would cost time and memory.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        status: int = import_module(f".{options.command}", __package__).run(options)
        sys.stdout.flush()
    except EdgeAsrError as error:
        complain(error)
        return BAD_INPUT
    except KeyboardInterrupt:
        return DONE if options.command == "listen" and not options.audio else FAILED
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python fails again on its last flush.
        if isinstance(error, BrokenPipeError):
            return DONE
        complain(error)
        return FAILED
    return status
