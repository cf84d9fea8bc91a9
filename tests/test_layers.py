"""Imports and includes point one way. The layers of the imports are in pyproject.toml."""

import re
import subprocess
import sys

from .support import ROOT

CORE = ROOT / "csrc"
# Each may include those before it.
C_LAYERS = ["include", "base", "kernels", "frontend", "acoustic", "search", "bundle", "verify", "engine", "toolkit"]


def includes():
    """Each file of the core, with each of the core's headers that it includes."""
    for source in sorted(CORE.rglob("*.[ch]")):
        if source.relative_to(CORE).parts[0] not in ("examples", "build"):
            for name in re.findall(r'(?m)^\s*#\s*include "(.*)"', source.read_text()):
                yield source.relative_to(CORE), (source.parent / name).resolve().relative_to(CORE)


def layer(path):
    return C_LAYERS.index(path.parts[0].removesuffix(".h"))


def test_imports_point_down():
    """In a process of its own, since the linter disables all loggers."""
    program = "from importlinter.cli import lint_imports; raise SystemExit(lint_imports(no_cache=True))"
    subprocess.run([sys.executable, "-c", program], cwd=ROOT, check=True)


def test_includes_point_down():
    found = list(includes())
    assert found and [f"{source}: {header}" for source, header in found if layer(header) > layer(source)] == []


def test_nothing_above_the_seam_includes_a_network():
    """Not by way of another header either. Of the acoustic models, the searches and the judges know only the seam."""
    direct = list(includes())

    def reached(source):
        return {found for own, header in direct if own == source for found in {header, *reached(header)}}

    above = {
        source for source, _ in direct if re.match(r"search/|verify/|engine/(decision|command|wake)\.", str(source))
    }
    models = {str(header) for source in above for header in reached(source) if header.parts[0] == "acoustic"}
    assert models == {"acoustic/acoustic.h"}
