"""Fills the report's template."""

from collections.abc import Sequence
from importlib.metadata import version
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined

from streamgsp.pipeline.journal import Entry
from streamgsp.report import figures
from streamgsp.report.checklist import checklist
from streamgsp.report.summary import MOST_EVENTS, Summary
from streamgsp.stages.context import Message

_ENVELOPE = ("stream", "topic", "index", "time", "model", "event")


def render(
    title: str,
    summaries: Sequence[Summary],
    *,
    events: Sequence[tuple[float, str]] = (),
    notes: Sequence[str] = (),
    about: dict[str, Any] | None = None,
    journal: Sequence[Entry] = (),
) -> str:
    """`events` are the recording's own, on its clock. `about` and `journal` are the service's."""
    environment = Environment(
        loader=PackageLoader("streamgsp.report", ""), autoescape=True, undefined=StrictUndefined
    )
    environment.filters |= {"number": _number, "percent": _percent, "fields": _fields}
    return environment.get_template("template.html").render(
        title=title,
        summaries=summaries,
        events=events,
        notes=notes,
        about=about or {},
        version=version("streamgsp"),
        most_events=MOST_EVENTS,
        figures=figures,
        sensors=_sensors,
        checklist=lambda summary: checklist(summary, about or {}, list(journal)),
    )


def _sensors(summary: Summary) -> list[tuple[str, list[float], str]]:
    """Those that were not always measured, worst first: their shares of each status, and why."""
    rows = []
    for i in summary.statuses[0].argsort(stable=True):
        sensor, counts = summary.stream.sensors[i], summary.statuses[:, i]
        if counts[0] < summary.samples:
            found = [(why, n) for (who, why), n in summary.reasons.most_common() if who == sensor]
            reasons = ", ".join(f"{why} × {n}" if n > 1 else why for why, n in found)
            rows.append((sensor, (counts / summary.samples).tolist(), reasons))
    return rows


def _number(value: float | None) -> str:
    return "–" if value is None or value != value else f"{value:.4g}"


def _percent(share: float | None) -> str:
    """A little is never shown as none, nor nearly all as all."""
    if share is None:
        return "–"
    return "< 0.1" if 0 < share < 0.001 else "> 99.9" if 0.999 < share < 1 else f"{100 * share:.1f}"


def _fields(event: Message) -> str:
    shown = ((key, value) for key, value in event.items() if key not in _ENVELOPE)
    return ", ".join(
        ("begins" if value else "ends")
        if key == "active"
        else f"{key} {_number(value) if isinstance(value, float) else value}"
        for key, value in shown
        if value is not None
    )
