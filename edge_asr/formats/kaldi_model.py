"""The transition model at the start of a Kaldi final.mdl, binary or text: which pdf each input label of HCLG has."""

import re

from ..errors import FormatError
from .reading import Binary

Topology = dict[int, list[list[int]]]  # For each phone, and each of its states: the targets of its transitions.
Tuples = list[list[int]]  # Phone, state, forward pdf and, if it is another, self-loop pdf.


def _binary(file: Binary) -> tuple[Topology, Tuples]:
    def number() -> int:
        return int(file.fields("bi", "the transition model")[1])

    def vector() -> list[int]:
        return list(file.array("<i4", number(), "the topology").tolist())

    file.at = file.content.index(b"<Topology> ") + len(b"<Topology> ")
    phones, entry_of, n_entries, entries = vector(), vector(), number(), []
    two_pdfs = n_entries == -1
    for _ in range(number() if two_pdfs else n_entries):
        entries.append(states := list[list[int]]())
        for _ in range(number()):
            file.take(5 * (1 + two_pdfs), "the topology")
            states.append([file.fields("bibf", "the topology")[1] for _ in range(number())])
    opening = re.compile(rb"</Topology> <(Triples|Tuples)> ").match(file.content, file.at)
    if not opening:
        raise file.fault("the transition states should follow the topology here")
    file.at, size = opening.end(), 3 if opening[1] == b"Triples" else 4
    rows = [[number() for _ in range(size)] for _ in range(number())]
    return {phone: entries[entry_of[phone]] for phone in phones}, rows


def _text(text: str) -> tuple[Topology, Tuples]:
    topology: Topology = {}
    for phones, entry in re.findall(r"(?s)<ForPhones>(.*?)</ForPhones>(.*?)</TopologyEntry>", text):
        states = [list(map(int, re.findall(r"<Transition>\s+(\d+)", state))) for state in entry.split("<State>")[1:]]
        topology |= dict.fromkeys(map(int, phones.split()), states)
    ((kind, fields),) = re.findall(r"<(Triples|Tuples)>\s+\d+([\s\d]*)</", text)
    numbers, size = list(map(int, fields.split())), 3 if kind == "Triples" else 4
    return topology, [numbers[at : at + size] for at in range(0, len(numbers), size)]


def read_pdfs(content: bytes, name: str) -> list[int]:
    """For transition ids 1, 2 and so on."""
    try:
        head = content[: content.index(b"</TransitionModel>")]
        topology, rows = _binary(Binary(head, name)) if head.startswith(b"\0B") else _text(head.decode())
        return [pdfs[-1 if target == state else 0] for phone, state, *pdfs in rows for target in topology[phone][state]]
    except (ValueError, LookupError):
        raise FormatError(f"{name} does not begin with a whole Kaldi <TransitionModel>") from None
