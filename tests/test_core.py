"""The C tests in tests/c: under the sanitizers here, and cross-compiled for ARM under QEMU."""

import subprocess
from functools import cache
from typing import NamedTuple

import numpy as np
import pytest

from edge_asr.binding.core import HOST_CPU, ffi, lib

from .support import HOME, RECORDINGS, ROOT, compiled, needs_recordings, needs_tools, orders, scene


class Target(NamedTuple):
    compiler: str
    flags: str
    emulator: tuple[str, ...]
    best_kernels: str


HOST_KERNELS = ffi.string(lib.easr_kernels_for(HOST_CPU).name).decode()
HOST = Target("gcc", "-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all", (), HOST_KERNELS)
ARM = {
    "pi3": Target("aarch64-linux-gnu-gcc", "-O3 -static", ("qemu-aarch64", "-cpu", "cortex-a53"), "neon"),
    "pi5": Target("aarch64-linux-gnu-gcc", "-O3 -static", ("qemu-aarch64", "-cpu", "cortex-a76"), "dotprod"),
    "pi2": Target("arm-linux-gnueabihf-gcc", "-O3 -static", ("qemu-arm", "-cpu", "cortex-a7"), "neon"),
}
EMULATED = [pytest.param(t, id=name, marks=needs_tools(t.compiler, t.emulator[0])) for name, t in ARM.items()]
every_target = pytest.mark.parametrize("target", [pytest.param(HOST, id="sanitizers"), *EMULATED])


@cache
def build(compiler, flags):
    folder = ROOT / "build/c" / compiler
    subprocess.run(
        ["make", "-sj2", "-C", ROOT / "tests/c", f"BUILD={folder}", f"CC={compiler}", f"CFLAGS={flags}"], check=True
    )
    return folder


def execute(target, program, *arguments):
    command = [*target.emulator, build(target.compiler, target.flags) / program, *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, timeout=600).stdout


def files(folder, config, pcm):
    (folder / "test.easr").write_bytes(compiled(config).bundle)
    pcm.tofile(folder / "test.raw")
    return folder / "test.easr", folder / "test.raw"


@every_target
def test_kernels_equal_scalar(target, tmp_path):
    names = execute(target, "test_kernels", files(tmp_path, HOME, scene(0))[0]).split()
    assert names[0] == "scalar" and names[-1] == target.best_kernels


@every_target
def test_the_decoders_pools(target):
    execute(target, "test_decoder")


@every_target
def test_damaged_bundles(target, tmp_path):
    execute(target, "test_bundle", *files(tmp_path, HOME, scene("computer", "stop")), 36 if target.emulator else 360)


@pytest.mark.parametrize("target", EMULATED)
@pytest.mark.parametrize("source", ["synthesised", pytest.param("real", marks=needs_recordings)])
def test_events_are_identical_on_every_cpu(target, source, tmp_path):
    if source == "real":
        inputs = files(
            tmp_path, (RECORDINGS / "orders.yaml").read_text(), np.concatenate([pcm for _, pcm in orders(4)])
        )
    else:
        inputs = files(
            tmp_path, HOME, scene(2, "computer", "number", 2, "hey_kitchen", "negated", 2, "computer", "stop", hiss=200)
        )
    expected = execute(HOST, "print_events", *inputs, 10**9)
    assert expected.count("command") >= 2
    assert execute(target, "print_events", *inputs, 4001) == expected


@needs_tools("aarch64-linux-gnu-gcc")
def test_the_core_has_no_heap_floats_system_calls_or_globals(tmp_path):
    # With -mgeneral-regs-only the compiler refuses any floating point.
    options = [f"BUILD={tmp_path}", "CC=aarch64-linux-gnu-gcc", "CFLAGS=-Os -fno-pic -mgeneral-regs-only"]
    subprocess.run(["make", "-sj2", "-C", ROOT / "csrc", *options], check=True)
    listing = subprocess.check_output(["aarch64-linux-gnu-nm", tmp_path / "libeasr.a"], text=True)
    symbols = [line.split()[-2:] for line in listing.splitlines() if " " in line]
    needed = {name for kind, name in symbols if kind == "U" and not name.startswith("easr_")}
    assert "memcpy" in needed and needed <= {"memcpy", "memmove", "memset"}
    assert {kind.lower() for kind, _ in symbols} <= {"u", "t", "r"}
