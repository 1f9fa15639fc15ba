"""Writes spectra as an instrument might. Run as a program, it copies Bruker folders slowly."""

import itertools
import sys
import time
from pathlib import Path

ORDERS = list(itertools.permutations(("fid", "acqu", "acqus")))


def bruker_files(spectrum, spot="A1", date="2024-05-06T12:00:00", plate="P1"):
    """For a simulated spectrum, whose axis is even in flight time."""
    step = (spectrum.mz[-1] ** 0.5 - spectrum.mz[0] ** 0.5) / (len(spectrum.mz) - 1)
    settings = {
        "TD": len(spectrum.mz), "DELAY": 1000 * spectrum.mz[0] ** 0.5, "DW": 1000 * step, "BYTORDA": 0,
        "ML1": 1e6, "ML2": 0, "ML3": 0, "AQ_DATE": f"<{date}>", "TgIDS": f"<{plate}>", "PATCHNO": f"<{spot}>",
    }  # fmt: skip
    lines = ["##TITLE= Simulated", *(f"##${key}= {value}" for key, value in settings.items()), "##END=", ""]
    acqu = "\r\n".join(lines).encode()
    return {"fid": spectrum.intensity.astype("<i4").tobytes(), "acqu": acqu, "acqus": acqu}


def write_bruker(folder, spectrum, **settings):
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in bruker_files(spectrum, **settings).items():
        (folder / name).write_bytes(content)
    return folder


def text_of(spectrum):
    points = zip(spectrum.mz, spectrum.intensity, strict=True)
    return ("mz,intensity\n" + "".join(f"{mz:.3f},{value:.0f}\n" for mz, value in points)).encode()


def copy_slowly(source, target, pause):
    """All spots side by side, each in an order of its own. Every second fid is preallocated."""
    spots = sorted(path.parent for path in source.rglob("fid"))
    for turn, third in itertools.product(range(3), range(3)):
        for number, spot in enumerate(spots):
            name = ORDERS[number // 2 % len(ORDERS)][turn]
            content, path = (spot / name).read_bytes(), target / spot.relative_to(source) / name
            if not third:
                path.parent.mkdir(parents=True, exist_ok=True)
                path.write_bytes(bytes(len(content) if name == "fid" and number % 2 else 0))
            first, last = (len(content) * cut // 100 for cut in ((0, 50), (50, 99), (99, 100))[third])
            with path.open("rb+") as file:
                file.seek(first)
                file.write(content[first:last])
        time.sleep(pause)


if __name__ == "__main__":
    copy_slowly(Path(sys.argv[1]), Path(sys.argv[2]), float(sys.argv[3]))
