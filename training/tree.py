"""Tie phone states in context into units, with a phonetic decision tree on single Gaussians."""

import heapq
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from edge_asr.binding.frontend import FrontEnd
from edge_asr.model.frontend import dct_q13, mfcc_tables
from edge_asr.model.phones import SILENCE, STATES_PER_PHONE

from .phones import PHONE_IDS, PHONES
from .speech import UNLABELLED, load_aligned, save

UNITS = 768
FEWEST_FRAMES = 800
DIMENSIONS = 26
CLASSES = """
    AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW; IY IH EY EH AE; IY IH Y; IY EY AY OY Y; UW UH OW AO AA; UW UH W;
    UW OW AW W; AO OW OY; AA AE AW AY AH; AA AO AY AW; AE AW EH; AH IH; AH EH; IH EH EY; AO OW OY UW UH W L; AA AH AO;
    R ER; L W; L R W Y ER; L R; M N NG; M N; N NG; P B M; P B M F V; P B M F V W; F V; P B; T D; T D N; T D N S Z;
    T D N S Z TH DH; TH DH; F TH; V DH; K G; K G NG; S Z; SH ZH CH JH; SH ZH CH JH Y; S Z SH ZH CH JH; CH JH; P T K;
    B D G; P T K B D G; P T K F TH S SH CH HH; P T K F TH S SH CH HH SIL; B D G V DH Z ZH JH; F V TH DH S Z SH ZH;
    SIL HH; SIL P T K B D G; AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW L R W Y;
    AA AE AH AO AW AY EH ER EY IH IY OW OY UH UW L R W Y M N NG
"""
SHAPE = (len(PHONES), len(PHONES), len(PHONES), STATES_PER_PHONE)  # Left phone, phone, right phone, state.


def _questions() -> NDArray[np.bool_]:
    """For each question, the pairs of left and right phone that answer yes."""
    groups = [*(group.split() for group in CLASSES.split(";")), *([phone] for phone in PHONES)]
    members = np.array([np.isin(np.arange(len(PHONES)), [PHONE_IDS[name] for name in group]) for group in groups])
    left, right = np.divmod(np.arange(len(PHONES) ** 2), len(PHONES))
    return np.concatenate([members[:, left], members[:, right]])


def _statistics(work: Path) -> NDArray[np.float64]:
    """Count, sums and sums of squares of 13 cepstra and their slopes, for each state in context."""
    front_end, dct = FrontEnd(mfcc_tables()), dct_q13()[: DIMENSIONS // 2].T.astype(np.float32) / 2**21
    totals = np.zeros((np.prod(SHAPE), 1 + 2 * DIMENSIONS))
    for item in load_aligned(work, held_out=False):
        if item.corpus == "speech_commands":  # A few words, said so often that they would get units of their own.
            continue
        cepstra = front_end.bands(item.pcm) @ dct
        labels = item.labels[: len(cepstra)]
        spoken = (labels[:, 1] != SILENCE) & (labels[:, 3] != UNLABELLED)
        frames = np.hstack([cepstra - cepstra[spoken].mean(0), np.gradient(cepstra, axis=0)])[spoken]
        places = np.ravel_multi_index(tuple(labels[spoken].T), SHAPE)
        np.add.at(totals, places, np.hstack([np.ones((len(frames), 1)), frames, frames**2]))
    return totals.reshape(*SHAPE, -1)


def _likelihood(totals: NDArray[np.float64]) -> NDArray[np.float64]:
    count = np.maximum(totals[..., :1], 1)
    variance = totals[..., 1 + DIMENSIONS :] / count - (totals[..., 1 : 1 + DIMENSIONS] / count) ** 2
    return np.asarray(-count[..., 0] * np.log(np.maximum(variance, 1e-3)).sum(-1))


def grow(totals: NDArray[np.float64], n_units: int) -> NDArray[np.int16]:
    """The unit of each state in context. Unit 0 is silence, and the units of one phone state are consecutive."""
    questions = _questions()
    leaves: list[tuple[float, int, int, bytes, int]] = []

    def add_leaf(phone: int, state: int, members: NDArray[np.bool_]) -> None:
        mine = totals[:, phone, :, state].reshape(len(members), -1) * members[:, None]
        whole, yes = mine.sum(0), questions @ mine
        gains = _likelihood(yes) + _likelihood(whole - yes) - _likelihood(whole)
        gains[np.minimum(yes[:, 0], whole[0] - yes[:, 0]) < FEWEST_FRAMES] = 0
        # Damping by the count lets rare phones have contexts too: typed phrases are not the frequent words.
        heapq.heappush(
            leaves, (-gains.max() / (whole[0] + 1) ** 0.3, phone, state, members.tobytes(), int(gains.argmax()))
        )

    for phone in range(1, len(PHONES)):
        for state in range(STATES_PER_PHONE):
            add_leaf(phone, state, np.ones(len(PHONES) ** 2, bool))
    while len(leaves) < n_units - 1:
        loss, phone, state, packed, question = heapq.heappop(leaves)
        if loss >= 0:
            raise ValueError(f"there is too little speech for {n_units} units")
        for answer in (questions[question], ~questions[question]):
            add_leaf(phone, state, np.frombuffer(packed, bool) & answer)
    units = np.zeros(SHAPE, np.int16)
    for unit, (phone, state, packed) in enumerate(sorted(leaf[1:4] for leaf in leaves), 1):
        units[:, phone, :, state][np.frombuffer(packed, bool).reshape(len(PHONES), -1)] = unit
    return units


def tie(work: Path) -> None:
    if not (work / "units.pkl").exists():
        save(work / "units.pkl", grow(_statistics(work), UNITS))
