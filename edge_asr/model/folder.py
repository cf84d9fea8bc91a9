"""Where a model's files are."""

from importlib.util import find_spec
from pathlib import Path

DEFAULT_MODEL = "en-us"
SHIPPED = {DEFAULT_MODEL: "edge_asr.shipped.en_us"}
WEIGHTS, SETTINGS, DICTIONARY = FILES = ("weights.npz", "settings.json", "dictionary.txt")


def find_model(name: str, relative_to: Path) -> Path | None:
    spec = find_spec(SHIPPED[name]) if name in SHIPPED else None
    folder = Path(spec.origin).parent if spec and spec.origin else relative_to / Path(name).expanduser()
    return folder if all((folder / file).is_file() for file in FILES) else None
