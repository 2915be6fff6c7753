"""Short forms of the long runs in benchmarks/."""

import numpy as np

import chaos
import endurance
import load


def test_kills_at_random_moments_lose_only_what_is_reported(tmp_path):
    found = chaos.run(tmp_path, kills=1, seed=1)
    assert found["each once"]
    assert len(found["holes"]) == 1
    assert found["holes"] == found["reported"]


def test_stalled_clients_cost_the_others_nothing(tmp_path):
    figures = load.run(tmp_path, streams=2, clients=30, stalled=4, seconds=2)
    assert list(figures.values())[:3] == [0, 0, 0]


def test_results_memory_and_open_files_stay_flat(tmp_path):
    _, first, *_, last = endurance.run(tmp_path, loops=6)
    assert last["files"] <= first["files"]
    assert last["lost"] == 0
    assert last["memory"] < 1.05 * first["memory"]
    np.testing.assert_allclose(last["signal"], first["signal"], atol=1e-3)
