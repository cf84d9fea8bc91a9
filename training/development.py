"""The figure by which checkpoints are chosen: how often a phone of a held-out speaker beats all 38 others in its place.

Each phone in each pair of neighbours counts about once however often it is said, as typed words are not frequent ones.
"""

from collections import Counter
from itertools import pairwise

import numpy as np
import torch
from numpy.typing import NDArray

from edge_asr.model.frontend import FRAMES_PER_STEP
from edge_asr.model.phones import SILENCE

from .network import LOOK_AHEAD
from .phones import PHONES
from .scenes import Scenes, View
from .speech import UNLABELLED, phone_starts

SCENES = 200


def _best_paths(scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """Viterbi through a row of states, of which any one may be left out. `scores` is by step, rival and state."""
    paths = np.full((scores.shape[1], scores.shape[2] + 2), -1e9, np.float32)
    paths[:, 2:4] = scores[0, :, :2]
    for step in scores[1:]:
        paths[:, 2:] = np.maximum(np.maximum(paths[:, 2:], paths[:, 1:-1]), paths[:, :-2]) + step
    return np.asarray(paths[:, -2:].max(1))


class Development:
    def __init__(self, scenes: Scenes, view: View, look_ahead: int, tied: NDArray[np.int16], seed: int) -> None:
        rng = np.random.default_rng(seed)
        features, labels = zip(*(view(rng, scenes.draw(rng, spliced_share=0)) for _ in range(SCENES)), strict=True)
        self.features, self.cases, contexts = torch.from_numpy(np.stack(features)), [], []
        rivals = np.arange(1, len(PHONES))
        for scene, frames in enumerate(labels):
            spans = list(pairwise(phone_starts(frames[: -LOOK_AHEAD * FRAMES_PER_STEP])))[1:]
            for (first, _), (middle, _), (last, end) in zip(spans, spans[1:], spans[2:], strict=False):
                (before, left, *_), (_, phone, *_), (_, right, after, _) = frames[[first, middle, last]]
                steps = slice(first // FRAMES_PER_STEP + look_ahead, end // FRAMES_PER_STEP + look_ahead + 1)
                if phone != SILENCE and UNLABELLED not in frames[first:end, 3] and 4 < steps.stop - steps.start < 40:
                    states = [tied[before, left, rivals], tied[left, rivals, right], tied[rivals, right, after]]
                    self.cases.append((scene, steps, np.hstack(states), phone - 1))
                    contexts.append((left, phone, right))
        counts = Counter(contexts)
        self.weights = [1 / counts[context] for context in contexts]

    @torch.no_grad()
    def phones_right(self, network: torch.nn.Module) -> float:
        logits = torch.cat([network(part) for part in self.features.split(50)])
        scores = (logits - logits.softmax(2).mean((0, 1)).log()).numpy()
        right = [_best_paths(scores[scene, steps][:, units]).argmax() == own for scene, steps, units, own in self.cases]
        return float(100 * np.average(right, weights=self.weights))
