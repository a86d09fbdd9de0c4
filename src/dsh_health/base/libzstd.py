"""The libzstd inside the zstandard wheel, for the decoder to call without the GIL.

The cffi handle is not a documented interface, so pyproject.toml bounds zstandard's version.
"""

from zstandard._cffi import ffi, lib


def function_address(name: str) -> int:
    return int(ffi.cast("uintptr_t", ffi.addressof(lib, name)))
