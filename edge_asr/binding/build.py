"""Describes the extension to cffi. setup.py adds the core's objects."""

import re
from pathlib import Path

from cffi import FFI

HERE = Path("edge_asr/binding")

public = "".join(Path("csrc/include", name).read_text() for name in ("easr.h", "easr_toolkit.h"))
public = re.sub(r"(?s)#ifdef __cplusplus.*?#endif", "", public)
public = re.sub(r"(?m)^#(ifndef|include|endif|define EASR_\w*H$).*", "", public)

builder = FFI()
builder.cdef(public + (HERE / "inner.cdef").read_text())
builder.set_source(
    "edge_asr.binding._core",
    """
    #include "acoustic/encoder.h"
    #include "bundle/bundle.h"
    #include "verify/confidence.h"
    #include "engine/first_pass.h"
    #include "engine/slots.h"
    #include "capture.h"
    #include "feed.h"
    #include "host_cpu.h"
    #include "include/easr_toolkit.h"
    #include "acoustic/gaussians.h"
    #include "toolkit/search.h"
    #include "toolkit/word_errors.h"
    """,
    include_dirs=["csrc", str(HERE)],
    extra_compile_args=["-O2", "-fvisibility=hidden"],
    define_macros=[("Py_LIMITED_API", "0x030B0000")],
    py_limited_api=True,
)
