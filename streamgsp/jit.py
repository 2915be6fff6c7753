"""How per-sample kernels are compiled."""

from collections.abc import Callable
from typing import cast

import numba


def kernel[F: Callable[..., object]](function: F) -> F:
    """Compile on first use, and keep the result on disk. A kernel cannot allocate.

    That frees its loops of reference counting. Sums may be reordered, which lets them
    vectorise; NaN and infinity keep their meaning.
    """
    compiler = numba.njit(
        cache=True, error_model="numpy", fastmath={"reassoc", "contract"}, _nrt=False
    )
    return cast(F, compiler(function))
