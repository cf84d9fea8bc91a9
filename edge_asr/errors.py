"""Every problem with a user's input is one of these, and its text is a whole message."""

import os

MISSHAPEN = (ValueError, LookupError, TypeError, AttributeError, RecursionError)  # From JSON of another form.


class EdgeAsrError(Exception):
    pass


class ConfigError(EdgeAsrError):
    """A configuration cannot be read or compiled."""


class ModelError(EdgeAsrError):
    """An acoustic model is missing or damaged."""


class BundleError(EdgeAsrError):
    """A bundle cannot be read or written."""


class FormatError(EdgeAsrError):
    """A graph, lattice, language model, transcript or feature file cannot be read."""


class UsageError(EdgeAsrError, ValueError):
    """A call or a command cannot do what it was asked."""


class AudioTypeError(UsageError, TypeError):
    """Samples are not of the type that the engine takes."""


class AudioError(EdgeAsrError):
    """A file, pipe or microphone gives no usable audio."""


class ActionError(EdgeAsrError):
    """An action of the daemon failed. Its text is logged, so it never holds a URL, header or argument."""


def described(error: BaseException) -> str:
    """Our own errors are whole messages. Any other is a bug, whose text may quote a secret."""
    if isinstance(error, EdgeAsrError):
        return str(error)
    from traceback import walk_tb  # The daemon's sound processes never need it.

    places = [f"{frame.f_code.co_filename}, line {line}" for frame, line in walk_tb(error.__traceback__)]
    return f"an unexpected {type(error).__name__} at {places[-1] if places else 'an unknown place'}"


def cause_of(error: OSError) -> str:
    """In the system's words alone, since asyncio's and aiohttp's quote the address, which may be a secret."""
    return os.strerror(error.errno) if error.errno and error.errno > 0 else error.strerror or type(error).__name__


def needs_extra(what: str, extra: str) -> str:
    return f"{what} needs an extra: in edge-asr's source folder, run pip install '.[{extra}]'"
