"""What a Home Assistant has to be called by, and the copy of it on disk."""

import hashlib
import json
import logging
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import ClassVar, Self

from ...errors import UsageError
from ...files import cache_folder, keep
from ..shapes import Entries
from ..tree import to_json

log = logging.getLogger(__name__)


@dataclass(frozen=True, order=True)
class Entity:
    name: str  # Or an alias.
    domain: str
    device_class: str = ""


@dataclass(frozen=True)
class House:
    entities: list[Entity] = field(default_factory=list)
    areas: dict[str, str] = field(default_factory=dict)  # Each name or alias, and the name.
    floors: dict[str, str] = field(default_factory=dict)
    triggers: list[str] = field(default_factory=list)
    here: str | None = None  # The satellite's area.

    @property
    def summary(self) -> str:
        counts = {"names": self.entities, "areas": self.areas, "floors": self.floors, "triggers": self.triggers}
        listed = ", ".join(f"{kind}: {len(found)}" for kind, found in counts.items())
        return listed + (f"; this satellite is in {self.here}" if self.here else "")


@dataclass(frozen=True)
class HouseStore:
    """The last names of one configuration."""

    _path: Path
    _on_trial: ClassVar[dict[Path, House]] = {}  # This process's own, which also serves where the disk is read-only.

    @classmethod
    def of(cls, keys: Entries, folder: Path) -> Self:
        """A URL that is a secret may be unreadable, so it is taken as it is written."""
        identity = hashlib.sha256(bytes(folder.resolve()) + to_json(keys["url"]).encode()).hexdigest()[:32]
        return cls(cache_folder() / f"house-{identity}.json")

    def read(self) -> House | None:
        if self._path in self._on_trial:
            return self._on_trial[self._path]
        try:
            kept = json.loads(self._path.read_bytes())
            return House(**kept | {"entities": [Entity(**entity) for entity in kept["entities"]]})
        except (OSError, ValueError, LookupError, TypeError):
            return None

    def offer(self, house: House) -> None:
        """Configurations that this process reads from now on have these names."""
        self._on_trial[self._path] = house

    def keep(self) -> None:
        """Only names that have compiled are kept, so that the next start cannot fail on them."""
        try:
            keep(self._path, json.dumps(asdict(self._on_trial[self._path])).encode())
        except UsageError as error:
            log.warning("Home Assistant's names will not outlast a restart: %s", error)
