"""EEG: finds the electrodes that have failed, though the sender does not say so."""

from typing import Any

import numpy as np

from streamgsp.arrays import Flags, Integers
from streamgsp.commands import Command, Relearn
from streamgsp.config import EegConfig
from streamgsp.numerics.small import median
from streamgsp.repair.eeg.model import learned, learned_model, nothing_learned, scalp_model
from streamgsp.repair.eeg.survey import bridges, estrangement
from streamgsp.repair.eeg.verdicts import Judge
from streamgsp.repair.eeg.window import WHITENING, Window
from streamgsp.stages.bandpass import design
from streamgsp.stages.base import Block, Stage, Values
from streamgsp.stages.context import Context
from streamgsp.stages.history import KEPT_PER_FIT, LOUDEST_EEG_ROW, History, trusted
from streamgsp.status import Fault

BAND_HZ = (1.0, 40.0)
"""Electrodes are judged in this band, whichever one the user filters to."""
SLOWEST_HZ = 50
AGITATED = 2.0
"""Times the usual power: a clench or a movement, in which nothing is found detached."""

_FINDINGS = "detached", "estranged", "bridges"
_BLANK = np.isin(
    np.arange(len(Fault)), [Fault.MISSING, Fault.SETTLING, Fault.FLAT, Fault.RAILED, Fault.MARKED]
)
"""By fault: whether the sensor then shows nothing that could clear it."""


def survey(
    window: Values, second: int, before: Values, order: Integers, placed: Flags, vouched: Flags
) -> Values:
    """Look for detached and bridged electrodes, and learn from the others what is normal."""
    rows, faults = window["rows"], window["faults"]
    whitened = shown = rows[1:] - WHITENING * rows[:-1]
    plain, blanks = rows[1:], np.zeros(rows.shape[1])
    faulty = np.zeros(rows.shape[1])
    if is_faulty := faults.any():
        blank = _BLANK[faults[: len(rows)]]
        blank = blank[1:] | blank[:-1]
        shown, plain = np.where(blank, 0, shown), np.where(blank, 0, plain)
        blanks, faulty = blank.sum(axis=0), np.mean(faults > Fault.SETTLING, axis=0)
    power = np.einsum("ij,ij->j", shown, shown) / max(len(shown), 1)
    present = (blanks < 0.2 * len(shown)) & (power > 0)
    detached, attached = estrangement(plain, shown, present, second, order, placed)
    bridged = bridges(shown, present & (blanks == 0), before["bridges"])

    known, usual = before["known"], np.diag(before["moments"]["covariance"])
    if (both := known & present).any() and median(power[both] / usual[both]) > AGITATED:
        detached &= ~known
    # A short fault that the judge has caught is the judge's to end.
    caught = known & (faulty > 0.2) & ~before["detached"]
    estranged = (before["estranged"] & ~attached | detached & ~caught) & ~vouched

    good = whitened
    if is_faulty:
        good = trusted(rows, faults)
        good = good[1:] - WHITENING * good[:-1]
    good[:, estranged | (power == 0)] = np.nan
    nobody = np.zeros_like(known)
    return learned(before["moments"], good[..., None], nobody, KEPT_PER_FIT, LOUDEST_EEG_ROW) | {
        "detached": detached,
        "estranged": estranged,
        "bridges": bridged,
    }


class EegVerdicts(Stage):
    """Reads `raw` and `signal`, and adds to `faults`."""

    fit = staticmethod(survey)

    @classmethod
    def wanted(cls, context: Context) -> bool:
        stream = context.stream
        return stream.kind == "eeg" and context.config.repair.detect and stream.rate >= SLOWEST_HZ

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        stream, config = context.stream, context.config.eeg
        self._n = len(stream.sensors)
        self._history = History(context, (self._n,))
        self.period = self._history.period
        self._own_filter = None
        if config.band != BAND_HZ:
            band = BAND_HZ[0], min(BAND_HZ[1], 0.4 * stream.rate)
            self._own_filter = design(EegConfig(band=band), stream)
        self._geometry = scalp_model(stream.positions)
        window = Window.of(stream.columns[:, 0], stream.scales, stream.rate, self._history.stride)
        ours = self._own_filter or design(config, stream)
        lingering_s = max(0, design(config, stream).decay_s - ours.decay_s)
        flat_by_design = np.array([sensor == context.reference for sensor in stream.sensors])
        self._judge = Judge(window, stream.rate, lingering_s, flat_by_design)
        self._forget()

    def _forget(self) -> None:
        self._history.clear()
        nobody, no_pairs = np.zeros(self._n, bool), np.empty((0, 2), np.int64)
        findings = dict(zip(_FINDINGS, (nobody, nobody, no_pairs), strict=True))
        self.recall(nothing_learned(self._n) | findings)

    def process(self, block: Block) -> None:
        signal = self._own_filter.process(block.raw)[0] if self._own_filter else block.signal
        done, context = 0, self.context
        self._judge.adjourned = context.suppressed
        while done < len(signal):
            done, found, changed = self._judge.run(
                block.index, block.raw, signal, block.faults, context.vouched, done
            )
            block.faulty |= found
            if changed:
                context.event("disturbed", block.index + done - 1, active=self._judge.disturbed)
        self._history.add(block.index, signal, block.faults)

    def interrupt(self) -> None:
        self._judge.interrupt()
        self._history.interrupt()
        if self._own_filter:
            self._own_filter.restart()

    def apply(self, command: Command) -> None:
        if isinstance(command, Relearn):
            self._forget()

    def ask(self) -> Values | None:
        if (window := self._history.take()) is None:
            return None
        return {
            "window": window,
            "second": self.context.samples(1) // self._history.stride,
            "before": {key: self._learned[key] for key in ("moments", "known", *_FINDINGS)},
            "order": self._geometry.order,
            "placed": self._geometry.known,
            "vouched": self.context.vouched.copy(),
        }

    def land(self, result: Values) -> None:
        if not self._history.is_awaited:
            return
        before, now = (set(map(tuple, r["bridges"].tolist())) for r in (self._learned, result))
        for pair in sorted(before ^ now):
            names = [self.context.stream.sensors[i] for i in pair]
            self.context.event("bridged", sensors=names, active=pair in now)
        self.recall(result)

    def memory(self) -> Values:
        return self._learned

    def recall(self, memory: Values) -> None:
        self._learned, model = memory, learned_model(memory)
        # Neighbours are those on the head, where that is known.
        on_head = self._geometry.known.all() or not model.known.any()
        self._judge.use(
            model._replace(order=self._geometry.order) if on_head else model, memory["estranged"]
        )
        self.context.never_healthy = memory["estranged"] & ~model.known

    def describe_sensors(self) -> dict[str, list[Any]]:
        sensors = self.context.stream.sensors
        partners: list[list[str]] = [[] for _ in sensors]
        for a, b in self._learned["bridges"]:
            partners[a].append(sensors[b])
            partners[b].append(sensors[a])
        quality = [None if np.isnan(q) else round(q, 3) for q in self._judge.quality.tolist()]
        return {"quality": quality, "bridged_with": partners}
