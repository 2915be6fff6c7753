"""The demo's sender, as a child of the supervisor."""

from dataclasses import replace

import msgspec

from streamgsp_services.jobs import SimulatorJob
from streamgsp_simulators import head, simulate
from streamgsp_simulators.faults import with_faults
from streamgsp_simulators.participant import take_part
from streamgsp_simulators.player import play

FAULTS = {
    "eeg": ["noisy:C3@12+6", "flat:P4@25+6", "missing:Fz@38+4", "popping:T8@50+5"],
    "mocap": ["missing:LWRA@12+2", "swap:LKNE,RKNE@22+2", "frozen:RELB@32+2", "ghost:LTOE@42+2"],
}
"""So that a newcomer sees repairs in the first minute."""


def main(job: SimulatorJob) -> None:
    if job.kind == "neurofeedback":
        take_part(msgspec.structs.replace(head.description(job.name), source_id=job.source_id))
    recording = with_faults(simulate(job.kind), FAULTS.get(job.kind, []))
    description = msgspec.structs.replace(recording.description, source_id=job.source_id)
    play(replace(recording, description=description), name=job.name)
