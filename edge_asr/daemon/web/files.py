"""The built-in pages, and the user's own."""

import mimetypes
from pathlib import Path
from urllib.parse import unquote

BUILT_IN = Path(__file__).parent / "pages"
BUILT_IN_PREFIX = "/edge-asr/"
CLIENT = BUILT_IN_PREFIX + "client.js"
MOST_BYTES = 32 << 20


def read_page(url_path: str, root: Path | None) -> tuple[bytes, str] | None:
    """A file's bytes and type. Hidden files, and links that lead out of the folder, do not exist."""
    built_in = root is None or url_path.startswith(BUILT_IN_PREFIX)
    folder = BUILT_IN.resolve() if built_in or root is None else root
    parts = unquote(url_path.removeprefix(BUILT_IN_PREFIX)).split("/")
    try:
        path = folder.joinpath(*parts)
        path = (path / "index.html" if path.is_dir() else path).resolve()
        hidden = any(part.startswith((".", "__") if built_in else ".") for part in parts)
        if hidden or not path.is_relative_to(folder) or not path.is_file() or path.stat().st_size > MOST_BYTES:
            return None
        kind = mimetypes.guess_type(path)[0] or "application/octet-stream"
        return path.read_bytes(), f"{kind}; charset=utf-8" if kind.startswith("text/") else kind
    except (OSError, ValueError, RuntimeError):
        return None
