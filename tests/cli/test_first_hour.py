"""init, check, devices, doctor, explain, bench and --help."""

import os
import re
import signal
import subprocess
import sys

import numpy as np
import pytest
import soundfile

from edge_asr.cli.main import find_commands, parse
from edge_asr.diagnosis import health

from ..audio.virtual import NAME, needs_alsa
from ..support import COMMAND_LINE, COMMANDS, HOME, LIGHT_ON, RATE, ROOT, WOKEN, gist, needs_tools, run, scene
from .test_commands import on_a_terminal

COMMAND_NAMES = [command.name for command in find_commands()]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "a.yaml").write_text(HOME)
    return tmp_path


def test_help_shows_an_example_that_parses_for_each_command_and_loads_no_library():
    script = (
        "import atexit, sys; from edge_asr.cli.main import main; atexit.register(lambda: print(*sys.modules)); main([])"
    )
    *shown, modules = subprocess.check_output([sys.executable, "-c", script], text=True).splitlines()
    assert not {"yaml", "numpy", "edge_asr.binding"} & set(modules.split())
    examples = [line.split("edge-asr ")[1] for line in shown if line.startswith("     ") and "edge-asr " in line]
    assert [parse(re.findall(r'"[^"]*"|\S+', text)).command for text in examples] == COMMAND_NAMES
    manual = (ROOT / "docs/usage.md").read_text().split("## Events")[0]
    assert set(re.findall(r"(?:\| |, )`(?:edge-asr )?([a-z]+)[ `]", manual)) == set(COMMAND_NAMES)


@pytest.mark.parametrize(
    ("kind", "text"),
    [("home", "computer turn on the kitchen light"), ("kiosk", "show me the menu"), ("wake", "computer")],
)
def test_init_writes_what_works_and_never_overwrites(folder, kind, text):
    assert run("init", kind)[:2] == (0, [{"event": "init", "file": f"{kind}.yaml"}])
    assert (
        run("check", "-c", f"{kind}.yaml")[1][0]["warnings"] == []
        and run("check", "-c", f"{kind}.yaml", "--text", text)[0] == 0
    )
    assert run("init", kind, "-o", "a.yaml")[0] == 2 and (folder / "a.yaml").read_text() == HOME


def test_check_counts_samples_guesses_and_warns(folder):
    (folder / "a.yaml").write_text(
        "wake: [max, computer]\nintents: {a: 'call {who} now', b: pair zorblat}\nlists: {who: [Tim, Tin, Sarah]}"
    )
    (report,) = run("check", "-c", "a.yaml")[1]
    assert (report["templates"], report["lists"], report["samples"]["b"]) == (2, {"who": 3}, ["pair zorblat"])
    assert list(report["guesses"]) == ["zorblat"] and report["guesses"]["zorblat"][0].startswith("Z AO R B L")
    weak, alike = report["warnings"]
    assert "'max' is short" in weak and "'tim' and 'tin' sound alike" in alike
    assert "zorblat: [Z AO R B L" in on_a_terminal("check", "-c", "a.yaml")


def test_check_shows_what_a_typed_sentence_would_give():
    status, (good, bad), _ = run(
        "check", "-c", "a.yaml", "--text", "Hey kitchen, dim the lounge to 40%!", "--text", "dim the hall"
    )
    assert status == 1 and (good["phrase"], good["intent"], good["slots"]) == (
        "hey kitchen",
        "dim",
        {"room": "living_room", "level": 40},
    )
    assert bad["reason"] == "'hall' does not fit; after 'dim the' may come: bedroom, kitchen, living, lounge"


@needs_alsa
def test_devices_gives_a_line_that_selects_the_microphone(folder, microphone):
    microphone.list_devices(NAME, f"{NAME}_2")
    environment = {**os.environ, **microphone.environment}
    (line,) = [row["line"] for row in run("devices", env=environment)[1] if row["name"] == NAME]
    (folder / "a.yaml").write_text(f"{HOME}\n{line}")
    microphone.play(scene(1.5, "light_on", 1))
    status, rows, _ = run("doctor", "-c", "a.yaml", "--seconds", 3, env=environment)
    assert [row["check"] for row in rows] == [
        "portaudio",
        "permissions",
        "busy",
        "microphone",
        "level",
        "clipping",
        "noise",
        "speed",
    ]
    assert [row for row in rows if not row["ok"] and "gaps" not in row["found"]] == [] and status == (not rows[3]["ok"])


@needs_alsa
def test_doctor_names_a_missing_microphone(microphone):
    status, rows, _ = run("doctor", "--device", "gone", env={**os.environ, **microphone.environment})
    assert status == 1 and [row["check"] for row in rows if "edge-asr devices" in (row["fix"] or "")] == ["microphone"]


