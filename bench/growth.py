#!/usr/bin/env python3
"""Measures how compile time and memory grow with ten times the input. Linear is 10, and quadratic 100.

Once a function outgrows the caches, each instruction costs more. So where time grows too much, the instructions that
Lathe executes are counted, and they decide.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

from measure import ROOT, Command, cpu_seconds, peak_kilobytes
from shapes import SHAPES

import targets

MOST_GROWTH = 20
MOST_INSTRUCTION_GROWTH = 13  # What sorting takes.
LEAST_SECONDS = 0.005  # Anything shorter is mostly noise.


def instructions(command: Command, scratch: Path) -> int:
    counts = scratch / "counts"
    subprocess.run(["valgrind", "--tool=cachegrind", "--cache-sim=no", f"--cachegrind-out-file={counts}", *command],
                   check=True, capture_output=True)
    return int(re.findall(r"^summary: (\d+)", counts.read_text(), re.MULTILINE)[0])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help=f"all by default: {', '.join(SHAPES)}")
    parser.add_argument("--lathe", default=ROOT / "build" / "lathe", type=Path)
    parser.add_argument("--level", action="append", choices=("O0", "O2", "O3"), help="all by default")
    parser.add_argument("--target", default=targets.HOST.name)
    parser.add_argument("--size", default=10_000, type=int, help="of the smaller input")
    options = parser.parse_args()
    if unknown := set(options.names) - set(SHAPES):
        parser.error(f"no shape is called {min(unknown)}")
    target = targets.find(options.target)

    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        for name in options.names or SHAPES:
            files = [scratch / "small.ll", scratch / "large.ll"]
            for file, size in zip(files, (options.size, options.size * 10)):
                file.write_text("\n".join(SHAPES[name](size)) + "\n")
            for level in options.level or ("O0", "O2", "O3"):
                commands: list[Command] = [[options.lathe, f"-{level}", f"-mtriple={target.triple}",
                                            *target.back_end_flags, "-j=1", "-filetype=null", file] for file in files]
                small, large = (cpu_seconds(["prlimit", "--cpu=60", *command]) for command in commands)
                small_peak, large_peak = (peak_kilobytes(command, scratch) for command in commands)
                time, memory = large / max(small, LEAST_SECONDS), large_peak / small_peak
                line = (f"{name:<22} -{level} {large * 1e3:7.0f} ms {time:5.1f}x "
                        f"{large_peak / 1024:6.0f} MB {memory:5.1f}x")
                is_linear = memory <= MOST_GROWTH
                if time > MOST_GROWTH:
                    work = instructions(commands[1], scratch) / instructions(commands[0], scratch)
                    is_linear &= work <= MOST_INSTRUCTION_GROWTH
                    line += f"   instructions {work:.1f}x"
                failures += not is_linear
                print(line if is_linear else f"{line}   FAIL", flush=True)
    print(f"{failures} grow too fast")
    return 1 if failures else 0


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"bench: {error}")
