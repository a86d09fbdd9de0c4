from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

DIRECTIVES = {"language_level": 3, "boundscheck": False, "cdivision": True, "auto_pickle": False}

parts = sorted(part.as_posix() for part in Path("ext").iterdir())
decoder = Extension("dsh_health._decoder", ["ext/decoder.pyx"], include_dirs=["ext"], depends=parts)
setup(ext_modules=cythonize([decoder], build_dir="build", include_path=["ext"], compiler_directives=DIRECTIVES))
