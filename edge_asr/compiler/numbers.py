"""A range of numbers as words, three digits at a time. The tags add and multiply, so a wide range stays small."""

from collections.abc import Iterator

from ..config.grammar import Range
from ..graphs.labels import Operation, Tag
from .network import Network, Tags
from .spelling import as_ordinal, spell_whole

SCALES = ((1_000_000, "million"), (1000, "thousand"))
Step = tuple[tuple[str, ...], Tags]


def _add(amount: float) -> Tags:
    return (Tag(Operation.ADD, "", round(amount * 1000)),)


def _below_hundred(number: int) -> list[Step]:
    parts = [number] if number < 20 or number % 10 == 0 else [number - number % 10, number % 10]
    return [(spell_whole(part), _add(part)) for part in parts]


def _ways_to_say(group: int, first: bool) -> Iterator[list[Step]]:
    """For 1 to 999. `first` is false after "thousand" or "million"."""
    hundreds, rest = divmod(group, 100)
    heads = [(*spell_whole(hundreds), "hundred")] if hundreds else [()]
    if hundreds == 1 and first:
        heads += [("a", "hundred"), ("hundred",)]
    for head in heads:
        lead = [(head, _add(100 * hundreds))] if hundreds else []
        yield lead + (_below_hundred(rest) if rest else [])
        if rest and (hundreds or not first):
            yield [*lead, (("and",), ()), *_below_hundred(rest)]
    if first and hundreds and 0 < rest < 10:
        yield [((*spell_whole(hundreds), "oh"), _add(100 * hundreds)), *_below_hundred(rest)]


def _part(values: range, low: int, high: int) -> range:
    """Those from `low` to before `high`, less `low`."""
    inside = values[max(0, -((values.start - low) // values.step)) : max(0, -((values.start - high) // values.step))]
    return range(inside.start - low, inside.stop - low, values.step)


class _Speller:
    def __init__(self, network: Network, end: int, ordinal: bool) -> None:
        self.network, self.end, self.ordinal = network, end, ordinal
        self.rests: dict[tuple[range, int], int] = {}

    def _chain(self, source: int, steps: list[Step], target: int) -> None:
        if self.ordinal and target == self.end:
            steps = [*steps[:-1], (as_ordinal(steps[-1][0]), steps[-1][1])]
        for step in steps[:-1]:
            self.network.link(source, *step, source := self.network.new_state())
        self.network.link(source, *steps[-1], target)

    def _rest(self, values: range, level: int) -> int:
        if (values, level) not in self.rests:
            state = self.rests[values, level] = self.network.new_state()
            if 0 in values and not self.ordinal:
                self.network.link(state, (), (), self.end)
            self.spell(state, values, level, first=False)
        return self.rests[values, level]

    def spell(self, source: int, values: range, level: int, first: bool) -> None:
        """Adds the values above 0, which are all below the scale before `level`."""
        for scale_level, (scale, name) in list(enumerate(SCALES))[level:]:
            times = ((name,), (Tag(Operation.MULTIPLY, "", scale),))
            for group in range(1, min(values[-1] // scale, 999) + 1):
                if rest := _part(values, group * scale, (group + 1) * scale):
                    ways = list(_ways_to_say(group, first))
                    if group == 1 and first:
                        ways.append([(("a",), _add(1))])
                    for steps in ways:
                        self._chain(source, [*steps, times], self._rest(rest, scale_level + 1))
                        if self.ordinal and 0 in rest:
                            self._chain(source, [*steps, times], self.end)
        for number in _part(values, 0, 1000):
            for steps in _ways_to_say(number, first) if number else ():
                self._chain(source, steps, self.end)


def _add_digits(network: Network, source: int, values: range, end: int) -> None:
    """One by one, with or without zeros in front, up to the length of the largest."""
    states: dict[tuple[range, int], int] = {}

    def before(rest: range, length: int) -> int:
        if length and (rest, length) not in states:
            state, scale = states.setdefault((rest, length), network.new_state()), 10 ** (length - 1)
            for digit in range(10):
                if onward := _part(rest, digit * scale, (digit + 1) * scale):
                    tags = (*_add(digit), Tag(Operation.MULTIPLY, "", scale)) if digit else ()
                    for words in [spell_whole(digit), *([] if digit else [("oh",)])]:
                        network.link(state, words, tags, before(onward, length - 1))
        return states[rest, length] if length else end

    for length in range(len(str(values[0])), len(str(values[-1])) + 1):
        network.link(source, (), (), before(_part(values, 0, 10**length), length))


def _add_whole(network: Network, source: int, values: range, ways: tuple[str, ...], end: int) -> None:
    if "cardinal" in ways:
        if 0 in values:
            network.link(source, ("zero",), (), end)
        for number in _part(values, 0, 10) if values[-1] >= 10 else ():
            if number:
                network.link(source, ("oh", *spell_whole(number)), _add(number), end)
        _Speller(network, end, ordinal=False).spell(source, values, 0, first=True)
    if "ordinal" in ways:
        _Speller(network, end, ordinal=True).spell(source, values, 0, first=True)
    if "digits" in ways:
        _add_digits(network, source, values, end)


def add_range(network: Network, source: int, numbers: Range, slot: str | None) -> int:
    """Returns the state after the number. With no slot, the number is said and dropped."""
    first_new = len(network.arcs)
    end, values = network.new_state(), range(numbers.low, numbers.high + 1, numbers.step)
    negative = _part(values, -(10**12), 0)
    sizes = range(10**12 - negative[-1], 10**12 - negative[0] + 1, values.step) if negative else range(0)
    for sign, magnitudes in ((1, _part(values, 0, 10**12)), (-1, sizes)):
        if not magnitudes:
            continue
        start, whole = network.new_state(), network.new_state()
        for word in [()] if sign > 0 else [("minus",), ("negative",)]:
            network.link(source, word, (), start)
        _add_whole(network, start, magnitudes, numbers.ways, whole)
        done = (Tag(Operation.NUMBER, slot or "", int(sign * numbers.multiplier * 1000)),)
        network.link(whole, (), done, end)
        for tenth in numbers.tenths:
            for words in [("point", *spell_whole(tenth)), *([("and", "a", "half")] if tenth == 5 else [])]:
                network.link(whole, words, _add(tenth / 10) + done, end)
    if slot is None:
        network.arcs[first_new:] = [[arc._replace(tags=()) for arc in arcs] for arcs in network.arcs[first_new:]]
    return end
