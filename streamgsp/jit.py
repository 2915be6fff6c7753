"""How per-sample kernels are compiled."""

import re
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import cast
from zlib import crc32

import numba


def kernel[F: Callable[..., object]](function: F) -> F:
    """Compile on first use, and keep the result on disk. A kernel cannot allocate.

    That frees its loops of reference counting. Sums may be reordered, which lets them
    vectorise; NaN and infinity keep their meaning.
    """
    # numba watches only a kernel's own file, and would keep what it took in from the others.
    function.__qualname__ += f"_{_fingerprint(function.__module__):08x}"
    compiler = numba.njit(
        cache=True,
        forceinline=True,
        error_model="numpy",
        fastmath={"reassoc", "contract"},
        _nrt=False,
    )
    return cast(F, compiler(function))


@cache
def _fingerprint(module: str) -> int:
    """Of the source of a module, and of all that it imports from its package, however far."""
    found, pattern = [module], rf"^from ({module.partition('.')[0]}\b[\w.]*) import"
    for name in found:
        found += sorted({*re.findall(pattern, _source(name), re.MULTILINE)} - {*found})
    return crc32("".join(map(_source, found)).encode())


@cache
def _source(module: str) -> str:
    return Path(str(sys.modules[module].__file__)).read_text("utf-8")
