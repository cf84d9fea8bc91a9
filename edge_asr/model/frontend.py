"""The front end's tables, laid out as easr_mfcc_tables in csrc/frontend/mfcc.h."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

RATE = 16000
WINDOW = 400
HOP = 160
BINS = 256
BANDS = 40
CEPSTRA = 32
EMPHASIS = 0.97
FLOOR_LOG2 = 4
LOWEST_HZ, HIGHEST_HZ = 60, 7600

FRAMES_PER_STEP = 3
STEP_SECONDS = FRAMES_PER_STEP * HOP / RATE
FEATURES = FRAMES_PER_STEP * CEPSTRA + 2 * BANDS
# For each step, on the sum of its frames' bands in Q8: about 2.3 and 4.7 dB a second.
PEAK_FALL, FLOOR_RISE = 18, 36


def mel_edges(warp: float = 1.0) -> NDArray[np.float64]:
    """The filters' corners, in bins. `warp` stretches the axis as a shorter or longer throat would."""
    hertz = 700 * np.expm1(np.linspace(np.log1p(LOWEST_HZ / 700), np.log1p(HIGHEST_HZ / 700), BANDS + 2))
    hertz += (warp - 1) * np.minimum(hertz, 1.5 * (HIGHEST_HZ - hertz))
    return np.asarray(hertz * 2 * BINS / RATE)


def dct_q13() -> NDArray[np.int16]:
    """An orthonormal DCT-II."""
    rows = np.cos(np.pi * np.outer(np.arange(CEPSTRA), np.arange(BANDS) + 0.5) / BANDS) * np.sqrt(2 / BANDS)
    rows[0] /= np.sqrt(2)
    return np.asarray(np.rint(rows * 2**13), np.int16)


def _fixed(values: ArrayLike, bits: int, dtype: str) -> bytes:
    limit = np.iinfo(dtype).max
    return bytes(np.rint(np.asarray(values, float) * 2.0**bits).clip(-limit, limit).astype(dtype).tobytes())


def _roots(turns: NDArray[np.floating]) -> bytes:
    return _fixed([np.cos(2 * np.pi * turns), -np.sin(2 * np.pi * turns)], 31, "<i4")


def mfcc_tables(warp: float = 1.0, hop: int = HOP) -> bytes:
    window = np.hanning(WINDOW + 1)[:-1]
    edges = mel_edges(warp)
    rise = np.interp(np.arange(BINS), edges, np.arange(len(edges))) % 1
    return b"".join(
        [
            _fixed([window[0::2], window[1::2]], 23, "<i4"),
            _roots(np.arange(16) / 16),
            _roots(np.outer(np.arange(16), np.arange(16)) / BINS),
            _roots(np.arange(1, BINS // 2 + 1) / (2 * BINS)),
            _fixed([hop, EMPHASIS * 2**12, FLOOR_LOG2 * 2**8], 0, "<i4"),
            _fixed(np.ceil(edges), 0, "<i2"),
            _fixed(rise, 12, "<i2"),
            _fixed(np.log2(1 + np.arange(34) / 32), 14, "<i2"),
            dct_q13().astype("<i2").tobytes(),
        ]
    )
