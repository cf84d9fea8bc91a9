"""The parts that need no daemon: what is asked of Home Assistant, its faults, the sounds' URLs, and the keys."""

import asyncio
import base64
import json
import socket
import stat
import time

import pytest
from aiohttp import web

from edge_asr import ConfigError
from edge_asr.config.file import load_config
from edge_asr.config.home_assistant.house import Entity, House
from edge_asr.daemon import link_checks, peers
from edge_asr.daemon.home_assistant import assist, link
from edge_asr.daemon.home_assistant.doors import Doors
from edge_asr.daemon.home_assistant.survey import Survey, survey
from edge_asr.daemon.secrets import Secrets
from edge_asr.daemon.service_settings import HomeAssistantSettings, read_home_assistant, read_satellite
from edge_asr.errors import ActionError

from ..support import run
from .speech import SpeechServer
from .stand_in import KEY, REPLY, TOKEN

MAC = "02:00:00:00:00:01"


def connected(url, work):
    async def attempt():
        async with link.connect(HomeAssistantSettings(url, TOKEN, None)) as connection:
            return await work(connection)

    return asyncio.run(attempt())


def surveyed(url):
    return connected(url, lambda connection: survey(connection, MAC))


def test_it_takes_what_is_exposed_with_its_aliases_and_finds_its_own_area(stand_in):
    stand_in.devices = [
        {"id": "other", "connections": [], "area_id": None},
        {"id": "ours", "connections": [["mac", MAC]], "area_id": "den"},
    ]
    stand_in.triggers, stand_in.names["light.lamp"] = ["good  night"], " Kitchen\nLight "
    entities = [Entity("Front Door", "lock"), Entity("Kitchen Light", "light"), Entity("Lamp 2", "light")]
    house = House(entities, {"Den": "Den", "Snug": "Den"}, {"Upstairs": "Upstairs"}, ["good night"], "Den")
    assert surveyed(stand_in.url) == Survey(house, "ours")


def answer(**fields):
    return lambda peer: peer.send(json.dumps({"id": 1, "type": "result", **fields}))


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (lambda peer: peer.send("{not json"), "cannot be read"),
        (lambda peer: peer.send("[" * 100_000), "cannot be read"),
        (lambda peer: peer.send("[1, 2]"), "cannot be read"),
        (lambda peer: peer.send('{"id": []}'), "cannot be read"),
        (lambda peer: peer.send(b"binary"), "cannot be read"),
        (answer(success=True, result=7), "cannot be read"),
        (lambda peer: peer.send(" " * (2 << 20)), "a message of over 1 MB"),
        (lambda peer: peer.close(), "closed the connection"),
        (lambda peer: None, "does not answer"),
        (answer(success=False, error={"code": "unauthorized"}), "must be an administrator's"),
        (answer(success=False, error={"code": "x", "message": f"a\n{TOKEN}" + "b" * 999}), r": a \.\.\.b{195}$"),
    ],
)
def test_a_fault_is_one_clear_line(stand_in, monkeypatch, fault, message):
    monkeypatch.setattr(link, "MOST_BYTES", 1 << 20)
    monkeypatch.setattr(link, "ANSWER_SECONDS", 0.3 if "answer" in message else 10)
    stand_in.fault = fault
    with pytest.raises(link.LinkError, match=message):
        surveyed(stand_in.url)


def test_a_wrong_token_and_a_closed_port_are_told_apart(stand_in):
    stand_in.token = "another"
    with pytest.raises(link.LinkError, match="refuses the token"):
        surveyed(stand_in.url)
    with socket.socket() as closed, pytest.raises(link.AwayError, match=r"cannot be reached: Connection refused$"):
        closed.bind(("127.0.0.1", 0))
        surveyed(f"http://127.0.0.1:{closed.getsockname()[1]}")


def test_a_hung_server_is_not_given_the_command(stand_in, monkeypatch):
    monkeypatch.setattr(assist, "PROMPT_SECONDS", 0.2)
    stand_in.fault = lambda _: (time.sleep(0.4), setattr(stand_in, "fault", None))

    async def send(connection):
        with pytest.raises(link.AwayError):
            await assist.command(connection, Survey(House()), "late", None)
        await asyncio.sleep(0.3)
        monkeypatch.undo()
        await assist.command(connection, Survey(House()), "prompt", None)

    connected(stand_in.url, send)
    assert [request["input"]["text"] for request in stand_in.runs] == ["prompt"]


