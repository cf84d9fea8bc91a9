import os
import pty
import subprocess
from contextlib import suppress

import pytest
import soundfile

from edge_asr import Recognizer
from edge_asr.binding.bundle import Bundle

from ..support import COMMAND_LINE, HOME, LIGHT_ON, MODEL_FOLDER, RATE, WOKEN, compiled, gist, run, scene
from ..toolkit.running import rows_of


@pytest.fixture
def said(tmp_path):
    soundfile.write(tmp_path / "said.wav", scene(1, "computer", "light_on"), RATE)
    return tmp_path / "said.wav"


def on_a_terminal(*arguments):
    main, follower = pty.openpty()
    with subprocess.Popen([*COMMAND_LINE, *arguments], stdout=follower, env={**os.environ, "NO_COLOR": "1"}) as process:
        os.close(follower)
        output = b""
        with suppress(OSError):  # Linux reports the end as an error.
            while more := os.read(main, 4096):
                output += more
    os.close(main)
    assert process.returncode == 0
    return output.decode()


def test_each_source_starts_afresh_and_is_named_as_given(home_yaml, said):
    status, events, _ = run("listen", "-c", home_yaml, "./said.wav", "-", cwd=said.parent, input=said.read_bytes())
    assert status == 0 and gist(events) == [WOKEN, LIGHT_ON] * 2
    assert [event.pop("source") for event in events] == ["./said.wav"] * 2 + ["-"] * 2
    assert events[:2] == events[2:]
    assert list(events[0]) == ["event", "phrase", "start", "end", "at", "confidence"]
    assert list(events[1])[:3] == ["event", "intent", "slots"]
    assert list(events[1])[3:] == ["slot_confidences", "text", "written", "start", "end", "at", "confidence", "words"]


def test_a_live_pipe_is_answered_before_it_closes(home_yaml):
    with subprocess.Popen(
        [*COMMAND_LINE, "listen", "-c", home_yaml, "-"], stdin=subprocess.PIPE, stdout=subprocess.PIPE
    ) as process:
        process.stdin.write(scene(0.5, "computer", 0.6).tobytes())
        process.stdin.flush()
        assert b'"wake"' in process.stdout.readline()
        process.stdin.close()


def test_bad_files_lose_no_other_results(home_yaml, said, tmp_path):
    (tmp_path / "empty.wav").touch()
    status, events, message = run(
        "listen", "-c", home_yaml, "gone.wav", home_yaml, tmp_path, tmp_path / "empty.wav", said
    )
    assert status == 2 and gist(events) == [WOKEN, LIGHT_ON]
    missing, not_audio, folder = message.splitlines()
    assert "gone.wav: No such file" in missing and "as audio" in not_audio and "Is a directory" in folder


def test_a_compiled_bundle_gives_the_same_events(home_yaml, said, tmp_path):
    assert run("compile", "-c", home_yaml, "-o", tmp_path / "home.easr")[:2] == (0, [])
    (tmp_path / "outer.yaml").write_text("bundle: home.easr")
    results = [
        run("listen", "-c", config, said) for config in (home_yaml, tmp_path / "home.easr", tmp_path / "outer.yaml")
    ]
    assert results[0] == results[1] == results[2] and len(results[0][1]) == 2


def test_compile_overwrites_nothing_but_a_bundle(home_yaml, tmp_path):
    assert run("compile", "-c", home_yaml, "-o", home_yaml)[0] == 2 and home_yaml.read_text() == HOME
    status, _, message = run("compile", "-c", home_yaml, "-o", tmp_path / "nowhere/a.easr")
    assert status == 2 and "cannot write" in message


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda b: b[: len(b) // 2], "cut short"),
        (lambda b: b[:500_000] + bytes([b[500_000] ^ 1]) + b[500_001:], "damaged"),
        (lambda b: b[:8] + b"\x63" + b[9:], "newer version"),
        (lambda b: b[1:], "not a bundle"),
        (lambda b: b"", "empty"),
    ],
)
def test_a_damaged_bundle(tmp_path, said, damage, message):
    (tmp_path / "a.easr").write_bytes(damage(compiled(HOME).bundle))
    status, events, text = run("listen", "-c", tmp_path / "a.easr", said)
    assert (status, events) == (2, []) and message in text and text.count("\n") == 1


