"""Writes a random function: any graph of blocks, irreducible or not, that carries a set of variables in phis.

Each edge permutes the variables of a type, so phis swap. One more variable is fuel. An edge that leads backward is
taken only while some is left, so the function ends.
"""

import random
from collections import defaultdict
from dataclasses import dataclass, field

from expressions import Expressions, Value, index, splat
from ir_types import I8, I32, Aggregate, Number, Type, awkward_integer

FUEL = 10
ARRAY_LENGTH = 4
BUFFER_BYTES, FURTHEST_OFFSET = 128, 24


@dataclass(frozen=True)
class Signature:
    name: str
    convention: str
    result: Type
    parameters: tuple[tuple[Type, str], ...]  # Each with its attribute, or "byval".

    def spell(self, values: list[Value]) -> str:
        """The parameters or the arguments. Those that go `byval` are given by their addresses."""
        return ", ".join(f"ptr byval({kind}) align 4 {value.text}" if attribute == "byval"
                         else f"{kind} {attribute} {value.text}"
                         for (kind, attribute), value in zip(self.parameters, values))


@dataclass
class Block:
    phis: list[Value]
    lines: list[str] = field(default_factory=list)
    incoming: list[tuple[str, list[Value]]] = field(default_factory=list)


class Function(Expressions):
    def __init__(self, rng: random.Random, palette: list[Type], prefix: str, signature: Signature,
                 callees: list[Signature], mixed: set[Type]) -> None:
        super().__init__(rng, palette)
        self.prefix = prefix  # Of the program's globals.
        self.signature = signature
        self.callees = callees
        self.mixed = mixed  # The types that the module needs a `mix` function for.
        self.slots: dict[tuple[Type, bool], str] = {}
        self.allocas: list[str] = []
        self.variables: list[Value] = []
        self.label = "entry"
        self.calls_left = 2

    def mix(self, value: Value) -> None:
        self.mixed.add(value.kind)
        self.lines.append(f"  call void @mix.{value.kind.suffix}({value})")

    # ---- Memory

    def alloca(self, kind: Type | str, alignment: int) -> Value:
        slot = self.fresh(I8)
        self.allocas.append(f"  {slot.text} = alloca {kind}, align {alignment}")
        return slot

    def element(self, kind: Type) -> str:
        """An element of the program's array of this type, or of this function's copy, which may be misaligned."""
        is_local = (kind, True) in self.slots and self.rng.random() < 0.7
        array = self.slots[kind, True] if is_local else f"@{self.prefix}.{kind.suffix}"
        address = self.emit(I8, f"getelementptr inbounds {kind}, ptr {array}, {self.below(ARRAY_LENGTH, 0)}")
        return f"ptr {address.text}{', align 1' * is_local}"

    def in_buffer(self) -> str:
        return self.emit(I8, f"getelementptr i8, ptr @{self.prefix}.bytes, {self.below(FURTHEST_OFFSET, 0)}").text

    def access(self, kind: Type) -> str:
        """Only a type without padding may be read as another."""
        if isinstance(kind, Number) and kind.width % 8 == 0 and not kind.is_float and self.rng.random() < 0.4:
            return f"ptr {self.in_buffer()}, align 1"
        if (kind, False) in self.slots and self.rng.random() < 0.5:
            return f"ptr {self.slots[kind, False]}, align 4"
        return self.element(kind)

    def volatility(self) -> str:
        return "volatile " if self.rng.random() < 0.1 else ""

    def load(self, kind: Type) -> Value:
        return self.offer(self.emit(kind, f"load {self.volatility()}{kind}, {self.access(kind)}"))

    def store(self) -> None:
        kind = self.rng.choice(self.palette)
        value = self.operand(kind, 1)
        self.lines.append(f"  store {self.volatility()}{value}, {self.access(kind)}")

    def move_bytes(self) -> None:
        size = self.below(BUFFER_BYTES - FURTHEST_OFFSET if self.rng.random() < 0.3 else 20, 0)
        name, source = self.rng.choice((("memmove.p0.p0", f"ptr {self.in_buffer()}"), ("memset.p0", self.value(I8, 0))))
        self.lines.append(f"  call void @llvm.{name}.i32(ptr {self.in_buffer()}, {source}, {size}, i1 false)")

    def make_slots(self) -> None:
        for kind in self.palette:
            if self.rng.random() < 0.5:
                self.slots[kind, False] = self.alloca(kind, self.rng.choice((4, 8, 16, 16, 64))).text
                self.lines.append(f"  store {self.operand(kind, 0)}, ptr {self.slots[kind, False]}, align 4")
            if self.rng.random() < 0.3:
                array = f"[{ARRAY_LENGTH} x {kind}]"
                slot = self.slots[kind, True] = self.alloca(array, 8).text
                size = f"ptrtoint (ptr getelementptr ({array}, ptr null, i32 1) to i32)"
                self.lines.append(f"  call void @llvm.memcpy.p0.p0.i32(ptr {slot}, ptr @{self.prefix}.{kind.suffix}, "
                                  f"i32 {size}, i1 false)")

    # ---- Statements

    def call(self, callee: Signature, may_be_tail: bool = False) -> Value:
        arguments = []
        for kind, attribute in callee.parameters:
            arguments.append(self.operand(kind, 0))
            if attribute == "byval":
                may_be_tail = False
                slot = self.alloca(kind, 4)
                self.lines.append(f"  store {arguments[-1]}, ptr {slot.text}, align 4")
                arguments[-1] = slot
        address = callee.name
        if self.rng.random() < 0.15:
            address = self.emit(I8, f"load volatile ptr, ptr {callee.name}.address").text
        return self.emit(callee.result, f"{'tail ' * may_be_tail}call {callee.convention} {callee.result} "
                                        f"{address}({callee.spell(arguments)})")

    def assign(self, value: Value) -> None:
        self.offer(value)
        places = [place for place, variable in enumerate(self.variables) if variable.kind == value.kind]
        if places:
            self.variables[self.rng.choice(places)] = value

    def counted_loop(self) -> None:
        """Its counter starts near a place where it wraps."""
        counter_kind = Number(self.rng.choice((8, 13, 16, 32, 32, 64, 65)))
        step = self.rng.choice((1, 1, -1, 2, 3))
        start = splat(counter_kind, awkward_integer(self.rng, counter_kind.width))
        trips = self.cast("zext" if counter_kind.width > 32 else "trunc",
                          self.binary("add", self.below(6, 0), index(1)), counter_kind)
        end = self.binary("add", start, self.binary("mul", trips, splat(counter_kind, step)))
        first = self.value(self.rng.choice(self.palette), 0)
        counter, carried, outside = self.fresh(counter_kind), self.fresh(first.kind), self.label
        loop = f"loop{self.names}"
        self.lines += [f"  br label %{loop}", f"{loop}:"]
        phis_at = len(self.lines)
        self.offer(counter)
        self.offer(carried)
        self.load(self.rng.choice(self.palette))
        result = self.value(first.kind, 2)
        if self.rng.random() < 0.5:
            self.store()
        stepped = self.binary("add", counter, splat(counter_kind, step))
        self.label = f"after.{loop}"
        self.lines += [f"  br {self.compare('eq', stepped, end)}, label %{self.label}, label %{loop}", f"{self.label}:"]
        self.lines[phis_at:phis_at] = [
            f"  {phi.text} = phi {phi.kind} [{before.text}, %{outside}], [{after.text}, %{loop}]"
            for phi, before, after in ((counter, start, stepped), (carried, first, result))]
        self.assign(result)

    def statement(self) -> None:
        kind, choice = self.rng.choice(self.palette), self.rng.random()
        if choice < 0.5:
            self.assign(self.value(kind, self.rng.randint(1, 3)))
        elif choice < 0.6:
            self.assign(self.load(kind))
        elif choice < 0.7:
            self.store()
        elif choice < 0.73:
            self.move_bytes()
        elif choice < 0.78:
            self.counted_loop()
        elif choice < 0.88 and self.callees and self.calls_left:
            self.calls_left -= 1
            self.assign(self.call(self.rng.choice(self.callees)))
        else:
            self.mix(self.value(kind, 2))

    # ---- Control

    def permuted(self) -> list[Value]:
        if self.rng.random() < 0.4:
            return list(self.variables)
        by_type = defaultdict(list)
        for variable in self.rng.sample(self.variables, len(self.variables)):
            by_type[variable.kind].append(variable)
        return [by_type[variable.kind].pop() for variable in self.variables]

    def branch(self, blocks: list[Block], number: int, fuel: Value) -> None:
        """The next block is always a successor, and the one that is taken when the fuel has run out."""
        onward, choice = number + 1, self.rng.random()
        others = self.rng.choices(range(len(blocks)), k=0 if choice < 0.15 else 1 if choice < 0.75 else 4)
        has_fuel = self.compare("sgt", fuel, index(0)) if min(others, default=onward) <= number else None
        if not others:
            text = f"br label %b{onward}"
        elif choice < 0.75:
            condition = self.condition(0, 1)
            condition = self.binary("and", condition, has_fuel) if has_fuel else condition
            address = [f"ptr blockaddress({self.signature.name}, %b{target})" for target in (others[0], onward)]
            text = f"br {condition}, label %b{others[0]}, label %b{onward}"
            if choice > 0.72:
                chosen = self.emit(I8, f"select {condition}, {address[0]}, {address[1]}")
                text = f"indirectbr ptr {chosen.text}, [label %b{others[0]}, label %b{onward}]"
        else:
            kind = Number(self.rng.choice((5, 8, 32, 32, 64, 70)))
            scale, offset = self.rng.choice((1, 1, 3)), awkward_integer(self.rng, kind.width)
            chooser = self.binary("and", self.value(kind, 1), splat(kind, 7))
            chooser = self.select(has_fuel, chooser, splat(kind, 8)) if has_fuel else chooser
            chooser = self.binary("add", self.binary("mul", chooser, splat(kind, scale)), splat(kind, offset))
            others = self.rng.choices(others, k=self.rng.randint(1, 8))
            cases = (f"{splat(kind, case * scale + offset)}, label %b{target}"
                     for case, target in zip(self.rng.sample(range(8), 8), others))
            text = f"switch {chooser}, label %b{onward} [{' '.join(cases)}]"
        self.lines.append(f"  {text}")
        carried = {target: [fuel, *self.permuted()] for target in dict.fromkeys((*others, onward))}
        for target in (*others, onward):
            blocks[target].incoming.append((self.label, carried[target]))

    def leave(self) -> None:
        for variable in self.variables:
            self.mix(variable)
        alike = [callee for callee in self.callees if callee.result == self.signature.result]
        is_tail_call = alike and self.rng.random() < 0.5
        result = self.call(self.rng.choice(alike), True) if is_tail_call else self.value(self.signature.result, 1)
        self.lines.append(f"  ret {result}")

    def write(self) -> list[str]:
        parameters = [self.fresh(kind) for kind, _ in self.signature.parameters]
        for parameter, (kind, attribute) in zip(parameters, self.signature.parameters):
            self.offer(self.emit(kind, f"load {kind}, ptr {parameter.text}, align 4") if attribute == "byval"
                       else parameter)
        self.offer(self.emit(I32, "load i32, ptr @checksum"))
        for kind in self.palette:
            self.load(kind)
        self.make_slots()
        is_crowded = self.rng.random() < 0.15 and not any(map(is_large, self.palette))
        kinds = self.rng.choices(self.palette, k=self.rng.randint(14, 36) if is_crowded else self.rng.randint(1, 5))
        self.variables = [self.value(kind, 1) if self.rng.random() < 0.5 else self.load(kind) for kind in kinds]
        blocks = [Block([self.fresh(kind) for kind in (I32, *kinds)]) for _ in range(self.rng.randint(1, 6))]
        blocks[0].incoming.append((self.label, [index(FUEL), *self.variables]))
        entry, dominating = [*self.lines, "  br label %b0"], self.pool

        for number, block in enumerate(blocks):
            self.lines, self.label, self.variables = block.lines, f"b{number}", block.phis[1:]
            self.pool = defaultdict(list, {kind: self.rng.choices(values, k=2) for kind, values in dominating.items()
                                           if values})
            for variable in self.variables:
                self.offer(variable)
            for _ in range(self.rng.randint(0, 3)):
                self.statement()
            if block is blocks[-1]:
                self.leave()
            else:
                self.branch(blocks, number, self.binary("add", block.phis[0], index(-1)))

        linkage = self.rng.choice(("internal", "internal", "dso_local", ""))
        attribute = self.rng.choice(("", "", "noinline", "noinline", "optsize", '"frame-pointer"="all"'))
        lines = [f"define {linkage} {self.signature.convention} {self.signature.result} {self.signature.name}"
                 f"({self.signature.spell(parameters)}) nounwind {attribute} {{", "entry:", *self.allocas, *entry]
        for number, block in enumerate(blocks):
            lines.append(f"b{number}:")
            for place, phi in enumerate(block.phis):
                edges = ", ".join(f"[{values[place].text}, %{label}]" for label, values in block.incoming)
                lines.append(f"  {phi.text} = phi {phi.kind} {edges}")
            lines += block.lines
        return [*lines, "}"]


def is_large(kind: Type) -> bool:
    return isinstance(kind, Aggregate) or kind.bits > 128
