"""The manual's examples work, and its links lead somewhere."""

import re

import pytest
import yaml

from .support import COMMANDS, HOME, LIGHT_ON, ROOT, run, scene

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
    exec(text, {"pcm": scene("computer", "light_on")})
    assert capsys.readouterr().out == "{} {}\n".format(*LIGHT_ON[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []
