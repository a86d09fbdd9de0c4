"""Which of the decoder's functions the inputs have reached."""

import ctypes
import re
import subprocess
from pathlib import Path

_DEFINITION = re.compile(r"^cdef [^=(\n]*?(\w+)\(", re.MULTILINE)


def print_reach(module):
    reached = bytes((ctypes.c_uint8 * 2**24).in_dll(ctypes.CDLL(module), "reached"))
    addresses = "\n".join(hex(found.start()) for found in re.finditer(b"\1", reached))
    command = ["addr2line", "--functions", "--inlines", "--exe", module]
    called = set(re.findall(r"_decoder_(\w+)", subprocess.check_output(command, input=addresses, text=True)))
    for source in sorted((Path(module).parents[2] / "ext").rglob("*.pyx")):
        if defined := _DEFINITION.findall(source.read_text("utf-8")):
            missed = [name for name in defined if name not in called]
            print(f"{source.stem:18}{len(defined) - len(missed):3} of {len(defined):2} functions", *missed, sep="  ")
