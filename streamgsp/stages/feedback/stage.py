"""Runs a protocol: its blocks, its calibration and its thresholds."""

from typing import ClassVar

import numpy as np

from streamgsp.arrays import Floats
from streamgsp.commands import Command, Protocol
from streamgsp.errors import InputError
from streamgsp.feedback import allocate
from streamgsp.feedback.calibration import calibrate, scale
from streamgsp.feedback.course import Course, Step
from streamgsp.feedback.design import FITTED_S
from streamgsp.feedback.features import designed
from streamgsp.stages.base import Block, Stage, Values
from streamgsp.stages.context import Context
from streamgsp.stages.feedback.recipes import Recipes
from streamgsp.stages.feedback.signal_path import SignalPath

TICKS = 16
"""A second. Blocks end on a tick, and thresholds rest on the features' values at ticks."""
FEWEST_TICKS = 5 * TICKS
"""A block with less clean signal leaves the thresholds as they are."""
PRELIMINARY_TICKS = 30 * TICKS
MOSTLY_MEASURED = 0.8


class Feedback(Stage):
    """Reads `signal` or `velocity`, and `raw`. Its memory changes with each `protocol` message."""

    topics: ClassVar = {"feedback": ("value", "reward", "valid", "block", "phase")}
    reports = ("protocol",)
    fit = staticmethod(calibrate)

    @classmethod
    def wanted(cls, context: Context) -> bool:
        if not (config := context.config.feedback):
            return False
        kind = config.feature.kind
        return kind == "function" or (kind == "synchrony") == (context.stream.kind == "markers")

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        config = context.config.feedback
        assert config
        if config.control.donor and not config.control.trace:
            raise InputError(
                "The donor is not read yet. Pass the config through "
                "`streamgsp.offline.donors.with_donors`."
            )
        self._config, self.period = config, context.samples(1 / TICKS)
        self._recipes = Recipes(context, config)
        self._path = SignalPath(context.stream, config, self._recipes)
        self._course = Course([Step(*step) for step in config.steps])
        if config.autostart:
            self._course.first_baseline()
        self._number = config.control.number
        self._results: list[Values] = []
        self._ticked, self._asked = context.index, False
        settings = config.model_dump(include={"feature", "delay", "inhibit"}, exclude_defaults=True)
        eeg = context.config.eeg.model_dump(exclude_defaults=True)
        self._signature = repr([context.stream.rate, eeg, settings, config.rule])
        self._signature += repr(config.control.sham_band)
        self._forget()
        self._clear_block()
        self._remember()

    def _forget(self) -> None:
        """Until there is a calibration, values flow through the complex FIR."""
        self._calibration: Values | None = None
        recipes = self._recipes.all()
        self._path.use({key: designed(r, self._recipes.path) for key, r in recipes.items()})
        self._path.scales = np.tile([0.0, 1.0], (len(recipes), 1))
        self._rules = [recipe["rule"] for recipe in recipes.values()]

    def _clear_block(self) -> None:
        self._counts = np.zeros(3, np.int64)
        self._ticks: Floats = np.empty((0, len(self._rules)))
        self._rows: list[Floats] = []

    def process(self, block: Block) -> None:
        course = self._course
        if course.state == "ready" and self._config.autostart:
            self._act("start")
        block.block, block.phase = course.block, course.phase
        counts = self._counts if course.state == "running" else np.zeros(3, np.int64)
        self._path.process(block, block.phase == "training", counts)
        if not self._calibration and block.phase in ("baseline", "calibrating"):
            self._rows.append(self._path.kept(block))

    def interrupt(self) -> None:
        self._path.interrupt()

    def apply(self, command: Command) -> None:
        if isinstance(command, Protocol):
            self._act(command.action, command.number)

    def _act(self, action: str, number: int | None = None) -> None:
        course = self._course
        course.require(action)
        if action == "repeat" or (action == "start" and course.state != "paused"):
            self._begin(number, afresh=action == "repeat" or course.state == "failed")
        elif action == "skip":
            self._end_block()
        elif action == "stop":
            if course.state in ("running", "paused"):
                self._record_block()
            course.state = "stopped"
        else:
            course.state = "paused" if action == "pause" else "running"
        self._publish()

    def _begin(self, number: int | None, afresh: bool) -> None:
        control, course = self._config.control, self._course
        if number and self._number not in (None, number):
            raise InputError(
                f"This participant has the number {self._number}. For another, begin a new case."
            )
        if control.is_allocated and not (number or self._number):
            raise InputError("Give the participant's `number` in the schedule: 1, 2, 3 and so on.")
        baseline = course.first_baseline() if afresh or not self._calibration else 0
        self._number = number or self._number
        if course.state in ("running", "paused"):
            self._record_block()
        if afresh and self._calibration:
            self._forget()
        self._clear_block()
        self._allocate()
        course.enter(baseline if afresh else 0)

    def _allocate(self) -> None:
        control = self._config.control
        self._path.arm = allocate(control.arms, control.seed or 0, self._number or 1)

    def ask(self) -> Values | None:
        index, course = self.context.index, self._course
        if index % self.period or index <= self._ticked:
            return None
        self._ticked = index
        if not self._path.judge.cause and (course.state == "running" or not self._calibration):
            self._ticks = np.vstack([self._ticks, self._path.newest])
        if not self._calibration and len(self._ticks) > 1:
            self._scale_preliminarily()
        due = self._counts[0] >= self.context.samples(course.steps[course.block].seconds)
        if ends := course.state == "running" and due:
            self._end_block()
        if ends or index % (TICKS * self.period) == 0:
            self._publish()
        if course.state != "calibrating" or self._asked:
            return None
        return self._request_calibration()

    def _scale_preliminarily(self) -> None:
        if self._course.state != "running":
            self._ticks = self._ticks[-PRELIMINARY_TICKS:]
        if len(self._ticks) < TICKS or self._ticked % (TICKS * self.period) == 0:
            self._rescale(len(self._rules))

    def _rescale(self, count: int) -> None:
        """Set the thresholds of the first features from the block so far."""
        scales, ticks = self._path.scales.copy(), self._ticks
        for i in range(count):
            if len(values := ticks[np.isfinite(ticks[:, i]), i]):
                scales[i] = scale(values, self._rules[i])
        self._path.scales = scales

    def _end_block(self) -> None:
        course = self._course
        phase = course.steps[course.block].phase
        self._record_block()
        if phase == "baseline" and not self._calibration:
            course.state = "calibrating"
            return
        updates = phase == "training" and self._config.threshold.update
        if updates and len(self._ticks) >= FEWEST_TICKS:
            self._rescale(2 if self._config.control.sham_band else 1)
        self._clear_block()
        course.enter(course.block + 1)

    def _record_block(self) -> None:
        course, samples = self._course, max(self._counts.item(0), 1)
        values = self._ticks[np.isfinite(self._ticks[:, 0]), 0]
        result = {
            "block": course.block,
            "phase": course.steps[course.block].phase,
            "seconds": self._counts.item(0) / self.context.stream.rate,
            "clean": self._counts.item(1) / samples,
            "reward": self._counts.item(2) / samples,
            "mean": float(values.mean()) if len(values) else None,
            "threshold": self._path.scales.item(0) if self._calibration else None,
        }
        self._results = [*self._results, result]
        self.context.event("block", **self._shown(result))

    def _shown(self, fields: Values) -> Values:
        """Means and thresholds are the trained feature's in every arm. A blind run hides them."""
        hidden = ("reward", "mean", "threshold") if self._config.control.is_blind else ()
        return fields | dict.fromkeys(fields.keys() & hidden)

    def _baseline(self) -> tuple[Floats, Floats]:
        width = len(self._recipes.sensors) * (1 if self.context.stream.kind == "eeg" else 3)
        kept = np.concatenate([np.empty((0, width + len(self._path.limits))), *self._rows])
        return kept[:, :width], kept[:, width:]

    def _request_calibration(self) -> Values | None:
        rows, signs = self._baseline()
        try:
            alive = np.isfinite(rows).sum(axis=0) >= MOSTLY_MEASURED * len(rows)
            recipes = self._recipes.all(alive)
        except InputError as error:
            self.land({"reason": str(error)})
            return None
        self._asked, self._graph_model = True, self.context.model
        return {"rows": rows, "signs": signs, "recipes": recipes, "path": vars(self._recipes.path)}

    def land(self, result: Values) -> None:
        course, self._asked = self._course, False
        if course.state != "calibrating":
            return
        if reason := result.get("reason"):
            course.state, course.reason = "failed", reason
            self.context.event("calibration", ok=False, reason=reason)
        else:
            rows = self._baseline()[0][-round(FITTED_S * self._recipes.path.rate) :]
            self._adopt(result | {"model": self._graph_model}, np.ascontiguousarray(rows))
            # The baseline's mean is then that of the same filters as the training's.
            self._results = [*self._results[:-1], self._results[-1] | result["baseline"]]
            self.context.event("calibration", ok=True, reason=None, **self._describe_calibration())
            course.enter(course.block + 1)
        self._clear_block()
        self._publish()

    def abandon(self) -> None:
        self.land({"reason": "The calibration could not be computed."})

    def _adopt(self, calibration: Values, recent: Floats | None = None) -> None:
        self._calibration = calibration
        self._path.use(calibration["recipes"], recent)
        self._path.scales, self._path.limits = calibration["scales"], calibration["limits"]

    def _describe_calibration(self) -> Values:
        assert self._calibration
        real = self._calibration["recipes"]["real"]
        banded = real["form"] != "function" and not real["markers"]
        delay = real["window"] / 2 if "window" in real else banded * real["delay"]
        return {
            "band": real["terms"]["power"]["band"] if banded else None,
            "filter_delay": delay + real["smoothing"],
            "graph_model": self._calibration["model"],
        }

    def _publish(self) -> None:
        course, path = self._course, self._path
        self._remember()
        fields = {
            "state": course.state,
            "reason": course.reason,
            "actions": course.actions,
            "block": course.block,
            "blocks": [list(step) for step in course.steps],
            "elapsed": self._counts.item(0) / self.context.stream.rate,
            "reward": self._counts.item(2) / max(self._counts.item(0), 1),
            "threshold": path.scales.item(0) if self._calibration else None,
            "spoiled_by": path.judge.cause,
            "calibration": self._calibration and self._describe_calibration(),
            "results": [self._shown(result) for result in self._results],
            "feature": self._config.feature.kind,
            "direction": self._config.direction,
            "blind": self._config.control.is_blind,
            "number": self._number,
            "needs_number": self._config.control.is_allocated and not self._number,
        }
        self.context.emit("protocol", self.context.index, **self._shown(fields))

    def _remember(self) -> None:
        course, scales = self._course, self._path.scales
        if len(self._rows) > 1:
            self._rows = [np.concatenate(self._rows)]
        person = {"signature": self._signature, "number": self._number}
        calibration = self._calibration and self._calibration | {"scales": scales}
        self._memory = {
            "person": calibration and person | {"calibration": calibration},
            "visit": {
                "course": {"state": course.state, "block": course.block, "reason": course.reason},
                "counts": self._counts.copy(),
                "ticks": self._ticks,
                "rows": self._rows[0] if self._rows else None,
                "results": self._results,
                "fed": self._path.fed,
                "number": self._number,
            },
        }

    def memory(self) -> Values:
        return self._memory

    def recall(self, memory: Values) -> None:
        person, visit = memory["person"], memory["visit"]
        self._number = visit["number"] or (person and person["number"]) or self._number
        if person and person["signature"] == self._signature:
            self._adopt(person["calibration"])
        elif person:
            reason = "The saved calibration was made with other settings. A baseline is needed."
            self.context.event("calibration", ok=False, reason=reason)
        self._course = Course(self._course.steps, **visit["course"])
        self._counts, self._ticks = visit["counts"].copy(), visit["ticks"]
        self._rows = [] if visit["rows"] is None else [visit["rows"]]
        self._results, self._path.fed = visit["results"], visit["fed"]
        self._allocate()
        self._remember()
