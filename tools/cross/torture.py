#!/usr/bin/env python3
"""Runs GCC's torture tests, self-checking C programs from Debian's gcc-12-source, as Lathe compiles them.

Each test goes through clang at -O0 and -O2, and for -O3 without optimisation. It must pass as Lathe's object and as
Lathe's assembly, unless it fails with the peer too. The peer is llc. For LM32 it is GCC, and the test must also pass
through llc on ARM. The IR and the peer's verdicts are cached, and an output whose bytes passed before is not run again.
"""

import argparse
import fnmatch
import hashlib
import os
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from pathlib import Path

import elf32
import lm32_tools
import packages
import targets
from targets import Command, Target

SUITE = "gcc/testsuite/gcc.c-torture/execute"
CLANG_FLAGS_OF_LEVEL = {"O0": ["-O0"], "O2": ["-O2"], "O3": ["-O2", "-Xclang", "-disable-llvm-passes"]}
SUFFIX_OF_FILE_TYPE = {"obj": ".o", "asm": ".s"}
TIME_LIMIT = 120
SOUND_TEST = "20000112-1"
# No fused multiply-add: whether to fuse is each back end's choice, and some tests compare exactly.
CLANG = ["clang-22", "-std=gnu89", "-fpermissive", "-Wno-return-mismatch", "-w", "-ffp-contract=off", "-c",
         "-emit-llvm"]
FLAG_IN_TEST = re.compile(r"-f(?:wrapv|no-strict-overflow|no-strict-aliasing)\b")

# The tests that rest on a difference between GCC's ABI and clang's stand-in. docs/lm32.md describes each.
LM32_EXCEPTIONS = {"alloca-1"}


class Failure(Exception):
    pass


def run(command: Command, folder: Path) -> None:
    name = Path(command[0]).name
    try:
        result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                                stderr=subprocess.PIPE, text=True, errors="replace", timeout=TIME_LIMIT)
    except subprocess.TimeoutExpired as error:
        raise Failure(f"{name}: no end in {TIME_LIMIT} s") from error
    if result.returncode != 0:
        raise Failure(f"{name}: status {result.returncode}: {' '.join(result.stderr.splitlines()[:2])[:240]}")


def digest_of(path: Path) -> str:
    return hashlib.sha256(path.read_bytes()).hexdigest()


def find_sources() -> dict[str, Path]:
    """By name. Some tests include files from the folders beside theirs."""
    def unpack(folder: Path) -> None:
        packages.unpack("gcc-12-source", "gcc-12/gcc-12*.tar.xz", folder, f"*/{SUITE}", "*/gcc/testsuite/gcc.dg/*.h")

    suite = packages.cached("torture-sources", unpack) / SUITE
    paths = sorted([*suite.glob("*.c"), *suite.glob("ieee/*.c")])
    return {str(path.relative_to(suite).with_suffix("")): path for path in paths}


@dataclass(frozen=True)
class Test:
    name: str
    source: Path
    target: Target
    level: str

    def cached(self, suffix: str) -> Path:
        """Rows that compile C alike share their IR."""
        key = hashlib.sha256(repr((CLANG, self.target.triple, self.target.clang_flags)).encode()).hexdigest()[:8]
        name = self.name if suffix == ".bc" else f"{self.name}.{self.target.name}"
        return packages.CACHE / "torture" / f"{self.target.triple}-{key}" / self.level / f"{name}{suffix}"

    def own_flags(self) -> list[str]:
        return FLAG_IN_TEST.findall(self.source.read_text(errors="replace"))

    def ir(self, scratch: Path) -> Path:
        if not self.cached(".bc").exists():
            run([*CLANG, f"--target={self.target.triple}", *self.target.clang_flags, *CLANG_FLAGS_OF_LEVEL[self.level],
                 *self.own_flags(), self.source, "-o", self.cached(".bc")], scratch)
        return self.cached(".bc")

    def compile(self, tool: Command, file_type: str, scratch: Path) -> Path:
        code = scratch / f"test{SUFFIX_OF_FILE_TYPE[file_type]}"
        flags = [f"-{self.level}", f"-filetype={file_type}", f"-relocation-model={self.target.relocation_model}"]
        if isinstance(self.target, targets.Bare):
            flags += [f"-mtriple={self.target.triple}", *self.target.back_end_flags]
        run([tool[0], *flags, *tool[1:], self.ir(scratch), "-o", code], scratch)
        return code

    def link(self, code: Path) -> Path:
        program = code.with_name("program")
        for command in self.target.link_commands([code], program):
            run(command, code.parent)
        return program

    def execute(self, program: Path) -> None:
        run([*self.target.runner(), program], program.parent)

    def run_peer(self, scratch: Path) -> None:
        if not isinstance(self.target, targets.Lm32):
            # llc does not optimise IR, so for -O3 it is given what clang has optimised.
            test = replace(self, level="O2") if self.level == "O3" else self
            test.cached(".bc").parent.mkdir(parents=True, exist_ok=True)
            return self.execute(self.link(test.compile(["llc-22", *self.target.llc_flags], "obj", scratch)))
        arm = targets.find("arm")
        targets.prepare(arm)
        replace(self, target=arm).run_peer(scratch)
        run([lm32_tools.gcc(), *lm32_tools.HARDWARE, "-std=gnu89", "-w", f"-{self.level}", *self.own_flags(), "-c",
             self.source, "-o", "gcc.o"], scratch)
        self.execute(replace(self, target=targets.find("lm32-gcc")).link(scratch / "gcc.o"))

    def passes_with_peer(self, scratch: Path) -> bool:
        """The verdict's file is empty, or says why the test shows nothing."""
        verdict = self.cached(".peer")
        if not verdict.exists():
            try:
                self.run_peer(scratch)
                verdict.write_text("")
            except Failure as failure:
                verdict.write_text(f"{failure}\n")
        return not verdict.read_text()

    def check(self, tool: Command, scratch: Path) -> None:
        outputs = [self.compile(tool, file_type, scratch) for file_type in SUFFIX_OF_FILE_TYPE]
        digest = " ".join(map(digest_of, outputs))
        passed = self.cached(".passed")
        if passed.exists() and passed.read_text() == digest:
            return
        images: list[object] = []
        for code in outputs:
            program = self.link(code)
            images.append(elf32.image(program))
            if len(images) == 1 or images[0] != images[1]:
                self.execute(program)
        if isinstance(self.target, targets.Lm32) and images[0] != images[1]:
            raise Failure("the object and GNU as's give different programs")
        passed.write_text(digest)