@pytest.mark.parametrize(
    ("gain", "hiss", "fault", "fix"),
    [(1, 10, None, None), (0, 0, "level", "unmute"), (0.004, 1, "level", "raise"),
     (20, 10, "clipping", "lower"), (0.5, 2000, "noise", "fans")],
)  # fmt: skip
def test_each_fault_of_a_recording_has_its_fix(gain, hiss, fault, fix):
    speech = scene(1, "light_on", 1, hiss=0) * float(gain)
    pcm = (speech + np.random.default_rng(0).normal(0, hiss, len(speech))).clip(-32767, 32767).astype(np.int16)
    assert [(found.check, fix in found.fix) for found in health.recording(pcm) if found.fix] == [(fault, True)] * bool(
        fault
    )


def test_a_busy_card_a_barred_one_and_a_slow_board(folder):
    (folder / "asound/card1/pcm0c/sub0").mkdir(parents=True)
    (folder / "asound/card1/pcm0c/sub0/status").write_text("state: RUNNING\nowner_pid   : 77\n")
    (folder / "77").mkdir()
    for name, fix in (("arecord", "stop it: `kill 77`"), ("pipewire", "None")):
        (folder / "77/comm").write_text(name)
        assert [str(found.fix)[:18] for found in health.holders(folder)] == [fix]
    (folder / "pcmC1D0c").symlink_to("nowhere")  # Not even root can open that.
    assert "usermod -aG audio" in health.permissions(folder).fix
    assert "en-us-small" in health.speed(0.8).fix and not health.speed(0.1).fix


def explain(*parts, options=()):
    soundfile.write("said.wav", scene(0.5, *parts, 1), RATE)
    status, rows, message = run("explain", "-c", "a.yaml", "said.wav", *options)
    assert status == 0, message
    return rows


def test_explain_gives_the_words_scores_rivals_threshold_and_a_picture(folder):
    wake, command = explain("computer", "light_on", options=["--plot"])
    assert gist([wake, command]) == [WOKEN, LIGHT_ON] and command["threshold"] == 0.5 and command["advice"] == []
    assert [word["text"] for word in command["words"]] == command["text"].split()
    assert command["words"][-1]["expected"] == "L AY T" and command["words"][-1]["heard"].startswith("L AY")
    assert command["rivals"][0]["behind"] > 0 and command["rivals"][0]["slots"] != command["slots"]
    assert (folder / "explain.png").read_bytes().startswith(b"\x89PNG")
    assert "expected" in on_a_terminal("explain", "-c", "a.yaml", "said.wav")


def test_the_pronunciation_that_explain_suggests_gets_the_command_understood(folder):
    config = "intents: {a: turn on the cuisine light}\n"
    (folder / "a.yaml").write_text(config)
    (refused,) = explain(0.5, "light_on")
    assert refused["event"] == "rejected" and "If 'cuisine' was said" in refused["advice"][0]
    (folder / "a.yaml").write_text(config + refused["advice"][0].split("add: ")[1])
    assert gist(explain(0.5, "light_on")) == [("command", "a", {})]


def test_explain_leaves_no_silence_unexplained(folder):
    unwoken, *_, command = explain("light_on")
    assert "No wake phrase" in unwoken["text"] and gist([command]) == [LIGHT_ON]
    (folder / "a.yaml").write_text(COMMANDS)
    assert explain(1)[0]["text"] == "No speech was heard."


def test_bench_measures_three_ways_of_listening():
    board, quiet, talk, commands = run("bench", "--seconds", 0.1)[1]
    assert board["memory_bytes"] > 10**4 and all(
        row["percent_of_a_core"] > 0 < row["worst_call_ms"] for row in (quiet, talk, commands)
    )


def test_ctrl_c_ends_long_work_quietly_and_leaves_no_half_file(folder):
    (folder / "a.yaml").write_text(COMMANDS)
    for number in range(300):
        soundfile.write(f"{number}.wav", scene("light_on"), RATE)
    words = [*COMMAND_LINE, "decode", "-c", "a.yaml", "--trn", "a.trn", *(f"{number}.wav" for number in range(300))]
    options = {
        "stdout": subprocess.PIPE,
        "stderr": subprocess.PIPE,
        "preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    }
    with subprocess.Popen(words, **options) as process:
        process.stdout.readline()
        process.send_signal(signal.SIGINT)
        assert process.communicate()[1] == b"" and process.returncode == 1
    assert {path.suffix for path in folder.iterdir()} == {".wav", ".yaml"}


@needs_tools("strace")
@pytest.mark.parametrize(
    "command", [["demo"], ["check", "-c", "a.yaml"], ["daemon", "-c", "a.yaml", "--input", "said.wav"]]
)
def test_nothing_touches_the_network(folder, command):
    soundfile.write("said.wav", scene("computer"), RATE)
    (folder / "a.yaml").write_text(f"wake: [computer, zorblat {command[0]}]")
    traced = ["strace", "--seccomp-bpf", "-f", "-e", "trace=socket,execve", "-o", "calls", *COMMAND_LINE, *command]
    subprocess.run(traced, check=True, capture_output=True)
    assert "execve" in (calls := (folder / "calls").read_text()) and "AF_INET" not in calls
