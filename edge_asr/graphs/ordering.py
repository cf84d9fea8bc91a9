"""An order of states in which given arcs lead upwards."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


class CycleError(Exception):
    def __init__(self, state: int) -> None:
        self.state = state


def upward_numbers(n_states: int, sources: NDArray[Any], targets: NDArray[Any]) -> NDArray[np.int32]:
    """A new number for each state. Those that no arc leads to come first, and stay in their order."""
    by_source = np.argsort(sources, kind="stable")
    firsts, onward = np.searchsorted(sources[by_source], np.arange(n_states + 1)).tolist(), targets[by_source].tolist()
    entering = np.bincount(targets, minlength=n_states)
    order, waiting = np.flatnonzero(entering == 0).tolist(), entering.tolist()
    for state in order:
        for target in onward[firsts[state] : firsts[state + 1]]:
            waiting[target] -= 1
            if not waiting[target]:
                order.append(target)
    if len(order) < n_states:
        earlier = {
            target: source for source, target in zip(sources.tolist(), targets.tolist(), strict=True) if waiting[source]
        }
        state = next(iter(earlier))
        while state in earlier:  # Back from what the cycle holds up, until it is met again.
            state = earlier.pop(state)
        raise CycleError(state)
    return np.argsort(order).astype(np.int32)
