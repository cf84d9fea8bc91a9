"""Other files, taken into a configuration's own tree, so that a bundle holds all that it was made from."""

import os
from pathlib import Path

from ..errors import ConfigError
from .home_assistant.repository import as_sentence_files, parts_of
from .keys import LIST_FILE
from .list_files import read_list
from .tree import (
    MOST_BYTES,
    Items,
    Node,
    Table,
    Text,
    as_items,
    as_table,
    as_text,
    fault,
    named_path,
    parse_file,
    to_json,
)

MOST_FILES = 500
JOINED_KEYS = ("intents", "lists", "expansion_rules", "pronunciations")
SENTENCE_KEYS = ("language", *JOINED_KEYS, "skip_words", "settings", "responses")


def with_list_files(node: Node, folder: Path) -> Node:
    """Lists stand at the top, and in an intent's blocks."""
    if isinstance(node, Items):
        node[:] = [with_list_files(item, folder) for item in node]
    for key, inner in node.items() if isinstance(node, Table) else ():
        if key.lower() == "lists" and isinstance(inner, Table):
            for name, keys in inner.items():
                if isinstance(keys, Table) and "file" in map(str.lower, keys):
                    inner[name] = read_list(as_table(keys, f"the list '{name}'", LIST_FILE.keys), folder, name)
                    inner[name].place = keys.place
        elif key.lower() not in ("slots", "metadata", "actions"):
            with_list_files(inner, folder)
    return node


def _entries(node: Node, key: str) -> list[Node]:
    """Of an intent or a list, in the short form or the long one."""
    return as_items(node[key] if isinstance(node, Table) and key in node else node)  # type: ignore[index]


def _is_plain(node: Node) -> bool:
    return not isinstance(node, Table) or "values" in node


def _joined(kind: str, name: Text, first: Node, second: Node) -> Node:
    if to_json(first) == to_json(second):
        return first
    if kind == "expansion_rules" or (kind == "lists" and not (_is_plain(first) and _is_plain(second))):
        raise fault(name, f"'{name}' is also given, differently, in {first.place}")
    key = "data" if kind == "intents" else "values"
    return Items.at(first.place, [*_entries(first, key), *_entries(second, key)])


def _merge(root: Table, other: Table) -> None:
    for key, node in as_table(other, "a file of sentences", SENTENCE_KEYS).items():
        if key == "skip_words":
            root[key] = Items.at(node.place, [*as_items(root.get(key)), *as_items(node)])
        elif key == "language" and not as_text(node, "`language`").lower().startswith("en"):
            root[key] = node  # To be refused, with its own line.
        elif key in JOINED_KEYS:
            table = root[key] = Table.at(node.place, as_table(root.get(key), f"`{key}`"))
            for name, entry in as_table(node, f"`{key}`").items():
                table[name] = _joined(key, name, table[name], entry) if name in table else entry


def with_files(root: Table, paths: list[Path]) -> Table:
    """A folder stands for the YAML files in it, at any depth."""
    files: dict[Path, Path] = {}  # Each once, however it was reached.
    for path in (part for named in paths for part in parts_of(named)):
        found = sorted(path.rglob("*.[yY]*[mM][lL]")) if path.is_dir() else [path]
        if not found:
            raise ConfigError(f"{path} holds no YAML files")
        files |= {file.absolute(): file for file in found}
    if len(files) > MOST_FILES or sum(file.stat().st_size for file in files if file.exists()) > MOST_BYTES:
        raise fault(root, f"at most {MOST_FILES} files of sentences, with {MOST_BYTES >> 20} MB in all, can be read")
    documents = {
        file: as_table(with_list_files(parse_file(file), file.parent), "a file of sentences") for file in files.values()
    }
    as_sentence_files(documents)
    for file, keys in documents.items():
        _merge(root, Table.at(str(file), keys))
    return root


def with_includes(root: Table, folder: Path) -> Table:
    names = [as_text(name, "`include`") for name in as_items(root.pop(Text("include", ""), None))]
    for name in (name for name in names if not os.path.exists(named_path(name, folder))):  # noqa: PTH110 - It never raises.
        raise fault(name, f"cannot read {named_path(name, folder)}: No such file or directory")
    with_list_files(root, folder)
    with_files(root, [named_path(name, folder) for name in names])
    if "home_assistant" not in root or "bundle" in root:
        return root
    from .home_assistant.sentences import with_house  # With the language, it would cost every daemon memory.

    return with_house(root, folder)
