"""The units, with systemd's own tools."""

import os
import re
import shutil
import signal
import subprocess
import sys

import pytest

from edge_asr import ConfigError
from edge_asr.daemon import worker

from ..support import COMMANDS, ROOT, needs_tools
from .running import is_running, wait_until

needs_systemd = needs_tools("systemd-analyze")


def installed(name, folder):
    """With a program that exists here."""
    text = re.sub(r"(?m)^ExecStart=\S+", f"ExecStart={sys.executable}", (ROOT / "systemd" / name).read_text())
    (folder / "edge-asr.service").write_text(text)
    return folder / "edge-asr.service"


@needs_systemd
@pytest.mark.parametrize(("name", "scope"), [("edge-asr.service", "--system"), ("edge-asr-user.service", "--user")])
def test_the_units_verify(tmp_path, name, scope):
    if scope == "--system":
        (tmp_path / "edge-asr.service.d").mkdir()
        shutil.copy(ROOT / "systemd/gpio.conf", tmp_path / "edge-asr.service.d")
    command = ["systemd-analyze", scope, "verify", "--recursive-errors=no", installed(name, tmp_path)]
    done = subprocess.run(command, capture_output=True, text=True, env={**os.environ, "XDG_RUNTIME_DIR": str(tmp_path)})
    assert (done.returncode, done.stderr) == (0, "")


@needs_systemd
def test_the_system_unit_is_hardened(tmp_path):
    report = subprocess.check_output(
        ["systemd-analyze", "security", "--offline=true", installed("edge-asr.service", tmp_path)], text=True
    )
    assert float(re.search(r"exposure level for \S+ ([\d.]+)", report)[1]) < 3


def test_mute_outlasts_a_restart_and_a_reload_outlasts_any_fault(start):
    daemon = start(config := COMMANDS + "audio: off\nweb: {port: $PORT}")
    daemon.process.send_signal(signal.SIGUSR2)
    wait_until(lambda: daemon.health()["state"] == "muted")
    daemon.stop()
    daemon = start(config)
    assert daemon.health()["state"] == "muted"
    for text, outcome in ((f"{config}\ninclude: ~typo/x", "old configuration stays"), (config, "reloaded")):
        daemon.write(text)
        daemon.process.send_signal(signal.SIGHUP)
        daemon.log.next(outcome)


def test_a_power_cut_while_compiling_leaves_a_usable_cache(start, tmp_path):
    environment = {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    daemon = start(COMMANDS + "audio: off", environment=environment)
    daemon.write(COMMANDS.replace("9999", "999999") + "audio: off")
    daemon.process.send_signal(signal.SIGHUP)
    (compiler,) = wait_until(daemon.children)
    daemon.process.kill()
    wait_until(lambda: not is_running(compiler))
    start(daemon.config.read_text(), environment=environment)
    assert [path.suffix for path in (tmp_path / "cache/edge-asr").iterdir()] == [".easr"] * 2


def test_a_compiler_whose_daemon_has_gone_ends_in_silence():
    done = subprocess.run(worker.module_command(worker.__name__), input=b"", capture_output=True)
    assert (done.returncode, done.stderr) == (0, b"")


def test_a_compiler_that_cannot_start_is_an_error_of_ours(monkeypatch):
    monkeypatch.setattr(worker.sys, "executable", "/gone/python")
    with pytest.raises(ConfigError, match="the compiler cannot start: No such file"):
        worker.in_child(print)
