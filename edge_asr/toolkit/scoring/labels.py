"""A user's recordings, each labelled with what should come of it."""

import json
import logging
from collections.abc import Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from os.path import exists
from pathlib import Path
from typing import Any

from ...binding.bundle import Bundle
from ...config.tables import heading, lines_of, read_table, read_text
from ...config.tree import Text, fault, suggestion
from ...errors import ConfigError
from ...events import Secret

EXAMPLE = 'a line is like {"file": "a.wav", "intent": "dim", "slots": {"level": 40}}'
COLUMNS = ("file", "intent", "phrase")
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


def _parsed(text: Text) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise fault(text, f"this is not JSON ({str(error).partition(': line')[0]}); {EXAMPLE}") from None


def _slots_in(row: dict[str, Any], slot_names: list[str]) -> dict[str, Any]:
    """Those that have a column, or a key, of their own."""
    return {name: row[name] for name in map(heading, slot_names) if name in row and name not in COLUMNS}


def _json_rows(text: str, path: Path, slot_names: list[str]) -> Iterator[tuple[Text, dict[str, Any]]]:
    """One on each line, or all in one array."""
    places = [Text(line, f"{path}, line {n}") for n, line in enumerate(lines_of(text), 1) if _is_filled(line)]
    for place in [Text(" ".join(places), str(path))] if places[0].lstrip().startswith("[") else places:
        found = _parsed(place)
        for row in found if isinstance(found, list) else [found]:
            if not isinstance(row, dict):
                raise fault(place, EXAMPLE)
            row = {heading(key): value for key, value in row.items()}
            flat = _slots_in(row, slot_names) if row.get("intent") else {}
            yield place, {"slots": flat, **row}


def _table_rows(text: str, path: Path, slot_names: list[str]) -> Iterator[tuple[Text, dict[str, Any]]]:
    if (sheet := read_table(text, path, ["file"])) is None:
        raise ConfigError(f"{path} needs a heading with `file`, and `intent` or `phrase`; other columns are slots")
    known = [*COLUMNS, "slots", *map(heading, slot_names)]
    for name in dict.fromkeys(name for row in sheet.rows for name in row if name not in (*known, *NOTES)):
        if get_close_matches(name, known):
            raise ConfigError(f"{path}: the column '{name}' is no slot of the configuration{suggestion(name, known)}")
        log.warning("%s: the column '%s' is no slot of the configuration, so it is passed over", path, name)
    for row in sheet.rows:
        place, slots = next(iter(row.values())), _slots_in(row, slot_names)
        if "slots" in row and "slots" not in slots:
            slots = _parsed(row["slots"])
        yield place, {**row, "slots": slots}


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
    for place, row in (_json_rows if is_json else _table_rows)(text, path, slot_names):
        if not isinstance(name := row.get("file"), str) or "\0" in name:
            raise fault(place, "this row names no `file`")
        if not isinstance(given := row["slots"] or {}, dict):
            raise fault(place, EXAMPLE)
        filled = ((slot, value) for slot, value in given.items() if value not in (None, ""))
        slots = {str(_known(place, slot, slot_names, "slot")): value for slot, value in filled}
        for slot in (slot for slot, value in slots.items() if _holds(slot, value, bundle.notes["secret_slots"])):
            slots[slot] = Secret(slots[slot] if isinstance(slots[slot], str) else json.dumps(slots[slot]))
        intent = _known(place, row.get("intent"), intents, "intent")
        phrase = _known(place, row.get("phrase"), phrases, "wake phrase")
        if slots and not intent:
            raise fault(place, "this row has slots, and no `intent`")
        own = name if exists(path.parent / name) else name.replace("\\", "/")  # noqa: PTH110 - As Windows writes it.
        recordings.append(Recording(str(name), path.parent / own, intent, slots, phrase))
    if not recordings:
        raise ConfigError(f"{path} lists no recordings")
    return recordings
