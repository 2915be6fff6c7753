"""Decides, sixteen times a second, which electrodes have failed and which have recovered.

A failed contact is one electrode doing what none around it does. Whatever has a field, is a
rhythm, or strikes a whole region is taken for signal.
"""

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Codes, Flags, Floats
from streamgsp.jit import kernel
from streamgsp.repair.eeg.evidence import (
    Evidence,
    excitement,
    gather,
    likeness,
    loudness,
    rhythm,
    texture,
    unrest,
)
from streamgsp.repair.eeg.model import Model
from streamgsp.repair.eeg.window import TICKS, Window, observe
from streamgsp.status import Fault

CONSTANT_TICKS = 3
FAINT = 1e-3
"""Of the median power: an input that is shorted, and shows only the amplifier's noise."""
RAIL_UV = 50_000.0
ROUGH = 30.0
"""Times the upper quartile of the raw steps' power."""
HUM = 0.85
LOUD, DEAFENING = 3.0, 25.0
SURPRISING = 5.0
UNEXPLAINED = 0.7
FIELD = 0.55
RHYTHM = 0.65
UNREST, EXCITED = 3.5, 2.0
UPHEAVAL = 50.0
"""A median surprise at which the whole stream is disturbed."""
SECOND = 16
"""In ticks."""
LONGEST_HOLD = 8 * SECOND

_CASE = np.dtype(
    [
        ("strikes", np.int64),  # ticks in a row with a suspicion
        ("convicted_for", np.int64),
        ("calm", np.int64),  # ticks in a row without a sign of failing
        ("hold", np.int64),  # how many of those end a verdict
        ("wary_for", np.int64),  # ticks until the unrest around it is forgotten
        ("quality", np.float64),
    ],
    align=True,
)
_COURT = np.dtype(
    [("disturbed_for", np.int64), ("new_model", np.bool_), ("lingering", np.float64)], align=True
)
_SURPRISE, _POWER, _ROUGHNESS = range(3)


class Judge:
    def __init__(
        self, window: Window, rate: float, lingering_s: float, flat_by_design: Flags
    ) -> None:
        """`lingering_s` is how much longer than ours the user's filter takes to decay by 1/e."""
        n = len(window.sensors)
        self._window, self._evidence = window, Evidence.of(window)
        self._cases, self._court = np.zeros(n, _CASE), np.zeros(1, _COURT)
        self._cases["quality"] = np.nan
        self._court["lingering"] = lingering_s * SECOND
        self.verdicts = np.zeros(n, np.uint8)
        self.adjourned = False
        """While it is set, verdicts stand as they are."""
        self._constants = (
            2 * np.cos(2 * np.pi * np.array([50, 60]) / rate),
            flat_by_design,
            np.zeros((3, n)),
        )

    def use(self, model: Model, estranged: Flags) -> None:
        """`estranged` sensors were found detached over seconds. That holds until the next call."""
        self._model, self._estranged = model, estranged
        self._evidence.signs["neighbours"], self._evidence.neighbours[:] = -1, -1
        self._court["new_model"] = True

    def interrupt(self) -> None:
        self._window.sensors["present_for"] = 0

    @property
    def disturbed(self) -> bool:
        return bool(self._court["disturbed_for"][0])

    @property
    def quality(self) -> Floats:
        """The share of each signal that its neighbours confirm. NaN while that is unknown."""
        return np.where(self.verdicts, 0, self._cases["quality"])

    def run(
        self, index: int, raw: Floats, signal: Floats, faults: Codes, vouched: Flags, start: int
    ) -> tuple[int, bool, bool]:
        """Add verdicts to `faults`, from row `start` on, and not past a change of `disturbed`.

        Returns the row after the last, whether there was a verdict, and whether it changed.
        """
        window = self._window
        watched = window, index, raw, signal, faults, self.verdicts, vouched, start
        # Most live chunks end no tick, and are spared the cost of passing all that a hearing needs.
        if self.adjourned or (index + start) % window.tick + len(raw) - start < window.tick:
            done, due, found = _watch(*watched)
            if due:
                self._court["new_model"] = True  # so that the next hearing starts afresh
            return done, found, False
        hearing = self._evidence, self._model, self._cases, self._court, self._estranged
        return _sit(*watched, *hearing, *self._constants)


@kernel
def _sit(
    window: Window,
    index: int,
    raw: Floats,
    signal: Floats,
    faults: Codes,
    verdicts: Codes,
    vouched: Flags,
    done: int,
    evidence: Evidence,
    model: Model,
    cases: NDArray[np.void],
    court: NDArray[np.void],
    estranged: Flags,
    mains: Floats,
    flat_by_design: Flags,
    room: Floats,
) -> tuple[int, bool, bool]:
    found = changed = False
    while done < len(raw) and not changed:
        done, due, imposed = _watch(window, index, raw, signal, faults, verdicts, vouched, done)
        found |= imposed
        if due:
            record = cases, court, verdicts, vouched, estranged, mains, flat_by_design, room
            changed = _hear(window, evidence, model, index + done - 1, *record)
    return done, found, changed


