#!/usr/bin/env python3
"""Shrinks, with llvm-reduce, a module on which Lathe fails or gives code that prints something else than llc's does.

A smaller module counts only if Lathe fails on it in the same way. For wrong code, two runs through LLVM must also agree
on it, and it must have no more undefined values than before, or the reducer would drift into undefined behaviour.
"""

import argparse
import re
import shlex
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

import compilers
from compilers import Compiler, Failure

# Those that never make a value undefined by themselves.
PASSES = ("functions,function-bodies,simplify-conditionals-true,simplify-conditionals-false,"
          "unreachable-basic-blocks,simplify-cfg,operands-zero,operands-one,operands-skip,instructions,attributes,"
          "global-variables,arguments")


def outcome(compiler: Compiler, module: str) -> str:
    """What the program prints, or a failure without the names and numbers that shrinking changes."""
    try:
        return "\n".join(compiler.run(module))
    except Failure as failure:
        return "!" + re.sub(r"/\S+|'[^']*'|[%@]?\d+", "", str(failure))[:90]


def undefined_values(module: str) -> int:
    """But for those in the idiom of a splat."""
    return sum(len(re.findall(r"\b(?:poison|undef)\b", line)) for line in module.splitlines()
               if not re.search(r"insertelement <[^>]*> poison, .* i32 0$|poison, <[^>]*> zeroinitializer$", line))


def is_interesting(module: str, lathe: Compiler, judges: list[Compiler], fault: str, most_undefined: int) -> bool:
    if fault.startswith(f"!{Path(lathe.command[0]).name}:"):
        return outcome(lathe, module) == fault
    if undefined_values(module) > most_undefined:
        return False
    ours = outcome(lathe, module)
    expected = outcome(judges[0], module)
    return (ours.startswith("!") == fault.startswith("!") and not expected.startswith("!") and ours != expected
            and all(outcome(judge, module) == expected for judge in judges[1:]))


def main() -> int:
    parser = argparse.ArgumentParser("./dev reduce", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    compilers.add_arguments(parser)
    parser.add_argument("file", type=Path, help="LLVM IR, as text, that defines main")
    parser.add_argument("-o", dest="result", type=Path, help="default: FILE with .reduced.ll")
    parser.add_argument("--test", nargs=4, help=argparse.SUPPRESS)
    options = parser.parse_args()
    module = options.file.read_text()
    lathes, judges = compilers.prepare(options, install=not options.test)
    if options.test:
        level, chosen, fault, most_undefined = options.test
        return not is_interesting(module, lathes[int(level)], [judges[int(number)] for number in chosen], fault,
                                  int(most_undefined))

    opinions = [outcome(judge, module) for judge in judges]
    sound = Counter(opinion for opinion in opinions if not opinion.startswith("!"))
    expected = sound.most_common(1)[0][0] if sound else None
    faults = [(level, fault) for level, lathe in enumerate(lathes) if (fault := outcome(lathe, module)) != expected]
    if not faults:
        sys.exit("Lathe's code prints what llc's does")
    level, fault = faults[0]
    chosen = "".join([str(number) for number, opinion in enumerate(opinions) if opinion == expected][:2])
    if not chosen and not fault.startswith("!"):
        sys.exit("llc cannot compile and run it, so there is nothing to compare with")

    flags = [f"--target={options.target}", f"--tool={options.tool}", *(f"--flag={flag}" for flag in options.flag),
             *(f"--level={name}" for name in options.level or []), *["--assembly"] * options.assembly]
    test = [sys.executable, __file__, *flags, "--test", str(level), chosen, fault, str(undefined_values(module))]
    result = options.result or options.file.with_suffix(".reduced.ll")
    with tempfile.TemporaryDirectory() as folder:
        script = Path(folder, "test")
        script.write_text(f'#!/bin/sh\nexec {shlex.join(test)} "$1"\n')
        script.chmod(0o700)
        print(f"Reducing a fault of {lathes[level].name}", flush=True)
        subprocess.run(["llvm-reduce-22", f"--test={script}", f"--delta-passes={PASSES}", options.file, "-o", result],
                       stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, check=True)
    print(f"{result} has {len(result.read_text().splitlines())} lines")
    return 0


if __name__ == "__main__":
    sys.exit(main())
