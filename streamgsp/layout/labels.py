"""Reading labels: what they name, however they are decorated."""

import re
from collections.abc import Iterable, Sequence

from streamgsp.errors import InputError, suggest

_SITE = r"(?:(?:fp|af|fc|ft|cp|tp|po|[fctpoin]|af[pf]|f[fc]c|f[ft]t|[ct][cpt]p|p[po]o|oi)"
_SITE += r"(?:z|10|[1-9])h?|[am][12])"
_EARS = r"(?:[am][12])+"
_DECORATION = re.compile(r"^eeg[ _:-]*(?=[^ _:-])|[ _-]+(?:ref\d?|le|ar|avg?|car)$|[. ]")
_EAR_REFERENCE = re.compile(rf"(?!{_EARS}-)(\w+)-{_EARS}")


def bare(label: str) -> str:
    """A label without case, dots, type prefix and reference suffix.

    >>> bare("EEG Fp1-REF"), bare("Fc5."), bare("C3-M2"), bare("Fp1-F7")
    ('fp1', 'fc5', 'c3', 'fp1-f7')
    """
    name = _DECORATION.sub("", label.casefold().strip(". "))
    return match[1] if (match := _EAR_REFERENCE.fullmatch(name)) else name


def is_site(label: str) -> bool:
    """Whether it has the form of a 10-05 name."""
    return bool(re.fullmatch(_SITE, bare(label)))


def is_bipolar(label: str) -> bool:
    return bool(re.match(rf"{_SITE}-{_SITE}(?![a-z])", bare(label)))


def unique(labels: Sequence[str], stem: str) -> tuple[str, ...]:
    """Number the absent and the repeated labels, leaving the others as they are.

    >>> unique(["Cz", "", "Cz"], "ch")
    ('Cz', 'ch2', 'Cz_2')
    """
    declared = set(labels)
    given: dict[str, None] = {}
    copies: dict[str, int] = {}
    for number, label in enumerate(labels, 1):
        name = base = label if label.strip() else f"{stem}{number}"
        while name in given or (name != label and name in declared):
            copies[base] = copies.get(base, 1) + 1
            name = f"{base}_{copies[base]}"
        given[name] = None
    return tuple(given)


def find_sensor(name: str, sensors: Sequence[str], key: str = "") -> int:
    """The index of the sensor that a user means. `key` says in a refusal where they named it.

    >>> find_sensor("cz", ["EEG Fz-REF", "EEG Cz-REF"])
    1
    """
    if name in sensors:
        return sensors.index(name)
    wanted, where = bare(name), key and f"{key}: "
    known = [bare(sensor) for sensor in sensors]
    # A subject's prefix may be left out on either side, but two different ones never match.
    matches = [i for i, other in enumerate(known) if other == wanted] or [
        i
        for i, other in enumerate(known)
        if wanted == other.rpartition(":")[2] or other == wanted.rpartition(":")[2]
    ]
    if len(matches) > 1:
        choices = listed(sensors[i] for i in matches)
        raise InputError(f"{where}{name!r} could be any of {choices}. Give the label in full.")
    if not matches:
        raise InputError(f"{where}There is no sensor {name!r}. {suggest(name, sensors)}")
    return matches[0]


def chosen(names: Iterable[str], sensors: Sequence[str]) -> list[int]:
    """The indices that the `channels` setting stands for, each once."""
    return list(dict.fromkeys(find_sensor(name, sensors, "channels") for name in names))


def listed(labels: Iterable[str], limit: int = 12) -> str:
    names = list(labels)
    rest = f" and {len(names) - limit} more" if len(names) > limit else ""
    return ", ".join(names[:limit]) + rest
