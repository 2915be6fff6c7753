"""Weather stations, markers and electrodes."""

import numpy as np
from scipy.io import loadmat
from scipy.spatial.distance import cdist

from streamgsp import Config, Graph, Pipeline
from streamgsp.graph.sampling import Sampling, fill_harmonically
from streamgsp.offline import open_sources
from streamgsp.repair import interpolate
from tables import table


def whole(path, config=None):
    """A file's first stream, and all its samples."""
    [source, *_], _ = open_sources(path, Config.of(config))
    return source, source.recording.read(source.recording.length)


def decibels(estimate, truth, where=...):
    return 20 * np.log10(np.linalg.norm((estimate - truth)[where]) / np.linalg.norm(truth[where]))


def linear_in_time(holed):
    times = np.arange(len(holed))
    columns = holed.reshape(len(holed), -1).T
    filled = [np.interp(times, times[~np.isnan(x)], x[~np.isnan(x)]) for x in columns]
    return np.transpose(filled).reshape(holed.shape)


def interpolations(values, graph, ax):
    """The error on hidden values in dB, against each sensor's own spread."""
    rng, (n, sensors), mean = np.random.default_rng(0), values.shape[:2], values.mean(axis=0)
    starts = rng.integers(1, n - n // 5, sensors)
    since = np.arange(n)[:, None] - starts
    masks = {f"{share:.0%} at random": rng.random((n, sensors)) < share for share in (0.1, 0.5)}
    masks["A fifth, in one gap each"] = (since >= 0) & (since < n // 5)
    methods = {
        "Linear in time": linear_in_time,
        "Harmonic": lambda x: mean + fill_harmonically(graph, x - mean),
        "Closed form": lambda x: interpolate(x, graph, "closed_form"),
        "Relaxed": lambda x: interpolate(x, graph),
    }
    rows = []
    for title, hidden in masks.items():
        holed = values.copy()
        holed[hidden] = np.nan
        filled = {name: method(holed) for name, method in methods.items()}
        errors = (decibels(x - mean, values - mean, hidden) for x in filled.values())
        rows.append([title, *(f"{error:.1f}" for error in errors)])
    span = slice(max(0, starts[3] - 20), starts[3] + n // 5 + 20)
    for name, x in {"Truth": values, "Relaxed": filled["Relaxed"]}.items():
        ax.plot(np.atleast_3d(x)[span, 3, 0], label=name, lw=1.2)
    ax.set(title="One gap", xlabel="Samples")
    ax.legend(frameon=False)
    return table(["Missing; error in dB", *methods], rows)


def brittany(data, figure):
    """Temperature in Brittany"""
    stored = loadmat(data / "graphs/molene/meteo_molene_t.mat", simplify_cells=True)
    values = stored["value"].T - 273.15
    places = np.column_stack([stored["info"][3], stored["info"][2]]).astype(float) / 10
    graph, distances = Graph.learn(values, "fgl3sr").thinned(), cdist(places, places)
    length = np.sum(graph.weights * distances) / graph.weights.sum()
    yield f"Mean length of a learned edge: {length:.0f} km; of any pair: {distances.mean():.0f} km"
    spatial = values - values.mean(axis=1, keepdims=True)
    for keep in ("lowest", "largest"):
        kept = np.sum(graph.bandlimited(spatial, 4, keep) ** 2) / np.sum(spatial**2)
        yield f"The 4 {keep} modes keep {kept:.0%} of the differences between stations"
    best, rng = Sampling.best(graph, 12, 8), np.random.default_rng(0)
    chance = [Sampling(graph, rng.choice(32, 12, replace=False), 8) for _ in range(100)]
    ours, *others = (np.std(s.reconstruct(values[:, s.sensors]) - values) for s in (best, *chance))
    yield f"From 12 stations: {ours:.2f} K, and {np.median(others):.2f} K from 12 at random\n"
    left, middle, right = figure.subplots(1, 3)
    graph.plot(spatial[0], places, left).set_title("Learned graph, first hour")
    graph.plot(graph.bandlimited(spatial[0], 4), places, middle)
    middle.scatter(*places[best.sensors].T, 130, "none", edgecolors="black", zorder=5)
    middle.set_title("4 modes; the best 12 stations")
    yield interpolations(values, Graph.learn(places, "nearest_neighbours"), right)


def motion(data, figure):
    """Interpolation of motion capture"""
    source, samples = whole(data / "mocap/ezc3d_upper_body_25hz.c3d")
    positions = samples[:, source.stream.columns].astype(float)
    graph, (left, right) = Graph.learn(positions, "nearest_neighbours"), figure.subplots(1, 2)
    widest = np.argsort(-positions[0].std(axis=0))[[1, 0]]
    graph.plot(None, positions[0][:, widest], left).set_title("Nearest markers")
    yield interpolations(positions, graph, right)


def heartbeat(data, _):
    """Removing the heartbeat"""
    rows = []
    for name in ("Subject00_1", "Subject01_1"):
        source, samples = whole(data / f"eeg/eegmat/{name}.edf", {"ecg": {"lag": 0.3}})
        gradient = np.nan_to_num(source.stream.positions[:, 0] / 80)
        heart = samples[:, source.stream.channels.index("ECG ECG")]
        for size in (0, 5):
            spoiled = samples.copy()
            spoiled[:, source.stream.columns[:, 0]] += np.outer(
                size * heart / heart.std(), gradient
            )
            messages = Pipeline(source.stream, source.config).process(spoiled).messages
            report = [m for m in messages if m["topic"] == "ecg"][-3]
            mode, regression = report["mode"], report["regression"]
            shares = mode["artefact_removed"], mode["eeg_lost"], regression["eeg_lost"]
            title = f"{name}, with {size} µV added" if size else name
            rows.append([title, f"{mode['correlation']:.2f}", *(f"{s:.1%}" for s in shares)])
    header = ["Recording", "Best r", "Mode: beat removed", "Mode: EEG lost", "Regression: EEG lost"]
    yield table(header, rows)
