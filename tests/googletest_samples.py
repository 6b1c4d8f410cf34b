#!/usr/bin/env python3
"""Compiles GoogleTest's library and samples through Lathe, at -O0 -g and at -O2, and runs the samples.

It takes clang a few minutes to make the bitcode, so that is kept between runs. Needs Debian's `googletest` package.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

LEVELS = [["-O0", "-g"], ["-O2"]]
# Each program's sources in samples/. The first takes its `main` from the library.
PROGRAMS = {
    "samples1to8": ["sample1", "sample2", "sample4", *(f"sample{number}_unittest" for number in range(1, 9))],
    "sample9": ["sample9_unittest"],
    "sample10": ["sample10_unittest"],
}


def run(*command: str | Path) -> str:
    result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))}: status {result.returncode}\n{result.stdout[-2000:]}")
    return result.stdout


def bitcode(source: Path, flags: list[str], options: argparse.Namespace) -> Path:
    module: Path = options.cache / f"{source.stem}{''.join(flags)}.bc"
    if not module.exists() or module.stat().st_mtime < source.stat().st_mtime:
        includes = [f"-I{options.source}", f"-I{options.source / 'include'}"]
        partial = module.with_suffix(".partial")
        run(options.clang, *flags, "-fPIC", *includes, "-c", "-emit-llvm", source, "-o", partial)
        partial.rename(module)
    return module


def check_level(flags: list[str], options: argparse.Namespace, folder: Path) -> None:
    def compiled(name: str) -> Path:
        output = folder / f"{Path(name).name}.o"
        module = bitcode(options.source / f"{name}.cc", flags, options)
        run(options.lathe, flags[0], "-relocation-model=pic", "-filetype=obj", module, "-o", output)
        return output

    library = folder / f"libgtest{flags[0]}.a"
    run("ar", "rcs", library, compiled("src/gtest-all"), compiled("src/gtest_main"))
    for program, sources in PROGRAMS.items():
        run("g++", *(compiled(f"samples/{name}") for name in sources), library, "-pthread", "-o", folder / program)
        passed = re.search(r"\[  PASSED  \] ([1-9]\d*) test", run(folder / program))
        if not passed:
            sys.exit(f"{program} at {' '.join(flags)} passed no tests")
        print(f"{' '.join(flags)} {program}: {passed[1]} tests pass", flush=True)


def main() -> None:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lathe" / "googletest"
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--lathe", type=Path, default=Path(__file__).resolve().parent.parent / "build" / "lathe")
    parser.add_argument("--clang", default="clang++-22")
    parser.add_argument("--source", type=Path, default=Path("/usr/src/googletest/googletest"))
    parser.add_argument("--cache", type=Path, default=cache, help="where the bitcode is kept")
    options = parser.parse_args()
    options.cache /= Path(options.clang).name
    options.cache.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        for flags in LEVELS:
            check_level(flags, options, Path(folder))


if __name__ == "__main__":
    main()
