"""What a baseline tells of one person: their filters, their thresholds and their artefacts."""

from typing import Any

import numpy as np

from streamgsp.arrays import Flags, Floats
from streamgsp.feedback import artefacts
from streamgsp.feedback.design import Path
from streamgsp.feedback.envelope import SHORTEST_BASELINE_S
from streamgsp.feedback.features import Recipe, build, columns_read, designed
from streamgsp.feedback.reward import GUARD_S

LEAST_CLEAN = 0.4
BEFORE_S = 0.1
"""An artefact begins this long before its sign passes the limit."""


def scale(values: Floats, rule: dict[str, Any]) -> Floats:
    """The threshold, and the standard deviation with the sign of the rewarded direction.

    A rule has a `sign`, and a `z` or a `percentile` that counts in that direction.
    """
    values, sign = rule["sign"] * values, rule["sign"]
    spread = max(values.std(), 1e-12)
    if rule["z"] is None:
        return sign * np.array([np.percentile(values, rule["percentile"]), spread])
    return sign * np.array([values.mean() + rule["z"] * spread, spread])


def calibrate(
    rows: Floats, signs: Floats, recipes: dict[str, Recipe], path: dict[str, Any]
) -> dict[str, Any]:
    """From a baseline's rows, which are NaN where not measured. Or the `reason` why not."""
    source = Path(**path)
    seconds = len(rows) / source.rate
    if seconds < SHORTEST_BASELINE_S - 0.1:
        return {
            "reason": f"The baseline lasted {seconds:.1f} s. It needs {SHORTEST_BASELINE_S:g} s."
        }
    rows = rows.astype(float)
    limits = artefacts.limits(signs) if signs.shape[1] else np.zeros(0)
    spoilers = {"an unmeasured electrode": np.isnan(rows[:, columns_read(recipes["real"])]).any(1)}
    if signs.shape[1]:
        over = signs > limits
        spoilers |= {"blinks or movement": over[:, 0], "muscle activity": over[:, 1:].any(axis=1)}
    spoilers = {name: _widened(spoiled, source.rate) for name, spoiled in spoilers.items()}
    clean = ~np.any(list(spoilers.values()), axis=0)
    if clean.mean() < LEAST_CLEAN:
        worst = max(spoilers, key=lambda name: spoilers[name].sum())
        return {
            "reason": f"Only {clean.mean():.0%} of the baseline is clean, mostly because of "
            f"{worst}. It needs {LEAST_CLEAN:.0%}."
        }
    settled = clean & (np.arange(len(rows)) >= source.rate)
    fitted, scales, means = {}, [], []
    for name, recipe in recipes.items():
        fitted[name] = designed(recipe, source, rows, clean)
        values = build(fitted[name], source.rate)(rows)[settled]
        values = values[np.isfinite(values)]
        if not len(values) or not np.ptp(values):
            return {"reason": "The feature did not vary in the baseline. Check its sensors."}
        scales.append(scale(values, recipe["rule"]))
        means.append(float(values.mean()))
    return {
        "recipes": fitted,
        "scales": np.array(scales),
        "limits": limits,
        "baseline": {"clean": float(clean.mean()), "mean": means[0]},
    }


def _widened(spoiled: Flags, rate: float) -> Flags:
    before, after = round(BEFORE_S * rate), round(GUARD_S * rate)
    return np.convolve(spoiled, np.ones(before + after + 1))[before : before + len(spoiled)] > 0
