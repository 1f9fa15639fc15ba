"""The marker table of `sepsis_lps` beside the markers that its authors published."""

import numpy as np
import pandas as pd

import msdesk
from benchmarks.harness import DATA, print_table, unpacked
from msdesk.arrays import Floats, Mask

TOLERANCE = 0.002
"""About one peak width."""
SHOWN = 10


def has_match(masses: Floats, peaks: Floats) -> Mask:
    return np.abs(masses[:, None] / peaks - 1).min(axis=1) <= TOLERANCE


def main() -> None:
    published = pd.read_csv(DATA / "cohorts" / "sepsis_lps" / "published_markers.csv")
    masses = published["PM.peak"].to_numpy()
    with unpacked("sepsis_lps") as paths:
        ours = msdesk.run_study(*paths, selectors="svm-rfe", classifiers=[]).markers
    rows = []
    for mass, group in zip(masses[:SHOWN], published["Group.expressed"], strict=False):
        rank = int(np.abs(ours["mz"] - mass).argmin())
        near = ours.iloc[rank]
        found = (near["higher_in"], f"{near['adjusted_p']:.1g}", rank + 1)
        rows.append((mass, group, f"{near['mz']:.0f}", f"{1e6 * (near['mz'] / mass - 1):+.0f}", *found))
    print_table(
        ["Published m/z", "Higher in", "Our nearest", "ppm", "Higher in", "Adjusted p", "Our rank"], rows
    )
    print()
    # Chance: the same list moved by up to 5%, but by more than the tolerance.
    moved = np.outer(1 + np.r_[-0.05:-0.005:100j, 0.005:0.05:100j], masses).ravel()
    sets = {
        "Any peak": ours,
        "Adjusted p < 0.05": ours[ours["adjusted_p"] < 0.05],
        "Our first 25": ours.head(25),
    }
    rows = [
        (name, len(some), has_match(masses, mz).sum(), f"{len(masses) * has_match(moved, mz).mean():.1f}")
        for name, some in sets.items()
        for mz in [some["mz"].to_numpy()]
    ]
    print_table(["Ours", "Peaks", f"Of {len(masses)} published, within 0.2%", "By chance"], rows)


if __name__ == "__main__":
    main()
