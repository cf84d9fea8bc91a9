"""Offline wake phrases and voice commands, from typed sentences."""

from .errors import AudioError, BundleError, ConfigError, EdgeAsrError, ModelError
from .events import Answer, Command, Event, Meaning, Reason, Rejected, Wake, Word
from .recognizer import Recognizer

__all__ = [
    "Answer",
    "AudioError",
    "BundleError",
    "Command",
    "ConfigError",
    "EdgeAsrError",
    "Event",
    "Meaning",
    "ModelError",
    "Reason",
    "Recognizer",
    "Rejected",
    "Wake",
    "Word",
]
