"""The layout of Home Assistant's intents repository: sentences/en/INTENT/SLOTS.yaml, with lists and rules apart."""

from pathlib import Path
from typing import Any

from ..tree import Node, Text, as_flag, as_items, as_table, fault, node_of, parse_file

MOST_TEMPLATES = 300  # The full set has three times as many, which no closed grammar holds.
OWN_KEYS = ("example", "name_domains", "inferred_domain", "speech_to_phrase")
CATALOGUE = "intents.yaml"
Documents = dict[Path, dict[Any, Node]]


def _root(path: Path) -> Path | None:
    """Of the repository that `path` is, or in whose English sentences it lies."""
    for folder in (path, *path.parents[:4]):
        inside = path == folder or path.is_relative_to(folder / "sentences")
        has_shared = any((folder / name).is_dir() for name in ("rules", "lists"))
        if inside and has_shared and (folder / "sentences/en").is_dir():
            return folder
    return None


def parts_of(path: Path) -> list[Path]:
    """The files and folders that a path stands for: in the repository, its lists and rules too."""
    if not (root := _root(whole := path.resolve())):
        return [path]
    shared = [*sorted(root.glob("lists/*.yaml")), *root.glob("lists/en"), *root.glob("rules/en")]
    return [root / "sentences/en" if whole in (root, root / "sentences") else path, *shared]


def _inside(node: Node | None, *keys: str) -> Node | None:
    for key in keys:
        node = as_table(node, "this entry").get(key)
    return node


def _block(node: Node, combination: Node | None) -> Node:
    """`combination` is what intents.yaml says of the block's file."""
    keys = as_table(node, "a block of sentences")
    slots, needs = (dict(as_table(keys.get(key), f"`{key}`")) for key in ("slots", "requires_context"))
    domains = keys.get("name_domains")
    if isinstance(domains, Text) and not (domains := _inside(combination, "name_domain_groups", domains)):
        raise fault(keys["name_domains"], "this group of domains is in the repository's intents.yaml: put that beside "
                    "`sentences`, or list the domains in brackets")  # fmt: skip
    if domains:
        needs["domain"] = domains
    elif "inferred_domain" in keys:
        slots["domain"] = keys["inferred_domain"]
    if as_flag(_inside(combination, "context_area"), "`context_area`"):
        needs["area"] = node_of({"slot": True}, node.place)
    kept = {key: value for key, value in keys.items() if key not in OWN_KEYS}
    return node_of(kept | {"slots": slots, "requires_context": needs}, node.place)


def as_sentence_files(documents: Documents) -> None:
    """Gives each file with `data` at its top the usual form. Of too large a set, the part for closed grammars stays."""
    blocks = {file: as_items(keys.pop("data")) for file, keys in documents.items() if "data" in keys}
    every = [as_table(block, "a block of sentences") for some in blocks.values() for block in some]
    lean = {id(keys) for keys in every if as_flag(keys.get("speech_to_phrase"), "`speech_to_phrase`")}
    only_lean = lean and sum(len(as_items(keys.get("sentences"))) for keys in every) > MOST_TEMPLATES
    roots = {file: _root(file.resolve()) for file in blocks}
    catalogues = {root: parse_file(file) for root in {*roots.values()} if root and (file := root / CATALOGUE).exists()}
    for file, some in blocks.items():
        intent, place = file.resolve().parent.name, str(file)
        combination = _inside(catalogues.get(roots[file]), intent, "slot_combinations", file.stem)  # type: ignore[arg-type]
        if chosen := [_block(block, combination) for block in some if not only_lean or id(block) in lean]:
            documents[file][Text("intents", place)] = node_of({intent: chosen}, place)
