import os
from pathlib import Path

from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po
from Cython.Build import cythonize
from setuptools import Extension, setup

MODULES = {
    "dsh_health._decoder": "ext/decoder.pyx",
    "dsh_health._arrays": "ext/arrays/arrays.pyx",
    "dsh_health._split": "ext/money/split.pyx",
    "dsh_health._rows": "ext/rows/rows.pyx",
    "dsh_health._folders": "ext/folders/folders.pyx",
}
DIRECTIVES = {"language_level": 3, "boundscheck": False, "cdivision": True, "auto_pickle": False, "autotestdict": False}
# Left to itself, a compiler stops inlining in a unit this large, and then measures every key's literal at run time.
ALWAYS_INLINE = "__forceinline" if os.name == "nt" else "inline __attribute__((always_inline, unused))"
# A fused multiply-add, as on Arm, would round a bill's last digit differently.
SAME_ROUNDING = [] if os.name == "nt" else ["-ffp-contract=off"]

for catalogue in Path("src/dsh_health/locale").glob("*.po"):
    with catalogue.open("rb") as source, catalogue.with_suffix(".mo").open("wb") as compiled:
        write_mo(compiled, read_po(source))

extensions = [
    Extension(name, [source], ["ext"], [("CYTHON_INLINE", ALWAYS_INLINE)], extra_compile_args=SAME_ROUNDING)
    for name, source in MODULES.items()
]
setup(ext_modules=cythonize(extensions, build_dir="build", include_path=["ext"], compiler_directives=DIRECTIVES))
