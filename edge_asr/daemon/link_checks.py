"""Tries each link of a configuration once, for `doctor`. Nothing is switched, and no secret is shown."""

import asyncio
import errno
import socket
from base64 import b64encode
from collections.abc import Awaitable, Callable, Iterator
from pathlib import Path
from typing import Any

from ..audio import speex
from ..binding import RATE
from ..config.file import Config
from ..diagnosis.health import Finding
from ..errors import AudioError, EdgeAsrError, cause_of
from .secrets import Secrets
from .service_settings import mac_in
from .services import SERVICES
from .settings import serves_home_assistant

PATIENCE_SECONDS = 20
Findings = list[Finding]


async def _home_assistant(settings: Any, config: Config) -> Findings:
    from .home_assistant.assist import find_pipeline
    from .home_assistant.link import connect
    from .home_assistant.survey import survey

    async with connect(settings) as link:
        found = await survey(link, mac_in(config))
        pipeline = await find_pipeline(link, found) or {}
    expose = "expose some under Settings, Voice assistants"
    findings = [Finding("names", found.house.summary, None if found.house.entities else expose)]
    if "satellite" in config.keys:
        where = f"in {found.house.here}" if found.house.here else "in no area"
        fix = "give the device an area there" if found.device_id else "start the daemon, and add it with ESPHome"
        knows = f"has the satellite, {where}" if found.device_id else "does not have the satellite"
        findings.append(Finding("device", f"Home Assistant {knows}", None if found.house.here else fix))
    hears, speaks = ("a" if pipeline.get(f"{kind}_engine") else "no" for kind in ("stt", "tts"))
    needed = config.keys.get("fallback") == "home_assistant" and hears == "no"
    fix = "`fallback` needs one: choose it under Settings, Voice assistants"
    has = f"its assistant has {hears} speech-to-text engine, and {speaks} voice"
    return [*findings, Finding("assistant", has, fix if needed else None)]


async def _satellite(settings: Any, config: Config) -> Findings:
    from aioesphomeapi.client import APIClient
    from aioesphomeapi.core import APIConnectionError

    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        socket.create_server((settings.host, settings.port), family=family).close()
        return [Finding("satellite", f"port {settings.port} is free for the daemon")]
    except OSError as error:
        if error.errno != errno.EADDRINUSE:
            raise
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(settings.host, settings.host)
    client = APIClient(host, settings.port, None, noise_psk=b64encode(settings.key).decode())
    try:
        await client.connect(login=True, log_errors=False)
        await client.disconnect()
    except APIConnectionError:
        found = f"what has port {settings.port} does not take this key"
        return [Finding("satellite", found, "reload the daemon, stop the other program, or choose another `port`")]
    return [Finding("satellite", f"the daemon serves port {settings.port}, with this key")]


async def _transcriber(settings: Any, config: Config) -> Findings:
    from .home_assistant.transcriber import transcribe

    await transcribe(settings, bytes(RATE))
    return [Finding("transcriber", f"{settings.host}, port {settings.port}, answers with a transcript")]


async def _mqtt(settings: Any, config: Config) -> Findings:
    (await asyncio.open_connection(settings.host, settings.port))[1].close()
    return [Finding("mqtt", f"{settings.host}, port {settings.port}, is open; the daemon logs a refused login")]


LINKS: dict[str, tuple[Callable[[Any, Config], Awaitable[Findings]], str]] = {
    "home_assistant": (_home_assistant, "check its `url` and `token`, and that it is running"),
    "satellite": (_satellite, "check its `host`, `port` and `key`"),
    "transcriber": (_transcriber, "check its `host` and `port`, and that a Wyoming speech-to-text server runs there"),
    "mqtt": (_mqtt, "check its `host` and `port`, and that the broker is running"),
}


def _echo() -> Finding:
    try:
        speex.library()
    except AudioError as error:
        return Finding("echo", "it cannot hear over its own speaker", str(error))
    return Finding("echo", "the echo canceller is installed")


def findings(config: Config, folder: Path) -> Iterator[Finding]:
    if serves_home_assistant(config):
        yield _echo()
    for key, (attempt, fix) in ((key, link) for key, link in LINKS.items() if key in config.keys):
        try:
            settings = SERVICES[key].read(config.keys[key], folder, Secrets(folder, readable=True))
            yield from asyncio.run(asyncio.wait_for(attempt(settings, config), PATIENCE_SECONDS))
        except EdgeAsrError as error:
            yield Finding(key, str(error), fix)
        except ImportError:
            yield Finding(key, "its extra is not installed", "in edge-asr's source folder, run pip install '.[daemon]'")
        except OSError as error:
            yield Finding(key, cause_of(error) if error.errno else f"no answer in {PATIENCE_SECONDS} s", fix)
