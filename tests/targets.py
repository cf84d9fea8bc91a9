"""The CPUs that the C core is built for, and how a program runs on each."""

import re
import subprocess
from functools import cache
from pathlib import Path
from typing import NamedTuple

from edge_asr.binding.core import HOST_CPU, ffi, lib

ROOT = Path(__file__).parent.parent
BARE_METAL = f"{ROOT}/csrc/examples/cortex-m7/startup.c --specs=rdimon.specs -Wl,--section-start=.vec=0,"
IN_DRAM = f"-Ttext-segment=0x60000000,--defsym=__stack=0x20080000 {ROOT}/tests/c/heap_in_dram.c"
HEADLESS = ("-display", "none", "-monitor", "none", "-serial", "none")


class Target(NamedTuple):
    compiler: str
    flags: str
    emulator: tuple[str, ...]
    best_kernels: str
    memory: str = ""  # Where the linker puts things, on bare metal.


def _cortex_m(cpu, board, kernels, memory):
    emulator = ("qemu-system-arm", "-M", board, *HEADLESS)
    return Target("arm-none-eabi-gcc", f"-O3 -mcpu=cortex-{cpu} -mfloat-abi=hard", emulator, kernels, memory)


HOST_KERNELS = ffi.string(lib.easr_kernels_for(HOST_CPU).name).decode()
HOST = Target("gcc", "-O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all", (), HOST_KERNELS)
ARMV6 = "-O3 -static -marm -mcpu=arm1176jzf-s -mfpu=vfp -mfloat-abi=softfp"
ARM = {
    "Cortex-A76": Target("aarch64-linux-gnu-gcc", "-O3 -static", ("qemu-aarch64", "-cpu", "cortex-a76"), "dotprod"),
    "Cortex-A53": Target("aarch64-linux-gnu-gcc", "-O3 -static", ("qemu-aarch64", "-cpu", "cortex-a53"), "neon"),
    "Cortex-A7": Target("arm-linux-gnueabihf-gcc", "-O3 -static", ("qemu-arm", "-cpu", "cortex-a7"), "neon"),
    "ARM1176": Target("arm-linux-gnueabi-gcc", ARMV6, ("qemu-arm", "-cpu", "arm1176"), "dsp"),
    "Cortex-M7": _cortex_m("m7", "mps2-an500", "dsp", "--defsym=__stack=0x20400000"),
    "Cortex-M55": _cortex_m("m55", "mps3-an547", "helium", IN_DRAM),
}


@cache
def _build(compiler, flags, link, source):
    folder = ROOT / "build/c" / "-".join([compiler, *re.findall("(?:cpu=|-f(?=sanitize))([a-z0-9-]+)", flags)])
    options = [f"BUILD={folder}", f"CC={compiler}", f"CFLAGS={flags}", f"LINK={link}", f"VPATH={source.parent}"]
    subprocess.run(["make", "-sj2", "-C", ROOT / "tests/c", *options, folder / source.stem], check=True)
    return folder / source.stem


def build(target, source):
    return _build(target.compiler, target.flags, target.memory and BARE_METAL + target.memory, ROOT / source)


def command(target, source, *arguments, emulator_options=()):
    """Semihosting has little room for arguments, so keep them short."""
    program, arguments = build(target, source), list(map(str, arguments))
    if not target.memory:
        return [*target.emulator, *emulator_options, program, *arguments]
    semihosting = ",arg=".join(["enable=on,target=native", program.name, *arguments])
    return [*target.emulator, *emulator_options, "-semihosting-config", semihosting, "-kernel", program]
