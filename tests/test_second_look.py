"""The large network: its integers against floating point, and when the engine turns to it."""

import numpy as np
import pytest

from edge_asr import ModelError, Recognizer
from edge_asr.binding.bundle import SECOND_LOOK, Bundle, _second_look
from edge_asr.binding.core import HOST_CPU, Block, ffi, lib
from edge_asr.binding.engine import Engine
from edge_asr.binding.frontend import FrontEnd
from edge_asr.model.frontend import mfcc_tables

from .reference import encoder
from .support import COMMANDS, HOME, LIGHT_ON, MODEL_FOLDER, WOKEN, compiled, gist, hear, recognizer, scene

FILE = (MODEL_FOLDER / SECOND_LOOK).read_bytes()
HEADER_BYTES, WIDTH, UNITS = 32, 384, 768
DOUBTFUL = scene(1, "computer", "light_on", 2, hiss=2200)


def integer_scores(bands, cpu):
    content, network, arena = Block(FILE[HEADER_BYTES:]), ffi.new("easr_encoder *"), ffi.new("easr_arena *")
    assert lib.easr_encoder_view(network, (content.pointer, content.size))
    lib.easr_encoder_layout(network, arena, lib.easr_kernels_for(cpu))
    memory, steps = Block(arena.used), len(bands) // 3
    lib.easr_encoder_layout(network, [(memory.pointer, 0)], lib.easr_kernels_for(cpu))
    lib.easr_encoder_begin(network, ffi.from_buffer("int16_t[]", bands), 255, 0, steps)
    while lib.easr_encoder_work(network):
        pass
    outputs, peaks, scores = (
        ffi.new("int8_t[]", 2 * WIDTH),
        ffi.new("int32_t[2]"),
        np.zeros((steps, 2, UNITS), np.int32),
    )
    for step in range(steps):
        peaks[0] = lib.easr_encoder_output(network, step, outputs)
        lib.easr_encoder_last(network, (outputs, peaks), ffi.from_buffer("int32_t[]", scores[step]))
    return scores[:, 0] / 1024


def log_softmax(scores):
    return scores - np.logaddexp.reduce(scores, 1, keepdims=True)


@pytest.mark.parametrize("steps", [1, 37, 192])
def test_the_integers_give_what_floating_point_does_on_any_cpu(steps):
    bands = FrontEnd(mfcc_tables()).bands(scene(0.2, "talk", "latte", hiss=300))[: 3 * steps]
    found, expected = integer_scores(bands, HOST_CPU), log_softmax(encoder.scores(FILE[HEADER_BYTES:], bands))
    assert (np.exp(expected) * (expected - log_softmax(found))).sum(1).mean() < 0.01
    assert steps > 100 or np.array_equal(found, integer_scores(bands, 0))


def test_only_a_doubt_pays_for_a_second_look():
    looked = []
    clear = scene(1, "computer", "number", 2, "talk", 2)
    for pcm, command in ((clear, ("command", "count", {"n": 2305})), (DOUBTFUL, LIGHT_ON)):
        listener = recognizer(HOME)
        assert gist(listener.feed(pcm)) == [WOKEN, command]
        looked.append(listener.stats.steps_looked_at)
    assert looked[0] == 0 and 30 < looked[1] < 200


def test_its_work_adds_no_delay_and_is_the_same_for_any_chunks():
    plain = Recognizer(Bundle(compiled(HOME + "sensitivity: 1").bundle, second_look=False))
    events = hear(listener := recognizer(HOME), DOUBTFUL)
    assert [event.at for event in events] == [event.at for event in hear(plain, DOUBTFUL)]
    assert hear(listener, DOUBTFUL, 7) == events


def test_an_engine_keeps_its_second_look_alive():
    listener = recognizer(HOME + "\nsensitivity: 0.01")
    _second_look.cache_clear()
    listener.feed(scene(1, "computer", "light_on", 2, hiss=3000))
    assert listener.stats.steps_looked_at > 0


def test_a_sentence_longer_than_its_window_is_heard_whole():
    config = "intents: {a: the weather was fine that morning so we walked down to the river and watched the boats go by"
    listener = recognizer(config + " i'd like a large latte with oat milk}\nsensitivity: 0")
    (event,) = listener.feed(scene(1, "talk", 0.3, "latte", 2, hiss=3500))
    assert listener.stats.steps_looked_at > 220 and len(event.text.split()) == 27


def test_it_is_off_by_a_key_for_the_small_model_and_without_simd(tmp_path):
    for key in ("second_look: false", "model: en-us-small"):
        (tmp_path / "a.yaml").write_text(f"{HOME}\n{key}")
        (listener := Recognizer.from_config(tmp_path / "a.yaml")).feed(DOUBTFUL)
        assert listener.stats.steps_looked_at == 0 and listener.stats.memory_bytes < 300_000
    list((engine := Engine(Bundle(compiled(HOME).bundle), cpu=0)).feed(DOUBTFUL.data))
    assert engine.stats().steps_looked_at == 0


@pytest.mark.parametrize(
    "damaged", [FILE[:-1], FILE[:5000] + b"x" + FILE[5001:], b"x" * 100], ids=["cut", "bit", "other"]
)
def test_a_damaged_file_is_named(tmp_path, damaged):
    (tmp_path / SECOND_LOOK).write_bytes(damaged)
    with pytest.raises(ModelError, match=f"{SECOND_LOOK} is damaged"):
        Recognizer(Bundle(compiled(COMMANDS).bundle, tmp_path))
