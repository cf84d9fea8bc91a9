"""The manual's examples work, and its links lead somewhere."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest
import soundfile
import yaml

from .support import COMMANDS, HOME, LIGHT_ON, RATE, ROOT, compiled, run, scene

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md")), *sorted((ROOT / "models").glob("*/README.md"))]


def blocks(language):
    found = ((page, re.findall(f"(?s)```{language}\n(.*?)```", page.read_text())) for page in PAGES)
    return [pytest.param(text, id=f"{page.stem}-{n}") for page, texts in found for n, text in enumerate(texts)]


@pytest.mark.parametrize("text", blocks("yaml"))
def test_a_configuration_is_valid(text, tmp_path):
    (tmp_path / "a.yaml").write_text(text if "intents" in yaml.safe_load(text) else COMMANDS + text)
    status, _, message = run("check", "-c", tmp_path / "a.yaml")
    assert status == 0, message


@pytest.mark.parametrize("text", blocks("python"))
def test_a_program_runs(text, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "home.yaml").write_text(HOME)
    (tmp_path / "home.easr").write_bytes(compiled(HOME).bundle)
    exec(text, {"pcm": scene("computer", "light_on"), "bundle_path": tmp_path / "home.easr"})
    assert capsys.readouterr().out == "{} {}\n".format(*LIGHT_ON[1:])


@pytest.mark.parametrize(
    "page", [page for page in PAGES if "```console" in page.read_text()], ids=lambda page: page.name
)
def test_a_pages_commands_run_in_order(page, tmp_path):
    for name in ("on", "off"):
        soundfile.write(tmp_path / f"{name}.wav", scene(0.5, f"light_{name}", 0.5), RATE)
    environment = os.environ | {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}"}
    for line in ["edge-asr init", *re.findall(r"(?m)^\$ (.*)", page.read_text())]:
        done = subprocess.run(line, shell=True, cwd=tmp_path, env=environment, capture_output=True, text=True)
        assert (done.returncode, done.stderr) == (0, ""), line


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
