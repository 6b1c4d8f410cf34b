#!/usr/bin/env python3
"""Proves the combiner's rules with Z3, each at each width. A case that it cannot settle is tested on random values.

Verdicts are kept under ~/.cache/lathe, by the content of the rule and of this prover.
"""

import argparse
import dataclasses
import hashlib
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import solver
from claim import Claim
from expressions import DoesNotApply
from rules import BadRule, Rule, TypeClasses, Typing, read_rules

HERE = Path(__file__).resolve().parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lathe" / "proofs"
WIDTHS = (1, 3, 8, 16, 32, 64, 128)

Verdicts = dict[str, list[str]]  # The typings that were proved, tested or untested; or why the rule is wrong.


def judge(rule: Rule, widths: list[int], z3: solver.Solver) -> Verdicts:
    verdicts: Verdicts = {}
    unsettled: list[Typing] = []
    for typing in TypeClasses(rule.pattern).typings(widths):
        try:
            claim = Claim(rule, typing)
        except DoesNotApply:
            continue
        except BadRule as error:
            return {"wrong": [str(error)]}
        # What was too hard stays so when it is wider.
        is_hopeless = any(all(a <= b for a, b in zip(hard.free, typing.free)) for hard in unsettled)
        verdict, example = ("unsettled", "") if is_hopeless else z3.prove(claim)
        if verdict == "unsettled":
            unsettled.append(typing)
            verdict, example = z3.test(claim)
        if verdict == "wrong":
            return {"wrong": [f"at {f'width {typing}' if typing.free else typing}: {example}"]}
        verdicts.setdefault(verdict, []).append(str(typing))
    if "untested" in verdicts:
        return {"wrong": [f"no proof and no test reaches it at {', '.join(verdicts['untested'])}"]}
    return verdicts or {"wrong": ["its result has the wrong type at every width"]}


def judge_all(rules: list[Rule], widths: list[int], version: str) -> list[Verdicts]:
    results = []
    with solver.start() as z3:
        for rule in rules:
            content = repr((version, widths, rule.has_demanded_bits, dataclasses.replace(rule, name="")))
            entry = CACHE / hashlib.sha256(content.encode()).hexdigest()
            try:
                results.append(json.loads(entry.read_text()))
            except (OSError, ValueError):
                z3.ask("(reset)")  # So that no verdict depends on the rules before it.
                results.append(judge(rule, widths, z3))
                entry.write_text(json.dumps(results[-1]))
    return results


def report(rules: list[Rule], results: list[Verdicts]) -> bool:
    cases: Counter[str] = Counter()
    for rule, verdicts in zip(rules, results):
        cases.update({verdict: len(typings) for verdict, typings in verdicts.items()})
        if "tested" in verdicts:
            proved = ", ".join(verdicts.get("proved", ["none"]))
            print(f"{rule.name}\n    widths proved: {proved}; tested: {', '.join(verdicts['tested'])}")
    for rule, verdicts in zip(rules, results):
        if "wrong" in verdicts:
            print(f"{rule.name}\n    WRONG {verdicts['wrong'][0]}")
    whole = sum(list(verdicts) == ["proved"] for verdicts in results)
    print(f"{len(rules)} rules: {whole} proved at every width, {len(rules) - whole - cases['wrong']} tested at some,"
          f" {cases['wrong']} wrong ({cases['proved']} cases proved, {cases['tested']} tested)")
    return cases["wrong"] == 0


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", nargs="*", type=Path, help="rule files; by default those of src/opt/combine")
    parser.add_argument("--generator", type=Path, default=Path("lathe_generator"), help="the program that reads rules")
    parser.add_argument("--widths", default=",".join(map(str, WIDTHS)), help="of integers; by default %(default)s")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    arguments = parser.parse_args()
    widths = [int(width) for width in arguments.widths.split(",")]
    files = arguments.files or sorted((HERE.parent.parent / "src/opt/combine").glob("*.rules"))
    try:
        rules = [rule for path in files for rule in read_rules(arguments.generator, path)]
    except subprocess.CalledProcessError:
        return 1

    version = hashlib.sha256(subprocess.run(["z3", "--version"], capture_output=True, check=True).stdout)
    for source in sorted(HERE.glob("*.py")):
        version.update(source.read_bytes())
    CACHE.mkdir(parents=True, exist_ok=True)
    batches = [rules[start:start + 32] for start in range(0, len(rules), 32)]
    with ProcessPoolExecutor(arguments.jobs) as pool:
        results = pool.map(partial(judge_all, widths=widths, version=version.hexdigest()), batches)
        return 0 if report(rules, [verdicts for batch in results for verdicts in batch]) else 1


if __name__ == "__main__":
    sys.exit(main())
