#!/usr/bin/env python3
"""Times a whole C++ build with lathe-c++, under each optimiser, beside clang++ -O2.

The project is GoogleTest with GoogleMock and its ten samples, which must pass. The builds take turns, an object at a
time, so that a busy machine slows them alike.
"""

import argparse
import re
import tempfile
from pathlib import Path

from measure import ROOT, code_bytes, cpu_seconds, output_of

import packages

SOURCE = Path("/usr/src/googletest")


def configure(compiler: str | Path, flags: str, folder: Path) -> Path:
    output_of(["cmake", "-G", "Ninja", "-S", SOURCE, "-B", folder, "--log-level=ERROR", "-Wno-dev",
               f"-DCMAKE_CXX_COMPILER={compiler}", f"-DCMAKE_CXX_FLAGS={flags} -w", "-Dgtest_build_samples=ON"])
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lathe", type=Path, default=ROOT / "build/lathe", help="with lathe-c++ beside it")
    lathe = parser.parse_args().lathe.absolute().with_name("lathe-c++")
    packages.install("googletest")
    ways: list[tuple[str | Path, str]] = [("clang++-22", "-O2"), (lathe, "-O2"), (lathe, "-flathe-optimizer")]
    with tempfile.TemporaryDirectory() as scratch:
        folders = [configure(*way, Path(scratch, str(number))) for number, way in enumerate(ways)]
        listing = output_of(["ninja", "-C", folders[0], "-t", "targets", "all"]).decode()
        objects = re.findall(r"^(\S+\.o): ", listing, re.MULTILINE)
        seconds = {folder: 0.0 for folder in folders}
        for target in (*objects, "all"):
            for folder in folders:
                seconds[folder] += cpu_seconds(["ninja", "-C", folder, "-j1", target])

        sizes = {folder: sum(code_bytes(folder / name) for name in objects) for folder in folders}
        print(f"{len(objects)} sources\n{'':28}{'CPU s':>8}{'ratio':>7}{'code KB':>10}{'ratio':>7}")
        for (compiler, flags), folder in zip(ways, folders):
            for number in range(1, 11):
                output_of([folder / f"googletest/sample{number}_unittest"])
            print(f"{f'{Path(compiler).name} {flags}':28}{seconds[folder]:8.1f}"
                  f"{seconds[folder] / seconds[folders[0]]:7.2f}{sizes[folder] / 1024:10.0f}"
                  f"{sizes[folder] / sizes[folders[0]]:7.2f}")


if __name__ == "__main__":
    main()
