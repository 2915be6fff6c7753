"""`streamgsp process` on a real scheduler and workers. It needs the extra `cluster`."""

import pandas as pd
import psutil
from distributed import LocalCluster

from rig import Program, until


def test_a_cluster_outlives_one_of_its_workers(study):
    options = {"host": "127.0.0.1", "dashboard_address": None, "threads_per_worker": 1}
    with (
        LocalCluster(n_workers=2, memory_limit=0, **options) as cluster,
        Program(
            "process", study, "--out", study / "out", "--scheduler", cluster.scheduler_address
        ) as program,
    ):
        until(lambda: list(study.glob("out/.*/results/eeg.nc")))
        [busy, *_] = [w for w in cluster.scheduler.workers.values() if w.processing]
        psutil.Process(cluster.workers[busy.name].pid).kill()
        assert program.wait() == 0, program.output
    assert pd.read_csv(study / "out/summary.csv").smoothness.notna().tolist() == [True, True]
