"""Writes the cffi glue of sigtel._native: bindings.py OUTPUT API_HEADER...

Each folder's api.h holds plain declarations, so it serves both the compiler and cffi.
"""

import re
import sys
from pathlib import Path

from cffi import FFI


def main(output: str, *headers: str) -> None:
    ffi = FFI()
    for header in headers:
        text = re.sub(r"(?m)^#.*$", "", Path(header).read_text(encoding="utf-8"))
        # cffi copies a constant, so it takes the address of an opaque object only as a variable.
        ffi.cdef(text.replace("extern const struct", "extern struct"))
    ffi.set_source("sigtel._native", "\n".join(f'#include "{header}"' for header in headers))
    ffi.emit_c_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
