"""The one import of the extension."""

from ._core import ffi, lib

__all__ = ["HOST_CPU", "ffi", "lib"]

HOST_CPU: int = lib.easr_host_cpu()
