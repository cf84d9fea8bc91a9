import asyncio
import io
import json
import re
from collections import Counter
from urllib.parse import parse_qs, unquote, urlsplit

import numpy as np
import pytest
import soundfile

from edge_asr.daemon.actions import dispatcher
from edge_asr.daemon.actions.placeholders import Template
from edge_asr.daemon.actions.settings import Action
from edge_asr.daemon.actions.steps import Http, Occasion, Run
from edge_asr.errors import ActionError

from ..audio.virtual import needs_alsa
from ..compiler.test_values import KIOSK, VALUES, all_values
from ..support import COMMANDS, HOME, LIGHT_OFF, LIGHT_ON, RATE, WOKEN, clip, gist, needs_tools, scene
from .running import MOSQUITTO, PATIENCE, free_port, is_running, spoken, wait_until

AWKWARD = "a b'\"; $(touch x) {state} /?&#+%é"
AWKWARD_ROOM = COMMANDS.replace("[kitchen,", f"[{{in: kitchen, out: {json.dumps(AWKWARD)}}},")


def script(folder, text):
    (folder / "act").write_text(f"#!/bin/sh\n{text}\n")
    (folder / "act").chmod(0o755)


def test_run_gets_arguments_as_text_and_the_event_on_standard_input(play, tmp_path):
    script(tmp_path, 'sleep 0.5; printf "%s\\n" "$@" "$NOTIFY_SOCKET" > arguments; cat > event; echo noise')
    daemon = play(
        AWKWARD_ROOM + "actions: {set_light: {run: [./act, '{room}', '--to={state}', '{level}', '{{room}}']}}",
        "light_on",
    )
    assert (tmp_path / "arguments").read_text().splitlines() == [AWKWARD, "--to=on", "", "{room}", ""]
    assert daemon.output.all == (tmp_path / "event").read_text().splitlines() and "noise" in daemon.log.all
    assert json.loads(daemon.output.all[0])["source"] == str(tmp_path / "input.wav") and not (tmp_path / "x").exists()


def test_wake_and_rejection_have_actions_and_a_rejected_command_is_handed_on(play, hook, tmp_path):
    script(tmp_path, 'echo "$@" >> told')
    config = f"""{HOME}
actions: {{wake: {{run: [./act, '{{phrase}}']}}, rejected: {{run: [./act, '{{reason}}']}}}}
fallback: {{http: '{hook.url}/asr'}}
record: {{folder: kept, keep: 1}}"""
    (tmp_path / "kept").mkdir()
    (tmp_path / "kept/mine.wav").touch()
    play(config, "computer", "light_on", 0.6, "computer", "negated")
    assert (tmp_path / "told").read_text().splitlines() == ["computer", "computer", "no_match"]
    _, headers, wav = hook.requests.get_nowait()
    assert headers["Content-Type"] == "audio/wav" and hook.requests.empty()
    assert abs(soundfile.info(io.BytesIO(wav)).duration - len(clip("negated")) / RATE) < 0.3
    mine, event, audio = sorted((tmp_path / "kept").iterdir())
    assert (mine.name, json.loads(event.read_text())["reason"], audio.read_bytes()) == ("mine.wav", "no_match", wav)
    assert audio.stat().st_mode & 0o077 == 0


def test_http_keeps_values_as_text_and_secrets_out_of_the_log(play, hook, tmp_path):
    (tmp_path / "token").write_text("s3cret\r\n")
    config = f"""{AWKWARD_ROOM}
actions:
  set_light:
    - http:
        url: '{hook.url}/api/{{room}}?state={{state}}&room={{room}}'
        token: {{credential: token}}
        json: {{entity_id: 'light.{{room}}', sure: '{{confidence}}', fixed: [1, on]}}
    - http: {{url: '{hook.url}/redirect?s3cret', headers: {{X-Key: {{file: token}}}}}}
    - http: '{hook.url}/fail?s3cret'
    - http: 'http://127.0.0.1:{free_port()}/s3cret'"""
    daemon = play(config, "light_on", environment={"CREDENTIALS_DIRECTORY": str(tmp_path)})
    (path, headers, body), failed, redirected = sorted(hook.requests.queue, key=lambda request: request[0])
    (event,) = daemon.events(1)
    assert [unquote(part) for part in urlsplit(path).path.split("/")] == ["", "api", AWKWARD]
    assert parse_qs(urlsplit(path).query) == {"state": ["on"], "room": [AWKWARD]}
    assert json.loads(body) == {"entity_id": f"light.{AWKWARD}", "sure": event["confidence"], "fixed": [1, "on"]}
    assert (headers["Authorization"], redirected[1]["X-Key"], json.loads(failed[2])) == (
        "Bearer s3cret",
        "s3cret",
        event,
    )
    log = "\n".join(daemon.log.all)
    assert all(word in log for word in ("status 307", "status 500", "refused")) and "s3cret" not in log


