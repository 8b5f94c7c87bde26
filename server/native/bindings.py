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
        ffi.cdef(re.sub(r"(?m)^#.*$", "", Path(header).read_text(encoding="utf-8")))
    ffi.set_source("sigtel._native", "\n".join(f'#include "{header}"' for header in headers))
    ffi.emit_c_code(output)


if __name__ == "__main__":
    main(*sys.argv[1:])
