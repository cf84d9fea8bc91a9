"""Values that may be written in place, or come from a file or a systemd credential."""

import os
from pathlib import Path

from ..config.shapes import SECRET_SOURCE
from ..config.tree import Node, Table, as_text, fault, named_path


class Secrets:
    def __init__(self, folder: Path, readable: bool) -> None:
        """`check` may run as a user who cannot read them, so with `readable` false only their form is checked."""
        self._folder, self.readable = folder, readable
        self.files: list[Path] = []

    def read(self, node: Node, what: str) -> str:
        """No message here quotes the value."""
        if not isinstance(node, Table):
            return str(as_text(node, what))
        keys = SECRET_SOURCE.read(node, what)
        if len(keys) != 1:
            raise fault(node, f"{what} needs either `file` or `credential`")
        ((kind, name),) = keys.items()
        if not self.readable:
            return "http://unread.invalid/secret"
        if kind == "credential" and "CREDENTIALS_DIRECTORY" not in os.environ:
            raise fault(node, f"the credential '{name}' needs `LoadCredential={name}:FILE` in a systemd unit")
        path = named_path(name, self._folder) if kind == "file" else Path(os.environ["CREDENTIALS_DIRECTORY"], name)
        self.files.append(path)
        try:
            return path.read_text("utf-8-sig", "replace").strip("\r\n")
        except OSError as error:
            raise fault(node, f"cannot read {what} from {path}: {error.strerror}") from None
