"""What commands give: statuses, JSON lines for a program, text for a person, and whole files."""

import json
import os
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from ..errors import UsageError
from ..events import Meaning
from ..files import replacing

DONE, FAILED, BAD_INPUT = 0, 1, 2

NEVER_OUTPUT = (".wav", ".flac", ".ogg", ".mp3", ".yaml", ".yml", ".csv", ".jsonl", ".arpa", ".mdl")

BOLD, DIM = 1, 2
COLOURS = {"wake": 36, "command": 32, "confirm": 35, "rejected": 33, "cancelled": 33}


def printable(text: str) -> str:
    """Names come from users' files, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)


def complain(problem: object) -> None:
    print(printable(f"edge-asr: {problem}"), file=sys.stderr)


def show(row: dict[str, Any], lines: Iterable[str]) -> None:
    print(printable("\n".join(lines)) if sys.stdout.isatty() else json.dumps(row), flush=True)


@contextmanager
def output_file(
    path: Path, inputs: Iterable[object] = (), has_result: Callable[[], bool] = lambda: True
) -> Iterator[BinaryIO]:
    """A slip such as `--trn *.wav` must not cost a recording."""
    given = (other for other in inputs if isinstance(other, Path) and other.exists())
    if path.exists() and (not path.is_file() or path.suffix.lower() in NEVER_OUTPUT or any(map(path.samefile, given))):
        raise UsageError(f"{path} is an input, or looks like one, so it stays as it is; choose another name")
    with replacing(path, has_result) as file:
        yield file


def styled(text: str, style: int) -> str:
    return printable(text) if os.environ.get("NO_COLOR") else f"\x1b[{style}m{printable(text)}\x1b[0m"


def readable(event: dict[str, Any]) -> str:
    kind = event["event"]
    if "intent" in event:
        what = styled(event["intent"], BOLD) + printable(f" {Meaning('', event['slots'])}".rstrip())
    elif kind == "wake":
        what = printable(event["phrase"])
    else:
        what = event["reason"].replace("_", " ") + printable(f"; nearest: {event['text']}" if event["text"] else "")
    others = (
        "\n" + styled(f"{'or':>19}  {Meaning(one['intent'], one['slots'])}  ({one['confidence']:.2f})", DIM)
        for one in event.get("alternatives", ())[kind == "command" :]
    )
    confidence = styled(f"({event['confidence']:.2f})", DIM)
    return f"{event['start']:7.2f} s  {styled(f'{kind:10}', COLOURS[kind])}{what}  {confidence}" + "".join(others)
