"""Who may talk to the web server, and which files they get."""

import hashlib
import hmac
from pathlib import Path
from urllib.parse import urlsplit

from aiohttp import web
from aiohttp.typedefs import Handler

from ..background import in_thread
from ..service_settings import WebSettings, is_loopback

BUILT_IN = (Path(__file__).parent / "pages").resolve()


def _cookie(settings: WebSettings, token: str) -> tuple[str, str]:
    return f"edge-asr-{settings.port}", hashlib.sha256(token.encode()).hexdigest()


def _same(offered: str, expected: str) -> bool:
    return hmac.compare_digest(offered.encode(errors="replace"), expected.encode())


def _has_token(request: web.Request, settings: WebSettings, token: str) -> bool:
    offered = [*request.query.getall("token", []), request.headers.get("Authorization", "").removeprefix("Bearer ")]
    name, digest = _cookie(settings, token)
    return any(_same(value, token) for value in offered) or _same(request.cookies.get(name, ""), digest)


def _names_this_machine(host: str) -> bool:
    try:
        return is_loopback(urlsplit(f"//{host}").hostname or "")
    except ValueError:
        return False


def admit(request: web.Request, settings: WebSettings) -> None:
    """Raises the refusal, if there is one."""
    hosts = request.headers.getall("Host", [])
    if len(hosts) != 1:
        raise web.HTTPBadRequest(text="one Host header is needed\n")
    # Another site can point its own name at this machine, and would then count as the same origin.
    if not settings.token and not _names_this_machine(hosts[0]):
        raise web.HTTPForbidden(text="with no token, this server answers only as localhost\n")
    admitted = [f"http://{hosts[0].lower()}", *settings.origins]
    if any(origin.lower() not in admitted for origin in request.headers.getall("Origin", [])):
        raise web.HTTPForbidden(text="this page's origin is not in web.origins\n")
    if settings.token and not _has_token(request, settings, settings.token):
        raise web.HTTPUnauthorized(text="add ?token=... to the address\n")


def welcome(request: web.Request, response: web.StreamResponse, settings: WebSettings) -> None:
    """Lets an admitted page read the response, and load its other files without the token."""
    if origin := request.headers.get("Origin"):
        response.headers["Access-Control-Allow-Origin"] = origin
    if settings.token:
        response.set_cookie(*_cookie(settings, settings.token), httponly=True, samesite="Strict")


def _find(folder: Path, name: str) -> Path | None:
    parts = name.split("/")
    if any(part.startswith((".", "__") if folder == BUILT_IN else ".") for part in parts):
        return None
    try:
        path = folder.joinpath(*parts)
        path = (path / "index.html" if path.is_dir() else path).resolve()
        return path if path.is_relative_to(folder) and path.is_file() else None
    except (OSError, ValueError, RuntimeError):
        return None


def serving(folder: Path) -> Handler:
    """aiohttp's own static route has no index.html, and would serve hidden files."""

    async def serve(request: web.Request) -> web.FileResponse:
        if not (path := await in_thread(lambda: _find(folder, request.match_info["name"]))):
            raise web.HTTPNotFound(text="there is no such page\n")
        return web.FileResponse(path)

    return serve
