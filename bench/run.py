#!/usr/bin/env python3
"""Measures Lathe against llc on real programs: compile time, compiler memory, run time and code size.

The programs in bench/programs are drivers for libraries that come from Debian's packages. Their IR is made once, by
clang or rustc at the level being measured, and cached outside the checkout. -O3 gets IR that nothing has optimised,
and is measured against `opt -O2` followed by `llc -O2`. Code for another target runs under qemu, so its run time
says little. The last column is Lathe's time on the same module as text, over its time on bitcode.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from dataclasses import astuple, dataclass
from hashlib import sha1
from pathlib import Path
from statistics import geometric_mean

import chart
from measure import CACHE, PROGRAMS, ROOT, Command, code_bytes, directive, output_of, peak_kilobytes, race

import targets

CLANG_FLAGS = {"O0": ["-O0"], "O2": ["-O2"], "O3": ["-O2", "-Xclang", "-disable-llvm-passes"]}
RUSTC_FLAGS = {"O0": ["-Copt-level=0"], "O2": ["-Copt-level=2"], "O3": ["-Copt-level=2", "-Cno-prepopulate-passes"]}
PEERS = {"O0": "llc -O0", "O2": "llc -O2", "O3": "opt + llc -O2"}


@dataclass(frozen=True)
class Figures:
    peer_compile_seconds: float
    peer_run_seconds: float  # Of one round.
    speedup: float  # The peer's compile time over Lathe's.
    memory: float  # These three are Lathe's over the peer's.
    runtime: float
    size: float
    text: float

    def __str__(self) -> str:
        peer = self.peer_compile_seconds * 1e3
        return (f"{peer:7.0f} {peer / self.speedup:9.1f} {self.speedup:8.1f}x {self.memory:7.3f} {self.runtime:9.3f} "
                f"{self.size:6.3f} {self.text:6.2f}")


def bitcode(program: Path, target: targets.Target, level: str, debug: bool, scratch: Path) -> Path:
    digest = sha1(program.read_bytes() + (PROGRAMS / "workload.h").read_bytes()).hexdigest()[:8]
    cached = CACHE / f"{program.stem}-{target.name}-{level}{'-g' if debug else ''}-{digest}.bc"
    if cached.exists():
        return cached
    flags = [*directive(program, "flags"), *(["-g"] if debug else [])]
    module = scratch / "module.bc"
    if program.suffix == ".rs":
        output_of(["rustc", "--edition=2021", "--crate-name=program", "-Clto=fat", "-Ccodegen-units=1", *flags,
                   *RUSTC_FLAGS[level], "--out-dir", scratch, "--emit=llvm-bc,link", program])
        output_of(["opt-22", *([] if debug else ["-strip-debug"]), scratch / "program.bc", "-o", module])
    else:
        parts = []
        for index, unit in enumerate([str(program), *directive(program, "sources")]):
            parts.append(scratch / f"{index}.bc")
            # Whether to fuse a multiply and an add is each back end's choice, and the outputs must be equal.
            output_of(["clang-22", f"--target={target.triple}", *target.clang_flags, *CLANG_FLAGS[level],
                       "-ffp-contract=off", "-w", "-c", "-emit-llvm", *flags, unit, "-o", parts[-1]])
        output_of(["llvm-link-22", *parts, "-o", module])
    CACHE.mkdir(parents=True, exist_ok=True)
    return Path(shutil.move(module, cached))


def measure(program: Path, level: str, options: argparse.Namespace, scratch: Path) -> Figures:
    target = targets.find(options.target)
    module = bitcode(program, target, level, options.debug, scratch)
    objects = [scratch / "lathe.o", scratch / "llc.o"]
    flags = ["-filetype=obj", "-relocation-model=pic"]
    ours: Command = [options.lathe, f"-{level}", *flags, module, "-o", objects[0]]
    theirs: list[Command] = [["llc-22", f"-{level}", *flags, module, "-o", objects[1]]]
    if level == "O3":
        optimised = scratch / "optimised.bc"
        theirs = [["opt-22", "-O2", module, "-o", optimised], ["llc-22", "-O2", *flags, optimised, "-o", objects[1]]]
    llc_seconds, compile_ratio = race(ours, theirs, 3)
    output_of(["llvm-dis-22", module, "-o", scratch / "module.ll"])
    _, text_ratio = race([scratch / "module.ll" if word == module else word for word in ours], [ours], 5)

    for out in objects:
        for command in target.link_commands([out], out.with_suffix("")):
            output_of(command)
    is_slow = level == "O0" or target != targets.HOST
    rounds, pairs = (1, 5) if is_slow else (3, 15)
    runs: list[Command] = [[*target.runner(), out.with_suffix(""), str(rounds)] for out in objects]
    if output_of(runs[0]) != output_of(runs[1]):
        sys.exit(f"{program.stem} -{level}: Lathe's code and llc's print different things")
    run_seconds, run_ratio = race(runs[0], [runs[1]], pairs)

    figures = Figures(llc_seconds, run_seconds / rounds, 1 / compile_ratio,
                      peak_kilobytes(ours, scratch) / max(peak_kilobytes(step, scratch) for step in theirs),
                      run_ratio, code_bytes(objects[0]) / code_bytes(objects[1]), text_ratio)
    print(f"{program.stem:<15} {figures}", flush=True)
    return figures


def draw(means: dict[str, Figures], path: Path) -> None:
    ours = [chart.Point(f"Lathe -{level}", mean.peer_compile_seconds / mean.speedup,
                        mean.peer_run_seconds * mean.runtime) for level, mean in means.items()]
    theirs = [chart.Point(PEERS[level], mean.peer_compile_seconds, mean.peer_run_seconds)
              for level, mean in means.items()]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(chart.draw([chart.Series("#c2410c", ours), chart.Series("#1d4ed8", theirs)]), encoding="utf-8")
    print(f"The picture is in {path}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("names", nargs="*", help="the programs to measure; all by default")
    parser.add_argument("--lathe", default=ROOT / "build" / "lathe", type=Path)
    parser.add_argument("--level", action="append", choices=list(CLANG_FLAGS), help="all by default")
    parser.add_argument("--target", default=targets.HOST.name, help="a Linux target; Rust is for x86_64 only")
    parser.add_argument("--debug", action="store_true", help="the front end gets -g")
    parser.add_argument("--picture", default=ROOT / "build" / "performance.svg", type=Path,
                        help="where to draw compile time against run time")
    options = parser.parse_args()

    targets.prepare(targets.find(options.target))
    suffixes = [".c", ".cpp", *([".rs"] if options.target == targets.HOST.name else [])]
    programs = {path.stem: path for path in sorted(PROGRAMS.iterdir()) if path.suffix in suffixes}
    if unknown := set(options.names) - set(programs):
        parser.error(f"no program is called {min(unknown)}; there are {', '.join(programs)}")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})  # Children inherit the one core.
    means = {}
    for level in options.level or CLANG_FLAGS:
        print(f"-{level:<14}  llc ms  Lathe ms  speed-up  memory  run time   size   text")
        with tempfile.TemporaryDirectory() as scratch:
            rows = [measure(programs[name], level, options, Path(scratch)) for name in options.names or programs]
        means[level] = Figures(*map(geometric_mean, zip(*map(astuple, rows))))
        print(f"{'geometric mean':<15} {means[level]}\n")
    draw(means, options.picture)


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"bench: {error}")
