"""Who may talk to the web server."""

import hashlib
import hmac
from http import HTTPStatus
from urllib.parse import parse_qs, urlsplit

from websockets.http11 import Request

from ..network_settings import WebSettings, is_loopback


def cookie(settings: WebSettings) -> str:
    """What a browser keeps after its first visit with the token, so that a page's other files load."""
    return f"edge-asr-{settings.port}={hashlib.sha256((settings.token or '').encode()).hexdigest()}"


def _same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), expected.encode())


def _has_token(request: Request, settings: WebSettings, token: str) -> bool:
    offered = parse_qs(urlsplit(request.path).query).get("token", [])
    offered += [value.removeprefix("Bearer ") for value in request.headers.get_all("Authorization")]
    cookies = [part.strip() for line in request.headers.get_all("Cookie") for part in line.split(";")]
    return any(_same(value, token) for value in offered) or any(_same(part, cookie(settings)) for part in cookies)


def refusal(request: Request, settings: WebSettings) -> tuple[HTTPStatus, str] | None:
    hosts = request.headers.get_all("Host")
    if len(hosts) != 1:
        return HTTPStatus.BAD_REQUEST, "one Host header is needed"
    # Another site can point its own name at this machine, and would then count as the same origin.
    if not settings.token and not is_loopback(urlsplit(f"//{hosts[0]}").hostname or ""):
        return HTTPStatus.FORBIDDEN, "with no token, this server answers only as localhost"
    admitted = [f"http://{hosts[0].lower()}", *settings.origins]
    if any(origin.lower() not in admitted for origin in request.headers.get_all("Origin")):
        return HTTPStatus.FORBIDDEN, "this page's origin is not in web.origins"
    if settings.token and not _has_token(request, settings, settings.token):
        return HTTPStatus.UNAUTHORIZED, "add ?token=... to the address"
    return None
