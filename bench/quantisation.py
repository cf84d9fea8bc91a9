"""What 8-bit arithmetic costs: noisy orders through the float network and the integer one, with nothing refused.

It needs the recipe's checkpoint, and PyTorch. usage: python -m bench.quantisation RECORDINGS WORK
"""

import sys
from pathlib import Path

import numpy as np
import torch

from edge_asr.bundle_cache import open_bundle, recipe_of
from edge_asr.config.file import load_config
from edge_asr.graphs.labels import NAT
from edge_asr.model.frontend import FRAMES_PER_STEP
from edge_asr.model.loaded import Model
from edge_asr.toolkit import Acoustics, Decoder, Graph
from edge_asr.toolkit.features import bands_of
from training.export import score_bonus, typical_features
from training.network import LOOK_AHEAD
from training.scenes import Scenes, features
from training.train import STREAMING

from .recordings import noisy_orders

SNRS_DB = (6, 9, 12, 15, 18, 21, 24)


def main(recordings: Path, work: Path) -> None:
    config, network = load_config(recordings / "orders.yaml"), STREAMING.load_networks(work)["large"]
    model, bundle = Model.load(recipe_of(config).model), open_bundle(config)
    acoustics = Acoustics(bundle)
    decoder = Decoder(Graph.from_bundle(bundle))
    bonus = score_bonus(network, typical_features(STREAMING, work, Scenes(work, held_out=False), 0))
    n_units, right = model.weights.n_units, []
    for slots, pcm in (order for snr_db in SNRS_DB for order in noisy_orders(recordings, snr_db)):
        bands = bands_of(pcm)
        inputs = torch.from_numpy(
            features(np.divide(bands[: len(bands) // FRAMES_PER_STEP * FRAMES_PER_STEP], 256, dtype=np.float32))
        )
        scores = network(inputs[None])[0, LOOK_AHEAD:].numpy() + bonus
        integer = acoustics.costs(pcm)[: len(scores)]
        # Both are taken against the integer network's phone loop, which favours no path over another.
        units = NAT * np.minimum(scores.max(1, keepdims=True) - scores, model.settings.costs.ceiling)
        units += integer[:, 1 : 1 + n_units].min(1, keepdims=True)
        states = np.minimum.reduceat(units, [1, *model.weights.state_ends[:-1]], axis=1)
        floating = np.hstack([np.minimum(units[:, :1], NAT * model.settings.costs.other_speech), units, states])
        right.append([decoder.decode_costs(costs).best.slots == slots for costs in (floating, integer)])
    print("right: {:.1%} in floating point, and {:.1%} in integers".format(*np.mean(right, 0)))


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    main(*map(Path, sys.argv[1:]))
