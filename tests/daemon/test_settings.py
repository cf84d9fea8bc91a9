import pytest

from edge_asr import ConfigError
from edge_asr.binding.bundle import Bundle
from edge_asr.config.file import load_config
from edge_asr.daemon.settings import read_settings

from ..support import COMMANDS, ROOT, compiled, run


def settings(folder, text):
    (path := folder / "a.yaml").write_text(COMMANDS + text)
    return read_settings(load_config(path), path, Bundle(compiled(COMMANDS).bundle))


def test_nothing_is_on_unless_configured_and_then_only_on_loopback(tmp_path):
    plain = settings(tmp_path, "")
    assert not any([plain.services, plain.record, plain.fallback, plain.chimes, plain.follow_up])
    served = settings(tmp_path, "web:\nwyoming:\n")
    assert served.services["web"].host == served.services["wyoming"].host == "127.0.0.1"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("web: {host: 0.0.0.0}", "needs a `token`"),
        ("web: {host: '::', token: short}", "16 characters"),
        ("web: {root: .}", "would serve .*a.yaml"),
        ("web: {root: gone}", "no folder"),
        ("web: {origins: '*'}", "an origin is"),
        ("web: {port: 99999}", "1 to 65535"),
        ("wyoming: {host: 0.0.0.0}", "needs `allow`"),
        ("wyoming: {allow: [everyone]}", "addresses and networks"),
        ("mqtt: {host: 'localhost:1883'}", "the port goes in"),
        ("mqtt: {username: a, password: {file: gone}}", "cannot read `password`"),
        ("mqtt: {username: a, password: {credential: mqtt}}", "LoadCredential"),
        ("home_assistant: {url: 'http://home..local:8123', token: a}", "Home Assistant's address"),
        ("home_assistant: {url: 'http://localhost:81230', token: a}", "Home Assistant's address"),
        ("mode: wake", "needs `wake` phrases"),
        ("mode: allways", "did you mean 'always'"),
        ("context: {default: cooking}", "cannot be 'cooking'"),
        ("actions: {dimm: {run: [a]}}", "did you mean 'dim'"),
        ("actions: {dim: {run: ./light on}}", "no shell"),
        ("actions: {dim: {run: ['./{room}']}}", "no placeholder"),
        ("actions: {dim: {run: [a, '{rom}']}}", "did you mean 'room'"),
        ("actions: {dim: {run: [a, {room}]}}", "put quotes"),
        ("actions: {dim: {confirm: maybe}}", "cannot be 'maybe'"),
        ("actions: {wake: {confirm: true}}", "unknown key 'confirm'"),
        ("actions: {dim: {http: 'http://{room}/'}}", "fixed host"),
        ("actions: {dim: {http: 'http://hub..local/'}}", "fixed host"),
        ("actions: {dim: {http: 'file:///a'}}", "must start with http"),
        ("actions: {dim: {mqtt: a/b}}", "needs a broker"),
    ],
)
def test_an_unsafe_or_mistaken_setting_is_refused_with_its_line(tmp_path, monkeypatch, text, message):
    monkeypatch.delenv("CREDENTIALS_DIRECTORY", raising=False)
    with pytest.raises(ConfigError, match=f"line {COMMANDS.count(chr(10)) + 1}: .*{message}"):
        settings(tmp_path, text)


def test_a_secrets_file_may_be_named_from_the_home_folder(tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "password").write_text("s3cret\n")
    assert settings(tmp_path, "mqtt: {username: a, password: {file: ~/password}}").services["mqtt"].password == "s3cret"


@pytest.mark.parametrize(
    ("example", "alike"), [("home/home.yaml", []), ("kiosk/kiosk.yaml", ["'an' and 'um'", "'a' and 'uh'"])]
)
def test_the_examples_are_valid(example, alike):
    status, (report,), _ = run("check", "-c", ROOT / "examples" / example)
    assert status == 0 and [warning.partition(" sound alike")[0] for warning in report["warnings"]] == alike
