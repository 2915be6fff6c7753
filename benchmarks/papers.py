"""Reproduces the papers' results, with figures: `papers.py DATA --out DIR`."""

import argparse
from importlib.util import find_spec
from pathlib import Path

from matplotlib.figure import Figure

from reproduce import brains, classification, networks, sensors

PARTS = (
    sensors.brittany,
    sensors.motion,
    sensors.heartbeat,
    brains.gradient,
    brains.decoupling,
    classification.eyes,
    networks.mixing,
    networks.connectomes,
    networks.limbs,
    networks.propofol,
    classification.development,
)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real recordings")
    parser.add_argument("--out", type=Path, default=Path("figures"))
    parser.add_argument("--only", nargs="+", choices=[part.__name__ for part in PARTS])
    options = parser.parse_args()
    options.out.mkdir(exist_ok=True)
    for part in PARTS:
        if options.only and part.__name__ not in options.only:
            continue
        print(f"\n## {part.__doc__}\n")
        if part is classification.development and not find_spec("torch_geometric"):
            print("Left out: it needs the extra `train`.")
            continue
        figure = Figure((10, 3.2), 90, layout="constrained")
        print(*part(options.data, figure), sep="\n", flush=True)
        if figure.axes:
            figure.savefig(options.out / f"{part.__name__}.png", metadata={"Software": None})


if __name__ == "__main__":
    main()
