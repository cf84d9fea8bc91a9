"""Where each sound lies among a step's costs, as in csrc/acoustic/costs.h."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..model.phones import SILENCE, STATES_PER_PHONE
from ..model.weights import Weights
from .labels import ANY_PHONE, EDGE

ANYTHING, FIRST_UNIT = 0, 1
N_FILLERS = 2


def in_any_context(weights: Weights, phone: Any, state: Any) -> Any:
    return FIRST_UNIT + weights.n_units + STATES_PER_PHONE * (phone - 1) + state


def any_speech(weights: Weights) -> int:
    return int(in_any_context(weights, weights.units.shape[1], 0))


def states_of(weights: Weights, triphones: NDArray[np.int64]) -> NDArray[np.int64]:
    """Three for each row of left phone, phone and right phone."""
    left, phone, right = triphones.T
    states = FIRST_UNIT + weights.units[left.clip(SILENCE), phone, right.clip(SILENCE)].astype(np.int64)
    states[:, 0] = np.where(left == EDGE, in_any_context(weights, phone, 0), states[:, 0])
    states[:, 2] = np.where(right == EDGE, in_any_context(weights, phone, 2), states[:, 2])
    return np.asarray(states)


def phone_states(state_ends: NDArray[Any], phones: Sequence[str]) -> list[tuple[str, int]]:
    """The name of each cost's phone, and its state."""
    states = [(phone, state) for phone in phones[1:] for state in range(STATES_PER_PHONE)]
    of_units = np.searchsorted(state_ends, np.arange(1, state_ends[-1]), "right")
    return [(phones[SILENCE], 0)] * N_FILLERS + [states[n] for n in of_units] + states + [(ANY_PHONE, 0)]
