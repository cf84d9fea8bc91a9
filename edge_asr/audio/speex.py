"""SpeexDSP's echo canceller, with its suppressor for what the filter leaves. It is the system's own library."""

import ctypes
import weakref
from functools import cache

from ..binding import RATE
from ..errors import AudioError

FRAME = 512  # Samples.
FRAME_BYTES = 2 * FRAME
TAIL = 8 * FRAME
# From speex_echo.h and speex_preprocess.h.
ECHO_SET_SAMPLING_RATE = 24
SET_NOISE_SUPPRESS, SET_ECHO_SUPPRESS, SET_ECHO_SUPPRESS_ACTIVE, SET_ECHO_STATE = 18, 20, 22, 24
SUPPRESSION_DB = {SET_NOISE_SUPPRESS: 0, SET_ECHO_SUPPRESS: -60, SET_ECHO_SUPPRESS_ACTIVE: -25}


@cache
def library() -> ctypes.CDLL:
    try:
        speex = ctypes.CDLL("libspeexdsp.so.1")
    except OSError:
        raise AudioError("hearing over the speaker needs SpeexDSP: sudo apt install libspeexdsp1") from None
    speex.speex_echo_state_init.restype = speex.speex_preprocess_state_init.restype = ctypes.c_void_p
    return speex


class Canceller:
    """It takes one frame at a time."""

    def __init__(self) -> None:
        speex = self._speex = library()
        self._filter = ctypes.c_void_p(speex.speex_echo_state_init(FRAME, TAIL))
        self._suppressor = ctypes.c_void_p(speex.speex_preprocess_state_init(FRAME, RATE))
        weakref.finalize(self, speex.speex_echo_state_destroy, self._filter)
        weakref.finalize(self, speex.speex_preprocess_state_destroy, self._suppressor)
        speex.speex_echo_ctl(self._filter, ECHO_SET_SAMPLING_RATE, ctypes.byref(ctypes.c_int(RATE)))
        speex.speex_preprocess_ctl(self._suppressor, SET_ECHO_STATE, self._filter)
        for request, decibels in SUPPRESSION_DB.items():
            speex.speex_preprocess_ctl(self._suppressor, request, ctypes.byref(ctypes.c_int(decibels)))
        self._out = ctypes.create_string_buffer(FRAME_BYTES)

    def learn(self, heard: bytes, played: bytes) -> None:
        assert len(heard) == len(played) == FRAME_BYTES
        self._speex.speex_echo_cancellation(self._filter, heard, played, self._out)

    def clean(self, heard: bytes, played: bytes) -> bytes:
        """The frame before this one, less the echo."""
        self.learn(heard, played)
        self._speex.speex_preprocess_run(self._suppressor, self._out)
        return self._out.raw
