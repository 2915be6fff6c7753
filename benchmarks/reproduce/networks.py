"""Connectivity and modules."""

import numpy as np
from scipy.io import loadmat
from sklearn.metrics import adjusted_rand_score

import planted
from reproduce.sensors import whole
from streamgsp import networks
from streamgsp.io.files.text.columns import read_columns
from streamgsp.networks import Multilayer
from streamgsp.networks.connectivity import METHODS
from tables import table


def volume_conduction(method):
    """Of two independent sources mixed without lag, and of one source seen 25 ms apart."""
    a, b, noise = np.random.default_rng(0).normal(size=(3, 600 * 200))
    pairs = np.c_[a + 0.6 * b, b + 0.6 * a], np.c_[a, np.roll(a, 5) + 0.5 * noise]
    return [networks.connectivity(x, 200, {"alpha": (8, 13)}, method)[0, 0, 1] for x in pairs]


def mixing(*_):
    """Volume conduction, in ten minutes of signal"""
    rows = [[method, *(f"{v:.2f}" for v in volume_conduction(method))] for method in METHODS]
    yield table(["Method", "Mixed without lag", "Lagged"], rows)


def macaque(data):
    folder = data / "graphs/macaque"
    areas, systems = read_columns(folder / "macaque45_areas.csv", "area", "system")
    ends = read_columns(folder / "macaque45_arcs.csv", "source", "target")
    arcs = np.zeros((45, 45))
    arcs[*([areas.index(name) for name in column] for column in ends)] = 1
    return arcs, systems


def worm(data):
    stored = loadmat(data / "graphs/celegans/ConnOrdered_040903.mat", spmatrix=False)
    layers = [stored["A_init_t_ordered"], stored["Ag_t_ordered"]]
    return Multilayer.of(layers, synapse=["chemical", "electrical"]).coupled("synapse")


def connectomes(data, figure):
    """Macaque, a planted hierarchy and C. elegans"""
    (arcs, systems), (left, right) = macaque(data), figure.subplots(1, 2)
    levels = networks.hierarchical_modules(arcs)
    yield f"Macaque: modules at each level {[int(level.max()) + 1 for level in levels]}"
    yield f"First split {np.bincount(levels[0])}, index {adjusted_rand_score(systems, levels[0])}"
    weights, *_ = planted.hierarchy(0)
    for ax, title, matrix in ((left, "Macaque", arcs), (right, "Planted", weights)):
        found = networks.hierarchical_modules(matrix)
        order, shared = np.lexsort(found[::-1]), sum(x[:, None] == x for x in found)
        ax.imshow(shared[np.ix_(order, order)], cmap="Blues", vmax=1.5 * len(found))
        ax.plot(*matrix[np.ix_(order, order)].nonzero()[::-1], "k.", ms=1)
        ax.set_title(f"{title}: edges, and levels shared")
    scores = []
    for weights, *truths in map(planted.hierarchy, range(10, 60)):
        found = networks.hierarchical_modules(weights)
        scores.append(min(max(adjusted_rand_score(t, x) for x in found) for t in truths))
    yield f"Planted: {np.sum(np.array(scores) >= 0.95)} of 50 reach 0.95; worst {min(scores):.2f}"
    network = worm(data)
    modules = networks.find_modules(network)
    yield (
        f"C. elegans: {modules.labels.max() + 1} modules, Q = {modules.modularity:.3f}, against "
        f"{networks.find_modules(networks.rewired(network)).modularity:.3f} rewired; "
        f"mean participation {networks.participation(network).mean():.2f}"
    )


def limbs(data, _):
    """The segments of a tennis player"""
    pipeline = whole(data / "mocap/ktk_tennis_serve.c3d")[0].learned()
    names = np.array([name.removeprefix("Subject:") for name in pipeline.sensors])
    for level in networks.hierarchical_modules(pipeline.graph):
        yield " | ".join(" ".join(names[level == k]) for k in range(level.max() + 1))


def propofol(data, figure):
    """One volunteer under propofol: wPLI in five windows of 6 s, the strongest fifth of pairs"""
    bands, rows = {name: networks.BANDS[name] for name in ("delta", "theta", "alpha", "beta")}, []

    def measures(samples):
        full = np.array([networks.connectivity(x, 250, bands) for x in np.split(samples, 5)])
        network = Multilayer.of(networks.strongest(full, 0.2), time=range(5), band=bands)
        found = networks.find_modules(network.chained("time").coupled("band"))
        means = full.sum(axis=(0, 2, 3)) / (5 * 64 * 63)
        changes = networks.flexibility(found.runs, 1).mean()
        return full, [*means, found.modularity, changes, networks.participation(network).mean()]

    for ax, (state, at) in zip(
        figure.subplots(1, 2), {"Awake": 180, "Unconscious": 3070}.items(), strict=True
    ):
        stored = loadmat(data / f"anesthesia/eeganes07laplac250_detrend_all_t{at}.mat")
        full, values = measures(stored["y"])
        null = np.mean(
            [measures(networks.phase_randomised(stored["y"], s))[1] for s in range(5)], 0
        )
        for title, figures in ((state, values), (f"{state}, phases randomised", null)):
            rows.append([title, *(f"{value:.2f}" for value in figures)])
        grid, strengths = stored["egrid_0indexed"], full[:, 2].sum(axis=2).mean(axis=0) / 63
        on_head = np.where(np.isnan(grid), np.nan, strengths[np.nan_to_num(grid).astype(int)])
        figure.colorbar(ax.imshow(on_head, vmin=0.2, vmax=0.6), label="Mean alpha wPLI")
        ax.set(title=f"{state}, front at the top", xticks=[], yticks=[])
    yield table(["State", *bands, "Modularity", "Flexibility", "Participation"], rows)
