"""Sensor faults on demand, laid over any recording."""

from streamgsp_simulators.faults.inject import with_faults

__all__ = ["with_faults"]
