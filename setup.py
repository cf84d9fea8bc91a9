"""Builds the C core into the extension, and puts the models in the package. Everything else is in pyproject.toml."""

import subprocess
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

CORE = Path("csrc")
MODELS = {"edge_asr.model.en_us": "models/en-us", "edge_asr.model.en_us_small": "models/en-us-small"}
FLAGS = ["-O3", "-std=c11", "-fvisibility=hidden"]
# Only these files get the wider instruction sets, so the rest runs on the oldest CPU of its family.
KERNEL_FLAGS = {
    "__x86_64__": {"avx2.c": ["-mavx2"], "vnni.c": [f"-mavx512{part}" for part in ("vnni", "bw", "vl", "cd", "dq")]},
    "__aarch64__": {"dotprod.c": ["-march=armv8.2-a+dotprod"]},
    "__arm__": {"neon.c": ["-march=armv7-a", "-mfpu=neon"]},
}


def core_sources() -> list[Path]:
    return [CORE / word for word in (CORE / "sources.mk").read_text().split() if word.endswith(".c")]


class BuildWithCore(build_ext):
    def build_extension(self, ext: Extension) -> None:
        # Ask the compiler for its target: a 32-bit system on a Pi 4 calls itself aarch64.
        probe = [*self.compiler.compiler_so, "-dM", "-E", "-x", "c", "-"]
        macros = subprocess.run(probe, input="", capture_output=True, text=True, check=True).stdout.split()
        extra = next((flags for macro, flags in KERNEL_FLAGS.items() if macro in macros), {})
        for source in core_sources():
            flags = FLAGS + extra.get(source.name, [])
            ext.extra_objects += self.compiler.compile([str(source)], self.build_temp, extra_postargs=flags)
        self.force = True  # setuptools does not see changes in extra objects.
        super().build_extension(ext)


setup(
    packages=[*find_packages(include=["edge_asr*"]), *MODELS],
    package_dir={"edge_asr": "edge_asr", **MODELS},
    cffi_modules=["edge_asr/binding/build.py:builder"],
    cmdclass={"build_ext": BuildWithCore},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
