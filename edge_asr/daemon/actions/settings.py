"""The `actions` and `fallback` keys."""

import json
import re
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from ...config.tree import (
    Items,
    Node,
    Table,
    as_choice,
    as_flag,
    as_items,
    as_number,
    as_table,
    as_text,
    fault,
    to_json,
)
from ..secrets import Secrets
from . import placeholders

DEFAULT_TIMEOUT = 10


@dataclass(frozen=True, repr=False)
class Run:
    arguments: list[str]
    folder: Path


@dataclass(frozen=True, repr=False)
class Http:
    url: str
    method: str
    headers: dict[str, str]
    body: Any  # A template, or None for the event itself.


@dataclass(frozen=True, repr=False)
class Publish:
    topic: str
    payload: Any
    retain: bool


Step = Run | Http | Publish


@dataclass(frozen=True)
class Action:
    steps: list[Step] = field(default_factory=list)
    timeout: float = DEFAULT_TIMEOUT
    confirm: bool = False
    context: str | None = None


@dataclass
class ActionReader:
    folder: Path
    secrets: Secrets
    slots: Collection[str]
    contexts: Collection[str]

    def _json(self, node: Node) -> Any:
        placeholders.check(text := to_json(node), node, self.slots)
        return json.loads(text)

    def _run(self, node: Node) -> Run:
        if not isinstance(node, Items) and len(as_text(node, "`run`").split()) > 1:
            raise fault(node, "`run` uses no shell: give the program and each argument in a list, as in [./light, on]")
        items = node if isinstance(node, Items) else as_items(node)
        arguments = [placeholders.check(as_text(item, "an argument"), item, self.slots) for item in items]
        if not arguments or placeholders.PLACEHOLDER.search(arguments[0]):
            raise fault(node, "`run` must start with a program, whose name holds no placeholder")
        return Run(arguments, self.folder)

    def _http(self, node: Node) -> Http:
        keys = (
            as_table(node, "`http`", ("url", "method", "headers", "token", "json"))
            if isinstance(node, Table)
            else {"url": node}
        )
        if "url" not in keys:
            raise fault(node, "`http` needs a `url`")
        url = placeholders.check(self.secrets.read(keys["url"], "`url`"), node, self.slots)
        try:
            parts = urlsplit(url)
            valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            valid = False
        if not valid or re.search("[{@]", parts.netloc):
            raise fault(
                keys["url"], "`url` must start with http:// or https:// and a fixed host; a password goes in `headers`"
            )
        headers = {
            str(name): self.secrets.read(value, "a header")
            for name, value in as_table(keys.get("headers"), "`headers`").items()
        }
        if "token" in keys:
            headers["Authorization"] = f"Bearer {self.secrets.read(keys['token'], '`token`')}"
        if not all(
            re.fullmatch(r"[!-9;-~]+", name) and re.fullmatch(r"[ -~]*", value) for name, value in headers.items()
        ):
            raise fault(node, "a header or token must be one line of ASCII")
        methods = ("get", "post", "put", "patch", "delete")
        method = as_choice(keys["method"], "`method`", methods).upper() if "method" in keys else "POST"
        return Http(url, method, headers, self._json(keys["json"]) if "json" in keys else None)

    def _mqtt(self, node: Node) -> Publish:
        keys = as_table(node, "`mqtt`", ("topic", "payload", "retain")) if isinstance(node, Table) else {"topic": node}
        topic = as_text(keys["topic"], "`topic`") if "topic" in keys else ""
        if not topic or re.search("[+#]", topic):
            raise fault(node, "an `mqtt` action needs a `topic`, without + or #")
        payload = self._json(keys["payload"]) if "payload" in keys else None
        return Publish(placeholders.check(topic, node, self.slots), payload, as_flag(keys.get("retain"), "`retain`"))

    def action(self, node: Node, what: str, known: Collection[str]) -> Action:
        """One table of steps and options, or a list of them."""
        readers = {"run": self._run, "http": self._http, "mqtt": self._mqtt}
        pairs = [pair for item in as_items(node) for pair in as_table(item, what, known).items()]
        steps: list[Any] = [readers[key](value) for key, value in pairs if key in readers]
        options = dict(pairs)
        return Action(
            steps,
            float(as_number(options["timeout"], "`timeout`", 0.1, 3600)) if "timeout" in options else DEFAULT_TIMEOUT,
            any(as_flag(value, "`confirm`") for key, value in pairs if key == "confirm"),
            as_choice(options["context"], "`context`", self.contexts) if "context" in options else None,
        )
