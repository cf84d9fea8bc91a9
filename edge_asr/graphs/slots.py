"""Tags by name and by number, and folded into slots by the core."""

from collections.abc import Iterable
from typing import Any, Generic, TypeVar

from ..binding.bundle import Bundle
from ..binding.slots import HELD, Row, SlotReader, fold, reader_of, tag_row
from ..errors import ConfigError
from .labels import Operation, Tag

MOST_IDS = 65535
Key = TypeVar("Key")


class Ids(dict[Key, int], Generic[Key]):
    """Numbers its keys as they are first asked for."""

    def __missing__(self, key: Key) -> int:
        if len(self) == MOST_IDS:
            raise ConfigError(f"the sentences have over {MOST_IDS} different words or slot values")
        return self.setdefault(key, len(self))


def numbered(tags: Iterable[Tag]) -> tuple[list[Row], list[str], list[str]]:
    """The tags as a bundle has them, and the slots and the values that they refer to."""
    slots, values = Ids[str](), Ids[str]()
    rows = [
        (int(operation), slots[slot] if slot else HELD, values[operand] if isinstance(operand, str) else operand)
        for operation, slot, operand in tags
    ]
    return rows, list(slots), list(values)


def tag_in(bundle: Bundle, number: int) -> Tag:
    (kind, slot, operand), reader = tag_row(bundle, number), reader_of(bundle)
    operation = Operation(kind)
    name = reader.name(slot) if operation.has_slot and slot != HELD else ""
    return Tag(operation, name, reader.value(operand) if operation.has_value else operand)


def fold_slots(tags: Iterable[tuple[Tag, Any]]) -> dict[str, Any]:
    """Each tag comes with what a wildcard's slot would be at that place."""
    pairs = list(tags)
    rows, slots, values = numbered(tag for tag, _ in pairs)
    return fold(rows, SlotReader(slots.__getitem__, values.__getitem__, lambda place: pairs[place][1]))
