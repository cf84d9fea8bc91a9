"""A user's recordings, each labelled with what should come of it."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from ...binding.bundle import Bundle
from ...config.tables import heading, lines_of, read_table, read_text
from ...config.tree import Text, fault, suggestion
from ...errors import ConfigError
from ...events import Secret

EXAMPLE = 'a line is like {"file": "a.wav", "intent": "dim", "slots": {"level": 40}}'
NOTES = ("text", "speaker", "note", "notes", "comment", "")
log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Recording:
    """With neither an intent nor a phrase, nothing should come of it."""

    name: str
    path: Path
    intent: str | None
    slots: dict[str, Any]
    phrase: str | None


def _is_filled(line: str) -> bool:
    return bool(line.strip()) and not line.lstrip().startswith("//")


def _json_rows(text: str, path: Path) -> Iterator[tuple[Text, dict[str, Any]]]:
    """One on each line, or all in one array."""
    places = [Text(line, f"{path}, line {n}") for n, line in enumerate(lines_of(text), 1) if _is_filled(line)]
    for place in [Text(" ".join(places), str(path))] if places[0].lstrip().startswith("[") else places:
        try:
            found = json.loads(place)
        except (ValueError, RecursionError) as error:
            raise fault(place, f"this is not JSON ({str(error).partition(': line')[0]}); {EXAMPLE}") from None
        for row in found if isinstance(found, list) else [found]:
            if not isinstance(row, dict) or not isinstance(slots := row.get("slots") or {}, dict):
                raise fault(place, EXAMPLE)
            yield place, {**row, "slots": {name: value for name, value in slots.items() if value not in (None, "")}}


def _table_rows(text: str, path: Path, slot_names: list[str]) -> Iterator[tuple[Text, dict[str, Any]]]:
    if (rows := read_table(text, path, ["file"])) is None:
        raise ConfigError(f"{path} needs a heading with `file`, and `intent` or `phrase`; other columns are slots")
    slots = list(map(heading, slot_names))
    known = ["file", "intent", "phrase", *slots]
    for name in dict.fromkeys(name for row in rows for name in row if name not in (*known, *NOTES)):
        if get_close_matches(name, known):
            raise ConfigError(f"{path}: the column '{name}' is no slot of the configuration{suggestion(name, known)}")
        log.warning("%s: the column '%s' is no slot of the configuration, so it is passed over", path, name)
    for row in rows:
        given = {name: row[name] for name in slots if name in row and name not in known[:3]}
        yield next(iter(row.values())), {**row, "slots": given}


def _known(place: Text, name: object, names: list[str], what: str) -> str | None:
    if not name or name in names:
        return str(name) if name else None
    if not (found := [known for known in names if heading(known) == heading(str(name))]):
        raise fault(place, f"the configuration has no {what} '{name}'{suggestion(str(name), names)}")
    return found[0]


def _holds(slot: str, value: Any, names: list[str]) -> bool:
    """Whether it is one of those slots, or a list of items with one."""
    return any(slot == name or f'"{name}"' in f"{value} {json.dumps(value)}" for name in names)


def read_labels(path: Path, bundle: Bundle) -> list[Recording]:
    text, recordings = read_text(path), []
    intents, slot_names, phrases = bundle.intents, bundle.slots, bundle.phrases
    is_json = "".join(filter(_is_filled, lines_of(text))).lstrip().startswith(("{", "["))
    for place, row in _json_rows(text, path) if is_json else _table_rows(text, path, slot_names):
        if not isinstance(name := row.get("file"), str) or "\0" in name:
            raise fault(place, "this row names no `file`")
        slots = {str(_known(place, slot, slot_names, "slot")): value for slot, value in row["slots"].items()}
        for slot in (slot for slot, value in slots.items() if _holds(slot, value, bundle.notes["secret_slots"])):
            slots[slot] = Secret(slots[slot] if isinstance(slots[slot], str) else json.dumps(slots[slot]))
        intent = _known(place, row.get("intent"), intents, "intent")
        phrase = _known(place, row.get("phrase"), phrases, "wake phrase")
        if slots and not intent:
            raise fault(place, "this row has slots, and no `intent`")
        recordings.append(Recording(str(name), path.parent / name, intent, slots, phrase))
    if not recordings:
        raise ConfigError(f"{path} lists no recordings")
    return recordings
