"""How per-sample kernels are compiled."""

from collections.abc import Callable
from typing import cast

import numba


def kernel[F: Callable[..., object]](function: F) -> F:
    """Compile on first use, and keep the result on disk.

    Sums may be reordered, which lets them vectorise. NaN and infinity keep their meaning.
    """
    options = {"cache": True, "error_model": "numpy", "fastmath": {"reassoc", "contract"}}
    return cast(F, numba.njit(**options)(function))
