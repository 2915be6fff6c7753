import numpy as np

from rig import Program, Service, streamgsp, unique, write_config
from streamgsp.graph import Graph


def write_table(path, header, columns):
    np.savetxt(path, np.column_stack(columns), "%.4f", ";", header=header, comments="")
    return path


def test_table_replays_from_its_start_with_its_gap(tmp_path):
    times = np.r_[0:300, 200_000:200_100] / 100
    noise = np.random.default_rng(0).normal(0, 10, (400, 3))
    path, name = write_table(tmp_path / "take.csv", "Time;Fz;Cz;Pz", [times, noise]), unique("csv")
    options = "--name", name, "--start", 1, "--speed", 10, "--wait"
    with Service("run", "--stream", name) as service, Program("replay", path, *options) as player:
        service.reaches(name, index=300)
        assert player.wait() == 0


def test_real_files_replay_into_a_service(data):
    names = {
        unique("kinect"): ("xdf/kinect_mocap.xdf", 358),
        unique("trc"): ("mocap/bmclab_walk.trc", 184),
    }
    with Service("run", *(part for name in names for part in ("--stream", name))) as service:
        for name, (file, length) in names.items():
            with Program("replay", data / file, "--name", name, "--speed", 30, "--wait"):
                service.reaches(name, index=length)


def test_what_a_table_does_not_say_comes_from_options_or_the_config(tmp_path):
    walk = np.random.default_rng(0).normal(0, 1, (300, 12)).cumsum(0) + 200 * np.arange(12)
    header = ";".join(f"{marker}_{axis}" for marker in "ABCD" for axis in "XYZ")
    path = write_table(tmp_path / "take.csv", header, [walk])

    status, output = streamgsp("replay", path, "--rate", 100)
    assert status
    assert "Give --unit mm, cm or m" in output

    config = write_config(tmp_path, streams=[{"rate": 100, "unit": "mm"}])
    status, output = streamgsp("learn", path, "--out", tmp_path / "graph", "--config", config)
    assert status == 0, output
    assert Graph.load(tmp_path / "graph").weights.shape == (4, 4)
