"""ARPA n-gram models. Costs are in nats."""

import math
import re
import sys
from collections.abc import KeysView
from dataclasses import dataclass
from functools import cached_property

from ..errors import FormatError
from .reading import Line, lines

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
IMPOSSIBLE = 99  # As a negative log10, which is how these files write it.
LN_10 = math.log(10)
Words = tuple[str, ...]


@dataclass(frozen=True)
class NGrams:
    order: int
    costs: dict[Words, float]
    back_offs: dict[Words, float]

    @cached_property
    def histories(self) -> set[Words]:
        """Those that make a difference to what follows."""
        found = {words[:size] for words in self.costs for size in range(len(words))}
        return found | {words[:size] for words in self.back_offs for size in range(len(words) + 1)}

    @property
    def vocabulary(self) -> KeysView[str]:
        marks = (START, END, UNKNOWN)
        return {words[0]: None for words in self.costs if len(words) == 1 and words[0].lower() not in marks}.keys()

    def shortened(self, history: Words) -> Words:
        while history not in self.histories:
            history = history[1:]
        return history

    def step(self, history: Words, word: str) -> tuple[float, Words] | None:
        """The word's cost, backing off only where the n-gram is missing, and the new history."""
        word = next((form for form in (word, word.lower(), word.upper(), UNKNOWN) if (form,) in self.costs), "")
        if not word:
            return None
        cost, words = 0.0, (*history, word)
        while words not in self.costs:
            cost, words = cost + self.back_offs.get(words[:-1], 0), words[1:]
        return cost + self.costs[words], self.shortened((*history, word))


def _nats(line: Line, field: str) -> float:
    return min(-line.real(field, "a log probability", -math.inf), IMPOSSIBLE) * LN_10


def read_arpa(content: bytes, name: str) -> NGrams:
    rows = lines(content, name)
    if not any(line.text == "\\data\\" for line in rows):
        raise FormatError(f"{name}: an ARPA model has a line \\data\\, and this has none")
    declared, order = {}, 0
    costs: dict[Words, float] = {}
    back_offs, known = {}, set[str]()
    for line in rows:
        if not order and (count := re.fullmatch(r"ngram\s+([1-9]\d?)\s*=\s*(\d{1,12})", line.text)):
            declared[int(count[1])] = int(count[2])
        elif line.text.startswith("\\"):
            if order and (found := sum(len(words) == order for words in costs)) != declared[order]:
                raise line.fault(f"the header promises {declared[order]} {order}-grams, and there are {found}")
            order += 1
            if line.text != (expected := f"\\{order}-grams:" if order in declared else "\\end\\"):
                raise line.fault(f"{expected} should stand here")
            if order not in declared:
                break
        elif order and len(fields := line.text.split()) in (order + 1, order + 2):
            words = tuple(map(sys.intern, fields[1 : order + 1]))
            if order == 1:
                known.add(words[0])
            elif not known.issuperset(words):
                raise line.fault(f"'{next(word for word in words if word not in known)[:40]}' is not among the 1-grams")
            costs[words] = _nats(line, fields[0])
            if fields[order + 1 :] and (back_off := _nats(line, fields[-1])) and order + 1 in declared:
                back_offs[words] = back_off
        else:
            wanted = f"a log probability, {order} words and perhaps a back-off should stand here"
            raise line.fault(wanted if order else "a count is written: ngram 1=100")
    else:
        raise FormatError(f"{name}: the line \\end\\ is missing; the file may be cut short")
    if (END,) not in costs:
        raise FormatError(f"{name}: {END} is not among the 1-grams, so no sentence can end")
    return NGrams(order - 1, costs, back_offs)