@kernel
def _watch(
    window: Window,
    index: int,
    raw: Floats,
    signal: Floats,
    faults: Codes,
    verdicts: Codes,
    vouched: Flags,
    start: int,
) -> tuple[int, bool, bool]:
    """Observe samples and impose the standing verdicts, up to the end of a tick."""
    stop = min(len(raw), start + window.tick - (index + start) % window.tick)
    observe(window, index + start, raw[start:stop], signal[start:stop], faults[start:stop])
    found = False
    for i in range(len(verdicts)):
        if verdicts[i] and not vouched[i]:
            found = True
            for t in range(start, stop):
                if faults[t, i] == Fault.NONE or faults[t, i] == Fault.SETTLING:
                    faults[t, i] = verdicts[i]
    return stop, (index + stop) % window.tick == 0, found


@kernel
def _hear(
    window: Window,
    evidence: Evidence,
    model: Model,
    index: int,
    cases: NDArray[np.void],
    court: NDArray[np.void],
    verdicts: Codes,
    vouched: Flags,
    estranged: Flags,
    mains: Floats,
    flat_by_design: Flags,
    room: Floats,
) -> bool:
    """One tick's hearing. Returns whether the stream became, or ceased to be, disturbed."""
    signs, n, state = evidence.signs, len(verdicts), court[0]
    changed, state["new_model"] = state["new_model"], False
    varying = failed = 0
    for i in range(n):
        sensor = window.sensors[i]
        present = sensor.present_for >= TICKS * window.tick
        moving = sensor.constant_for < CONSTANT_TICKS * window.tick
        witness = present and moving and not verdicts[i]
        changed |= present != signs[i]["present"] or witness != signs[i]["witness"]
        signs[i]["present"], signs[i]["witness"] = present, witness
        varying += sensor.constant_for < window.tick and sensor.present_for > 0
        failed += not sensor.present_for or not moving or verdicts[i] > 0
    gather(evidence, window, model, changed)

    witnesses = 0
    for sign in signs:
        if sign["witness"]:
            room[_SURPRISE, witnesses], room[_POWER, witnesses] = sign["surprise"], sign["power"]
            room[_ROUGHNESS, witnesses] = sign["roughness"]
            witnesses += 1
    usual_surprise = max(1.0, _quantile(room[_SURPRISE, :witnesses], 0.5))
    usual_power = _quantile(room[_POWER, :witnesses], 0.5)
    usual_roughness = max(0.1, _quantile(room[_ROUGHNESS, :witnesses], 0.7))

    accused, charge, gravest = -1, Fault.NONE, 0.0
    for i in range(n):
        case, sign = cases[i], signs[i]
        if vouched[i] or flat_by_design[i]:
            verdicts[i] = Fault.NONE
            continue
        convicted = verdicts[i] > 0
        constant = varying > 0 and window.sensors[i].constant_for >= CONSTANT_TICKS * window.tick
        gravity = 0.0
        if constant or (sign["present"] and sign["power"] < FAINT * usual_power and varying):
            gravity = 1.0
            if verdicts[i] != Fault.RAILED and verdicts[i] != Fault.FLAT:
                verdicts[i] = _stillness(window, evidence, i)
        elif estranged[i]:
            gravity = 1.0
            if not convicted:
                verdicts[i] = Fault.DETACHED
        elif not sign["present"]:
            continue
        elif witnesses >= 3 - convicted and varying:
            gravity = _gravity(
                window,
                evidence,
                model,
                i,
                index,
                case,
                convicted,
                usual_surprise,
                usual_roughness,
                mains,
            )
            if not convicted and gravity > gravest:
                accused, gravest = i, gravity
                charge = _charge(window, evidence, i, usual_roughness, mains)
            elif gravity and case["convicted_for"] == TICKS and verdicts[i] == Fault.DETACHED:
                # Now that the fault fills the window, it may show what kind it is.
                verdicts[i] = _charge(window, evidence, i, usual_roughness, mains)
        _keep_record(case, sign, gravity > 0, convicted)
        if gravity and state["lingering"] and sign["present"]:
            nepers = 0.5 * np.log(min(max(loudness(evidence, i), 1), 1e10)) + 1.5
            case["hold"] = max(case["hold"], SECOND + int(state["lingering"] * nepers))
        if convicted and case["calm"] >= case["hold"]:
            verdicts[i] = Fault.NONE

    # One at a time: a bad electrode spoils its neighbours' residuals until it is set aside.
    too_many = failed + 1 > max(1, n // 3)
    if accused >= 0 and not too_many:
        verdicts[accused] = charge

    before = state["disturbed_for"] > 0
    if 2 * failed > n or usual_surprise > UPHEAVAL or (too_many and accused >= 0):
        state["disturbed_for"] = SECOND
    elif before:
        state["disturbed_for"] -= 1
    return before != (state["disturbed_for"] > 0)


@kernel
def _gravity(
    window: Window,
    evidence: Evidence,
    model: Model,
    i: int,
    index: int,
    case: np.void,
    convicted: bool,
    usual_surprise: float,
    usual_roughness: float,
    mains: Floats,
) -> float:
    """How badly the electrode is failing, or 0. A standing verdict needs only half as much."""
    sign, lenience = evidence.signs[i], 0.5 if convicted else 1.0
    surprise = sign["surprise"]
    if sign["roughness"] > lenience * ROUGH * usual_roughness:
        smoothness, hum, _ = texture(window, i, mains)
        if hum > HUM or (smoothness < 0.25 and likeness(evidence, window, i) < 0.9):
            return surprise + sign["roughness"] / usual_roughness
    case["wary_for"] -= 1
    if sign["predictable"] < 0.25:
        loud = loudness(evidence, i)
        alone = loud > lenience * DEAFENING and likeness(evidence, window, i) < FIELD
        return loud if alone and rhythm(window, i, index // window.stride) < RHYTHM else 0.0
    if surprise < 2:
        return 0.0
    around = unrest(evidence, i)
    if around > UNREST and excitement(evidence, model, i) > EXCITED:
        case["wary_for"] = SECOND
    loud = loudness(evidence, i)
    if loud > 2 * LOUD:  # over muscle, a slow wander hardly shows in the whitened signal
        lenience *= 0.5
    if (
        surprise < lenience * SURPRISING * max(usual_surprise, around)
        or sign["unexplained"] < lenience * UNEXPLAINED
        or likeness(evidence, window, i) > FIELD
        or (not convicted and rhythm(window, i, index // window.stride) > RHYTHM)
    ):
        case["strikes"] = 0
        return 0.0
    case["strikes"] += 1
    beyond_doubt = convicted or loud > LOUD
    return surprise if beyond_doubt or (case["wary_for"] <= 0 and case["strikes"] > 1) else 0.0


@kernel
def _charge(
    window: Window, evidence: Evidence, i: int, usual_roughness: float, mains: Floats
) -> Fault:
    if window.sensors[i].constant_for >= max(4, window.tick // 2):
        return _stillness(window, evidence, i)
    smoothness, hum, peak = texture(window, i, mains)
    if peak > 0.6:
        return Fault.POPPING
    if evidence.signs[i]["roughness"] > LOUD * usual_roughness:
        if hum > HUM:
            return Fault.MAINS
        if smoothness < 0.25:
            return Fault.NOISY
    return Fault.DETACHED


@kernel
def _stillness(window: Window, evidence: Evidence, i: int) -> Fault:
    """One that leapt to its constant value, or began far out, is at the amplifier's limit."""
    sensor = window.sensors[i]
    began_there = sensor.constant_for == sensor.present_for and abs(sensor.value) > RAIL_UV
    leapt = evidence.signs[i]["present"] and loudness(evidence, i) > 4 * DEAFENING
    return Fault.RAILED if began_there or leapt else Fault.FLAT


@kernel
def _keep_record(case: np.void, sign: np.void, failing: bool, convicted: bool) -> None:
    if failing and not convicted:  # one that fails again soon must prove itself for longer
        soon = case["calm"] < case["hold"] + 3 * SECOND and case["calm"] > 0
        case["hold"] = max(SECOND, min(2 * case["hold"], LONGEST_HOLD) if soon else 0)
    case["convicted_for"] = case["convicted_for"] + 1 if convicted else 0
    case["calm"] = 0 if failing else case["calm"] + 1
    if sign["expected"] and sign["present"]:
        confirmed = max(0.0, 1 - sign["unexplained"])
        step = confirmed - case["quality"]
        case["quality"] = confirmed if np.isnan(step) else case["quality"] + step / SECOND


@kernel
def _quantile(values: Floats, share: float) -> float:
    """By Hoare's selection, which reorders the values. Zero if there are none."""
    if not len(values):
        return 0.0
    wanted, low, high = int(share * (len(values) - 1)), 0, len(values) - 1
    while low < high:
        pivot, i, j = values[wanted], low, high
        while i <= j:
            while values[i] < pivot:
                i += 1
            while pivot < values[j]:
                j -= 1
            if i <= j:
                values[i], values[j] = values[j], values[i]
                i, j = i + 1, j - 1
        low, high = (i if j < wanted else low), (j if wanted < i else high)
    return values[wanted]
