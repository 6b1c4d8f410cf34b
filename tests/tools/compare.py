#!/usr/bin/env python3
"""Runs a program as llc compiles it and as Lathe does, and compares the exit status and the output.

    compare.py FILE [FLAG...]

FILE is LLVM IR, C or C++, and defines `main`. Lathe compiles it at -O0 and -O2, to an object and to assembly, with
its verifiers on, and at -O3 to an object. C and C++ go through clang at the same level first, but for -O3 clang does
not optimise them. Each FLAG goes to both Lathe and llc, except that --clang=FLAG goes to clang and --link=FLAG to the
linker. Code is position-independent by default, where the system allows.
With --target=NAME, the program is compiled for that row of tools/cross/targets.py, and runs under an emulator. For a
target that llc lacks, llc compiles the same IR for the row's stand-in, and is given no FLAG.
"""

import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass, replace
from pathlib import Path
from signal import SIGABRT

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools/cross"))
import targets  # noqa: E402

TIME_LIMIT = 120
CLANG_FOR_SUFFIX = {".c": ["clang"], ".cpp": ["clang++", "-std=c++20"]}


@dataclass(frozen=True)
class Outcome:
    status: int
    output: bytes


@dataclass
class Flags:
    back_end: list[str]
    clang: list[str]
    link: list[str]
    target: targets.Target = targets.HOST

    def choose_target(self, name: str) -> None:
        """The test's own flags come later, so they win."""
        self.target = targets.find(name)
        self.target.offer_assembler()
        self.target.offer_headers()
        self.back_end[:0] = [f"-mtriple={self.target.triple}", *self.target.back_end_flags]
        self.clang[:0] = [f"--target={self.target.triple}", *self.target.clang_flags]


def parse_flags(arguments: list[str]) -> Flags:
    flags = Flags([], [], [])
    for argument in arguments:
        name, _, value = argument.partition("=")
        if name == "--clang":
            flags.clang.append(value)
        elif name == "--link":
            flags.link.append(value)
        elif name == "--target":
            flags.choose_target(value)
        else:
            flags.back_end.append(argument)
    if not any("relocation-model" in flag for flag in flags.back_end):
        flags.back_end.append(f"-relocation-model={flags.target.relocation_model}")
    if flags.target.relocation_model == "pic" and not any(flag.endswith("model=pic") for flag in flags.back_end):
        flags.clang.append("-fno-pic")
        flags.link.append("-no-pie")
    return flags


def check(*command: str | Path) -> None:
    words = [str(word) for word in command]
    if subprocess.run(words, timeout=TIME_LIMIT).returncode != 0:
        sys.exit(f"failed: {shlex.join(words)}")


def to_ir(source: Path, level: str, flags: Flags, folder: Path) -> Path:
    if source.suffix not in CLANG_FOR_SUFFIX:
        return source
    module = folder / f"input{level}.bc"
    passes = ["-O2", "-Xclang", "-disable-llvm-passes"] if level == "-O3" else [level]
    check(*CLANG_FOR_SUFFIX[source.suffix], *passes, "-w", *flags.clang, "-c", "-emit-llvm", source, "-o", module)
    return module


def link_and_run(compiled: Path, flags: Flags) -> Outcome:
    program = compiled.with_name("program")
    for command in flags.target.link_commands([compiled], program, flags.link):
        check(*command)
    command = [*flags.target.runner(), program]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, timeout=TIME_LIMIT)
    return Outcome(result.returncode, result.stdout)


def describe_difference(expected: Outcome, actual: Outcome) -> str:
    if expected.status != actual.status:
        return f"exit status {actual.status}, but llc's code gives {expected.status}"
    for number, (wanted, got) in enumerate(zip(expected.output.splitlines(), actual.output.splitlines()), 1):
        if wanted != got:
            return f"line {number} of the output is {got!r}, but llc's code gives {wanted!r}"
    return f"{len(actual.output)} bytes of output, but llc's code gives {len(expected.output)}"


def signal_of_bare_program(outcome: Outcome, flags: Flags) -> int:
    """Without an operating system, `abort` exits with the status that a shell would report."""
    return SIGABRT if isinstance(flags.target, targets.Bare) and outcome.status == 128 + SIGABRT else 0


def run_reference(module: Path, flags: Flags, folder: Path) -> Outcome:
    reference = folder / "llc.o"
    if flags.target.stand_in:
        stand_in = targets.find(flags.target.stand_in)
        flags = replace(flags, target=stand_in, back_end=[f"-mtriple={stand_in.triple}"])
    check("llc", "-O2", "-filetype=obj", *flags.target.llc_flags, *flags.back_end, module, "-o", reference)
    outcome = link_and_run(reference, flags)
    signal = -outcome.status if outcome.status < 0 else signal_of_bare_program(outcome, flags)
    if signal:
        sys.exit(f"llc's code dies of signal {signal}, so the test shows nothing")
    return outcome


def compare(source: Path, flags: Flags, folder: Path) -> None:
    modules = {level: to_ir(source, level, flags, folder) for level in ("-O0", "-O2", "-O3")}
    outcomes = {module: run_reference(module, flags, folder) for module in {modules["-O0"], modules["-O2"]}}
    for level, module in modules.items():
        expected = outcomes.get(module, outcomes[modules["-O2"]])
        for file_type, name in (("obj", "lathe.o"), ("asm", "lathe.s"))[:1 if level == "-O3" else 2]:
            options = [level, f"-filetype={file_type}", "-verify-machineinstrs", *flags.back_end]
            check("lathe", *options, module, "-o", folder / name)
            actual = link_and_run(folder / name, flags)
            if actual != expected:
                sys.exit(f"lathe {shlex.join(options)}: {describe_difference(expected, actual)}")


def main() -> None:
    if len(sys.argv) < 2:
        sys.exit(__doc__)
    with tempfile.TemporaryDirectory() as folder:
        compare(Path(sys.argv[1]), parse_flags(sys.argv[2:]), Path(folder))


if __name__ == "__main__":
    main()
