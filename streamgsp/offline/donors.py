"""Yoked feedback: what another participant saw, read from their recording."""

from base64 import b64encode
from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from streamgsp.config import Config, Processing
from streamgsp.errors import InputError
from streamgsp.feedback.reward import STEEPNESS
from streamgsp.rerun import rerun
from streamgsp.stages.feedback.signal_path import TRACE_HZ

SHORTEST_S = 5


def with_donors(config: Config | Mapping[str, Any]) -> Config:
    """The configuration, with the trace of each `feedback.control.donor` filled in."""
    config = Config.of(config)
    return _filled(config).model_copy(update={"streams": tuple(map(_filled, config.streams))})


def _filled[T: Processing](sections: T) -> T:
    feedback = sections.feedback
    if not feedback or not feedback.control.donor or feedback.control.trace:
        return sections
    trace = _trace(feedback.control.donor, trust=bool(feedback.feature.function))
    control = feedback.control.model_copy(update={"trace": trace})
    feedback = feedback.model_copy(update={"control": control})
    return sections.model_copy(update={"feedback": feedback})


@cache
def _trace(path: str, trust: bool) -> str:
    """Of its valid samples alone: only the yoked participant's own artefacts should show."""
    values, stream = [], None
    for piece in rerun(path, trust=trust):
        if (feedback := piece.output.topics.get("feedback")) and stream in (None, piece.stream):
            stream = piece.stream
            values.append(feedback["value"][feedback["valid"]])
    value = np.concatenate([[], *values]).clip(1e-6, 1 - 1e-6)
    if not stream or len(value) < SHORTEST_S * stream.rate:
        raise InputError(
            f"feedback.control.donor: {path} holds under {SHORTEST_S} s of valid feedback. Name "
            "the recording of a participant who trained."
        )
    places = np.arange(0, len(value), stream.rate / TRACE_HZ)
    margins = np.interp(places, np.arange(len(value)), np.log(value / (1 - value)) / STEEPNESS)
    return b64encode(margins.astype("<f2").tobytes()).decode()
