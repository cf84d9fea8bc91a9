"""With Debian's mosquitto, and its own clients."""

import json
import signal
import subprocess

from ..audio.virtual import needs_alsa
from ..support import COMMANDS, LIGHT_OFF, LIGHT_ON, gist, needs_tools, scene
from .running import MOSQUITTO, wait_until

pytestmark = needs_tools(MOSQUITTO, "mosquitto_sub", "openssl")
DISCOVERY = "homeassistant/event/edge_asr_hall/command/config"


def payload(lines, topic):
    return json.loads(lines.next(f"{topic} ").split(" ", 1)[1])


def test_events_discovery_and_an_action(play, broker):
    lines = (server := broker()).subscribe()
    config = (
        COMMANDS.replace("[kitchen,", "[{in: kitchen, out: 'a/+#'},") + f"mqtt: {{port: {server.port}, name: hall}}\n"
    )
    play(config + "actions: {set_light: {mqtt: {topic: 'lights/{room}/set', payload: '{state}'}}}", "light_on")
    entity = payload(lines, DISCOVERY)
    assert entity["event_types"] == ["set_light", "dim", "shut_down", "count", "stop"]
    assert entity["unique_id"] and entity["device"]["identifiers"] and entity["origin"]["name"]
    assert lines.next(entity["availability_topic"]).endswith(" online")
    assert payload(lines, "edge-asr/hall/event")["intent"] == "set_light"
    state = payload(lines, entity["state_topic"])
    assert (state["event_type"], state["slots"]) == ("set_light", {"state": "on", "room": "a/+#"})
    assert lines.next("lights/") == "lights/a%2F%2B%23/set on"
    assert lines.next(entity["availability_topic"]).endswith(" offline")
    assert sorted(line.split()[0] for line in server.subscribe().all)[1:] == ["edge-asr/hall/status", DISCOVERY]


@needs_alsa
def test_it_reconnects_and_delivers_no_stale_command(listening, microphone, broker):
    server = broker()
    daemon = listening(
        f"{COMMANDS}mqtt: {{port: {server.port}, name: hall}}\nactions: {{set_light: {{mqtt: 'light/{{state}}'}}}}"
    )
    daemon.log.next("connected to")
    server.stop()
    microphone.play(scene(0.2, "light_on"))
    assert gist(daemon.events(1)) == [LIGHT_ON] and daemon.log.next("is not connected")
    daemon.process.send_signal(signal.SIGSTOP)  # So that the subscriber is there before the daemon is back.
    server.start()
    lines = server.subscribe()
    daemon.process.send_signal(signal.SIGCONT)
    payload(lines, DISCOVERY)
    wait_until(lambda: daemon.health()["ok"])
    microphone.play(scene(1, "light_off"))
    assert gist([payload(lines, "light/off")]) == [LIGHT_OFF] and not any('"on"' in line for line in lines.all)
    subprocess.run(["mosquitto_pub", "-p", str(server.port), "-t", "homeassistant/status", "-m", "online"], check=True)
    payload(lines, DISCOVERY)
    daemon.process.kill()
    assert lines.next("edge-asr/hall/status") == "edge-asr/hall/status offline"


def test_tls_and_a_password(start, broker, tmp_path):
    certificate = ["openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-keyout", "key.pem", "-out", "ca.pem"]
    subprocess.run(
        [*certificate, "-subj", "/CN=localhost", "-addext", "subjectAltName=DNS:localhost"], cwd=tmp_path, check=True
    )
    subprocess.run(["mosquitto_passwd", "-b", "-c", "passwords", "voice", "s3cret"], cwd=tmp_path, check=True)
    server = broker(f"certfile {tmp_path}/ca.pem\nkeyfile {tmp_path}/key.pem\npassword_file {tmp_path}/passwords")
    for tls, password, outcome in [
        ("true", "s3cret", "TLS failed"),
        ("{ca: ca.pem}", "wr0ng", "Not authorized"),
        ("{ca: ca.pem}", "s3cret", "connected to"),
    ]:
        (tmp_path / "password").write_text(password + "\n")
        login = f"username: voice, password: {{file: password}}, tls: {tls}"
        daemon = start(f"{COMMANDS}audio: off\nmqtt: {{host: localhost, port: {server.port}, {login}}}")
        assert outcome in daemon.log.next() and daemon.stop() == 0
        assert not any(password in line for line in daemon.log.all)
