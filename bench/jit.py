#!/usr/bin/env python3
"""Measures what it costs to have Lathe at hand: the JIT's latency against ORC's, and the command's size and start-up.

The latency is the CPU time from the first call that builds a function of 20 instructions to the return of its first
run, in a JIT that has already started. Start-up is the CPU time of the whole process on an empty module.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from measure import ROOT, Command, output_of, race

SOURCES = ROOT / "bench" / "jit"


def build(name: str, flags: Command, scratch: Path) -> Path:
    output_of(["clang-22", "-O2", SOURCES / "harness.c", SOURCES / f"{name}.c", *flags, "-o", scratch / name])
    return scratch / name


def measure_latency(library: Path, functions: int, rounds: int, scratch: Path) -> None:
    llvm = output_of(["llvm-config-22", "--cflags", "--ldflags", "--libs"]).decode().split()
    orc = build("orc", [*llvm], scratch)
    lathe = build("lathe", [f"-I{ROOT / 'include'}", library, "-lstdc++", "-lm"], scratch)
    runs = {"ORC -O0": (orc, "0"), "Lathe -O0": (lathe, "0"), "Lathe -O2": (lathe, "2")}
    laps = [[output_of([*run, str(functions)]).split() for run in runs.values()] for _ in range(rounds)]
    if len({checksum for lap in laps for _, checksum in lap}) != 1:
        sys.exit("bench: the JITs' functions give different results")
    print("A function of 20 instructions, from calls to callable code:")
    for column, name in enumerate(runs):
        microseconds = median(float(lap[column][0]) for lap in laps)
        speedup = median(float(lap[0][0]) / float(lap[column][0]) for lap in laps)
        print(f"  {name:<12}{microseconds:9.1f} us" + (f"   1/{speedup:.1f} of ORC's" if column else ""))


def measure_command(lathe: Path, scratch: Path) -> None:
    stripped, empty = scratch / "stripped", scratch / "empty.ll"
    output_of(["llvm-strip-22", lathe, "-o", stripped])
    targets = output_of([stripped, "--version"]).decode().splitlines()[-1]
    print(f"The stripped command: {stripped.stat().st_size / 1e6:.2f} MB. {targets}")
    empty.write_text("")
    flags: Command = ["-filetype=obj", empty, "-o", "-"]
    seconds, ratio = race([stripped, *flags], [["llc-22", *flags]], 51)
    print(f"Start-up: {seconds * ratio * 1e3:.2f} ms, 1/{1 / ratio:.1f} of llc's {seconds * 1e3:.1f} ms")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--build", default=ROOT / "build", type=Path, help="the folder with lathe and liblathe.a")
    parser.add_argument("--functions", default=1000, type=int, help="how many each JIT compiles in a round")
    parser.add_argument("--rounds", default=7, type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        measure_latency(options.build / "liblathe.a", options.functions, options.rounds, Path(scratch))
        measure_command(options.build / "lathe", Path(scratch))


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"bench: {error}")
