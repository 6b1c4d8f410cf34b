#!/usr/bin/env python3
"""Runs GCC's torture tests, self-checking C programs from Debian's gcc-12-source, as Lathe compiles them.

Each test goes through clang at -O0 and -O2. If it passes as llc's object, it must pass as Lathe's object and as
Lathe's assembly. The IR and llc's verdicts are cached, and an output whose bytes passed before is not run again.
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
from dataclasses import dataclass
from pathlib import Path

import packages
import targets
from targets import Command, Target

SUITE = "gcc/testsuite/gcc.c-torture/execute"
LEVELS = ("O0", "O2")
SUFFIX_OF_FILE_TYPE = {"obj": ".o", "asm": ".s"}
TIME_LIMIT = 120
# No fused multiply-add: whether to fuse is each back end's choice, and some tests compare exactly.
CLANG = ["clang-22", "-std=gnu89", "-fpermissive", "-Wno-return-mismatch", "-w", "-ffp-contract=off", "-c",
         "-emit-llvm"]
FLAG_IN_TEST = re.compile(r"-f(?:wrapv|no-strict-overflow|no-strict-aliasing)\b")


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
        key = hashlib.sha256(repr((CLANG, self.target.triple, self.target.clang_flags)).encode()).hexdigest()[:8]
        return packages.CACHE / "torture" / f"{self.target.name}-{key}" / self.level / f"{self.name}{suffix}"

    def make_ir(self, scratch: Path) -> None:
        if self.cached(".bc").exists():
            return
        own_flags = FLAG_IN_TEST.findall(self.source.read_text(errors="replace"))
        run([*CLANG, f"--target={self.target.triple}", *self.target.clang_flags, f"-{self.level}", *own_flags,
             self.source, "-o", self.cached(".bc")], scratch)

    def compile(self, tool: Command, file_type: str, scratch: Path) -> Path:
        code = scratch / f"test{SUFFIX_OF_FILE_TYPE[file_type]}"
        flags = [f"-{self.level}", f"-filetype={file_type}", "-relocation-model=pic"]
        run([*tool, *flags, self.cached(".bc"), "-o", code], scratch)
        return code

    def link_and_run(self, code: Path) -> None:
        program = code.with_name("program")
        for command in (*self.target.link_commands([code], program), [*self.target.runner(), program]):
            run(command, code.parent)

    def passes_with_peer(self, scratch: Path) -> bool:
        """The verdict's file is empty, or says why the test shows nothing."""
        verdict = self.cached(".peer")
        if not verdict.exists():
            verdict.parent.mkdir(parents=True, exist_ok=True)
            try:
                self.make_ir(scratch)
                self.link_and_run(self.compile(["llc-22"], "obj", scratch))
                verdict.write_text("")
            except Failure as failure:
                verdict.write_text(f"{failure}\n")
        return not verdict.read_text()

    def check(self, tool: Command, file_type: str, scratch: Path) -> None:
        code = self.compile(tool, file_type, scratch)
        digest = hashlib.sha256(code.read_bytes()).hexdigest()
        passed = self.cached(f".{file_type}-passed")
        if not passed.exists() or passed.read_text() != digest:
            self.link_and_run(code)
            passed.write_text(digest)


def run_test(test: Test, tool: Command) -> Counter[str]:
    """Without a tool, it only fills the cache."""
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as folder:
        if not test.passes_with_peer(Path(folder)):
            return outcomes
        outcomes["llc"] += 1
        for file_type in SUFFIX_OF_FILE_TYPE if tool else ():
            try:
                test.check(tool, file_type, Path(folder))
                outcomes[file_type] += 1
            except Failure as failure:
                print(f"FAIL {test.name} -{test.level} -filetype={file_type}: {failure}", flush=True)
    return outcomes


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser("./dev torture", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("target", choices=targets.TARGETS)
    parser.add_argument("--tool", default=str(packages.DEV.with_name("build") / "lathe"), help="default: build/lathe")
    parser.add_argument("--jobs", type=positive, default=len(os.sched_getaffinity(0)))
    parser.add_argument("--every", type=positive, default=1, metavar="N", help="take only every Nth test")
    parser.add_argument("--only", action="append", metavar="PATTERN", help="take only tests such as 'ieee/*'")
    parser.add_argument("--peer-only", action="store_true", help="only fill the cache of IR and of llc's verdicts")
    return parser.parse_args()


def main() -> int:
    options = parse_options()
    tool: Command = []
    if not options.peer_only:
        found = shutil.which(options.tool) or sys.exit(f"there is no '{options.tool}'; ./dev build makes build/lathe")
        tool = [Path(found).resolve(), "-verify-machineinstrs"]
    target = targets.find(options.target)
    targets.prepare(target)
    target.offer_assembler()
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    sources = find_sources()
    names = [name for name in sources if any(fnmatch.fnmatch(name, pattern) for pattern in options.only or ["*"])]
    names = names[::options.every]

    all_pass, compared = True, 0
    with ThreadPoolExecutor(options.jobs) as pool:
        for level in LEVELS:
            tests = [Test(name, sources[name], target, level) for name in names]
            totals = sum(pool.map(run_test, tests, [tool] * len(tests)), Counter[str]())
            ours = f"; of those, {totals['obj']} as Lathe's objects and {totals['asm']} as its assembly" if tool else ""
            print(f"-{level}: {totals['llc']} of {len(tests)} tests pass as llc's objects{ours}", flush=True)
            all_pass &= not tool or totals["obj"] == totals["asm"] == totals["llc"]
            compared += totals["llc"]
    return 0 if all_pass and compared else 1


if __name__ == "__main__":
    sys.exit(main())
