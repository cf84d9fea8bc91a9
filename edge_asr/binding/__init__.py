"""The C core, as Python objects. Its constants are here, for those who do not call it."""

from .core import lib

RATE: int = lib.EASR_SAMPLE_RATE
BATCH: int = lib.EASR_BATCH  # The steps that the network scores at once.
MAX_LOOK_AHEAD: int = lib.EASR_MAX_LOOK_AHEAD
