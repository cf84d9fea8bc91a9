import asyncio
import json
import signal
import socket
from contextlib import ExitStack, closing, suppress
from http.client import HTTPConnection
from types import SimpleNamespace

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus

from edge_asr.daemon.service_settings import WebSettings
from edge_asr.daemon.web import server

from ..audio.virtual import needs_alsa
from ..support import HOME, LIGHT_ON, gist, run, scene
from .running import PATIENCE, free_port, is_open, received, wait_until

DEAF = HOME + "audio: off\n"
TOKEN = "0123456789abcdef"


@needs_alsa
def test_events_status_and_control(listening, microphone):
    daemon = listening(HOME + "mode: push-to-talk")
    with daemon.socket() as client:
        assert received(client, "state")["state"] == "asleep"
        client.send(json.dumps({"type": "context", "name": "lights", "id": 7}))
        assert list(received(client, "state")["sentences"]) == ["dim", "set_light"]
        assert received(client, "reply") == {"event": "reply", "id": 7, "ok": True}
        client.send(json.dumps({"type": "press"}))
        microphone.play(scene(0.3, "light_on"))
        assert wait_until(lambda: (status := received(client, "status"))["partial"] and status)["level_db"] > -50
        wait_until(lambda: received(client, "status")["partial"].endswith("light"))
        client.send(json.dumps({"type": "release"}))
        assert gist([received(client, "command")]) == [LIGHT_ON]
    assert daemon.health()["counters"]["command"] == 1


def test_a_bad_request_gets_an_error_and_the_socket_stays_open(start):
    with start(DEAF + "web: {port: $PORT}").socket() as client:
        for text in (
            "{",
            "[]",
            b"\xff",
            "[" * 10**5,
            '{"type": "mute"}',
            '{"type": "context", "name": "x"}',
            '{"type": "speaking", "seconds": NaN}',
            '{"type": "volume", "level": true}',
        ):
            client.send(text)
            assert received(client, "reply")["error"]
        with pytest.raises(ConnectionClosed):
            client.send(" " * (2 << 20))
            received(client, "reply")


def test_another_site_cannot_connect_or_read(start):
    daemon = start(DEAF + "web: {port: $PORT, origins: ['http://localhost:3000/']}")
    for origin in (f"http://127.0.0.1:{daemon.port}", "http://localhost:3000"):
        with daemon.socket(origin=origin) as client:
            assert received(client, "state")
    for origin in ("http://other.example", "http://localhost:3001", "null"):
        with pytest.raises(InvalidStatus, match="403"), daemon.socket(origin=origin):
            pass
        assert daemon.get("/health", Origin=origin)[0] == 403
    rebound = f"other.example:{daemon.port}"
    assert daemon.get("/health", Host=rebound, Origin=f"http://{rebound}")[0] == daemon.get("/", Host=rebound)[0] == 403


def test_a_token_guards_everything(start):
    daemon = start(DEAF + f"web: {{port: $PORT, token: {TOKEN}}}")
    assert [daemon.get(path)[0] for path in ("/", "/health", "/health?token=%C3%A9", f"/health?token={TOKEN}")] == [
        401
    ] * 3 + [200]
    assert daemon.get("/health", Authorization=f"Bearer {TOKEN}", Host="pi.example")[0] == 200
    with pytest.raises(InvalidStatus, match="401"), daemon.socket():
        pass
    with daemon.socket(f"?token={TOKEN}") as client:
        assert TOKEN not in client.recv(PATIENCE)
    assert daemon.stop() == 0 and TOKEN not in "".join(daemon.log.all)


def test_only_the_files_under_root_are_served(start, tmp_path):
    (tmp_path / "pages").mkdir()
    for name in ("index.html", "a b.css", ".env"):
        (tmp_path / "pages" / name).write_text(name)
    (tmp_path / "pages/link").symlink_to(tmp_path / "daemon.yaml")
    daemon = start(DEAF + "web: {port: $PORT, root: pages}")
    assert (daemon.get("/"), daemon.get("/a%20b.css?v=1")) == ((200, b"index.html"), (200, b"a b.css"))
    assert b"Recent results" in daemon.get("/edge-asr/")[1]
    for path in (
        "/../daemon.yaml",
        "/%2e%2e%2fdaemon.yaml",
        f"/x/{tmp_path}/daemon.yaml",
        "/link",
        "/.env",
        "/%00",
        "/edge-asr/../files.py",
    ):
        assert daemon.get(path)[0] == 404


