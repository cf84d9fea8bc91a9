"""A configuration file as a whole: sentences or a bundle, and the microphone."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..binding.bundle import BUNDLE_MAGIC, Bundle
from ..errors import ConfigError
from ..model.folder import DEFAULT_MODEL, NO_MODEL, find_model
from .grammar import Grammar, Sensitivity, read_by_name, read_grammar
from .includes import with_files, with_includes
from .keys import CONFIGURATION, GRAMMAR, SENSITIVITY
from .shapes import Entries
from .tree import Node, Table, Text, as_table, fault, named_path, parse, read_document


@dataclass(frozen=True)
class Recipe:
    """All that a bundle is compiled from."""

    grammar: Grammar
    model: Path


@dataclass(frozen=True)
class Config:
    source: Recipe | Path  # Or a bundle's file.
    device: str | None = None
    channel: int | None = None
    keys: dict[Any, Node] = field(default_factory=dict)  # All of them, for the daemon to read its own.
    second_look: bool = True

    def read(self, name: str) -> Any:
        """A key's value, checked and converted as its description says; or its default."""
        return _read(self.keys, name)

    @property
    def second_look_from(self) -> Path | bool:
        """As `Bundle` takes it."""
        return self.second_look and (self.source.model if isinstance(self.source, Recipe) else True)

    def sensitivity(self, bundle: Bundle) -> Sensitivity:
        """It is applied as a recogniser starts, so it needs no compiling, and may stand beside `bundle`."""
        return read_by_name(SENSITIVITY, self.keys.get("sensitivity"), bundle.phrases + bundle.intents, "`sensitivity`")


def load_config(path: Path) -> Config:
    """From YAML, a bundle, or a folder of files of sentences."""
    if path.is_dir():
        return read_config(with_files(Table.at(str(path), {}), [path]), path)
    document = read_document(path)
    if document.startswith(BUNDLE_MAGIC) or path.suffix == ".easr":
        return Config(path)
    try:
        return parse_config(document, str(path), path.parent)
    except ConfigError:
        from .importers.conversion import refuse_foreign

        refuse_foreign(document, path)
        raise


def parse_config(document: bytes, name: str, folder: Path) -> Config:
    """Paths in the document are relative to `folder`."""
    return read_config(parse(document, name), folder)


def read_config(root: Node, folder: Path) -> Config:
    if not isinstance(root, Table):
        raise fault(root, "a configuration is made of keys, such as `wake:` and `intents:`")
    root = with_includes(Table.at(root.place, as_table(root, CONFIGURATION.what, CONFIGURATION.keys)), folder)
    source: Recipe | Path
    if "bundle" in root:
        for key in (key for key in root if key in (*GRAMMAR.keys, "model") and key != "sensitivity"):
            raise fault(key, f"`{key}` has no effect beside `bundle`, which holds its own: keep one of the two")
        source = named_path(_read(root, "bundle"), folder)
    else:
        model = _read(root, "model") if "model" in root else Text(DEFAULT_MODEL, root.place)
        if not (found := find_model(model, folder)):
            raise fault(model, NO_MODEL.format(model))
        source = Recipe(read_grammar(root), found)
    audio = given if isinstance(given := _read(root, "audio"), Entries) else {}
    device = str(audio["device"]) if "device" in audio else None
    return Config(source, device, audio.get("channel"), root, _read(root, "second_look"))


def _read(nodes: dict[Any, Node], name: str) -> Any:
    key = CONFIGURATION.keys[name]
    return key.shape.read(nodes[name], f"`{name}`") if name in nodes else key.default
