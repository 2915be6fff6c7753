"""Names for the array types in signatures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]
type Flags = NDArray[np.bool_]
type Codes = NDArray[np.uint8]
type Record = Any
"""One element of a structured array, or an array of them. Kernels read fields as attributes."""
