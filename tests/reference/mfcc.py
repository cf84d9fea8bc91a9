"""The front end in floating point, written from its definition."""

import numpy as np

from edge_asr.model.frontend import BANDS, CEPSTRA, EMPHASIS, FLOOR_LOG2, HOP, WINDOW, mel_edges


def log2_bands(pcm):
    frames = np.lib.stride_tricks.sliding_window_view(pcm.astype(float), WINDOW + 1)[::HOP]
    frames = frames - frames[:, 1:].mean(axis=1, keepdims=True)
    emphasised = frames[:, 1:] - EMPHASIS * frames[:, :-1]
    window = np.sin(np.pi * np.arange(WINDOW) / WINDOW) ** 2
    power = np.abs(np.fft.rfft(emphasised * window, 512)) ** 2
    edges = mel_edges()
    filters = np.array([np.interp(np.arange(257), edges[band : band + 3], [0, 1, 0]) for band in range(BANDS)])
    return np.log2(np.maximum(power @ filters.T, 2.0**FLOOR_LOG2))


def cepstra(bands):
    basis = np.array([np.cos(np.pi * k * (np.arange(BANDS) + 0.5) / BANDS) for k in range(CEPSTRA)])
    return bands @ (basis / np.linalg.norm(basis, axis=1, keepdims=True)).T
