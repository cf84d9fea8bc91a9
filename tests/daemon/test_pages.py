"""The built-in page and the example kiosk, in Chromium, driven through the virtual microphone."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from ..audio.virtual import needs_alsa
from ..support import HOME, ROOT, needs_tools, scene
from .running import PATIENCE

pytestmark = [needs_alsa, needs_tools("chromium")]
expect.set_options(timeout=1000 * PATIENCE)


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=shutil.which("chromium"))


@pytest.fixture
def page(browser):
    page, errors = browser.new_page(viewport={"width": 1280, "height": 720}), []
    page.on("pageerror", lambda error: errors.append(error))
    yield page
    page.close()
    assert errors == []


def test_the_built_in_page(listening, microphone, page, tmp_path):
    daemon = listening(HOME.replace("[kitchen,", "[{in: kitchen, out: '<img src=x>'},"))
    page.goto(f"http://localhost:{daemon.port}")
    expect(page.locator("#hint")).to_have_text("say “computer” or “hey kitchen”")
    expect(page.locator("#sentences")).to_contain_text("turn off the computer")
    microphone.play(scene(0.3, "computer", "negated"))
    expect(page.locator("#results .rejected")).to_contain_text("Not one of the sentences")
    page.click("#listen")
    microphone.play(scene(0.3, "light_on"))
    expect(page.locator("#results .command")).to_contain_text("room: <img src=x>")
    assert page.locator("img").count() == 0
    page.click("#listen")
    microphone.play(scene(0.3, "unfinished"))
    expect(page.locator("#partial")).to_have_text("dim the bedroom")
    page.screenshot(path=tmp_path / "monitor.png")
    page.click("#mute")
    expect(page.locator("#state")).to_have_text("Muted")


def test_ordering_at_the_kiosk(listening, microphone, page, tmp_path):
    shutil.copytree(ROOT / "examples/kiosk/pages", tmp_path / "pages")
    daemon = listening((ROOT / "examples/kiosk/kiosk.yaml").read_text().replace("port: 8700", "port: $PORT"))
    page.goto(f"http://localhost:{daemon.port}")
    microphone.play(scene(0.5, "checkout"))
    expect(page.locator("#prompt")).to_contain_text("Sorry")
    microphone.play(scene(1, "latte", 1.2, "espresso"))
    expect(page.locator("#order li")).to_have_text(["large latte, oat milk$4.60", "small espresso$2.10"])
    page.screenshot(path=tmp_path / "kiosk.png")
    microphone.play(scene(1, "checkout"))
    expect(page.locator("#question[open]")).to_contain_text("$6.70")
    page.screenshot(path=tmp_path / "question.png")
    microphone.play(scene(0.5, "yes"))
    expect(page.locator("#thanks[open]")).to_contain_text("number 1")
    expect(page.locator("#order li")).to_have_count(0)


def test_a_page_elsewhere_connects_only_if_its_origin_is_admitted(start, hook, page):
    token = "0123456789abcdef"
    daemon = start(f"{HOME}audio: off\nweb: {{port: $PORT, token: {token}, origins: '{hook.url}'}}")
    script = f"""async () => {{
        const {{ connect }} = await import("http://127.0.0.1:{daemon.port}/edge-asr/client.js");
        return connect({{ token: "{token}" }}).context("lights").then(() => "connected", (error) => error.message);
    }}"""
    for url, outcome in [
        (hook.url, "connected"),
        (hook.url.replace("127.0.0.1", "localhost"), "not connected to edge-asr"),
    ]:
        page.goto(url)
        assert page.evaluate(script) == outcome
    page.goto(f"http://127.0.0.1:{daemon.port}/?token={token}")
    expect(page.locator("#context")).to_have_text("lights")
