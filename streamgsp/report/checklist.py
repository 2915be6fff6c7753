"""The items of the CRED-nf checklist that software can supply, as sentences.

See Ros et al., "Consensus on the reporting and experimental design of clinical and
cognitive-behavioural neurofeedback studies (CRED-nf checklist)".
"""

from statistics import median
from typing import Any

from streamgsp.config.feedback import FeedbackConfig
from streamgsp.feedback import allocate
from streamgsp.feedback.reward import GUARD_S, MUSCLE_GUARDS
from streamgsp.pipeline.journal import Entry
from streamgsp.report.summary import Summary

HIDDEN = "Hidden, since the run is blinded."

type Values = dict[str, Any]


def checklist(summary: Summary, about: Values, journal: list[Entry]) -> dict[str, dict[str, str]]:
    """By domain and item. `about` and `journal` are a recording's, and otherwise empty."""
    config, protocol, stream = summary.config.feedback, summary.protocol, summary.stream
    assert config
    assert protocol
    calibration = protocol["calibration"] or {}
    versions = ", ".join(" ".join(pair) for pair in about.get("versions", {}).items())
    return {
        "Control groups": _controls(config, protocol),
        "Control measures": {"Artefacts": _artefacts(config, stream.kind)},
        "Feedback specification": {
            "Feature": _feature(config, calibration),
            "Reinforcement": _schedule(config),
            "Modality": "A value from 0 to 1, a reward and a validity for each sample, on ZeroMQ "
            f"and WebSockets{', LSL' * config.lsl}{', OSC' * bool(config.osc)}.",
            "Filter delay": f"{1000 * calibration['filter_delay']:.0f} ms by design, smoothing "
            "included."
            if calibration
            else "No baseline was completed.",
            "Transport delay": _transport([e for e in journal if e["stream"] == stream.name]),
            "Hardware": f"The stream {stream.name}: {len(stream.sensors)} sensors at "
            f"{stream.rate:g} Hz.",
            "Software": versions or "This release of streamgsp, on a file.",
        },
        "Brain outcomes": _outcomes(protocol),
        "Data storage": {
            "Recording": "It holds the raw samples, the configuration and the journal, from "
            "which this report was computed."
            if about
            else "The protocol was run on a file, so nobody saw this feedback."
        },
    }


def _controls(config: FeedbackConfig, protocol: Values) -> dict[str, str]:
    control, number = config.control, protocol["number"]
    arms = {
        "real": "real feedback",
        "sham": "sham from {:g} to {:g} Hz".format(*control.sham_band or (0, 0)),
        "yoked": "yoked to another recording",
    }
    design = "; ".join(arms[arm] for arm in dict.fromkeys(control.arms))
    if control.is_allocated:
        design += f". Allocated in seeded, permuted blocks of {2 * len(control.arms)}"
    arm = arms[allocate(control.arms, control.seed or 0, number or 1)]
    arm = f"Number {number}: {arm}." if number else f"{arm[0].upper()}{arm[1:]}."
    if control.is_allocated and not number:
        arm = "None: the protocol never started."
    return {
        "Arms": f"{design[0].upper()}{design[1:]}.",
        "This run": HIDDEN if protocol["blind"] else arm,
    }


def _artefacts(config: FeedbackConfig, kind: str) -> str:
    if kind == "markers":
        return f"No reward while a marker is not measured, and for {GUARD_S:g} s after."
    inhibits = "".join(
        " Inhibit: {:g} to {:g} Hz above percentile {:g}.".format(*rule.band, rule.percentile)
        for rule in config.inhibit
    )
    return (
        f"No reward during a blink or while a training electrode is not measured, and for "
        f"{GUARD_S:g} s after; nor during muscle activity, and for {GUARD_S * MUSCLE_GUARDS:g} s "
        f"after. Such time is left out of all means.{inhibits}"
    )


def _feature(config: FeedbackConfig, calibration: Values) -> str:
    keys = config.feature.model_dump(mode="json", exclude={"kind"}, exclude_none=True)
    keys |= {"band": calibration["band"]} if calibration.get("band") else {}
    if "function" in keys:
        keys["function"] = keys["function"].replace("\\", "/").rpartition("/")[2]
    settings = "".join(f"; {key} {_plain(value)}" for key, value in keys.items())
    return f"{config.feature.kind.capitalize()}, trained {config.direction}{settings}."


def _plain(value: Any) -> str:
    if isinstance(value, list):
        return (", " if isinstance(value[0], str) else " to ").join(map(_plain, value))
    return f"{value:.3g}" if isinstance(value, float) else str(value)


def _schedule(config: FeedbackConfig) -> str:
    rule = config.rule
    level = f"percentile {rule['percentile']:g}" if rule["z"] is None else f"z = {rule['z']:g}"
    update = ", and then of each training block for the next" * config.threshold.update
    hold = f" for {config.hold:g} s" * bool(config.hold)
    return (
        f"Reward while the feature stays past {level} of the baseline{update}{hold and ','}{hold}."
    )


def _transport(journal: list[Entry]) -> str:
    if not (delays := [entry for entry in journal if entry["entry"] == "delay"]):
        return "Not measured: that takes 10 s of a live run."
    usual, worst = (1000 * median(entry[key] for entry in delays) for key in ("p50", "p99"))
    if usual < 0:
        return "Not measured: the stamps lay in the future, as those of a fast replay do."
    return (
        f"{usual:.1f} ms, and {worst:.1f} ms at the 99th percentile, from a sample's stamp to "
        "the sending of its feedback. The amplifier's and the display's delays come on top."
    )


def _outcomes(protocol: Values) -> dict[str, str]:
    if protocol["blind"]:
        return {"Reward delivered": HIDDEN, "Regulation": HIDDEN}
    blocks = [r for r in protocol["results"] if r["phase"] == "training"]
    seconds = sum(r["seconds"] for r in blocks)
    rewarded = sum(r["seconds"] * r["reward"] for r in blocks)
    means = [r["mean"] for r in blocks if r["mean"] is not None]
    return {
        "Reward delivered": f"{rewarded:.0f} s in {seconds:.0f} s of completed training blocks.",
        "Regulation": f"The feature's mean was {means[0]:.3g} in the first training block and "
        f"{means[-1]:.3g} in the last. It is the trained feature's in every arm."
        if means
        else "No training block with clean signal was completed.",
    }
