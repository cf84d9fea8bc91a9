"""The kinds of step. Each sets its work off before it first waits, so they begin in the order of their tasks."""

import asyncio
import json
import os
import re
import signal
import string
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, NamedTuple, Protocol
from urllib.parse import quote, urlsplit

from ...errors import ActionError
from ...events import Message, without_secrets
from .placeholders import Template, as_text, fill_json

# With these a program could speak for the service, or find its secrets.
WITHHELD = ("NOTIFY_SOCKET", "WATCHDOG_USEC", "WATCHDOG_PID", "CREDENTIALS_DIRECTORY")


class Outlets(Protocol):
    async def publish(self, topic: str, payload: bytes, retain: bool) -> None: ...
    async def say(self, text: str) -> bool: ...


class Occasion(NamedTuple):
    message: Message
    wav: bytes | None
    outlets: Outlets


class Step:
    timeout: ClassVar[float] = 10

    async def run(self, occasion: Occasion) -> None:
        raise NotImplementedError


@dataclass(frozen=True, repr=False)
class Run(Step):
    """A program, with no shell. Cancelling it kills it, with its children."""

    arguments: list[Template]
    folder: Path

    def _filled(self, message: Message) -> list[str]:
        filled: list[str] = []
        for template in self.arguments:
            argument = template.fill_text_or_json(message)
            meant = template.with_values_as("x").startswith("-") or "--" in filled
            if argument.startswith("-") and not meant and not re.fullmatch(r"-\d+(\.\d+)?", argument):
                raise ActionError(f"{filled[0]} could take a value that begins with - for an option; put -- before it")
            filled.append(argument)
        return filled

    async def run(self, occasion: Occasion) -> None:
        arguments = self._filled(occasion.message)
        try:
            process = await asyncio.create_subprocess_exec(
                *arguments,
                stdin=asyncio.subprocess.PIPE,
                stdout=sys.stderr,  # Standard output carries events alone.
                cwd=self.folder,
                env={name: value for name, value in os.environ.items() if name not in WITHHELD},
                start_new_session=True,
            )
        except (OSError, ValueError) as error:
            raise ActionError(f"cannot start {arguments[0]}: {getattr(error, 'strerror', error)}") from None
        try:
            await process.communicate(occasion.wav or json.dumps(occasion.message).encode() + b"\n")
        finally:
            if process.returncode is None:
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(process.pid, signal.SIGKILL)
        if process.returncode:
            raise ActionError(f"{arguments[0]} ended with status {process.returncode}")


def _in_url(value: Any) -> str:
    if value in (".", ".."):
        raise ActionError("a value of dots alone would change the URL's path")
    return quote(as_text(value), safe="")


@dataclass(frozen=True, repr=False)
class Http(Step):
    """It follows no redirect and uses no proxy, so a token goes only where it was meant to."""

    url: Template
    method: str
    headers: dict[str, str]
    body: Any  # Templates in JSON, or None for the event itself.

    async def run(self, occasion: Occasion) -> None:
        import aiohttp
        from yarl import URL

        content = None if self.method == "GET" else occasion.wav or fill_json(self.body, occasion.message)
        kind = "audio/wav" if occasion.wav else "application/json"
        parts = urlsplit(self.url.fill(occasion.message, _in_url))
        target = quote((parts.path or "/") + (f"?{parts.query}" if parts.query else ""), safe=string.punctuation)
        named = {name.title() for name in self.headers}
        headers = self.headers if "Content-Type" in named else {"Content-Type": kind, **self.headers}

        async def once(request: aiohttp.ClientRequest, send: aiohttp.ClientHandlerType) -> aiohttp.ClientResponse:
            """aiohttp sends a GET, PUT or DELETE again if the connection drops, and the first may have acted."""
            try:
                return await send(request)
            except (aiohttp.ClientError, OSError) as error:
                cause = getattr(error, "os_error", error)
                number = getattr(cause, "errno", None) if isinstance(cause, ConnectionError) else None
                why = os.strerror(number) if number else getattr(cause, "strerror", None) or type(cause).__name__
                raise ActionError(f"no answer from {parts.hostname}: {why}") from None

        url = URL(f"{URL(f'{parts.scheme}://{parts.netloc}').origin()}{target}", encoded=True)
        async with (
            aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(), middlewares=[once]) as session,
            session.request(self.method, url, data=content, headers=headers, allow_redirects=False) as response,
        ):
            if not 200 <= response.status < 300:
                raise ActionError(f"{parts.hostname} answered with status {response.status}")


def _topic_level(value: Any) -> str:
    return "".join(
        quote(letter, safe="") if letter in "/+#%$" or not letter.isprintable() else letter for letter in as_text(value)
    )


@dataclass(frozen=True, repr=False)
class Publish(Step):
    topic: Template
    payload: Any
    retain: bool

    async def run(self, occasion: Occasion) -> None:
        if isinstance(self.payload, Template):
            content = self.payload.fill_text_or_json(occasion.message).encode()
        else:  # An event holds no secret.
            message = without_secrets(occasion.message) if self.payload is None else occasion.message
            content = fill_json(self.payload, message)
        await occasion.outlets.publish(self.topic.fill(occasion.message, _topic_level), content, self.retain)


def _in_speech(value: Any) -> str:
    if isinstance(value, dict):
        return " ".join(map(_in_speech, value.values()))
    return ", ".join(map(_in_speech, value)) if isinstance(value, list) else as_text(value).replace("_", " ")


@dataclass(frozen=True, repr=False)
class Say(Step):
    timeout = 60
    text: Template

    async def run(self, occasion: Occasion) -> None:
        await occasion.outlets.say(self.text.fill(occasion.message, _in_speech))


@dataclass(frozen=True, repr=False)
class Call(Step):
    """A service's own way of acting."""

    work: Callable[[], Awaitable[object]]

    async def run(self, occasion: Occasion) -> None:
        await self.work()
