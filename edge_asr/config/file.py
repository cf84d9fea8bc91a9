"""A configuration file as a whole: sentences or a bundle, and the microphone."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..model.folder import DEFAULT_MODEL, SHIPPED, find_model
from . import grammar
from .includes import read_document, with_files, with_includes
from .sensitivity import Sensitivity, read_sensitivity
from .tree import Node, Table, as_number, as_table, as_text, fault, parse

BUNDLE_MAGIC = b"\x89EASR\r\n\x1a"
DAEMON_KEYS = ("mode", "follow_up", "context", "chimes", "record", "actions", "fallback", "mqtt", "wyoming", "web")
KEYS = (*grammar.KEYS, *grammar.PASSED_OVER, "include", "model", "bundle", "audio", *DAEMON_KEYS)


@dataclass(frozen=True)
class Recipe:
    """All that a bundle is compiled from."""

    grammar: grammar.Grammar
    model: Path


@dataclass(frozen=True)
class Config:
    source: Recipe | Path  # Or a bundle's file.
    device: str | None = None
    channel: int | None = None
    keys: dict[Any, Node] = field(default_factory=dict)  # All of them, for the daemon to read its own.

    def sensitivity(self, names: list[str]) -> Sensitivity:
        """It is applied as a recogniser starts, so it needs no compiling, and may stand beside `bundle`."""
        return read_sensitivity(self.keys.get("sensitivity"), names)


def load_config(path: Path) -> Config:
    """From YAML, a bundle, or a folder of files of sentences."""
    if path.is_dir():
        return read_config(with_files(Table.at(str(path), {}), [path]), path)
    document = read_document(path)
    if document.startswith(BUNDLE_MAGIC) or path.suffix == ".easr":
        return Config(path)
    return parse_config(document, str(path), path.parent)


def parse_config(document: bytes, name: str, folder: Path) -> Config:
    """Paths in the document are relative to `folder`."""
    return read_config(parse(document, name), folder)


def read_config(root: Node, folder: Path) -> Config:
    if not isinstance(root, Table):
        raise fault(root, "a configuration is made of keys, such as `wake:` and `intents:`")
    root = with_includes(Table.at(root.place, as_table(root, "the configuration", KEYS)), folder)
    keys: dict[Any, Node] = root
    source: Recipe | Path
    if "bundle" in keys:
        for key in (key for key in root if key in (*grammar.KEYS, "model") and key != "sensitivity"):
            raise fault(key, f"`{key}` has no effect beside `bundle`, which holds its own: keep one of the two")
        source = folder / Path(as_text(keys["bundle"], "`bundle`")).expanduser()
    else:
        model = as_text(keys["model"], "`model`") if "model" in keys else DEFAULT_MODEL
        if not (found := find_model(model, folder)):
            raise fault(
                keys.get("model", root),
                f"'{model}' is neither a shipped model ({', '.join(SHIPPED)}) nor a model's folder",
            )
        source = Recipe(grammar.read_grammar(root), found)
    audio = (
        {} if keys.get("audio") == "off" else as_table(keys.get("audio"), "`audio`", ("device", "channel", "output"))
    )
    device = str(as_text(audio["device"], "`device`")) if "device" in audio else None
    channel = int(as_number(audio["channel"], "`channel`", 0, 63, 0)) if "channel" in audio else None
    return Config(source, device, channel, keys)
