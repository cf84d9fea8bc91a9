"""Labels as OpenFst's symbols, which hold no spaces. docs/formats.md lists the forms."""

import json
import re
from collections.abc import Sequence
from urllib.parse import quote, unquote

from .labels import ANY_PHONE, ANY_SPEECH, EDGE, Kind, Label, Operation, Tag

EPSILON = "<eps>"
MEANINGS = {Kind.INTENT: "intent", Kind.OPEN_INTENT: "open"}
NO_WORD = re.compile(r"<eps>|</?s>|#\d+|!SIL|<sil>")
OPERATIONS = "|".join(operation.name.lower() for operation in Operation)


def phone_names(phones: Sequence[str]) -> dict[int, str]:
    """A model's phones, and the two that stand for any."""
    return {EDGE: "*", **dict(enumerate(phones)), ANY_SPEECH: ANY_PHONE}


def _escaped(text: object) -> str:
    return quote(str(text), safe="\"'[]{},")


def symbol_of(label: Label, phones: dict[int, str]) -> str:
    value = label.value
    if label.kind == Kind.NONE:
        return f"#{value}"
    if isinstance(value, Tag):
        return f"@{value.operation.name.lower()}:{_escaped(value.slot)}={_escaped(value.operand)}"
    if isinstance(value, tuple):
        return "{}-{}+{}".format(*map(phones.__getitem__, value))
    if label.kind in MEANINGS:
        return f"@{MEANINGS[label.kind]}:{_escaped(value)}"
    if isinstance(value, str):
        return value
    return phones[value] if label.kind == Kind.PHONE else f"unit{value}"


def output_label(symbol: str) -> Label:
    """Raises ValueError for a tag that is not well formed."""
    for kind, name in MEANINGS.items():
        if symbol.startswith(f"@{name}:"):
            return Label(kind, unquote(symbol.split(":", 1)[1]))
    if found := re.fullmatch(f"@({OPERATIONS}):([^=]*)=(.*)", symbol):
        operation, operand = Operation[found[1].upper()], unquote(found[3])
        if operation.has_value:
            json.loads(operand)
            return Label(Kind.TAG, Tag(operation, unquote(found[2]), operand))
        if abs(int(operand[:12])) >= 2**31:
            raise ValueError(symbol)
        return Label(Kind.TAG, Tag(operation, unquote(found[2]), int(operand)))
    return Label(Kind.NONE, 0) if NO_WORD.fullmatch(symbol) else Label(Kind.WORD, symbol)


def input_label(symbol: str, kind: Kind, numbers: dict[str, int]) -> Label:
    """Raises ValueError if it is not of that kind. A phone may have a stress digit, and Kaldi's mark of its place."""
    if re.fullmatch(r"#\d+", symbol):
        return Label(Kind.NONE, 0)
    if kind == Kind.UNIT:
        return Label(kind, int(symbol.removeprefix("unit")))
    names = re.split("[-+]", symbol)
    phones = [numbers.get(name, numbers.get(re.sub(r"[012]?(_[BEIS])?$", "", name.upper()))) for name in names]
    match kind, phones:
        case Kind.PHONE, [int(phone)] if phone != EDGE:
            return Label(kind, phone)
        case Kind.TRIPHONE, [int(left), int(phone), int(right)] if phone != EDGE and ANY_SPEECH not in (left, right):
            return Label(kind, (left, phone, right))
    raise ValueError(symbol)
