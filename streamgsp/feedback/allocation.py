"""Which arm each participant is in."""

from collections.abc import Sequence
from hashlib import sha256


def allocate(arms: Sequence[str], seed: int, number: int) -> str:
    """The arm of participant 1, 2, 3 and so on. Each block of them holds every arm twice.

    The order rests on SHA-256, since random generators may change between releases.

    >>> sorted(allocate(["real", "sham"], 7, number) for number in (1, 2, 3, 4))
    ['real', 'real', 'sham', 'sham']
    """
    size = 2 * len(arms)
    block, place = divmod(number - 1, size)
    order = sorted(range(size), key=lambda i: sha256(f"{seed} {block} {i}".encode()).digest())
    return arms[order[place] % len(arms)]
