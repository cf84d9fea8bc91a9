"""Another engine's file: which engine it was written for, and what it is as a configuration."""

import re
import shlex
from pathlib import Path

from ...errors import ConfigError
from ..tables import read_text
from .expressions import Reader
from .jsgf import Jsgf
from .rhasspy import Rhasspy
from .rhino import Rhino
from .writer import write

ENGINES = {"rhasspy": "Rhasspy's sentences", "jsgf": "a JSGF grammar", "rhino": "a Rhino context"}
_SIGNS = {
    "jsgf": r"(?im)^[ \t]*(#JSGF\b|grammar [\w.]+[ \t]*;|public[ \t]*<[^<>\n]+>[ \t]*=)",
    "rhino": r"(?im)^context:[^\n]*\n(?:(?:[ \t#][^\n]*|\r)?\n)*?[ \t]+expressions:",
    "rhasspy": r"\A(?:[ \t]*(?:[#;][^\n]*|\r)?\n)*[ \t]*\[[^\[\]\n,]+\][ \t\r]*\n\s*\S",
}

SUFFIXES = {".ini": "rhasspy", ".gram": "jsgf", ".jsgf": "jsgf"}


def engine_of(text: str) -> str | None:
    return next((engine for engine, sign in _SIGNS.items() if re.search(sign, text)), None)


def refuse_foreign(document: bytes, path: Path) -> None:
    """For a document that failed as a configuration."""
    if engine := engine_of(document.decode("utf-8-sig", "replace")):
        command = f"edge-asr import {shlex.quote(str(path))} > imported.yaml"
        raise ConfigError(f"{path} holds {ENGINES[engine]}; convert it with: {command}")


def convert(path: Path, slots: Path | None = None) -> tuple[str, list[str]]:
    """The YAML, and a note for each thing that is not carried over. `slots` is the folder of Rhasspy's slot files."""
    text = read_text(path)
    if not (engine := engine_of(text) or SUFFIXES.get(path.suffix.lower())):
        raise ConfigError(f"{path} is none of these: {', '.join(ENGINES.values())}")
    reader: Reader
    try:
        reader = (
            Rhasspy(text, path, slots) if engine == "rhasspy" else (Jsgf if engine == "jsgf" else Rhino)(text, path)
        )
        document = write(reader)
    except RecursionError:
        raise ConfigError(f"{path}: its brackets or rules are nested too deeply") from None
    if not document:
        none = "no public rule" if engine == "jsgf" else "no sentence"
        raise ConfigError("\n".join([f"{path} has {none} that can be carried over", *reader.notes]))
    return document, list(reader.notes)
