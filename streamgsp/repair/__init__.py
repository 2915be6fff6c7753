"""Verdicts on sensors, and estimates of those that fail. Arrays in, arrays out."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from streamgsp.repair.offline import interpolate

__all__ = ["interpolate"]


def __getattr__(name: str) -> object:
    """Loads `interpolate` on first use, since it brings SciPy and numba."""
    if name != "interpolate":
        raise AttributeError(f"module 'streamgsp.repair' has no attribute {name!r}")
    from streamgsp.repair.offline import interpolate

    return interpolate
