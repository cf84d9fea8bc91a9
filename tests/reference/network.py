"""The network's input and layers for a whole recording at once, in wide integers."""

import numpy as np

from edge_asr.model.frontend import BANDS, FLOOR_RISE, FRAMES_PER_STEP, PEAK_FALL


def features(weights, bands_q8, cepstra_q8):
    steps = len(bands_q8) // FRAMES_PER_STEP
    sums = bands_q8[: steps * FRAMES_PER_STEP].reshape(steps, FRAMES_PER_STEP, BANDS).sum(1, dtype=int)
    rows = []
    for step in range(steps):
        ages = np.arange(step, -1, -1)[:, None]
        peak, floor = (sums[: step + 1] - PEAK_FALL * ages).max(0), (sums[: step + 1] + FLOOR_RISE * ages).min(0)
        own = cepstra_q8[step * FRAMES_PER_STEP :][:FRAMES_PER_STEP].ravel()
        rows.append([*own, *(peak - sums[step]), *(sums[step] - floor)])
    scaled = (np.array(rows, int) - weights.feature_mean_q8) * weights.feature_gain_q16 / 2**16
    return np.floor(scaled + 0.5).clip(-128, 127).astype(np.int8)


def scores(layers, inputs):
    outputs = [inputs.astype(int)]
    for layer in layers:
        x = outputs[-1]
        taps = [np.pad(x, ((tap * layer.gap, 0), (0, 0)))[: len(x)] for tap in range(layer.taps)]
        sums = (np.hstack(taps) @ layer.weights.T.astype(int) + layer.biases).clip(layer.floor, 2**23 - 1)
        scaled = sums * layer.scales // 2**23
        skipped = outputs[-2] * layer.skip_q10 if layer.skip_q10 else 0
        outputs.append(((scaled + skipped + layer.offset_q10) // 1024).clip(-128, 127))
    return scaled
