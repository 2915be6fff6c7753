"""The user's own word on each sensor."""

from typing import Any

import numpy as np

from streamgsp.arrays import Codes
from streamgsp.commands import Command, Mark
from streamgsp.jit import kernel
from streamgsp.layout import find_sensor
from streamgsp.stages.base import Block, Stage, Values
from streamgsp.stages.context import Context
from streamgsp.status import Fault


class Marks(Stage):
    """Adds to `faults` the sensors that are marked bad."""

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        sensors, states = context.stream.sensors, ["auto"] * len(context.stream.sensors)
        for state in ("good", "bad"):
            for name in getattr(context.config.repair, state):
                states[find_sensor(name, sensors, f"repair.{state}")] = state
        self.recall({"states": states})

    def process(self, block: Block) -> None:
        if self._any_bad:
            _impose(self._faults, block.faults)
            block.faulty = True

    def apply(self, command: Command) -> None:
        if isinstance(command, Mark):
            states = list(self._states)
            sensor = find_sensor(command.sensor, self.context.stream.sensors, "mark")
            states[sensor] = command.state
            self.recall({"states": states})

    def memory(self) -> Values:
        return {"states": self._states}

    def recall(self, memory: Values) -> None:
        self._states: list[str] = memory["states"]
        self._faults = np.array([Fault.MARKED * (s == "bad") for s in self._states], np.uint8)
        self._any_bad = "bad" in self._states
        self.context.vouched[:] = [state == "good" for state in self._states]

    def describe_sensors(self) -> dict[str, list[Any]]:
        return {"mark": self._states}


@kernel
def _impose(marks: Codes, faults: Codes) -> None:
    for t in range(len(faults)):
        for i in range(len(marks)):
            faults[t, i] = max(faults[t, i], marks[i])
