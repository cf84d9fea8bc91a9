"""The C tests in tests/c: under the sanitizers here, and cross-compiled for ARM under QEMU."""

import subprocess

import numpy as np
import pytest

from edge_asr.binding.bundle import SECOND_LOOK

from .support import COMMANDS, HOME, MODEL_FOLDER, RECORDINGS, compiled, needs_recordings, needs_tools, orders, scene
from .targets import ARM, HOST, command

EMULATED = [pytest.param(t, id=name, marks=needs_tools(t.compiler, t.emulator[0])) for name, t in ARM.items()]
TARGETS = [pytest.param(HOST, id="sanitizers"), *EMULATED]
# Cortex-M55 differs from M7 only in its kernels, and is slow to emulate.
every_target = pytest.mark.parametrize("target", [one for one in TARGETS if one.id != "Cortex-M55"])
SMALL_HOME = HOME + "model: en-us-small"


@pytest.fixture(autouse=True)
def in_a_new_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def execute(target, program, *arguments):
    words = command(target, f"tests/c/{program}.c", *arguments)
    return subprocess.run(words, check=True, stdout=subprocess.PIPE, text=True, timeout=600).stdout


def files(folder, config, pcm):
    (folder / "test.easr").write_bytes(compiled(config).bundle)
    pcm.tofile(folder / "test.raw")
    return "test.easr", "test.raw"


@pytest.mark.parametrize("target", TARGETS)
def test_kernels_equal_scalar(target, tmp_path):
    *tested, chosen = execute(target, "test_kernels", files(tmp_path, HOME, scene(0))[0]).split()
    assert tested[0] == "scalar" and tested[-1] == chosen == target.best_kernels


@every_target
@pytest.mark.parametrize("program", ["test_decoder", "test_search"])
def test_the_searches_stay_in_their_pools(target, program):
    execute(target, program)


@every_target
def test_damaged_bundles(target, tmp_path):
    inputs = files(tmp_path, SMALL_HOME, scene("computer", "stop"))
    execute(target, "test_bundle", *inputs, 44 if target.emulator else 660)


@every_target
def test_counters_may_wrap(target, tmp_path):
    execute(target, "test_long_run", *files(tmp_path, SMALL_HOME, scene(0.5, "computer", "light_on", 1)))


@pytest.mark.parametrize("target", EMULATED)
@pytest.mark.parametrize("source", ["synthesised", pytest.param("real", marks=needs_recordings)])
def test_events_are_identical_on_every_cpu(target, source, tmp_path):
    if source == "real":
        config, pcm = (RECORDINGS / "orders.yaml").read_text(), np.concatenate([pcm for _, pcm in orders(3)])
    else:
        config = HOME
        pcm = scene(2, "computer", "number", 2, "hey_kitchen", "negated", 2, "computer", "light_on", hiss=200)
    inputs = files(tmp_path, config, pcm)
    expected = execute(HOST, "print_events", *inputs, 10**9)
    assert expected.count("command") >= 2
    assert execute(target, "print_events", *inputs, 4001) == expected


def test_a_steady_room_skips_most_spectra(tmp_path):
    execute(HOST, "test_dozing", files(tmp_path, SMALL_HOME, scene(0))[0])


def busy(folder, config):
    said = ("number", 2), ("light_on", "light_off", 1), ("talk", 2), ("stop", 0.1)
    return files(folder, config, scene(1, *(part for parts in said for part in ("computer", *parts)), hiss=100))


@pytest.mark.parametrize("config", [HOME, SMALL_HOME], ids=["en-us", "en-us-small"])
def test_a_limit_on_effort_changes_no_event(config, tmp_path):
    inputs = busy(tmp_path, config)
    expected = execute(HOST, "print_events", *inputs, "160/0")
    assert expected.count("command") >= 3 and "rejected" in expected
    for effort in (1_150_000, 2_000_000):
        assert execute(HOST, "print_events", *inputs, f"160/{effort}") == expected


def test_with_too_little_effort_no_audio_is_lost_and_nothing_passes_unjudged(tmp_path):
    heard = execute(HOST, "print_events", *busy(tmp_path, SMALL_HOME), "160/1").splitlines()
    assert [line.split()[0] for line in heard[:6]] == 3 * ["wake", "rejected"]


def test_calls_while_work_is_put_off(tmp_path):
    execute(HOST, "test_effort", *busy(tmp_path, SMALL_HOME), 8)


def doubtful(folder):
    """In so much noise, the first pass is not sure enough for this sensitivity."""
    return files(folder, COMMANDS + "sensitivity: 0", scene(0.5, "stop", 1.2, hiss=3000))


@pytest.mark.parametrize("target", [one for one in EMULATED if not one.values[0].memory])
def test_a_second_look_is_identical_on_every_cpu(target, tmp_path):
    inputs = (*doubtful(tmp_path), 4001, MODEL_FOLDER / SECOND_LOOK)
    expected = execute(HOST, "print_events", *inputs)
    assert expected.splitlines()[-1] != "0 steps looked at" and execute(target, "print_events", *inputs) == expected


def test_damaged_second_looks(tmp_path):
    execute(HOST, "test_second_look", *doubtful(tmp_path), MODEL_FOLDER / SECOND_LOOK, 8)
