"""Installs as a user would, in a new environment outside the checkout."""

import json
import shutil
import subprocess
import sys

import pytest

from .support import ROOT, gist, needs_tools

pytestmark = [needs_tools("git"), pytest.mark.skipif(not (ROOT / ".git").exists(), reason="not a git checkout")]


@pytest.fixture
def repository(tmp_path):
    """The files that git would commit, as they are now."""
    copy = tmp_path / "repository"
    names = subprocess.check_output(["git", "ls-files", "-co", "--exclude-standard"], cwd=ROOT, text=True).splitlines()
    for name in (name for name in names if (ROOT / name).exists()):
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, copy / name)
    for command in (
        ["init"],
        ["add", "."],
        ["-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-m", "test"],
    ):
        subprocess.run(["git", *command], cwd=copy, check=True, capture_output=True)
    return copy


@pytest.mark.parametrize("way", ["wheel from the sdist", "git"])
def test_an_installed_package_runs_the_demo(way, repository, tmp_path):
    package = f"git+file://{repository}"
    if way != "git":
        subprocess.run(
            [sys.executable, "-m", "build", "--outdir", tmp_path / "dist", repository], check=True, cwd=tmp_path
        )
        (package,) = (tmp_path / "dist").glob("*-cp311-abi3-*.whl")
    subprocess.run([sys.executable, "-m", "venv", tmp_path / "venv"], check=True)
    subprocess.run([tmp_path / "venv/bin/pip", "install", "--quiet", "--no-compile", package], check=True)
    shutil.rmtree(repository)
    lines = subprocess.check_output([tmp_path / "venv/bin/edge-asr", "demo"], cwd=tmp_path).splitlines()
    assert ("command", "dim", {"room": "living_room", "level": 40}) in gist(map(json.loads, lines))
