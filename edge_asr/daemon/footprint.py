"""Keeps the processes that run for months small. What they import and may never use stays unloaded."""

import sys
from _thread import RLock
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import find_spec
from types import ModuleType

SONAMES = {"portaudio": "libportaudio.so.2", "sndfile": "libsndfile.so.1"}

_replacing = RLock()


def defer(name: str, **known: object) -> None:
    """From now on, importing the module gives a stand-in, which loads it when more than `known` is asked of it.

    importlib's LazyLoader does not serve, since an `import` statement sets that off.
    """
    stand_in = ModuleType(name)

    def load(attribute: str) -> object:
        is_submodule = "__path__" in known and find_spec(f"{name}.{attribute}")
        if attribute.startswith("__") or is_submodule:  # The import system asks for these, and then finds them itself.
            raise AttributeError(attribute)
        with _replacing:
            if sys.modules.get(name) is stand_in:
                del sys.modules[name]
        return getattr(import_module(name), attribute)

    vars(stand_in).update(known, __getattr__=load, __spec__=ModuleSpec(name, None))
    sys.modules.setdefault(name, stand_in)


def spare_the_daemon() -> None:
    """Before the rest of it is imported. Above all, asyncio and hashlib would bring 5 MB of OpenSSL."""
    for name in ("ssl", "asyncio.sslproto", "csv", "difflib", "pickle", "wave"):
        defer(name)
    if "_hashlib" not in sys.modules and (find_spec("_sha2") or find_spec("_sha256")):
        sys.modules["_hashlib"] = None  # type: ignore[assignment]
        import_module("hashlib")  # It falls back on Python's own digests, which some systems leave out.
        del sys.modules["_hashlib"]
    if esphome := find_spec("aioesphomeapi"):  # Its messages are needed, and not the client that comes with them.
        defer("aioesphomeapi", __path__=esphome.submodule_search_locations)


def spare_a_sound_process() -> None:
    """Before sounddevice and soundfile are imported, which would bring 3 MB to find their C libraries, and NumPy."""
    defer("ctypes.util", find_library=SONAMES.get)
    defer("platform")
    defer("sysconfig")
    # soundfile's buffers need no NumPy, but its type aliases name these.
    defer("numpy", **dict.fromkeys(["ndarray", "dtype", "float32", "float64", "int16", "int32"], list))
