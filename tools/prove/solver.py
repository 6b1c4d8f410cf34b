"""Puts claims to Z3, or failing that tests them. Effort is limited in steps, so all machines answer alike."""

import random
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from claim import Claim
from smt import all_of, call, constant

STEPS = 1_000_000
# With multiplication, division or floats, what a little effort does not settle seldom yields to more.
NONLINEAR_STEPS = 200_000
TRIALS = 100  # That get past a rule's guards and flags.
MOST_ROUNDS = 20
END = "end of answer"

Case = list[str]  # A value for each unknown of a claim.


def sort(width: int) -> str:
    return f"(_ BitVec {width})" if width else "Bool"


def describe(claim: Claim, case: Case) -> str:
    values = zip(claim.formula.unknowns, case)
    return ", ".join(f"{name.partition('.')[0]} = {value}" for (name, _), value in values if value != "false")


def random_bits(source: random.Random, width: int, earlier: list[int]) -> int:
    """Mostly values near an edge or near each other, since few others get past a guard or a flag."""
    top = source.choice((0x3c, 0x3f, 0x40, 0x43, 0x7f, 0xbf, 0xc0, 0xff)) << width >> 8
    return source.choice((
        source.getrandbits(width),
        source.getrandbits(width) >> source.randrange(width),
        source.getrandbits(width) << source.randrange(width),
        source.randrange(width),
        source.randint(-4, 4),
        width - source.choice(earlier),
        1 << source.randrange(width),
        (1 << source.randrange(width)) - 1,
        top | source.getrandbits(width) >> 8 << source.randrange(width) & (1 << width) - 1 >> 8,
        source.choice(earlier) * source.randint(-1, 3) + source.choice((0, 0, 1, -1)),
    ))


def random_case(source: random.Random, claim: Claim, passed: list[Case]) -> Case:
    """Most keep part of a case that got past the guards before."""
    numbers, case = [0], []
    for _, width in claim.formula.unknowns:
        if width:
            numbers.append(random_bits(source, width, numbers))
        case.append(constant(numbers[-1], width) if width else "true" if source.random() < 0.1 else "false")
    if not passed or source.random() < 0.25:
        return case
    return [source.choice(pair) for pair in zip(case, source.choice(passed))]


class Solver:
    def __init__(self, process: "subprocess.Popen[str]") -> None:
        assert process.stdin and process.stdout
        self.input, self.output = process.stdin, process.stdout

    def ask(self, commands: str) -> str:
        print(commands, f'(echo "{END}")', file=self.input, flush=True)
        answer = ""
        while (line := self.output.readline()).strip() != END:
            if not line:
                raise RuntimeError("z3 has stopped")
            answer += line
        return answer.strip()

    def solve(self, claim: Claim, goal: str) -> tuple[str, Case]:
        """Gives `sat` with a case in which the goal holds, `unsat` or `unknown`."""
        unknowns = claim.formula.unknowns
        text = "".join(f"(declare-const {name} {sort(width)})" for name, width in unknowns)
        text += call("assert", claim.formula.close(goal))
        tactic = "(then simplify fpa2bv simplify qfbv)" if "fp" in text else "qfbv"
        steps = NONLINEAR_STEPS if re.search("fp|mul|div|rem", text) else STEPS
        if errors := self.ask(f"(push){text}"):
            raise RuntimeError(f"z3 says: {errors}")
        answer = self.ask(f"(set-option :rlimit {steps})(check-sat-using {tactic})(set-option :rlimit 0)")
        case = [self.ask(f"(eval {name} :completion true)") for name, _ in unknowns if answer == "sat"]
        self.ask("(pop)")
        return answer, case

    def prove(self, claim: Claim) -> tuple[str, str]:
        """Gives `proved`, `wrong` with a counterexample, or `unsettled`."""
        answer, case = self.solve(claim, all_of(claim.applies, call("not", claim.holds)))
        return {"unsat": "proved", "sat": "wrong"}.get(answer, "unsettled"), describe(claim, case)

    def outcomes(self, claim: Claim, cases: list[Case]) -> list[str]:
        """For each case: 0 if the rule says nothing about it, 1 if the rule is right, and 2 if it is wrong."""
        parameters = " ".join(f"({name} {sort(width)})" for name, width in claim.formula.unknowns)
        outcome = f"(ite {claim.applies} (ite {claim.holds} (ite {claim.is_poison} 0 1) 2) 0)"
        self.ask(f"(push)(define-fun trial ({parameters}) Int {claim.formula.close(outcome)})")
        outcomes = self.ask("".join(call("simplify", call("trial", *case)) for case in cases) + "(pop)").split()
        if len(outcomes) != len(cases) or not set(outcomes) <= set("012"):
            raise RuntimeError(f"z3 says: {' '.join(outcomes[:50])}")
        return outcomes

    def test(self, claim: Claim) -> tuple[str, str]:
        """Gives `tested`, `wrong` with a counterexample, or `untested` if no trial got past the guards."""
        source = random.Random(claim.formula.close(claim.holds))
        passed: list[Case] = []
        for _ in range(MOST_ROUNDS):
            cases = [random_case(source, claim, passed) for _ in range(TRIALS)]
            outcomes = self.outcomes(claim, cases)
            if "2" in outcomes:
                return "wrong", describe(claim, cases[outcomes.index("2")])
            passed += [case for case, outcome in zip(cases, outcomes) if outcome == "1" and case not in passed]
            if len(passed) >= TRIALS:
                break
            if not passed:
                answer, case = self.solve(claim, all_of(claim.applies, call("not", claim.is_poison)))
                passed += [case] * (answer == "sat")
        return "tested" if passed else "untested", ""


@contextmanager
def start() -> Iterator[Solver]:
    with subprocess.Popen(["z3", "-in"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Solver(process)
