"""Puts claims to Z3, or failing that tests them. Effort is limited in steps, so all machines answer alike."""

import random
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager

from claim import Claim
from smt import all_of, call, constant

STEPS = 250_000
TRIALS = 300
END = "end of answer"


def sort(width: int) -> str:
    return f"(_ BitVec {width})" if width else "Bool"


def question(claim: Claim) -> str:
    """Is there a case in which the rule applies and is wrong?"""
    declarations = "".join(f"(declare-const {name} {sort(width)})" for name, width in claim.formula.unknowns)
    return declarations + call("assert", claim.formula.close(all_of(claim.applies, call("not", claim.holds))))


def describe(values: list[tuple[str, str]]) -> str:
    return ", ".join(f"{name.partition('.')[0]} = {value}" for name, value in values if value != "false")


def random_bits(source: random.Random, width: int, earlier: list[int]) -> int:
    """Mostly values near an edge or near each other, since few others get past a guard or a flag."""
    top = source.choice((0x3c, 0x3f, 0x40, 0x43, 0x7f, 0xbf, 0xc0, 0xff)) << width >> 8
    return source.choice((
        source.getrandbits(width),
        source.getrandbits(width) >> source.randrange(width),
        source.getrandbits(width) << source.randrange(width),
        source.randrange(width),
        source.randint(-4, 4),
        1 << source.randrange(width),
        (1 << source.randrange(width)) - 1,
        top | source.getrandbits(width) >> 8 << source.randrange(width) & (1 << width) - 1 >> 8,
        source.choice(earlier) * source.randint(-1, 3) + source.choice((0, 0, 1, -1)),
    ))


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

    def prove(self, claim: Claim) -> tuple[str, str]:
        """Gives `proved`, `wrong` with a counterexample, or `unsettled`."""
        text = question(claim)
        tactic = "(then simplify fpa2bv simplify qfbv)" if "fp" in text else "qfbv"
        if errors := self.ask(f"(push){text}"):
            raise RuntimeError(f"z3 says: {errors}")
        answer = self.ask(f"(set-option :rlimit {STEPS})(check-sat-using {tactic})(set-option :rlimit 0)")
        example = ""
        if answer == "sat":
            values = self.ask(f"(get-value ({' '.join(name for name, _ in claim.formula.unknowns) or 'true'}))")
            example = describe(re.findall(r"\(([\w.]+) ([^()]+)\)", values))
        self.ask("(pop)")
        return {"unsat": "proved", "sat": "wrong"}.get(answer, "unsettled"), example

    def test(self, claim: Claim) -> tuple[str, str]:
        """Gives `tested`, `wrong` with a counterexample, or `untested` if no trial got as far as the claim."""
        source = random.Random(question(claim))
        unknowns = claim.formula.unknowns
        parameters = " ".join(f"({name} {sort(width)})" for name, width in unknowns)
        outcome = f"(ite {claim.applies} (ite {claim.holds} (ite {claim.is_poison} 0 1) 2) 0)"
        trials = []
        for _ in range(TRIALS):
            numbers, values = [0], []
            for _, width in unknowns:
                if width:
                    numbers.append(random_bits(source, width, numbers))
                values.append(constant(numbers[-1], width) if width else "true" if source.random() < 0.1 else "false")
            trials.append(values)
        self.ask(f"(push)(define-fun trial ({parameters}) Int {claim.formula.close(outcome)})")
        outcomes = self.ask("".join(call("simplify", call("trial", *values)) for values in trials) + "(pop)").split()
        if len(outcomes) != TRIALS:
            raise RuntimeError(f"z3 says: {' '.join(outcomes[:50])}")
        if "2" in outcomes:
            return "wrong", describe([(name, x) for (name, _), x in zip(unknowns, trials[outcomes.index("2")])])
        return "tested" if "1" in outcomes else "untested", ""


@contextmanager
def start() -> Iterator[Solver]:
    with subprocess.Popen(["z3", "-in"], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as process:
        yield Solver(process)