def run_test(test: Test, tool: Command) -> str:
    """Gives the outcome's name."""
    test.cached(".bc").parent.mkdir(parents=True, exist_ok=True)
    verdict = test.cached(".peer")
    if verdict.exists() and verdict.read_text():
        return "fail with the peer too"
    with tempfile.TemporaryDirectory() as folder:
        try:
            test.check(tool, Path(folder))
            return "pass"
        except Failure as failure:
            if not test.passes_with_peer(Path(folder)):
                return "fail with the peer too"
            if isinstance(test.target, targets.Lm32) and test.name in LM32_EXCEPTIONS:
                return "rest on a difference in the ABI"
            print(f"FAIL {test.name} -{test.level}: {failure}", flush=True)
            return "FAIL"


def check_peer(test: Test) -> None:
    """A peer that failed everything would excuse everything."""
    test.cached(".bc").parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as folder:
        if not test.passes_with_peer(Path(folder)):
            reason = test.cached(".peer").read_text()
            test.cached(".peer").unlink()
            sys.exit(f"the peer fails even {test.name}: {reason}")


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev torture", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=[name for name in targets.TARGETS if name != "armeb"])
    parser.add_argument("--tool", default=str(packages.DEV.with_name("build") / "lathe"), help="default: build/lathe")
    parser.add_argument("--jobs", type=positive, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--level", action="append", choices=CLANG_FLAGS_OF_LEVEL, help="all by default")
    parser.add_argument("--every", type=positive, default=1, metavar="N", help="take only every Nth test")
    parser.add_argument("--only", action="append", metavar="PATTERN", help="take only tests such as 'ieee/*'")
    parser.add_argument("--flag", action="append", default=[], help="for Lathe, as in --flag=-mattr=-multiply")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    found = shutil.which(options.tool) or sys.exit(f"there is no '{options.tool}'; ./dev build makes build/lathe")
    targets.use_lathe(found)
    tool: Command = [Path(found).resolve(), "-verify-machineinstrs", *options.flag]
    target = targets.find(options.target)
    targets.prepare(target)
    target.offer_assembler()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sources = find_sources()
    names = [name for name in sources if any(fnmatch.fnmatch(name, pattern) for pattern in options.only or ["*"])]
    names = names[::options.every]

    if not isinstance(target, targets.Lm32):  # Whose peer is built only when a test fails.
        check_peer(Test(SOUND_TEST, sources[SOUND_TEST], target, "O0"))

    totals: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for level in options.level or CLANG_FLAGS_OF_LEVEL:
            tests = [Test(name, sources[name], target, level) for name in names]
            outcomes = Counter(pool.map(run_test, tests, [tool] * len(tests)))
            counts = ", ".join(f"{count} {outcome}" for outcome, count in outcomes.most_common())
            print(f"-{level}: of {len(tests)} tests, {counts}", flush=True)
            totals += outcomes
    return 0 if totals["pass"] and not totals["FAIL"] else 1


if __name__ == "__main__":
    sys.exit(main())
