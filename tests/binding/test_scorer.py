import numpy as np
import pytest

from edge_asr.binding.core import HOST_CPU, Block, ffi, lib
from edge_asr.binding.frontend import FrontEnd
from edge_asr.compiler import sections
from edge_asr.model.frontend import BANDS, FEATURES, FRAMES_PER_STEP, mfcc_tables

from ..reference import network
from ..support import model, scene


@pytest.fixture(scope="module")
def inputs():
    front_end = FrontEnd(mfcc_tables())
    bands = front_end.bands(scene(0.3, "light_on", 0.5))
    return bands, network.features(model().weights, bands, front_end.cepstra(bands))


def test_the_features_equal_their_twin(inputs):
    bands, expected = inputs
    mfcc = Block(mfcc_tables())
    tables = Block(sections.features(model().weights))
    envelopes = ffi.new("easr_envelopes *")
    pointers = ffi.cast("void *", mfcc.pointer), ffi.cast("void *", tables.pointer), envelopes
    for step, row in enumerate(expected):
        frames, out = ffi.from_buffer("int16_t[]", bands[step * FRAMES_PER_STEP :]), ffi.new("int8_t[]", FEATURES)
        lib.easr_features(lib.easr_kernels_for(0), *pointers, frames, ffi.new("int32_t[]", BANDS), out)
        assert list(out) == row.tolist()


@pytest.mark.parametrize("cpu", [0, HOST_CPU])
@pytest.mark.parametrize("which", ["layers", "gate"])
def test_streaming_equals_the_twin_on_the_whole_recording(inputs, cpu, which):
    layers, rows = getattr(model().weights, which), np.vstack([inputs[1][:70], np.full((4, FEATURES), 127, np.int8)])
    section, arena, scorer = Block(sections.network(layers, 0)), ffi.new("easr_arena *"), ffi.new("easr_network *")
    span, kernels, outputs = (section.pointer, section.size), lib.easr_kernels_for(cpu), len(layers[-1].weights)
    assert lib.easr_network_valid(span, FEATURES, outputs)
    lib.easr_network_layout(scorer, arena, span, kernels)
    block, found = Block(arena.used), []
    lib.easr_network_layout(scorer, [(block.pointer, 0)], span, kernels)
    for batch in rows.reshape(-1, lib.EASR_BATCH * FEATURES):
        hidden = lib.easr_network_hidden(scorer, ffi.from_buffer("int8_t[]", batch))
        found += ffi.unpack(lib.easr_network_last(scorer, hidden), lib.EASR_BATCH * outputs)
    assert np.array_equal(found, network.scores(layers, rows).ravel())


def test_the_model_is_within_its_budget():
    assert sum(layer.weights.size for layer in model().weights.layers + model().weights.gate) <= 1_300_000