def serving(handler, work):
    async def attempt():
        await (runner := web.ServerRunner(web.Server(handler), shutdown_timeout=0.01)).setup()
        await web.TCPSite(runner, "127.0.0.1", 0).start()
        try:
            return await work(f"http://127.0.0.1:{runner.addresses[0][1]}")
        finally:
            await runner.cleanup()

    return asyncio.run(attempt())


def moved_to(url):
    return web.Response(status=302, headers={"Location": url})


async def sounds(request):
    if request.path not in ("/endless", "/slow"):
        return web.Response(body=REPLY) if request.path == "/sound" else moved_to("/sound")
    await (response := web.StreamResponse()).prepare(request)
    while True:
        await response.write(bytes(65536 if request.path == "/endless" else 1))
        await asyncio.sleep(0.01 * (request.path == "/slow"))


def test_a_sound_is_fetched_by_http_alone_and_within_limits(monkeypatch, tmp_path):
    (tmp_path / "a.wav").write_bytes(REPLY)

    async def fetch(base):
        assert await peers.download(f"{base}/sound") == REPLY
        urls = {(tmp_path / "a.wav").as_uri(): "neither HTTP", f"{base}/moved": "302", f"{base}/endless": "over 16 MB"}
        for url, message in (*urls.items(), ("http://", "cannot be fetched"), (f"{base}/slow?secret", "in 0.2 s$")):
            monkeypatch.setattr(peers, "MOST_SECONDS", 0.2 if "slow" in url else 30)
            with pytest.raises(ActionError, match=message):
                await peers.download(url)

    serving(sounds, fetch)


def test_a_server_that_hangs_while_idle_is_given_up(monkeypatch):
    monkeypatch.setattr(link, "HEARTBEAT_SECONDS", 0.2)

    async def deaf(request):
        await (peer := web.WebSocketResponse(autoping=False)).prepare(request)
        for message in ({"type": "auth_required"}, {"type": "auth_ok"}):
            await peer.send_json(message)
        await asyncio.Event().wait()

    async def attempt(url):
        async with link.connect(HomeAssistantSettings(url, TOKEN, None)) as connection, asyncio.timeout(10):
            with pytest.raises(link.AwayError, match="does not answer"):
                await connection.call("ping")

    serving(deaf, attempt)


def test_the_token_follows_no_redirect(stand_in):
    async def moved(request):
        return moved_to(f"{stand_in.url}/api/websocket")

    async def attempt(url):
        with pytest.raises(link.LinkError, match="redirects"):
            async with link.connect(HomeAssistantSettings(url, TOKEN, None)):
                pass

    serving(moved, attempt)
    assert stand_in.logins == 0


@pytest.mark.parametrize(
    ("intent", "name", "written", "asks"),
    [
        ("HassTurnOff", "Nuki", "unlock Nuki", True),
        ("let_me_in", "Nuki", "release Nuki", True),
        ("HassTurnOn", "Nuki", "lock Nuki", False),
        ("HassGetState", "Nuki", "is Nuki unlocked", False),
        ("HassTurnOn", "Carport", "open Carport", True),
        ("HassSetPosition", "Side Gate", "close Side Gate to 90", True),
        ("HassTurnOff", "Side Gate", "close Side Gate", False),
        ("HassTurnOn", "Garage Blinds", "open Garage Blinds", False),
        ("HassTurnOn", "Door Light", "turn on Door Light", False),
        ("HassSentenceTrigger", None, "open the garage", True),
    ],
)
def test_only_what_may_let_somebody_in_asks_first(intent, name, written, asks):
    covers = [Entity("Carport", "cover", "garage"), Entity("Side Gate", "cover"), Entity("Garage Blinds", "cover")]
    (doors := Doors()).learn(House([Entity("Nuki", "lock"), Entity("Door Light", "light"), *covers]))
    doors.learn(House())
    assert doors.may_open({"intent": intent, "slots": {"name": name}, "written": written}) == asks


