"""The topic `anesthesia`, once a second."""

import numpy as np

from streamgsp.anesthesia import record
from streamgsp.anesthesia.alarms import Alarms, Rule
from streamgsp.anesthesia.conditions import Condition
from streamgsp.anesthesia.spatial import is_full_cap
from streamgsp.anesthesia.window import COHERENCE_WINDOWS, WINDOW_S, measure
from streamgsp.commands import Acknowledge, Baseline, Command
from streamgsp.config.anesthesia import AlarmsConfig
from streamgsp.errors import InputError, suggest
from streamgsp.layout import find_sensor
from streamgsp.numerics.temporal import CausalFilter
from streamgsp.stages.analysis import Analysis, each_window
from streamgsp.stages.base import Block, Values
from streamgsp.stages.context import Context

SLOWEST_HZ = 80
ENOUGH_HZ = 200
ANTI_ALIAS_HZ = 80
SENSOR_CHECK_S = 15
"""A monitor's check takes up to 12 s, and is no cause for alarm."""


class Anesthesia(Analysis):
    """Reads `raw` and `faults`: only measured values, in the recorded reference."""

    kinds = ("eeg",)
    section = "anesthesia"
    reports = ("anesthesia",)
    fit = each_window(measure)

    def __init__(self, context: Context) -> None:
        from scipy.signal import butter

        stream, config = context.stream, context.config.anesthesia
        assert config
        if stream.rate < SLOWEST_HZ:
            raise InputError(
                f"anesthesia needs a rate of {SLOWEST_HZ} Hz, but stream {stream.name!r} has "
                f"{stream.rate:g} Hz. Sample faster, or set `anesthesia: false` for it."
            )
        self._config, self._full_cap = config, is_full_cap(stream.positions)
        window_s = WINDOW_S * (COHERENCE_WINDOWS if self._full_cap else 1)
        super().__init__(context, window_s, 1, len(stream.sensors), ENOUGH_HZ)
        sections = np.empty((0, 6))
        if self.stride > 1:
            sections = butter(8, ANTI_ALIAS_HZ, fs=stream.rate, output="sos")
        self._filter = CausalFilter(sections, stream.columns[:, 0], stream.scales, stream.rate)
        names = config.channels or [s for s in stream.sensors if s != context.reference]
        chosen = [find_sensor(name, stream.sensors, "anesthesia.channels") for name in names]
        self._chosen = np.unique(chosen or [0])
        self._alarms = Alarms(_rules(config.alarms))
        self._record, self._seconds = record.NO_RECORD, 0
        self._baseline: Values | None = None

    def process(self, block: Block) -> None:
        self.keep(block, self._filter.process(block.raw)[0])

    def interrupt(self) -> None:
        super().interrupt()
        self._filter.restart()

    def apply(self, command: Command) -> None:
        match command:
            case Baseline():
                self._fix_graph()
            case Acknowledge(alarm=name) if name not in self._alarms.rules:
                raise InputError(f"There is no alarm {name!r}. {suggest(name, self._alarms.rules)}")
            case Acknowledge(alarm=name) if self._alarms.acknowledge(name):
                self._announce(name, "acknowledged")

    def _fix_graph(self) -> None:
        graph, model = self.context.graph, self.context.model
        self._baseline = {"model": model, "eigenvalues": graph.eigenvalues, "basis": graph.basis}

    def _announce(self, alarm: str, state: str) -> None:
        self.context.event("alarm", state=state, **self._alarms.describe(alarm))

    def arguments(self) -> Values:
        cap = {"positions": self.context.stream.positions, "graph": self._baseline}
        return {
            "rate": self.rate,
            "second": self.period // self.stride,
            "chosen": self._chosen,
            "limit_uv": self._config.suppression_uv,
            "cap": cap if self._full_cap else None,
        }

    def report(self, result: Values, index: int, time: float, since: int) -> None:
        shares, unusable = result.pop("seconds"), result.pop("unusable")
        # The window's first second has no past to be judged by, and was settled before.
        ago = np.arange(WINDOW_S - 1)[::-1]
        ago = ago[index - ago * self.period >= since]
        self._record = record.extended(
            self._record, index - ago * self.period, time - ago.astype(float), shares[-1 - ago]
        )
        result["suppression_ratio"], result["valid_fraction"] = record.suppression(self._record)
        condition = Condition(shares[-1].argmax())
        signs = {
            "lost": condition == Condition.LOST,
            "invalid": condition > Condition.SUPPRESSED,
            "unusable": unusable if condition <= Condition.SUPPRESSED else np.nan,
        }
        for change in self._alarms.update(result | signs):
            self._announce(*change)
        self._seconds += 1
        if not self._baseline and self._seconds >= self._config.baseline - 1:
            self._fix_graph()
        result |= {"condition": condition.name.lower(), "alarms": self._alarms.active()}
        super().report(result, index, time, since)

    def memory(self) -> Values:
        return {
            "visit": {
                "record": self._record,
                "seconds": self._seconds,
                "baseline": self._baseline,
                "alarms": self._alarms.states,
            }
        }

    def recall(self, memory: Values) -> None:
        visit = memory["visit"]
        self._record, self._seconds = visit["record"], visit["seconds"]
        self._baseline, self._alarms.states = visit["baseline"], visit["alarms"]


def _rules(config: AlarmsConfig) -> dict[str, Rule]:
    soon = config.technical_delay
    rules = {
        "signal_lost": Rule("technical", "No signal", "lost", 1, 0, soon),
        "no_valid_eeg": Rule("technical", "No valid EEG", "invalid", 1, 0, soon + SENSOR_CHECK_S),
        "electrode": Rule("technical", "An electrode is not measured", "unusable", 1, 0, soon),
    }
    if limit := config.suppression_above:
        text = f"Suppression ratio above {limit:g}%"
        rules["suppression"] = Rule(
            "physiological",
            text,
            "suppression_ratio",
            limit,
            max(limit - 5, limit / 2),
            config.delay,
        )
    for side, limit, slack in (
        ("above", config.spectral_edge_above, -1),
        ("below", config.spectral_edge_below, 1),
    ):
        if limit:
            text = f"Spectral edge {side} {limit:g} Hz"
            rules[f"spectral_edge_{side}"] = Rule(
                "physiological", text, "spectral_edge", limit, limit + slack, config.delay
            )
    return rules
