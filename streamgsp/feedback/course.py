"""The course of a protocol: which block it is in, and what the operator may do next."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from streamgsp.errors import InputError

type State = Literal["ready", "running", "paused", "calibrating", "failed", "finished", "stopped"]

_ALLOWED: dict[str, tuple[State, ...]] = {
    "start": ("ready", "paused", "failed"),
    "pause": ("running",),
    "skip": ("running", "paused"),
    "stop": ("running", "paused", "calibrating", "failed"),
    "repeat": ("ready", "running", "paused", "failed", "finished", "stopped"),
}


class Step(NamedTuple):
    phase: str
    seconds: float


@dataclass
class Course:
    steps: list[Step]
    state: State = "ready"
    block: int = 0
    reason: str | None = None
    """Why the baseline failed."""

    @property
    def phase(self) -> str:
        """That of the block while it runs, and otherwise the state."""
        return self.steps[self.block].phase if self.state == "running" else self.state

    @property
    def actions(self) -> list[str]:
        return [action for action, states in _ALLOWED.items() if self.state in states]

    def require(self, action: str) -> None:
        if action not in self.actions:
            raise InputError(
                f"The protocol is {self.state}, so {action!r} is not possible. Choose from "
                f"{', '.join(self.actions)}."
            )

    def first_baseline(self) -> int:
        """The block that calibrates: a baseline with no training or transfer before it."""
        for block, step in enumerate(self.steps):
            if step.phase == "baseline":
                return block
            if step.phase != "rest":
                break
        raise InputError(
            "No baseline block comes before the training. Add one, or begin the case with `load` "
            "to use the participant's saved calibration."
        )

    def enter(self, block: int) -> None:
        self.block, self.reason = min(block, len(self.steps) - 1), None
        self.state = "running" if block < len(self.steps) else "finished"
