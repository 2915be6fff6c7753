"""What a stage is, and the block that stages fill in."""

from collections.abc import Callable
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from streamgsp.arrays import Codes, Flags, Floats
from streamgsp.commands import Command
from streamgsp.stages.context import Context, Message

type Values = dict[str, Any]
"""Named arrays, numbers and text: all that may cross to another process or into a file."""


class Block:
    """Consecutive samples with no gap and no model change among them.

    The pipeline sets the first group of fields, and stages add the others.
    """

    index: int
    """Of the first sample."""
    times: Floats
    raw: Floats
    """(n, channels) as they arrived."""
    segment: int
    """Counts the gaps and restarts so far."""
    model: int
    """The number of the `graph` message that describes these results."""
    messages: list[Message]

    signal: Floats
    """(n, sensors) microvolts, or (n, sensors, 3) millimetres."""
    faults: Codes
    """(n, sensors) of `Fault`."""
    faulty: bool
    """Whether there is any fault, so that a clean block costs nothing."""
    status: Codes
    """(n, sensors) of `Status`."""
    error_bound: NDArray[np.float32]
    """(n, sensors) what 90% of repair errors stay within: 0 if measured, NaN if unavailable."""
    complete: bool
    """Whether every node has a value."""
    recorded_signal: Floats
    recorded_status: Codes
    """These two are from before another reference was taken."""
    velocity: Floats
    rows: Floats
    """What the transform took, with no hole: (n, sensors), or for markers (3n, sensors)."""
    coverage: Floats
    gft: Floats
    smoothness: Floats
    filtered: Floats
    value: Floats
    reward: Flags
    valid: Flags
    block: int
    phase: str
    """These five are the topic `feedback`."""
    bandlimited: Floats
    node_smoothness: Floats
    wavelets: Floats
    slepians: Floats
    without_ecg: Floats


class Stage:
    """One step of the pipeline. It owns its state, and knows no socket and no clock."""

    kinds: ClassVar[tuple[str, ...]] = ("eeg", "markers")
    section: ClassVar[str | None] = None
    """The section of the configuration that turns it on, if it is optional."""
    topics: ClassVar[dict[str, tuple[str, ...]]] = {}
    """The per-sample topics that it makes, each with the block fields that it carries."""
    reports: tuple[str, ...] = ()
    """The other topics that it makes."""
    fit: ClassVar[Callable[..., Values]]
    """Its slow work, if any: a pure function of what `ask` returns."""
    period: int = 0
    """Blocks are cut, and `ask` is called, at multiples of this many samples."""

    def __init__(self, context: Context) -> None:
        self.context = context
        self.settings: Any = self.section and getattr(context.config, self.section)

    @classmethod
    def wanted(cls, context: Context) -> bool:
        is_on = cls.section is None or bool(getattr(context.config, cls.section))
        return is_on and context.stream.kind in cls.kinds

    def process(self, block: Block) -> None:
        """Read the fields that earlier stages have written, and add its own."""

    def interrupt(self) -> None:
        """The next block does not follow on from the last."""

    def apply(self, command: Command) -> None:
        """Every stage sees every command."""

    def ask(self) -> Values | None:
        """The arguments for `fit`, if there is work for it."""
        return None

    def land(self, result: Values) -> None:
        """Take over what `fit` returned."""

    def abandon(self) -> None:
        """`fit` has failed."""

    def memory(self) -> Values:
        """What outlives a restart. It may change only with a command, a fit or a report.

        It is also saved for the person's next visit, but for the key `visit`.
        """
        return {}

    def recall(self, memory: Values) -> None:
        """Continue from `memory`."""

    def describe_sensors(self) -> dict[str, list[Any]]:
        """Columns for the table of sensors."""
        return {}
