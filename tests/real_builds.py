#!/usr/bin/env python3
"""Configures, builds and tests whole projects with CC=lathe-cc and CXX=lathe-c++.

  zlib        under CMake, as a shared library, and under autoconf and make
  googletest  with its own tests and GoogleMock's
  lathe       this checkout, with its tests. The Lathe built so must give the same bytes as the one that built it.

It takes most of an hour of CPU time, so it is no part of `./dev test`.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.append(str(ROOT / "bench"))

import measure  # noqa: E402
import packages  # noqa: E402

# What zlib's configure script takes from the tree around it.
AUTOCONF_FILES = ("compile", "config-ml.in", "config.guess", "config.sub", "depcomp", "install-sh", "ltmain.sh",
                  "missing", "mkinstalldirs")


@dataclass(frozen=True)
class Builder:
    lathe: Path
    flags: str
    jobs: str
    folder: Path

    def run(self, *command: str | Path, inside: str = ".") -> str:
        compilers = {"CC": str(self.lathe.with_name("lathe-cc")), "CXX": str(self.lathe.with_name("lathe-c++"))}
        result = subprocess.run(command, cwd=self.folder / inside, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                                stderr=subprocess.STDOUT, text=True, errors="replace",
                                env=os.environ | compilers | {"CFLAGS": self.flags, "CXXFLAGS": self.flags})
        if result.returncode != 0:
            sys.exit(f"{result.stdout[-6000:]}\nfailed: {shlex.join(map(str, command))}")
        return result.stdout

    def cmake(self, source: Path, *options: str, targets: tuple[str, ...] = ("all",)) -> Path:
        self.run("cmake", "-G", "Ninja", "-S", source, "-B", "build", *options)
        self.run("ninja", "-C", "build", "-j", self.jobs, "-k", "0", *targets)
        return self.folder / "build"

    def ctest(self) -> str:
        report = self.run("ctest", "--no-tests=error", "--output-on-failure", "-j", self.jobs, inside="build")
        return str(re.findall(r"\d+% tests passed.*", report)[-1])


def build_zlib(builder: Builder, _: argparse.Namespace) -> str:
    for copy in ("cmake", "autoconf"):  # The first moves a header that the second needs.
        (builder.folder / copy).mkdir(exist_ok=True)
    packages.unpack("binutils-source", "binutils/binutils-*.tar.xz", builder.folder / "autoconf",
                    "--no-wildcards-match-slash", *(f"*/{name}" for name in ("zlib", *AUTOCONF_FILES)))
    builder.run("cp", "-r", "autoconf/zlib", "cmake")
    builder.cmake(builder.folder / "cmake/zlib")
    outcome = builder.ctest()

    inside = "autoconf/zlib"
    builder.run("./configure", "--disable-multilib", inside=inside)
    builder.run("make", "-j", builder.jobs, inside=inside)
    builder.run(builder.lathe, "cc", *shlex.split(builder.flags), "-I.", "test/example.c", "libz.a", inside=inside)
    builder.run("./a.out", inside=inside)
    return f"under CMake, {outcome}; under autoconf, its example passes"


def build_googletest(builder: Builder, _: argparse.Namespace) -> str:
    packages.install("googletest")
    # Its release is older than some of clang's warnings, which it makes errors.
    builder.cmake(Path("/usr/src/googletest"), "-Dgtest_build_tests=ON", "-Dgmock_build_tests=ON",
                  f"-DCMAKE_CXX_FLAGS={builder.flags} -w")
    return builder.ctest()


def benchmark_modules(builder: Builder) -> list[Path]:
    """The benchmark's programs, as LLVM's optimiser leaves them and as they reach it."""
    packages.install("duktape-dev", "gcc-12-source", "libeigen3-dev", "libstb-dev", "libxxhash-dev",
                     "nlohmann-json3-dev")
    modules = []
    for source in sorted(measure.PROGRAMS.glob("*.c*")):
        for name, flags in (("optimised", "-O2"), ("raw", "-O2 -Xclang -disable-llvm-passes")):
            modules.append(builder.folder / f"{source.stem}.{name}.bc")
            builder.run("clang-22", "-w", *flags.split(), *measure.directive(source, "flags"), "-c", "-emit-llvm",
                        source, "-o", modules[-1])
    return modules


def build_lathe(builder: Builder, options: argparse.Namespace) -> str:
    build = builder.cmake(ROOT, targets=("all", "unit_tests"))
    modules = [module.resolve() for module in options.modules] or benchmark_modules(builder)
    for module in modules:
        for level in ("-O0", "-O2", "-O3"):
            flags: measure.Command = [level, "-filetype=obj", "-relocation-model=pic", module, "-o", "-"]
            if measure.output_of([builder.lathe, *flags]) != measure.output_of([build / "lathe", *flags]):
                sys.exit(f"{builder.lathe} and {build / 'lathe'} differ on {module} at {level}")
    print(f"lathe: the same bytes for {len(modules)} modules, each at -O0, -O2 and -O3", flush=True)
    return builder.run(sys.executable, ROOT / "tests/tools/run_tests.py", build).splitlines()[-1]


PROJECTS = {"zlib": build_zlib, "googletest": build_googletest, "lathe": build_lathe}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("projects", nargs="*", metavar="PROJECT", help="the default is all")
    parser.add_argument("--lathe", type=Path, default=ROOT / "build/lathe", help="with lathe-cc beside it")
    parser.add_argument("--flags", default="-O2", help="for the compilers, as in --flags=-flathe-optimizer")
    parser.add_argument("--jobs", default=str(len(os.sched_getaffinity(0))))
    parser.add_argument("--keep", type=Path, help="build in this folder, and leave it")
    parser.add_argument("--modules", nargs="+", type=Path, default=[],
                        help="those on which the two Lathes must agree; the default is the benchmark's programs")
    options = parser.parse_args()
    if unknown := set(options.projects) - set(PROJECTS):
        parser.error(f"there is no project '{unknown.pop()}'")
    packages.install("clang-22", "cmake", "make", "ninja-build")
    with tempfile.TemporaryDirectory() as scratch:
        for name in options.projects or PROJECTS:
            folder = Path(options.keep or scratch, name).resolve()
            folder.mkdir(parents=True, exist_ok=True)
            builder = Builder(options.lathe.absolute(), options.flags, options.jobs, folder)
            print(f"{name}: {PROJECTS[name](builder, options)}", flush=True)


if __name__ == "__main__":
    main()
