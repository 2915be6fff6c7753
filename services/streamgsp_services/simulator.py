"""The demo's sender, as a child of the supervisor."""

from dataclasses import replace

import msgspec

from streamgsp_services.jobs import SimulatorJob
from streamgsp_simulators import simulate
from streamgsp_simulators.player import play


def main(job: SimulatorJob) -> None:
    recording = simulate(job.kind)
    description = msgspec.structs.replace(recording.description, source_id=job.source_id)
    play(replace(recording, description=description), name=job.name)
