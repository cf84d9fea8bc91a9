"""Takes the names once, for the commands that run without the daemon."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...config.file import Config, load_config
from ...config.home_assistant.house import House, HouseStore
from ...config.home_assistant.sentences import can_be_said, why_left_out
from ...errors import EdgeAsrError
from ..secrets import Secrets
from ..service_settings import mac_in, read_home_assistant

log = logging.getLogger(__name__)


async def _fetch(config: Config, folder: Path) -> House:
    settings = read_home_assistant(config.keys["home_assistant"], folder, Secrets(folder, readable=True))
    from .link import connect
    from .survey import survey

    async with connect(settings) as link:
        return (await survey(link, mac_in(config))).house


def _taken(house: House, transcribed: bool) -> dict[str, Any]:
    names = {"names": [entity.name for entity in house.entities], "areas": house.areas, "floors": house.floors}
    unsaid = {name: "it cannot be read as English" for some in names.values() for name in some if not can_be_said(name)}
    left_out = unsaid | {text: why for text in house.triggers if (why := why_left_out(text, transcribed))}
    kinds = names | {"triggers": house.triggers}
    kept = {kind: [name for name in dict.fromkeys(some) if name not in left_out] for kind, some in kinds.items()}
    return {**kept, "area": house.here, "left_out": left_out}


def readable(taken: dict[str, Any]) -> Iterator[str]:
    yield f"From Home Assistant{'' if taken['fresh'] else ', as it was last reached'}:"
    for kind in ("names", "areas", "floors", "triggers"):
        yield f"  {kind + ':':10}{', '.join(taken[kind]) or 'none'}"
    yield f"  here:     {taken['area'] or 'no area, until the satellite is added and given one'}"
    yield from (f"  left out: {text!r}: {why}" for text, why in taken["left_out"].items())


@contextmanager
def taken_from(path: Path) -> Iterator[tuple[Config, dict[str, Any] | None]]:
    """A configuration, and what was taken into it. The names are kept if all goes well with them."""
    config, folder = load_config(path), path.absolute().parent
    if "home_assistant" not in config.keys or isinstance(config.source, Path):
        yield config, None
        return
    import asyncio  # Most configurations never need it.

    store, fresh = HouseStore.of(config.read("home_assistant"), folder), True
    try:
        store.offer(asyncio.run(_fetch(config, folder)))
    except EdgeAsrError as error:
        log.warning("no new names were taken: %s", error)
        fresh = False
    yield load_config(path), {"fresh": fresh, **_taken(store.read() or House(), "transcriber" in config.keys)}
    if fresh:
        store.keep()
