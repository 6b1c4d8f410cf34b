"""The combiner's rules, as the generator describes them, and the types at which each can match."""

import itertools
import json
import subprocess
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

FLOAT_WIDTHS = (16, 32, 64)
FLOAT_OPERATIONS = set("fadd fsub fmul fdiv fneg fabs copysign sqrt floor ceil ftrunc rint nearbyint round roundeven"
                       " fcmp fpext fptrunc".split())
WIDENING = ("zext", "sext", "fpext")
NARROWING = ("trunc", "fptrunc")
FROM_INTEGER = ("sitofp", "uitofp")
LANE_OPERATIONS = ("extract_lane", "insert_lane")


class BadRule(Exception):
    """The rule uses something that has no meaning here."""


@dataclass(eq=False)
class Term:
    kind: str
    text: str
    qualifier: str
    binder: str
    types: list[str]
    flags: list[str]
    negated: bool
    children: list["Term"]

    def walk(self) -> Iterator["Term"]:
        yield self
        for child in self.children:
            yield from child.walk()

    @property
    def name(self) -> str:
        """What the rest of the rule calls this part of a pattern, if anything."""
        return self.binder or (self.text if self.kind == "name" and self.text != "_" else "")

    @property
    def is_test(self) -> bool:
        return self.kind == "list" and self.text.endswith(("cmp", "_overflow"))


@dataclass
class Rule:
    name: str
    pattern: Term
    result: Term
    guards: list[Term]

    @property
    def has_demanded_bits(self) -> bool:
        return self.name.startswith("demanded.rules:")


def read_rules(generator: Path, path: Path) -> list[Rule]:
    def decode(fields: dict[str, Any]) -> Term | Rule:
        return Rule(**fields) if "pattern" in fields else Term(**fields)

    with tempfile.TemporaryDirectory() as folder:
        output = Path(folder) / "rules.json"
        subprocess.run([generator, "describe", path, output], check=True)
        rules: list[Rule] = json.loads(output.read_text(), object_hook=decode)
    return rules


@dataclass
class Typing:
    """A width for the lanes of each term of a pattern."""

    widths: dict[Term, int]
    free: tuple[int, ...]  # Those that the rule leaves open.

    def __str__(self) -> str:
        return "/".join(map(str, self.free)) or "its own types"


class TypeClasses:
    """Groups the terms of a pattern that must have the same type."""

    def __init__(self, pattern: Term) -> None:
        self.terms = list(pattern.walk())
        self.group = {term: index for index, term in enumerate(self.terms)}
        self.floats: list[Term] = []
        self.allowed = [(term, {int(name[1:]) for name in term.types}) for term in self.terms if term.types]
        named: dict[str, Term] = {}
        for term in self.terms:
            if term.name:
                self.unify([term, named.setdefault(term.name, term)])
            if term.kind == "list":
                self.constrain(term)

    def unify(self, terms: Sequence[Term]) -> None:
        merged = {self.group[term] for term in terms}
        self.group = {term: min(merged) if group in merged else group for term, group in self.group.items()}

    def constrain(self, term: Term) -> None:
        operands = term.children
        if term.text in FLOAT_OPERATIONS:
            self.floats += operands if term.is_test else [term, *operands]
        if term.is_test:
            self.allowed.append((term, {1}))
            self.unify(operands)
        elif term.text == "select":
            self.allowed.append((operands[0], {1}))
            self.unify([term, *operands[1:]])
        elif term.text in LANE_OPERATIONS:
            self.allowed.append((operands[-1], {32}))
            self.unify([term, *operands[:-1]])
        elif term.text in FROM_INTEGER:
            self.floats.append(term)
        elif term.text not in WIDENING + NARROWING:
            self.unify([term, *operands])

    def typings(self, integer_widths: Sequence[int]) -> Iterator[Typing]:
        options = {group: set(integer_widths) for group in self.group.values()}
        options.update({self.group[term]: set(FLOAT_WIDTHS) for term in self.floats})
        written: dict[int, set[int]] = {}
        for term, widths in self.allowed:
            written[self.group[term]] = written.get(self.group[term], widths) & widths
        options.update(written)
        groups = sorted(options)
        fixed = {group for group, widths in written.items() if len(widths) == 1}
        for choice in itertools.product(*(sorted(options[group]) for group in groups)):
            width = dict(zip(groups, choice))
            typing = Typing({term: width[self.group[term]] for term in self.terms},
                            tuple(width[group] for group in groups if group not in fixed))
            if all(is_possible(term, typing.widths) for term in self.terms):
                yield typing


def is_possible(term: Term, widths: dict[Term, int]) -> bool:
    if term.kind != "list":
        is_constant = term.kind == "number" or term.text[0].isupper()
        return not is_constant or widths[term] <= 64
    if term.text in WIDENING:
        return widths[term] > widths[term.children[0]]
    if term.text in NARROWING:
        return widths[term] < widths[term.children[0]]
    return term.text != "bswap" or widths[term] % 16 == 0
