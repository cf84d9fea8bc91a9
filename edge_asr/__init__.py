"""Offline wake phrases and voice commands, from typed sentences."""

from importlib import import_module
from typing import TYPE_CHECKING

from .errors import AudioError, BundleError, ConfigError, EdgeAsrError, FormatError, ModelError, UsageError

if TYPE_CHECKING:
    from .events import Alternative, Answer, Command, Event, Meaning, Reason, Rejected, Wake, Word
    from .recognizer import Recognizer
else:

    def __getattr__(name: str) -> object:
        """The rest is loaded on first use, so that `edge-asr --help` is quick on a small board."""
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(".recognizer" if name == "Recognizer" else ".events", __name__), name)


__all__ = [
    "Alternative", "Answer", "AudioError", "BundleError", "Command", "ConfigError", "EdgeAsrError", "Event",
    "FormatError", "Meaning", "ModelError", "Reason", "Recognizer", "Rejected", "UsageError", "Wake", "Word",
]  # fmt: skip
