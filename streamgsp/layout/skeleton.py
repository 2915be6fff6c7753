"""The Plug-in Gait full-body marker set as a graph."""

import re
from collections.abc import Sequence
from itertools import pairwise

from streamgsp.errors import InputError
from streamgsp.layout.labels import listed

# Chains of joined markers; * stands for L and for R. Each limb segment also has an edge from
# joint to joint, so that a set without the markers in between stays connected.
_CHAINS = (
    "LFHD RFHD RBHD LBHD LFHD",
    "*BHD C7 CLAV STRN T10 C7 RBAK T10",
    "C7 *SHO CLAV",
    "*SHO *UPA *ELB *SHO",
    "*ELB *FRM *WRA *ELB *WRB *FRM",
    "*WRA *WRB *FIN *WRA",
    "STRN *ASI *PSI T10 SACR *ASI",
    "LASI RASI",
    "LPSI RPSI",
    "*PSI SACR",
    "*ASI *THI *KNE *ASI",
    "*KNE *TIB *ANK *KNE",
    "*ANK *HEE *TOE *ANK",
)
_BONES = {
    bone
    for chain in _CHAINS
    for side in "LR"
    for bone in pairwise(chain.replace("*", side).split())
}


def plug_in_gait_edges(sensors: Sequence[str]) -> list[tuple[int, int]]:
    """Pairs of indices, the lower first. Markers with different prefixes are never joined.

    >>> plug_in_gait_edges(["Ann:LKNE", "Bob:LANK", "Ann:LANK"])
    [(0, 2)]
    """
    subjects: dict[str, dict[str, int]] = {}
    for index, sensor in enumerate(sensors):
        name = re.split(r"[:_ ]", sensor)[-1]
        subjects.setdefault(sensor.removesuffix(name), {})[name.upper()] = index
    edges = {
        (min(body[a], body[b]), max(body[a], body[b]))
        for body in subjects.values()
        for a, b in _BONES
        if a in body and b in body
    }
    if not edges:
        raise InputError(
            f"No two of the markers ({listed(sensors, 6)}) are neighbours in Plug-in Gait, whose "
            "names are like LASI and LKNE. List pairs of labels under `graph.edges`, or remove it."
        )
    return sorted(edges)