@pytest.mark.parametrize("command", [["check"], ["listen", "-"], ["compile", "-o", "a.easr"]])
@pytest.mark.parametrize(
    ("text", "message"),
    [("wake: [a", "not valid YAML"), ("intents: {a: '{b}'}", "unknown list"), (None, "No such file")],
)
def test_a_bad_configuration(tmp_path, command, text, message):
    if text:
        (tmp_path / "a.yaml").write_text(text)
    status, events, printed = run(*command, "-c", "a.yaml", cwd=tmp_path)
    assert (status, events) == (2, []) and message in printed and printed.count("\n") == 1


@pytest.mark.parametrize("name", ["weights.npz", "settings.json", "dictionary.txt"])
def test_a_damaged_model(tmp_path, name):
    for path in MODEL_FOLDER.glob("*.*"):
        (tmp_path / path.name).write_bytes(
            path.read_bytes()[:300] + b"\xff" if path.name == name else path.read_bytes()
        )
    (tmp_path / "a.yaml").write_text("wake: go\nmodel: .")
    status, _, message = run("check", "-c", tmp_path / "a.yaml")
    assert status == 2 and "cannot read the model" in message


def test_check_reports_a_sentence_with_two_meanings(tmp_path):
    (tmp_path / "a.yaml").write_text("intents: {play: 'start {what}', timer: start music}\nlists: {what: [music]}")
    status, (report,), _ = run("check", "-c", tmp_path / "a.yaml")
    assert status == 0 and report["intents"] == ["play", "timer"]
    assert report["warnings"] == [
        "'start music' has two meanings: it gives play what=\"music\", which comes first, and not timer"
    ]
    assert "warning: 'start music'" in on_a_terminal("check", "-c", tmp_path / "a.yaml")


def test_a_terminal_gets_lines_and_a_level_meter(home_yaml, said):
    home_yaml.write_text(HOME.replace("set_light:", '"set\\e[2Jlight":').replace(", set_light", ""))
    shown = on_a_terminal("listen", "-c", home_yaml, said)
    assert 'command   set\\x1b[2Jlight state="on" room="kitchen"' in shown and " dB  " in shown and "{" not in shown


def test_a_closed_pipe_ends_quietly(home_yaml, said):
    with subprocess.Popen(
        [*COMMAND_LINE, "listen", "-c", home_yaml, said], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        process.stdout.close()
        assert process.stderr.read() == b""


def test_the_demo():
    status, events, _ = run("demo")
    assert status == 0 and gist(events)[::2] == [WOKEN] * 4
    assert gist(events)[1:6:2] == [
        LIGHT_ON,
        ("command", "dim", {"room": "living_room", "level": 40}),
        ("command", "timer", {"minutes": 25}),
    ]
    assert events[7]["event"] == "rejected"


def test_the_second_looks_memory_is_counted_only_where_it_is_used(home_yaml, tmp_path):
    alone = Recognizer(Bundle(compiled(HOME).bundle, second_look=False)).stats.memory_bytes
    rows_of("compile", "-c", home_yaml, "-o", tmp_path / "a.h", "--format", "c")
    assert f"A_ARENA_BYTES {alone}\n" in (tmp_path / "a.h").read_text()
    assert rows_of("check", "-c", home_yaml)[0]["memory_bytes"] > alone
    home_yaml.write_text(f"{HOME}second_look: false")
    assert rows_of("check", "-c", home_yaml)[0]["memory_bytes"] == alone
