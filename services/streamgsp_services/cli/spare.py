"""`streamgsp spare`."""

from pathlib import Path
from typing import Annotated

from typer import Option

from streamgsp.errors import InputError
from streamgsp_services.cli.options import Content, Rate, Settings, Unit, Variable, load_config
from streamgsp_services.logs import printable

SHARES = (1 / 4, 3 / 8, 1 / 2, 5 / 8, 3 / 4, 7 / 8)


def spare(
    file: Path,
    keep: Annotated[list[int] | None, Option(min=1, help="How many. May be repeated.")] = None,
    config: Settings = None,
    rate: Rate = None,
    unit: Unit = None,
    kind: Content = None,
    variable: Variable = None,
) -> None:
    """Tell which electrodes or markers can be spared, and at what error."""
    from streamgsp.io.files import Hints
    from streamgsp.offline import open_sources
    from streamgsp.offline.sparing import choices

    [source, *_], _ = open_sources(file, load_config(config), Hints(rate, unit, kind, variable))
    sensors = source.stream.sensors
    counts = sorted(set(keep or (max(1, int(share * len(sensors))) for share in SHARES)))
    if counts[-1] >= len(sensors):
        raise InputError(f"{file} has {len(sensors)} sensors. To spare one, keep fewer.")
    unit = "µV" if source.stream.kind == "eeg" else "mm/s"
    for sampling, spared, error, share in choices(source, counts):
        print(
            f"Keeping {len(sampling.sensors)} of {len(sensors)}: error {error:.3g} {unit}, "
            f"{share:.0%} of the spared signals; noise gain {sampling.noise_gain:.1f}"
        )
        print("  keep: ", printable(", ".join(sensors[i] for i in sorted(sampling.sensors))))
        print("  spare:", printable(", ".join(spared)))