def settings(folder, reader, key, text):
    (folder / "a.yaml").write_text(f"wake: computer\n{key}: {text}")
    return reader(load_config(folder / "a.yaml").keys[key], folder, Secrets(folder, True))


@pytest.mark.parametrize("key", ["short", KEY[:-4], "A" * 43 + "=", "é" + KEY, "''"])
def test_a_key_is_32_bytes_and_is_never_quoted(tmp_path, key):
    with pytest.raises(ConfigError, match=r"line 2: `key` must be 32 random bytes in base64: try `[^`]*`$"):
        settings(tmp_path, read_satellite, "satellite", f"{{key: {key}}}")


def test_the_address_depends_on_the_name_alone(tmp_path):
    (tmp_path / "key").write_bytes(f"\ufeff {KEY}\r\n".encode())
    texts = (
        "{name: Küche, key: {file: key}}",
        f"{{name: Küche, port: 1, key: B{KEY[1:]}}}",
        f"{{name: Hall, key: {KEY}}}",
    )
    first, moved, other = (settings(tmp_path, read_satellite, "satellite", text) for text in texts)
    assert first.mac == moved.mac != other.mac and (first.host, first.port) == ("0.0.0.0", 6053)


def test_a_url_may_be_copied_from_a_browser(tmp_path):
    def url(text):
        return settings(tmp_path, read_home_assistant, "home_assistant", f"{{url: '{text}', token: a}}").url

    assert url("http://127.0.0.1:8123/lovelace/0") == url("http://127.0.0.1:8123/") == "http://127.0.0.1:8123"
    for wrong in ("127.0.0.1:8123", "ftp://127.0.0.1", "http://user:password@127.0.0.1"):
        with pytest.raises(ConfigError, match="`url` is Home Assistant's address"):
            url(wrong)


def test_init_makes_a_private_key_and_keeps_one_that_is_there(tmp_path):
    assert run("init", "satellite", cwd=tmp_path, input=b"")[0] == 0
    key = (tmp_path / "key").read_text()
    assert len(base64.b64decode(key)) == 32 and stat.S_IMODE((tmp_path / "key").stat().st_mode) == 0o600
    assert run("init", "satellite", "-o", "other.yaml", cwd=tmp_path, input=b"")[0] == 0
    assert (tmp_path / "key").read_text() == key


def test_check_shows_what_was_taken_and_has_it_when_the_server_is_gone(stand_in, tmp_path):
    stand_in.triggers, stand_in.aliases = ["good night", "play {album}"], {"light.lamp": ["Лампа"]}
    (tmp_path / "a.yaml").write_text(f"home_assistant: {{url: '{stand_in.url}', token: {TOKEN}, sentences: false}}\n"
                                     "intents: {flash: 'flash {name}'}")  # fmt: skip
    status, (report,), _ = run("check", "-c", tmp_path / "a.yaml")
    taken = report["home_assistant"]
    assert (status, taken["names"], taken["triggers"]) == (0, ["Front Door", "Kitchen Light"], ["good night"])
    assert list(taken["left_out"]) == ["Лампа", "play {album}"]
    stand_in.token = "another"
    status, (row,), log = run("check", "-c", tmp_path / "a.yaml", "--text", "flash front door")
    assert row["slots"] == {"name": "Front Door"} and "refuses the token" in log and TOKEN not in log


def test_doctor_tries_each_link(stand_in, tmp_path):
    with SpeechServer(lambda _: "") as transcriber, socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        (tmp_path / "a.yaml").write_text(f"""
home_assistant: {{url: '{stand_in.url}', token: {TOKEN}}}
satellite: {{host: 127.0.0.1, port: {stand_in.port}, key: {KEY}}}
transcriber: {{port: {transcriber.port}}}
mqtt: {{port: {closed.getsockname()[1]}}}""")
        found = {finding.check: finding for finding in link_checks.findings(load_config(tmp_path / "a.yaml"), tmp_path)}
    del found["echo"]  # That depends on the machine.
    faults = {name for name, finding in found.items() if finding.fix}
    assert faults == {"device", "satellite", "mqtt"} and set(found) - faults == {"names", "assistant", "transcriber"}
    assert TOKEN not in str(found) and KEY not in str(found)
