"""The claim that a rule makes at one typing: its result refines its pattern.

Wherever the guards hold and the pattern does not trap, the result must not trap; and unless the pattern is poison, the
result must not be, and must have bits that the pattern can have. What the result leaves open, such as the sign of a
NaN, is an unknown. What the pattern leaves open is ours to pick, and each way of picking is tried.
"""

import itertools
import re
from collections.abc import Iterator

from expressions import DoesNotApply, Evaluator, as_bits
from rules import FLOAT_OPERATIONS, FROM_INTEGER, LANE_OPERATIONS, NARROWING, WIDENING, BadRule, Rule, Term, Typing
from semantics import SIGN_OPERATIONS, Flags, Machine, as_number, literal, possible_flags
from smt import Formula, Value, all_of, any_of, call, constant, is_negative

VECTOR_LANES = 4


class Claim:
    def __init__(self, rule: Rule, typing: Typing) -> None:
        self.rule = rule
        self.widths = typing.widths
        self.width = typing.widths[rule.pattern]
        self.formula = Formula()
        self.assumptions: list[str] = []
        self.objects: dict[int, tuple[str, str]] = {}
        self.inputs: dict[Term, Value] = {}
        self.root_flags = self.flags(rule.pattern)
        if any("same" in term.flags for term in rule.result.walk()):
            unknown = {flag: self.formula.unknown(flag, 0) for flag in possible_flags(rule.pattern.text)}
            self.root_flags = unknown | self.root_flags
        self.demanded = Value(self.width, self.formula.unknown("demanded", self.width) if rule.has_demanded_bits
                              else constant(-1, self.width))
        self.named_parts = Machine(self.formula, self.bounds, self.formula.unknown)
        self.evaluator = Evaluator(self.look_up)

        target = Machine(self.formula, self.bounds, self.formula.unknown)
        self.result = self.build(rule.result, target)
        guards = [self.evaluator.guard(Evaluator.parse(guard.text), not guard.negated)
                  for guard in rule.guards if guard.kind == "code"]
        runs = list(self.pattern_runs())
        traps = any_of(*self.named_parts.traps, *runs[0][1])
        self.applies = all_of(*guards, *self.assumptions, call("not", traps))
        self.is_poison = runs[0][0].poison
        self.holds = all_of(call("not", any_of(*target.traps)), any_of(*(self.refines(value) for value, _ in runs)))

    def bounds(self, width: int) -> tuple[str, str]:
        """An object is smaller than half the address space."""
        if width not in self.objects:
            low, high = self.objects[width] = self.formula.unknown("low", width), self.formula.unknown("high", width)
            self.assumptions += [call("bvule", low, high), call("not", is_negative(call("bvsub", high, low), width))]
        return self.objects[width]

    def flags(self, term: Term) -> Flags:
        written = {flag: "true" for flag in term.flags if flag != "same"}
        return self.root_flags | written if "same" in term.flags else written

    def look_up(self, name: str) -> Value:
        if name in ("self", "demanded"):
            return self.demanded if name == "demanded" else Value(self.width, "self has only a width")
        terms = [term for term in self.rule.pattern.walk() if term.name == name]
        if not terms:
            raise BadRule(f"the pattern does not bind '{name}'")
        return self.input(max(terms, key=lambda term: term.kind == "list"))

    def input(self, term: Term) -> Value:
        """A part of the pattern that is already there when the rule runs: a name, `_` or `name@(...)`."""
        if term not in self.inputs:
            width, name = self.widths[term], term.name or "any"

            def unknown() -> Value:
                poison = "false" if name[0].isupper() else self.formula.unknown(f"{name}_is_poison", 0)
                return Value(width, self.formula.unknown(name, width), poison)

            if term.kind == "list" and (term.qualifier or not term.text.endswith("cmp")):
                # It may have more flags than the pattern names.
                value = self.operate(term, self.named_parts)
                value.poison = any_of(value.poison, self.formula.unknown(f"{name}_is_poison", 0))
            elif any(user.text in LANE_OPERATIONS and user.children[0] is term for user in self.rule.pattern.walk()):
                value = Value(width, "", lanes=[unknown() for _ in range(VECTOR_LANES)])
            else:
                value = unknown()
            self.inputs[term] = value
        return self.inputs[term]

    def match(self, term: Term, machine: Machine) -> Value:
        if term.name:
            return self.look_up(term.name)
        if term.kind == "number":
            return literal(term.text, self.widths[term])
        return self.operate(term, machine) if term.kind == "list" else self.input(term)

    def operate(self, term: Term, machine: Machine) -> Value:
        flags = self.root_flags if term is self.rule.pattern else self.flags(term)
        operands = [self.match(child, machine) for child in term.children]
        return machine.run(term.text, term.qualifier, flags, self.widths[term], operands)

    def pattern_runs(self) -> Iterator[tuple[Value, list[str]]]:
        """The pattern's value and traps, for each way of picking: a sign is either, and a value is 0 or the result."""
        sees_signs = any(term.text in SIGN_OPERATIONS for term in self.rule.pattern.walk())
        count = 0

        def run(picks: Iterator[bool]) -> tuple[Value, list[str]]:
            def choose(what: str, width: int) -> str:
                nonlocal count
                is_open = {"value": width == self.width, "nan": sees_signs}.get(what, True)
                count += is_open
                if not is_open or not next(picks):
                    return constant(0, width)
                return self.result.bits if what == "value" else constant(1 << width - 1, width)

            machine = Machine(self.formula, self.bounds, choose)
            return self.operate(self.rule.pattern, machine), machine.traps

        run(itertools.repeat(False))
        for picks in itertools.product((False, True), repeat=count):
            yield run(iter(picks))

    def build(self, term: Term, machine: Machine) -> Value:
        name = term.types[0].lstrip("~")
        width = int(name[1:]) if re.fullmatch(r"[if]\d+", name) else self.look_up(name).width
        if term.kind == "number":
            return literal(term.text, width)
        if term.kind == "code":
            if width > 64:
                raise DoesNotApply
            return Value(width, as_bits(self.evaluator.number(Evaluator.parse(term.text)), width))
        if term.kind == "name":
            if self.look_up(term.text).width != width:
                raise DoesNotApply
            return self.look_up(term.text)
        operands = [self.build(child, machine) for child in term.children]
        if term.text == "only":
            kept, mask = operands
            other = call("bvand", self.formula.unknown("other_bits", width), call("bvnot", mask.bits))
            return Value(width, self.formula.share(call("bvxor", kept.bits, other)), kept.poison)
        if term.text in WIDENING + NARROWING:
            if operands[0].width == width:
                return operands[0]
            if (operands[0].width < width) != (term.text in WIDENING):
                raise DoesNotApply
        return machine.run(term.text, term.qualifier, self.flags(term), width, operands)

    def refines(self, value: Value) -> str:
        pairs = zip(value.lanes, self.result.lanes) if value.lanes else [(value, self.result)]
        return all_of(*(any_of(old.poison, all_of(call("not", new.poison), self.agree(old, new)))
                        for old, new in pairs))

    def agree(self, old: Value, new: Value) -> str:
        source = self.rule.pattern
        while source.text in SIGN_OPERATIONS and not source.children[0].name:
            source = source.children[0]
        calculates = source.text in FLOAT_OPERATIONS or source.text in FROM_INTEGER
        if not calculates or source.text in SIGN_OPERATIONS or source.is_test:
            return call("=", call("bvand", old.bits, self.demanded.bits), call("bvand", new.bits, self.demanded.bits))
        # Arithmetic may give any NaN, though an operation on the sign may then settle that.
        same_number = call("=", as_number(old), as_number(new))
        if source is self.rule.pattern:
            return same_number
        return all_of(same_number, call("=", is_negative(old.bits, old.width), is_negative(new.bits, new.width)))
