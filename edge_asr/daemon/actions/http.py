"""Sends one request. It follows no redirect and uses no proxy, so a token goes only where it was meant to."""

import asyncio
import http.client
import socket
import ssl
import string
from contextlib import suppress
from functools import cache
from urllib.parse import quote, urlsplit

from ..background import in_thread
from .failure import ActionError
from .placeholders import Message, fill
from .settings import Http

_trusted = cache(ssl.create_default_context)


def _escape(value: str) -> str:
    if value in (".", ".."):
        raise ActionError(f"'{value}' would change the URL's path")
    return quote(value, safe="")


async def request(step: Http, message: Message, content: bytes, content_type: str, timeout: float) -> None:
    url = urlsplit(fill(step.url, message, _escape))
    target = quote((url.path or "/") + (f"?{url.query}" if url.query else ""), safe=string.punctuation)
    connections: list[http.client.HTTPConnection] = []
    abandoned = False

    def exchange() -> int:
        secure = url.scheme == "https"
        connection = (
            http.client.HTTPSConnection(url.netloc, timeout=timeout, context=_trusted())
            if secure
            else http.client.HTTPConnection(url.netloc, timeout=timeout)
        )
        connections.append(connection)
        try:
            connection.connect()
            if abandoned:  # A slow name look-up must not deliver the command late.
                return 0
            body = None if step.method == "GET" else content
            connection.request(step.method, target, body, {"Content-Type": content_type, **step.headers})
            return connection.getresponse().status
        finally:
            connection.close()

    try:
        status = await in_thread(exchange)
    except (OSError, ValueError, http.client.HTTPException) as error:
        cause = getattr(error, "strerror", None) or type(error).__name__
        raise ActionError(f"no answer from {url.hostname}: {cause}") from None
    except asyncio.CancelledError:
        abandoned = True
        for connection in connections:
            with suppress(OSError, AttributeError):
                connection.sock.shutdown(socket.SHUT_RDWR)
        raise
    if not 200 <= status < 300:
        raise ActionError(f"{url.hostname} answered with status {status}")
