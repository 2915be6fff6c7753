"""How well sensors are judged and repaired: `repair.py DATA [--only eeg|markers]`."""

import argparse
from pathlib import Path

import repair_eeg
import repair_markers
from tables import table

KINDS = {"eeg": repair_eeg, "markers": repair_markers}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real recordings")
    parser.add_argument("--only", choices=KINDS)
    arguments = parser.parse_args()
    kinds = [kind for name, kind in KINDS.items() if arguments.only in (None, name)]
    rows = [
        [*row, "met" if met else "missed"]
        for kind in kinds
        for *row, met in kind.rows(arguments.data)
    ]
    print(table(["Test", "Target", "Measured", "Verdict"], rows))
    for kind in kinds:
        print(f"\n{kind.details(arguments.data)}")


if __name__ == "__main__":
    main()
