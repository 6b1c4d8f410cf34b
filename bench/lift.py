#!/usr/bin/env python3
"""Measures how much of Debian's armhf libraries `lathe lift` makes readable, and checks that the result is right.

libraries  lifts libc.so.6 and libm.so.6, has opt verify them, and counts the functions that stay exact, by reason.
programs   compiles the C benchmarks, lifts each object by itself, compiles that with llc, and compares what they print.
torture    does the same with GCC's torture tests, which check themselves.
"""

import argparse
import os
import re
import resource
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import PROGRAMS, ROOT, Command, cpu_seconds, directive, output_of

import packages
import targets
import torture
from torture import Failure, run

ARM = targets.find("arm")
LIBRARIES = [Path("/usr", ARM.gnu, "lib", name) for name in ("libc.so.6", "libm.so.6")]
COMPILERS: dict[str, Command] = {"gcc": [f"{ARM.gnu}-gcc"], "clang": ["clang-22", f"--target={ARM.triple}"]}
BUILDS = ["gcc,-O2,-mthumb", "gcc,-O0,-marm", "gcc,-Os,-mthumb", "gcc,-O3,-marm,-mfpu=neon,-fPIC",
          "clang,-O2,-mthumb", "clang,-O0,-mthumb", "clang,-Oz,-marm", "clang,-O3,-marm,-fno-pic"]
REASON = re.compile(r"^; Stays exact: (.*), at 0x", re.MULTILINE)
# The tests on which readable IR is known to go wrong. docs/lifting.md describes them.
MISREAD = {"pr70460", "pr92904", "va-arg-22"}


class StaysExact(Failure):
    pass


def measure_libraries(options: argparse.Namespace, scratch: Path) -> bool:
    module = scratch / "library.ll"
    for library in LIBRARIES:
        seconds = cpu_seconds([options.lathe, "lift", library, "-o", module])
        output_of(["opt-22", "-passes=verify", "-disable-output", module])
        text = module.read_text()
        raised, total = map(int, re.findall(r"\d+", text[:text.index("\n")]))
        print(f"{library.name}: {raised} of {total} functions raised, {raised / total:.1%}, in {seconds:.1f} s")
        for reason, count in Counter(REASON.findall(text)).most_common():
            print(f"  {count:5}  {reason}")
    return True


def compile_objects(sources: list[Path], build: str, flags: list[str], folder: Path) -> list[Path]:
    compiler, *build_flags = build.split(",")
    objects = [folder / f"{number}.o" for number in range(len(sources))]
    for source, result in zip(sources, objects):
        run([*COMPILERS[compiler], "-w", *build_flags, *flags, "-c", source, "-o", result], folder)
    return objects


def round_trip(original: Path, options: argparse.Namespace) -> Path:
    module, result = original.with_suffix(".ll"), original.with_suffix(".lifted.o")
    run([options.lathe, "lift", original, "-o", module], original.parent)
    if reasons := REASON.findall(module.read_text()):
        raise StaysExact(reasons[0])
    run(["llc-22", f"-O{options.llc_level}", "-filetype=obj", module, "-o", result], original.parent)
    return result


def link(objects: list[Path]) -> Command:
    """Gives the command that runs them."""
    program = objects[0].with_suffix(".program")
    run([*ARM.linker(), "-no-pie", *objects, "-lm", "-o", program], program.parent)
    return [*ARM.runner(), program]


def check_programs(options: argparse.Namespace, scratch: Path) -> bool:
    def check(job: tuple[Path, str]) -> bool:
        program, build = job
        sources = [program, *map(Path, directive(program, "sources"))]
        objects = compile_objects(sources, build, directive(program, "flags"), Path(tempfile.mkdtemp(dir=scratch)))
        try:
            lifted = [round_trip(each, options) for each in objects]
            problem = "" if output_of(link(lifted)) == output_of(link(objects)) else "it prints something else"
        except (Failure, subprocess.CalledProcessError) as failure:
            problem = str(failure)
        print(f"{program.stem:<10}{build:<34}{f'FAIL: {problem}' if problem else 'prints the same'}", flush=True)
        return not problem

    programs = [path for path in sorted(PROGRAMS.glob("*.c")) if not options.only or path.stem in options.only]
    with ThreadPoolExecutor(options.jobs) as pool:
        return all(list(pool.map(check, [(program, build) for program in programs for build in options.build])))


def check_torture(options: argparse.Namespace, scratch: Path) -> bool:
    sources = torture.find_sources()

    def check(job: tuple[str, str]) -> str:
        name, build = job
        flags = ["-std=gnu89", "-fpermissive", *torture.FLAG_IN_TEST.findall(sources[name].read_text(errors="replace"))]
        with tempfile.TemporaryDirectory(dir=scratch) as path:
            folder = Path(path)
            try:
                [original] = compile_objects([sources[name]], build, flags, folder)
            except Failure:
                return "fail without lifting"
            try:
                run(link([round_trip(original, options)]), folder)
                return "pass"
            except StaysExact as reason:
                print(f"EXACT {name} {build}: {reason}", flush=True)
                return "have a function that stays exact"
            except Failure as failure:
                try:
                    run(link([original]), folder)
                except Failure:
                    return "fail without lifting"
                if name in MISREAD:
                    return "are known to be misread"
                print(f"FAIL {name} {build}: {failure}", flush=True)
                return "FAIL"

    # Each build takes another share of the tests.
    names = [name for name in sources if not options.only or name in options.only]
    every = 1 if options.only else options.every
    jobs = [(name, build) for number, build in enumerate(options.build)
            for name in names[(number + options.start) % every::every]]
    with ThreadPoolExecutor(options.jobs) as pool:
        outcomes = Counter(pool.map(check, jobs))
    print(f"Of {len(jobs)} tests, " + ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common()))
    return outcomes["pass"] > 0 and not outcomes["FAIL"]


def main() -> int:
    parts = {"libraries": measure_libraries, "programs": check_programs, "torture": check_torture}
    parser = argparse.ArgumentParser("./dev bench lift", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--part", action="append", choices=parts, help="all by default")
    parser.add_argument("--lathe", type=lambda path: Path(path).resolve(), default=ROOT / "build" / "lathe")
    parser.add_argument("--build", action="append", metavar="COMPILER,FLAG...", help=f"default: {' '.join(BUILDS)}")
    parser.add_argument("--only", action="append", metavar="NAME", help="a program or a test")
    parser.add_argument("--every", type=torture.positive, default=len(BUILDS), metavar="N",
                        help="each build takes only every Nth test")
    parser.add_argument("--start", type=int, default=0, metavar="N", help="the first build starts with the Nth test")
    parser.add_argument("--llc-level", choices="0123", default="2")
    parser.add_argument("--jobs", type=torture.positive, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    options.build = options.build or BUILDS
    if unknown := [build for build in options.build if build.split(",")[0] not in COMPILERS]:
        parser.error(f"the build '{unknown[0]}' must start with one of: {' '.join(COMPILERS)}")
    packages.install("clang-22", "llvm-22")
    targets.prepare(ARM)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with tempfile.TemporaryDirectory() as scratch:
        return 0 if all([parts[part](options, Path(scratch)) for part in options.part or parts]) else 1


if __name__ == "__main__":
    sys.exit(main())
