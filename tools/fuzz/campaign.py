#!/usr/bin/env python3
"""Runs generated programs as Lathe and as llc compile them, and compares what they print.

llc itself crashes or errs on some. Such a program passes only if Lathe's code prints what llc's does at another level,
or on another target of the same byte order. Each program that fails is written to a file, for `./dev reduce`.
"""

import argparse
import functools
import os
import sys
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import compilers
import programs
from compilers import Compiler, Failure

BATCH = 32  # Programs in a module. Starting llc, the linker and an emulator costs more than one program does.
AGREE, AGREE_ELSEWHERE, FAIL = "agree with llc", "agree with llc at another level or on another target", "FAIL"


def results(compiler: Compiler, seeds: Sequence[int], module: Callable[[Sequence[int]], str]) -> list[str | Failure]:
    """One for each seed. Where the module fails as a whole, each of its programs is tried alone."""
    try:
        lines = compiler.run(module(seeds))
        if len(lines) != len(seeds):
            raise Failure(f"{len(lines)} lines of output")
        return [*lines]
    except Failure as failure:
        if len(seeds) == 1:
            return [failure]
        alone = [results(compiler, (seed,), module)[0] for seed in seeds]
        if not compiler.is_judge and not any(isinstance(result, Failure) for result in alone):
            alone[0] = Failure(f"only in one module with the programs up to {seeds[-1]}: {failure}")
        return alone


def check(lathes: list[Compiler], judges: list[Compiler], keep: Path, seeds: Sequence[int]) -> Counter[str]:
    module = functools.cache(programs.module)
    ours = dict(zip(seeds, zip(*(results(lathe, seeds, module) for lathe in lathes))))
    theirs: dict[int, list[str | Failure]] = {seed: [] for seed in seeds}
    totals: Counter[str] = Counter()
    for judge in judges:
        for seed, result in zip(seeds, results(judge, seeds, module) if seeds else []):
            theirs[seed].append(result)
        doubted = tuple(seed for seed in seeds if set(ours[seed]) != {theirs[seed][-1]})
        totals[AGREE if judge is judges[0] else AGREE_ELSEWHERE] += len(seeds) - len(doubted)
        seeds = doubted
    for seed in seeds:
        path = keep / f"{lathes[0].target.name}-{seed}.ll"
        keep.mkdir(parents=True, exist_ok=True)
        path.write_text(module((seed,)))
        said = zip(lathes + judges, (*ours[seed], *theirs[seed]))
        print(f"FAIL {path}", *(f"  {compiler.name}: {result}" for compiler, result in said), sep="\n", flush=True)
        totals[FAIL] += 1
    return totals


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    seeds = range(int(first), int(last or first) + 1)
    if not seeds:
        raise ValueError(text)
    return seeds


def main() -> int:
    parser = argparse.ArgumentParser("./dev fuzz", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    compilers.add_arguments(parser)
    parser.add_argument("--seeds", type=seed_range, default="1-1000", metavar="FIRST-LAST")
    parser.add_argument("--keep", type=Path, default=Path("build/fuzz"), help="the folder for programs that fail")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    check_batch = functools.partial(check, *compilers.prepare(options), options.keep)
    batches = [options.seeds[start:start + BATCH] for start in range(0, len(options.seeds), BATCH)]
    with ProcessPoolExecutor(options.jobs) as pool:
        totals = sum(pool.map(check_batch, batches), Counter[str]())
    print(f"{options.target}: {', '.join(f'{totals[name]} {name}' for name in (AGREE, AGREE_ELSEWHERE, FAIL))}")
    return 1 if totals[FAIL] else 0


if __name__ == "__main__":
    sys.exit(main())
