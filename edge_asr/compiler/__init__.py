"""Sentences to a bundle. Running a bundle imports nothing from here."""

from importlib.util import find_spec

from ..errors import ConfigError

if not find_spec("kaldifst"):
    raise ConfigError(
        "sentences cannot be compiled here, since kaldifst is not installed (ARMv6 has no build of it); run "
        "`edge-asr compile -c FILE.yaml -o FILE.easr` on another computer, and use that bundle here"
    )
