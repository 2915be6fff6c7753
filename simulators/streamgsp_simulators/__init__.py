"""Sources for those without hardware: synthetic EEG and motion, and file replay."""

from streamgsp.io.files import Recording
from streamgsp_simulators.anesthesia import simulate_anesthesia
from streamgsp_simulators.eeg import simulate_eeg
from streamgsp_simulators.mocap import simulate_mocap

SIMULATORS = {"eeg": simulate_eeg, "mocap": simulate_mocap, "anesthesia": simulate_anesthesia}


def simulate(kind: str, seed: int = 0, name: str | None = None) -> Recording:
    return SIMULATORS[kind](name or f"sim-{kind}", seed)