def test_a_slow_client_is_dropped_and_connections_are_limited(start):
    rooms = ", ".join(["living room and dining room and hall" + " hall" * n for n in range(30)])
    daemon = start(DEAF.replace("[kitchen,", f"[{rooms},") + "web: {port: $PORT}")
    with daemon.socket(max_queue=1, close_timeout=0), daemon.socket() as busy:
        for turn in range(600):
            busy.send(json.dumps({"type": "mute", "muted": turn % 2 == 0}))
            received(busy, "reply")
        assert (daemon.health()["web_clients_dropped"], daemon.health()["web_clients"]) == (1, 1)
    with ExitStack() as stack:
        peers = [stack.enter_context(socket.create_connection(("127.0.0.1", daemon.port), 5)) for _ in range(70)]
        with suppress(ConnectionResetError):
            assert peers[-1].recv(1) == b""


def test_a_mute_does_not_wait_for_a_list_to_compile(start):
    with start(DEAF + "web: {port: $PORT}").socket() as client:
        client.send(json.dumps({"type": "list", "name": "room", "values": ["attic"], "id": "slow"}))
        client.send(json.dumps({"type": "mute", "muted": True, "id": "quick"}))
        assert [received(client, "reply")["id"] for _ in range(2)] == ["quick", "slow"]


def test_a_shared_value_takes_each_revision_once_and_outlasts_the_daemon(start):
    daemon = start(DEAF + "web: {port: $PORT}")
    with daemon.socket() as viewer:
        assert received(viewer, "state")["shared"]["revision"] == 0
        offers = [(1, ["tea"]), (1, ["coffee"]), (True, []), (2**53, []), (2, "x" * 70000), (2, float("nan"))]
        replies = [daemon.request("share", revision=revision, value=value)["ok"] for revision, value in offers]
        assert replies == [True] + [False] * 5 and received(viewer, "shared")["value"] == ["tea"]
    daemon.stop()
    with start(DEAF + "web: {port: $PORT}").socket() as viewer:
        shared = received(viewer, "state")["shared"]
        assert (shared["revision"], shared["value"]) == (1, ["tea"]) and shared["age"] > 0


def test_a_stranger_cannot_keep_a_connection(monkeypatch):
    async def wait_for_the_end():
        settings = WebSettings("127.0.0.1", free_port(), TOKEN, None, [])
        await (web := server.Web(settings, SimpleNamespace(saved=None))).start()
        reader, writer = await asyncio.open_connection(settings.host, settings.port)
        writer.write(b"GET / HTTP/1.1\r\n")
        with suppress(ConnectionResetError):
            assert await asyncio.wait_for(reader.read(), PATIENCE) == b""
        writer.close()
        await web.close()

    monkeypatch.setattr(server, "ADMISSION_SECONDS", 0.1)
    asyncio.run(wait_for_the_end())


def test_pages_come_with_guarding_headers_and_the_token_becomes_a_cookie(start):
    daemon = start(DEAF + f"web: {{port: $PORT, token: {TOKEN}, origins: 'http://localhost:3000'}}")
    with closing(HTTPConnection("127.0.0.1", daemon.port)) as connection:
        connection.request("GET", f"/?token={TOKEN}", headers={"Origin": "http://localhost:3000"})
        headers = connection.getresponse().headers
    assert headers["Content-Type"] == "text/html; charset=utf-8" and headers["X-Content-Type-Options"] == "nosniff"
    assert headers["Content-Security-Policy"] == "frame-ancestors 'self' http://localhost:3000"
    assert headers["Access-Control-Allow-Origin"] == "http://localhost:3000" and "Server" not in headers
    cookie, *limits = headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "SameSite=Strict"} <= set(limits) and TOKEN not in cookie
    assert [daemon.get("/health", Cookie=offered)[0] for offered in (cookie, cookie + "0")] == [200, 401]
    assert [daemon.get(f"/edge-asr/{name}")[0] for name in ("client.js", "monitor.js", "samples")] == [200, 401, 401]


def test_a_reload_moves_the_server_unless_the_port_is_taken(start):
    daemon, other = start(DEAF + "web: {port: $PORT}"), free_port()
    daemon.write(DEAF + f"web: {{port: {other}}}")
    status, _, message = run("daemon", "-c", "/dev/stdin", input=f"{DEAF}web: {{port: {daemon.port}}}".encode())
    assert status == 2 and "already in use" in message
    with socket.create_server(("127.0.0.1", other)):
        daemon.process.send_signal(signal.SIGHUP)
        assert "already in use" in daemon.log.next("stays") and wait_until(lambda: is_open(daemon.port))
    daemon.process.send_signal(signal.SIGHUP)
    daemon.log.next("reloaded")
    assert is_open(other) and not is_open(daemon.port)
