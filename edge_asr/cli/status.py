"""Exit statuses, and messages on standard error."""

import sys

DONE, FAILED, BAD_INPUT = 0, 1, 2


def printable(text: str) -> str:
    """Names come from users' files, and must not steer the terminal."""
    return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)


def complain(problem: object) -> None:
    print(printable(f"edge-asr: {problem}"), file=sys.stderr)
