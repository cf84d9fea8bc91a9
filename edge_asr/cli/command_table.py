"""The commands as `--help` shows them: in groups, each with an example."""

import argparse
from collections.abc import Callable
from pathlib import Path

CONFIG_HELP = "a YAML file, a folder of Home Assistant's sentence files, or a compiled bundle"


def number(kind: Callable[[str], float], low: float, high: float) -> Callable[[str], float]:
    def read(text: str) -> float:
        if not low <= (value := kind(text)) <= high:
            raise argparse.ArgumentTypeError(f"must be from {low:g} to {high:g}")
        return value

    read.__name__ = "number"
    return read


class Commands:
    def __init__(self, parser: argparse.ArgumentParser) -> None:
        self._parser, self._package = parser, ""
        self._choices = parser.add_subparsers(
            dest="command", metavar="COMMAND", help=argparse.SUPPRESS, prog=parser.prog
        )

    def group(self, title: str, package: str) -> None:
        self._parser.description, self._package = f"{self._parser.description}\n\n{title}:", package

    def add(self, name: str, does: str, example: str, *, config: bool | None = None) -> argparse.ArgumentParser:
        """`config` says whether a configuration is required, or is None if none is taken."""
        self._parser.description = (
            f"{self._parser.description}\n  {name:10}{does}\n  {'':12}edge-asr {name} {example}".rstrip()
        )
        sub = self._choices.add_parser(
            name, description=f"{does[0].upper()}{does[1:]}.", epilog=f"example: edge-asr {name} {example}"
        )
        sub.set_defaults(package=self._package)
        if config is not None:
            sub.add_argument("-c", "--config", type=Path, required=config, help=CONFIG_HELP)
        return sub
