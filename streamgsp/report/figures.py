"""The pictures of a report, each as a PNG in a data URL."""

from base64 import b64encode
from collections.abc import Callable
from functools import wraps
from io import BytesIO
from typing import Any

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter

from streamgsp.arrays import Floats
from streamgsp.graph.fourier import with_positive_peaks
from streamgsp.graph.plots import draw_graph
from streamgsp.layout.head import from_above
from streamgsp.report.summary import ANESTHESIA, Summary

BLUE, PINK, BROWN = "#0a6cb0", "#a8457f", "#a65e00"
MOST_COLUMNS = 900
STYLE = {
    "text.parse_math": False,  # labels come from strangers
    "font.size": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "legend.frameon": False,
}
MARGINS = {"left": 0.085, "right": 0.9, "top": 0.96, "hspace": 0.12, "wspace": 0.2}

type Drawing = Callable[[Figure, Summary], None]


def picture(height: float) -> Callable[[Drawing], Callable[[Summary], str]]:
    def wrap(draw: Drawing) -> Callable[[Summary], str]:
        @wraps(draw)
        def as_url(summary: Summary) -> str:
            with rc_context(STYLE), np.errstate(divide="ignore"):  # type: ignore[arg-type]
                figure, png = Figure((10, height), 110), BytesIO()
                figure.subplots_adjust(bottom=0.5 / height, **MARGINS)
                draw(figure, summary)
                figure.savefig(png, metadata={"Software": None})
            return f"data:image/png;base64,{b64encode(png.getvalue()).decode()}"

        return as_url

    return wrap


def _over_time(
    ax: Axes, times: Floats, step: float, rows: Floats, edges: Floats, unit: str, **style: Any
) -> None:
    """Rows of `step` seconds. A gap stays empty, and many rows to a pixel give their mean."""
    span = max(np.ptp(times), step)
    widest = np.diff(times).max(initial=step).clip(step, 2 * step)  # jitter is no gap
    columns = min(MOST_COLUMNS, int(span / widest / 1.05) + 1)
    places = np.minimum((times - times.min()) / span * columns, columns - 1).astype(int)
    sums, counts = np.zeros((2, columns, rows.shape[1]))
    np.add.at(sums, places, np.where(np.isfinite(rows), rows, 0))
    np.add.at(counts, places, np.isfinite(rows))
    means = np.ma.masked_where(counts == 0, sums / counts.clip(1)).T
    across = np.linspace(times.min() - step / 2, times.min() + span + step / 2, columns + 1)
    mesh = ax.pcolormesh(across, edges, means, **style)
    ax.figure.colorbar(mesh, ax.inset_axes((1.012, 0, 0.012, 1)), label=unit)


def _line(ax: Axes, times: Floats, values: Floats, **style: Any) -> None:
    gaps = np.flatnonzero(np.abs(np.diff(times)) > 2) + 1
    ax.plot(np.insert(times, gaps, np.nan), np.insert(values, gaps, np.nan), lw=1.2, **style)


@picture(4)
def repairs(figure: Figure, summary: Summary) -> None:
    ax, steps, sensors = figure.subplots(), summary.steps(), summary.stream.sensors
    worst = np.argsort(summary.statuses[0], stable=True)[:32]
    worst = np.sort(worst[summary.statuses[0, worst] < summary.samples])
    figure.set_figheight(height := max(2, 1.3 + 0.11 * len(worst)))
    figure.subplots_adjust(bottom=0.5 / height)
    shares, edges = 100 * steps["unmeasured"][:, worst], np.arange(-0.5, len(worst), dtype=float)
    _over_time(
        ax,
        steps["time"],
        summary.step_s,
        shares,
        edges,
        "Not measured, %",
        cmap="YlOrBr",
        clim=(0, 100),
    )
    ax.set_yticks(range(len(worst)), [_short(sensors[i]) for i in worst], size=7)
    ax.set(xlabel="Seconds", ylim=edges[[-1, 0]])


def _short(label: str) -> str:
    return label if len(label) <= 13 else f"{label[:5]}…{label[-7:]}"


def flat_places(summary: Summary) -> Floats:
    """Electrodes from above, and markers in the plane of their widest spread.

    Sensors without a place stand on a ring around the others.
    """
    placed = np.isfinite(summary.places).all(axis=1)
    places, points = np.zeros((len(placed), 2)), summary.places[placed]
    if summary.stream.kind == "eeg":
        places[placed] = from_above(points)
    elif placed.any():
        points = points - points.mean(axis=0)
        places[placed] = points @ with_positive_peaks(np.linalg.eigh(points.T @ points)[1][:, 1:])
    angles = np.linspace(0, 2 * np.pi, np.sum(~placed), endpoint=False)
    radius = 1.2 * np.hypot(*places.T).max() or 1
    places[~placed] = radius * np.c_[np.cos(angles), np.sin(angles)]
    return places


