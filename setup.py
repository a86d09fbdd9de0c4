from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

HEADERS = [header.as_posix() for header in Path("ext").glob("*.h")]
DIRECTIVES = {"language_level": 3, "boundscheck": False, "wraparound": False, "cdivision": True}

extensions = [
    Extension(f"dsh_health._ext.{source.stem}", [source.as_posix()], include_dirs=["ext"], depends=HEADERS)
    for source in sorted(Path("ext").glob("*.pyx"))
]
setup(ext_modules=cythonize(extensions, build_dir="build", compiler_directives=DIRECTIVES))