def test_failing_and_hanging_actions_hold_up_nothing(play, tmp_path):
    script(tmp_path, 'echo "$1" >> order; sleep 60 & echo $! >> children; wait')
    config = (
        COMMANDS + "actions: {set_light: [{run: [./gone]}, {run: ['false']}, {run: [./act, '{state}'], timeout: 3}]}"
    )
    daemon = play(config, "light_on", 0.8, "light_off")
    assert gist(daemon.events(2)) == [LIGHT_ON, LIGHT_OFF] and (tmp_path / "order").read_text() == "on\noff\n"
    for why in ("cannot start ./gone", "ended with status 1", "stopped after 3 s"):
        assert sum(why in line for line in daemon.log.all) == 2
    wait_until(lambda: not any(map(is_running, (tmp_path / "children").read_text().split())))


def test_a_confirmed_command_acts_once(play, tmp_path):
    script(tmp_path, "echo done >> told")
    daemon = play(
        HOME + "actions: {set_light: {run: ./act, confirm: yes}}",
        "computer",
        "light_on",
        1,
        "yes",
        1,
        "computer",
        "light_on",
    )
    asked = ("confirm", *LIGHT_ON[1:])
    assert gist(daemon.events(6)) == [WOKEN, asked, LIGHT_ON, WOKEN, asked, ("cancelled", "no_answer")]
    assert (tmp_path / "told").read_text() == "done\n"


@needs_alsa
@needs_tools(MOSQUITTO, "flite")
def test_a_secret_reaches_actions_and_nothing_else(briskly, microphone, broker, tmp_path):
    lines = (server := broker()).subscribe()
    daemon = briskly(f"""
intents: {{unlock: "{{pin}}"}}
lists: {{pin: {{code: digits, length: 4, secret: true}}}}
actions: {{unlock: [{{run: [sh, -c, 'echo $0 > told; cat >> told', '{{pin}}']}}, {{mqtt: door}}, {{confirm: true}}]}}
record: {{folder: kept}}
mqtt: {{port: {server.port}}}""")
    with daemon.socket() as page:
        microphone.play(np.concatenate([scene(0.2), spoken("seven four two nine"), scene(1.3, "yes")]))
        seen = [page.recv(PATIENCE)]
        while json.loads(seen[-1])["event"] != "action":
            seen.append(page.recv(PATIENCE))
    argument, event = (tmp_path / "told").read_text().splitlines()
    assert argument == json.loads(event)["slots"]["pin"] == "7429" and lines.next("door ") and daemon.stop() == 0
    everywhere = "\n".join([*seen, *lines.all, *daemon.output.all, *daemon.log.all])
    assert (
        '"pin": "***"' in everywhere and not re.search('"7429"|seven', everywhere) and not (tmp_path / "kept").exists()
    )


def test_a_request_whose_connection_drops_is_not_sent_again():
    received = []

    async def drop(reader, writer):
        received.append(await reader.readline())
        writer.close()

    async def put():
        async with await asyncio.start_server(drop, "127.0.0.1", 0) as server:
            url = Template((f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/toggle",))
            await Http(url, "GET", {}, None).run(Occasion({}, None, None))

    with pytest.raises(ActionError, match=r"no answer from 127\.0\.0\.1"):
        asyncio.run(put())
    assert len(received) == 1


def test_the_queue_is_bounded_and_starts_nothing_stale(tmp_path, monkeypatch):
    monkeypatch.setattr(dispatcher, "STALE_SECONDS", 1)
    counters, outcomes = Counter(), []

    sleep = Run([Template(("sleep",)), Template(("1.5",))], tmp_path)

    async def flood():
        queue = dispatcher.Dispatcher(counters, outcomes.append)
        for _ in range(100):
            queue.submit("a", Action([sleep]), Occasion({"at": 0}, None, None))
        await asyncio.gather(*queue.running)

    asyncio.run(flood())
    refused = sum("too many" in outcome.get("error", "") for outcome in outcomes)
    assert refused == 100 - dispatcher.MOST_RUNNING - dispatcher.MOST_WAITING
    assert 0 < counters["actions_done"] <= dispatcher.MOST_RUNNING and counters.total() == len(outcomes) == 100


@needs_tools("flite")
def test_an_action_gets_each_new_kind_of_value(briskly, microphone, hook):
    steps = {
        name: {"http": {"url": hook.url, "json": [f"{{{slot}}}" for slot in one[1]]}} for name, one in VALUES.items()
    }
    briskly(f"{KIOSK}actions: {json.dumps(steps)}")
    microphone.play(all_values())
    for _, slots, _ in VALUES.values():
        assert json.loads(hook.requests.get(timeout=PATIENCE)[2]) == list(slots.values())