@picture(4.2)
def graph(figure: Figure, summary: Summary) -> None:
    left, right = figure.subplots(1, 2, gridspec_kw={"wspace": 0.35})
    labels = tuple(map(_short, summary.stream.sensors))
    draw_graph(summary.graph.weights, labels, None, flat_places(summary), left)
    mesh = right.imshow(summary.graph.weights, cmap="Blues", vmin=0)
    figure.colorbar(mesh, right.inset_axes((1.03, 0, 0.03, 1)), label="Weight")
    right.set(xlabel="Sensor", ylabel="Sensor")
    right.locator_params(integer=True)


@picture(4)
def graph_spectrum(figure: Figure, summary: Summary) -> None:
    above, below = figure.subplots(2, sharex=True, height_ratios=(2, 1))
    steps, unit = summary.steps(), "µV²" if summary.stream.kind == "eeg" else "(mm/s)²"
    decibels = 10 * np.log10(steps["power"])
    edges = np.arange(decibels.shape[1] + 1) - 0.5
    limits = np.percentile(np.append(decibels[np.isfinite(decibels)], 0), [2, 99.5])
    limits[0] = max(limits[0], limits[1] - 60)  # an empty mode holds only rounding
    _over_time(
        above, steps["time"], summary.step_s, decibels, edges, f"dB re 1 {unit}", clim=limits
    )
    above.set(ylabel="Mode")
    _line(below, steps["time"], steps["smoothness"], color=BLUE)
    below.set(xlabel="Seconds", ylabel=f"xᵀLx, {unit}", ylim=(0, None))
    below.yaxis.set_major_formatter(EngFormatter(sep=""))


@picture(2.8)
def spectra(figure: Figure, summary: Summary) -> None:
    ax, (hz, power) = figure.subplots(), summary.spectra()
    shown = (hz > 0) & (hz <= 1.25 * (summary.config.eeg.band or (0, np.inf))[1])
    decibels = np.ma.masked_invalid(10 * np.log10(power[shown]))
    ax.plot(hz[shown], decibels, color="0.75", lw=0.5)
    ax.plot(hz[shown], np.ma.median(decibels, axis=1), color=BLUE, lw=2, label="Median")
    ax.set(xlabel="Frequency, Hz", ylabel="dB re 1 µV²/Hz", xlim=(0, None))
    ax.legend()


@picture(5)
def anesthesia(figure: Figure, summary: Summary) -> None:
    array, ratio, entropy = figure.subplots(3, sharex=True, height_ratios=(3, 1, 1))
    rows, hz = np.array(summary.anesthesia), summary.anesthesia_hz
    values = dict(zip(ANESTHESIA, rows.T, strict=False))
    times, decibels = values["time"], 10 * np.log10(rows[:, len(ANESTHESIA) :])
    edges = np.append(hz, 2 * hz[-1] - hz[-2]) - (hz[1] - hz[0]) / 2
    _over_time(array, times, 1, decibels, edges, "dB re 1 µV²/Hz", clim=(-15, 25))
    _line(array, times, values["spectral_edge"], color="white")
    array.set(ylabel="Frequency, Hz")
    _line(ratio, times, values["suppression_ratio"], color=PINK)
    ratio.set(ylabel="Suppression, %", ylim=(-3, 100))
    _line(entropy, times, values["entropy"], color=BLUE)
    entropy.set(xlabel="Seconds", ylabel="Entropy", ylim=(0, 1))


@picture(2.8)
def learning_curve(figure: Figure, summary: Summary) -> None:
    assert summary.protocol
    ax, results = figure.subplots(), summary.protocol["results"]
    numbered = [(i, r) for i, r in enumerate(results, 1) if r["phase"] != "rest"]
    for phase, style, colour in (
        ("baseline", "s", "0.3"),
        ("training", "o-", BLUE),
        ("transfer", "D", BROWN),
    ):
        if points := [(i, r["mean"]) for i, r in numbered if r["phase"] == phase]:
            ax.plot(*np.array(points, float).T, style, color=colour, label=phase.title())
    thresholds = [(i, r["threshold"]) for i, r in numbered if r["phase"] == "training"]
    ax.plot(*np.array(thresholds, float).reshape(-1, 2).T, "_", ms=18, c=PINK, label="Threshold")
    ax.set(xlabel="Row of the table", ylabel="Mean of the feature")
    ax.locator_params("x", integer=True)
    ax.legend(ncols=4)
