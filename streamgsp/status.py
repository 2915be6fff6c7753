"""What is known of each sample of each sensor."""

from enum import IntEnum


class Status(IntEnum):
    """Where a value in `signal` comes from."""

    MEASURED = 0
    REPAIRED = 1
    UNAVAILABLE = 2


class Fault(IntEnum):
    """Why a sample does not count as measured."""

    NONE = 0
    MISSING = 1
    SETTLING = 2
    """The sensor is back, but its filter still rings."""
    # From here on, faults are verdicts: they come late, so the second before is suspect too.
    FLAT = 3
    RAILED = 4
    NOISY = 5
    POPPING = 6
    MAINS = 7
    DETACHED = 8
    FROZEN = 9
    JUMP = 10
    GHOST = 11
    SWAPPED = 12
    MARKED = 13

    @property
    def reason(self) -> str | None:
        return self.name.lower() if self else None
