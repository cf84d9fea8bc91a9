"""Where a model's files are."""

import os
from pathlib import Path

from ..files import shipped_model

DEFAULT_MODEL = "en-us"
SHIPPED = (DEFAULT_MODEL, "en-us-small")
NO_MODEL = f"'{{}}' is neither a shipped model ({', '.join(SHIPPED)}) nor a model's folder"
WEIGHTS, SETTINGS = OWN_FILES = ("weights.npz", "settings.json")
# A model that lacks one of these uses the default model's.
SHARED_FILES = ("description.json", "dictionary.txt", "words.txt", "spellings.npz", "siblings.npz", "NOTICE")
DESCRIPTION, DICTIONARY, COMMON_WORDS, SPELLINGS, SIBLINGS, NOTICE = SHARED_FILES


def find_model(name: str, relative_to: Path) -> Path | None:
    folder = shipped_model(name) if name in SHIPPED else relative_to / os.path.expanduser(name)  # noqa: PTH111
    return folder if all((folder / file).is_file() for file in OWN_FILES) else None


def model_file(folder: Path, name: str) -> Path:
    return folder / name if name in OWN_FILES or (folder / name).exists() else shipped_model(DEFAULT_MODEL) / name
