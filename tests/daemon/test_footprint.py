"""What the daemon's processes leave unloaded, and that it still works once it is wanted."""

import signal
import subprocess
import sys
from pathlib import Path

from aioesphomeapi.model import MediaPlayerEntityFeature, VoiceAssistantFeature

from edge_asr.daemon.satellite.controls import SPEAKER_FEATURES
from edge_asr.daemon.satellite.server import FEATURES

from ..audio.virtual import NAME, needs_alsa
from ..support import COMMANDS, needs_tools, scene
from .running import Hook, wait_until


def libraries(pid):
    return Path(f"/proc/{pid}/maps").read_text()


def test_a_deferred_module_is_loaded_only_for_what_is_not_known(tmp_path):
    (tmp_path / "large").mkdir()
    (tmp_path / "large/__init__.py").write_text("print('loaded')\nweight = 9\n")
    (tmp_path / "large/part.py").write_text("size = 2\n")
    program = """
from edge_asr.daemon.footprint import defer
defer("large", __path__=["large"], colour="known")
import large
from large import colour, part
print(colour, part.size)
print(large.weight, large.weight, hasattr(large, "height"))"""
    assert subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path) == b"known 2\nloaded\n9 9 False\n"


@needs_alsa
@needs_tools("openssl")
def test_openssl_is_left_out_until_a_reload_needs_it(start, microphone, tmp_path):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=hook -addext subjectAltName=IP:127.0.0.1"
    subprocess.run([*making.split(), "-keyout", key, "-out", certificate], check=True, capture_output=True)
    microphone.hurry()
    config = f"{COMMANDS}audio: {{device: {NAME}}}\n"
    daemon = start(config, environment={**microphone.environment, "SSL_CERT_FILE": str(certificate)})
    assert "libcrypto" not in libraries(daemon.process.pid)
    with Hook(certificate, key) as hook:
        daemon.write(config + f"actions: {{set_light: {{http: '{hook.url}/light'}}}}")
        daemon.process.send_signal(signal.SIGHUP)
        daemon.log.next("reloaded")
        microphone.play(scene(0.5, "light_on"))
        assert hook.requests.get(timeout=30)[0] == "/light"
        hook.shutdown()


@needs_alsa
@needs_tools("espeak-ng")
def test_no_process_loads_numpy_to_hear_or_to_speak(briskly):
    daemon = briskly(COMMANDS)
    assert daemon.request("say", text="on")["ok"]
    wait_until(lambda: not daemon.children("worker"))
    pids = [daemon.process.pid, *daemon.children()]
    assert len(pids) == 3 and not any("/numpy/" in libraries(pid) for pid in pids)


def test_the_satellites_features_have_the_librarys_numbers():
    for ours, theirs in ((FEATURES, VoiceAssistantFeature), (SPEAKER_FEATURES, MediaPlayerEntityFeature)):
        assert ours == {name: theirs[name] for name in ours}
