"""The daemon on real PortAudio: faults, signals, reloading and chimes."""

import json
import os
import re
import signal
import time
from pathlib import Path

import numpy as np
import pytest

from edge_asr.binding.bundle import SECOND_LOOK

from ..audio.virtual import NAME, needs_alsa
from ..support import COMMANDS, HOME, LIGHT_OFF, LIGHT_ON, WOKEN, gist, scene
from .running import is_running, received, wait_until

pytestmark = needs_alsa


def hears_again(daemon, microphone):
    daemon.log.next("is back")
    microphone.play(scene(0.5, "light_on"))
    return gist(daemon.events(1)) == [LIGHT_ON]


def test_a_microphone_that_is_missing_at_the_start(start, microphone):
    microphone.list_devices()
    daemon = start(
        f"{COMMANDS}audio: {{device: {NAME}}}", environment={**microphone.environment, "WATCHDOG_USEC": "400000"}
    )
    for field in ("STATUS=no ", "WATCHDOG=1", "WATCHDOG=1", "WATCHDOG=1"):
        daemon.notified(field)
    microphone.list_devices("another", f"{NAME}_2")
    assert hears_again(daemon, microphone) and len(daemon.log.all) == 2


@pytest.mark.parametrize(
    ("fault", "words"),
    [("unplugged", "stopped"), ("hung", "stopped"), ("zeros", "only zeros"), ("overflowing", "overflowed")],
)
def test_a_fault_is_reported_once_and_recovered_from(briskly, microphone, fault, words):
    daemon = briskly(COMMANDS)
    with microphone.fault(fault):
        assert words in daemon.log.next("trying again")
        for _ in range(8):
            assert daemon.get("/health")[0] == 503 and "is back" not in daemon.log.all[-1]
            time.sleep(0.25)
    assert hears_again(daemon, microphone) and daemon.health()["ok"]
    assert sum("trying again" in line for line in daemon.log.all) == 1 and len(daemon.children()) == 1


def test_a_command_with_an_overflow_in_it_is_dropped(listening, microphone):
    daemon = listening(COMMANDS)
    microphone.play(scene("light_off"))
    time.sleep(0.7)
    os.kill(*daemon.children(), signal.SIGSTOP)
    time.sleep(0.6)
    os.kill(*daemon.children(), signal.SIGCONT)
    daemon.log.next("trying again")
    microphone.play(scene(2, "light_on"))
    assert gist(daemon.events(1, '"command"')) == [LIGHT_ON]


def test_what_was_said_to_a_frozen_daemon_is_not_obeyed_late(briskly, microphone):
    daemon = briskly(COMMANDS)
    daemon.process.send_signal(signal.SIGSTOP)
    microphone.play(scene("light_off", 0.4))
    time.sleep(4)
    daemon.process.send_signal(signal.SIGCONT)
    assert hears_again(daemon, microphone)


def test_signals_for_push_to_talk_and_mute(briskly, microphone):
    daemon = briskly(HOME + "mode: push-to-talk")
    daemon.process.send_signal(signal.SIGUSR1)
    microphone.play(scene(0.2, "light_on"))
    assert gist(daemon.events(1)) == [LIGHT_ON]
    for state in ("muted", "asleep"):
        daemon.process.send_signal(signal.SIGUSR2)
        wait_until(lambda state=state: daemon.health()["state"] == state)


def test_a_reload_loses_no_audio_and_a_broken_file_changes_nothing(listening, microphone):
    daemon = listening(HOME)
    microphone.play(scene(0.2, "computer", "light_on"))
    daemon.write(HOME.replace("bedroom", "灯") + daemon.extra)
    daemon.process.send_signal(signal.SIGHUP)
    assert "'灯' cannot be read" in daemon.log.next("old configuration stays")
    assert gist(daemon.events(2)) == [WOKEN, LIGHT_ON]
    microphone.play(scene(0.2, "computer", "light_off"))
    daemon.write(HOME.replace("shut_down", "halt") + daemon.extra)
    daemon.process.send_signal(signal.SIGHUP)
    assert gist(daemon.events(2)) == [WOKEN, LIGHT_OFF]
    daemon.log.next("reloaded")
    microphone.play(scene(0.2, "computer", "computer_off"))
    assert gist(daemon.events(2)) == [WOKEN, ("command", "halt", {})]
    assert "kaldifst" not in Path(f"/proc/{daemon.process.pid}/maps").read_text()


def test_a_list_is_replaced_at_run_time_and_outlasts_a_reload(briskly, microphone):
    daemon = briskly(COMMANDS)
    assert "'灯' cannot be read" in daemon.request("list", name="room", values=["灯"])["error"]
    assert "no list 'rooms'" in daemon.request("list", name="rooms", values=["hall"])["error"]
    assert daemon.request("list", name="room", values=["(Kitchen)", {"in": "bed[room]", "out": 7}])["ok"]
    assert daemon.request("reload")["ok"]
    microphone.play(scene(0.2, "light_on", 1, "light_off"))
    assert [event["slots"]["room"] for event in daemon.events(2)] == ["(Kitchen)", 7]


def test_chimes_reach_the_speaker(briskly, microphone):
    daemon = briskly(COMMANDS + "chimes: [success]")
    microphone.play(scene(0.2, "light_on"))
    daemon.events(1)
    wait_until(lambda: microphone.speaker.exists() and np.fromfile(microphone.speaker, np.int16).max(initial=0) > 5000)


def test_sigterm_leaves_nothing_behind(briskly, microphone):
    daemon = briskly(COMMANDS + "chimes: on\nactions: {set_light: {run: [sleep, '60'], timeout: 60}}")
    microphone.play(scene(0.2, "light_on"))
    daemon.events(1)
    started = wait_until(lambda: len(found := daemon.children()) == 3 and found)
    with microphone.fault("hung"):
        assert daemon.stop() == 0
        wait_until(lambda: not any(map(is_running, started)))


def test_a_pages_speech_lasts_its_seconds_although_quiet_audio_comes_late(listening):
    daemon = listening(COMMANDS)
    gathered = wait_until(lambda: (seconds := daemon.health()["audio_seconds"]) > 3 and seconds)
    time.sleep(0.6)
    with daemon.socket() as page:
        page.send(json.dumps({"type": "speaking", "seconds": 0.5}))
        received(page, "reply")
        wait_until(lambda: daemon.health()["state"] != "speaking")
    assert daemon.health()["audio_seconds"] - gathered > 1.05


def test_the_second_looks_pages_are_given_back_in_a_quiet_room(briskly, microphone):
    def resident_kb():
        return int(
            re.search(rf"(?s){SECOND_LOOK}.*?Rss: *(\d+)", Path(f"/proc/{daemon.process.pid}/smaps").read_text())[1]
        )

    daemon = briskly(COMMANDS + "sensitivity: 0.01")
    microphone.play(scene(1, "light_on", 2, hiss=3000))
    wait_until(lambda: resident_kb() > 1000)
    wait_until(lambda: not resident_kb())
