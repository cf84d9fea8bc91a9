"""Runs a function in a child process, so that the compiler's libraries and memory never stay in the daemon."""

import gc
import logging
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

from ..errors import ConfigError, EdgeAsrError, described

Result = TypeVar("Result")


def module_command(module: str, *arguments: str) -> list[str]:
    """-P keeps the working folder, which may be anyone's, out of the child's imports."""
    return [sys.executable, "-P", "-m", module, *arguments]


def in_child(function: Callable[..., Result], *arguments: Any) -> Result:
    """It blocks. The function is one of a module's own, and its arguments and result can be pickled."""
    # The child ends when its standard input does, so it cannot outlive the daemon.
    pipe = subprocess.PIPE
    try:
        child = subprocess.Popen(module_command(__name__), stdin=pipe, stdout=pipe, start_new_session=True)
    except OSError as error:
        raise ConfigError(f"the compiler cannot start: {error.strerror}") from None
    with child:
        assert child.stdin and child.stdout
        try:
            pickle.dump((function, arguments), child.stdin)
            child.stdin.flush()
            result = pickle.load(child.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ConfigError("the compiler stopped before it was done; it may have run out of memory") from None
    if isinstance(result, EdgeAsrError):
        raise result
    return cast(Result, result)


def _main() -> None:
    os.nice(10)  # The audio comes first.
    gc.disable()  # It ends soon, and all at once.
    try:
        function, arguments = pickle.load(sys.stdin.buffer)
    except (EOFError, pickle.UnpicklingError):  # The daemon has gone already.
        return
    threading.Thread(target=lambda: (os.read(0, 1), os._exit(0)), daemon=True).start()
    logging.basicConfig(format="edge-asr: %(message)s")
    try:
        result = function(*arguments)
    except Exception as error:
        result = error if isinstance(error, EdgeAsrError) else ConfigError(f"the compiler met {described(error)}")
    with suppress(BrokenPipeError):
        pickle.dump(result, sys.stdout.buffer)
        sys.stdout.buffer.flush()
    os._exit(0)


if __name__ == "__main__":
    _main()
