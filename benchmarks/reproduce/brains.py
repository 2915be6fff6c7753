"""Gradients and the decoupling index, on fMRI."""

import numpy as np
from scipy.io import loadmat
from scipy.stats import zscore

from streamgsp import Graph
from streamgsp.graph import coupling, gradients


def first_gradient(data, parcels, keep=0.2):
    """Ours, and the published one averaged by parcel."""
    folder = data / "graphs/brainspace"
    matrix = np.loadtxt(folder / f"schaefer_{parcels}_mean_connectivity_matrix.csv", delimiter=",")
    published = np.loadtxt(folder / "conte69_32k_fc_gradient0.csv")
    parcel = np.loadtxt(folder / f"schaefer_{parcels}_conte69.csv")
    theirs = [np.nanmean(published[parcel == k + 1]) for k in range(parcels)]
    return gradients.diffusion_map(gradients.affinity(matrix, keep)).maps.T, theirs


def gradient(data, figure):
    """BrainSpace's first gradient"""
    for ax, parcels in zip(figure.subplots(1, 2), (100, 200), strict=True):
        (ours, *_), theirs = first_gradient(data, parcels)
        r = np.corrcoef(ours, theirs)[0, 1]
        ax.plot(theirs, np.sign(r) * ours, ".")
        ax.set(title=f"{parcels} parcels", xlabel="Published", ylabel="Diffusion map")
        tenth = np.abs(np.corrcoef(*first_gradient(data, parcels, 0.1))[-1, :2]).round(3)
        yield f"{parcels} parcels: |r| = {abs(r):.3f}; the first two, from a tenth: {tenth}"


def decoupling(data, figure):
    """The structural-decoupling index"""
    from nigsp.operations import laplacian, metrics, timeseries

    (left, right), indices, worst, found = figure.subplots(1, 2), [], 0, []
    for path in sorted((data / "graphs/sc_bold").glob("*_DTI_CM.mat")):
        counts = loadmat(path)["sc"].astype(float)
        counts = (counts + counts.T) / 2
        bold = zscore(loadmat(str(path).replace("DTI_CM", "BOLD_rsfMRI"))["tc"].T.astype(float))
        graph = Graph(counts, laplacian="normalised")
        modes = coupling.median_split(graph, bold)
        test = coupling.surrogate_test(graph, bold, modes).decoupling
        _, basis = laplacian.decomposition(laplacian.symmetric_normalised_laplacian(counts))
        theirs = metrics.sdi(timeseries.graph_filter(bold.T, basis, modes)[1])
        worst = max(worst, np.abs(test.observed - theirs).max())
        left.plot(theirs, test.observed, ".")
        indices.append(test.observed)
        found.append(int(np.sum(test.p < 0.05)))
    left.set(xlabel="nigsp", ylabel="streamgsp", title="Five people")
    right.bar(range(94), np.mean(indices, axis=0))
    right.set(xlabel="Region", ylabel="log₂(liberal / aligned)", title="Their mean")
    yield f"Largest difference from nigsp: {worst:.1g}"
    yield f"Mean r between people: {np.corrcoef(indices)[np.triu_indices(5, 1)].mean():.2f}"
    yield f"Regions of 94 that differ from the surrogates: {found}"
