"""A configuration made ready to run, with any lists that were replaced at run time."""

import json
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import Any

from ..binding.bundle import Bundle
from ..bundle_cache import compile_here, open_bundle, recipe_of
from ..config.file import Config, load_config, parse_config, read_config
from ..config.grammar import AnyList, Builtin, Code, Grammar, Range, Repeat
from ..config.list_files import as_template
from ..config.tree import Table, as_table, parse
from ..errors import ConfigError
from .actions.steps import Http
from .settings import Settings, read_settings
from .worker import in_child

Lists = dict[str, list[Any]]
SHOWN_VALUES = 40


@dataclass(frozen=True)
class Loaded:
    config: Config  # As in the file.
    lists: Lists
    bundle: Bundle
    settings: Settings
    sayable: dict[str, Any]


def _as_entry(value: Any) -> Any:
    if isinstance(value, dict):
        return value
    return {"in": as_template(value if isinstance(value, str) else json.dumps(value)), "out": value}


def _with_lists(config: Config, lists: Lists, folder: Path) -> Config:
    root, table = (Table.at("the new list", keys) for keys in (config.keys, as_table(config.keys["lists"], "")))
    for name in [name for name in table if name in lists]:
        entries = json.dumps([_as_entry(value) for value in lists[name]], ensure_ascii=False, separators=(",\n", ": "))
        table[name] = parse(entries.encode(errors="replace"), f"the new list '{name}'")
    root[next(key for key in root if key == "lists")] = table
    return read_config(root, folder)


def _shown(entries: AnyList) -> list[str]:
    match entries:
        case list():
            return [entry.spoken for entry in entries[:SHOWN_VALUES]]
        case Range():
            return [f"{entries.low} to {entries.high}"]
        case Code():
            return [f"a code of {' to '.join(map(str, sorted({entries.shortest, entries.longest})))} characters"]
        case Builtin():
            return [f"a {entries.name}"]
        case Repeat():
            return [f"{entries.item}, up to {entries.most} times"]
    return ["anything"]


def _sayable(grammar: Grammar) -> dict[str, Any]:
    """For showing to people: the templates of each intent, and the first values of each list."""
    texts = {name: [text for block in blocks for text in block.sentences] for name, blocks in grammar.intents.items()}
    rules = {name: rule for block in grammar.blocks for name, rule in block.scope.rules.items()}
    lists = {name: _shown(entries) for name, entries in grammar.lists.items()}
    return {"sentences": texts, "contexts": grammar.contexts, "rules": rules, "lists": lists}


def _list_names(config: Config) -> list[str]:
    table = config.keys.get("lists")
    return list(table) if isinstance(table, Table) else []


def _compiled(config: Config) -> Bundle:
    return open_bundle(config, partial(in_child, compile_here))


def stop_word() -> Bundle:
    """For ending a sound. As a wake phrase of its own it is heard amid other speech, whatever the sentences are."""
    return _compiled(parse_config(b"wake: stop", "the built-in stop word", Path()))


def _prepare(path: Path, config: Config, lists: Lists, settings: Settings | None) -> Loaded:
    in_force = _with_lists(config, lists, path.parent) if lists else config
    bundle = _compiled(in_force)
    settings = settings or read_settings(config, path, bundle)
    if settings.has_step(Http):
        import_module("aiohttp")  # Now, since it takes seconds on a small board.
    return Loaded(config, lists, bundle, settings, _sayable(recipe_of(in_force).grammar))


def load(path: Path, lists: Lists) -> Loaded:
    config = load_config(path)
    return _prepare(path, config, {name: lists[name] for name in _list_names(config) if name in lists}, None)


def refresh(path: Path, loaded: Loaded) -> Loaded:
    config = read_config(Table.at(str(path), loaded.config.keys), path.parent)
    return _prepare(path, config, loaded.lists, loaded.settings)


def replace_list(path: Path, loaded: Loaded, name: str, values: list[Any] | None) -> Loaded:
    """None brings back the list in the file."""
    if isinstance(loaded.config.source, Path):
        raise ConfigError("a bundle's lists are fixed; run the daemon on the sentences themselves")
    if name not in _list_names(loaded.config):
        raise ConfigError(f"there is no list '{name}' under `lists`")
    lists = {key: kept for key, kept in (loaded.lists | {name: values}).items() if kept is not None}
    return _prepare(path, loaded.config, lists, loaded.settings)
