import numpy as np
import pytest

from edge_asr.binding.frontend import FrontEnd
from edge_asr.model.frontend import FLOOR_LOG2, mfcc_tables

from ..reference import mfcc
from ..support import clip, needs_recordings, orders

DB = 10 * np.log10(2)


def errors_db(speech, peak_dbfs, offset):
    pcm = (
        (speech * (32767 * 10 ** (peak_dbfs / 20) / np.abs(speech).max()) + offset).clip(-32768, 32767).astype(np.int16)
    )
    front_end, exact = FrontEnd(mfcc_tables()), mfcc.log2_bands(pcm)
    bands = front_end.bands(pcm)
    return np.abs(bands / 256 - exact) * DB, np.abs(front_end.cepstra(bands) / 256 - mfcc.cepstra(exact)) * DB


@pytest.mark.parametrize("offset", [0, 8000])
@pytest.mark.parametrize("peak_dbfs", [-60, -40, -20, 0, 20])
@pytest.mark.parametrize("source", ["synthesised", pytest.param("real", marks=needs_recordings)])
def test_it_follows_the_float_twin(source, peak_dbfs, offset):
    speech = clip("talk") if source == "synthesised" else np.concatenate([pcm for _, pcm in orders(10)])
    bands, cepstra = errors_db(speech.astype(float), peak_dbfs, offset)
    print(f"{source} {peak_dbfs} dBFS, offset {offset}: mean, 99.9% and most, in dB")
    for name, errors in (("bands", bands), ("cepstra", cepstra)):
        print(name, errors.mean().round(4), np.quantile(errors, 0.999).round(3), errors.max().round(2))
    assert bands.mean() < 0.01 and np.quantile(bands, 0.999) < 0.2
    assert cepstra.mean() < 0.03 and np.quantile(cepstra, 0.999) < 0.3


@pytest.mark.parametrize("level", [0, -32768, 32767])
def test_a_constant_signal_is_silence(level):
    assert (FrontEnd(mfcc_tables()).bands(np.full(2000, level, np.int16)) == FLOOR_LOG2 * 256).all()


@pytest.mark.parametrize("period", [3, 4, 16, 100])
def test_a_full_scale_square_wave_does_not_overflow(period):
    pcm = np.where(np.arange(2000) % period < period / 2, 32767, -32768).astype(np.int16)
    exact = mfcc.log2_bands(pcm)
    audible = exact > exact.max() - 60 / DB
    assert np.abs(FrontEnd(mfcc_tables()).bands(pcm) / 256 - exact)[audible].max() * DB < 0.2
