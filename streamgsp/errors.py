"""The one exception that users are meant to see."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user supplied cannot be used. The message gives cause and remedy."""


def suggest(word: str, choices: Iterable[str]) -> str:
    """The remedy for an unknown name: the nearest valid one, or else what there is.

    >>> suggest("bnad", ["band", "notch"])
    "Did you mean 'band'?"
    """
    by_lower_case = {choice.lower(): choice for choice in choices}
    if close := get_close_matches(word.lower(), by_lower_case, n=1, cutoff=0.7):
        return f"Did you mean {by_lower_case[close[0]]!r}?"
    names = list(by_lower_case.values())
    if not names:
        return "There are none."
    return f"Choose from {', '.join(names[:40])}{', ...' if len(names) > 40 else '.'}"
