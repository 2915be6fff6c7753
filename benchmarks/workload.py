"""What a run works on: the samples, the job, and streamgsp's configuration for that job."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

import streamgsp
from job import TAU, Job


@dataclass(frozen=True)
class Workload:
    labels: list[str]
    rate_hz: int
    samples: np.ndarray
    job: Job

    def fixed_config(self, folder: Path) -> dict:
        """Exactly the peers' job: nothing is learned and no sensor is judged."""
        path = folder / "graph.json"
        streamgsp.Graph(self.job.weights, labels=self.labels).save(path)
        bad = [self.labels[channel] for channel in self.job.bad]
        return {
            "graph": {"file": str(path), "frozen": True},
            "filter": {"kind": "heat", "tau": TAU},
            "repair": {"bad": bad, "method": "graph", "detect": False},
        }
