"""The spellings of voltages and lengths."""

import re

from streamgsp.errors import InputError

_MICROVOLTS = {
    spelling: factor
    for factor, spellings in {
        1e-3: "nv nanovolt",
        1.0: "uv μv uvolt μvolt microv microvolt",
        1e3: "mv mvolt millivolt",
        1e6: "v volt",
    }.items()
    for spelling in spellings.split()
} | {str(power): 10.0 ** (power + 6) for power in range(-12, 1)}  # of volts, as MNE-LSL sends
_MILLIMETRES = {
    spelling: factor
    for factor, spellings in {
        1.0: "mm millimeter millimetre",
        10.0: "cm centimeter centimetre",
        1e3: "m meter metre",
    }.items()
    for spelling in spellings.split()
}


def is_voltage(unit: str) -> bool:
    return _spelling(unit) in _MICROVOLTS


def is_length(unit: str) -> bool:
    return _spelling(unit) in _MILLIMETRES


def microvolts_per(unit: str) -> float:
    """
    >>> microvolts_per("mV"), microvolts_per("-6")
    (1000.0, 1.0)
    """
    if not is_voltage(unit):
        raise InputError(
            f"The unit {unit!r} is not a known voltage. Set `unit` for this stream to uV, mV or V."
        )
    return _MICROVOLTS[_spelling(unit)]


def millimetres_per(unit: str) -> float:
    if not is_length(unit):
        cause = f"The unit {unit!r} is not a known length" if unit else "A marker has no unit"
        raise InputError(f"{cause}. Set `unit` for this stream to mm, cm or m; for a file, --unit.")
    return _MILLIMETRES[_spelling(unit)]


def _spelling(unit: str) -> str:
    # Case folding also turns the micro sign into Greek mu.
    return re.sub(r"\s|(?<=[a-z])[-_]|(?<=[a-z]{4})s\s*$", "", unit.casefold())
