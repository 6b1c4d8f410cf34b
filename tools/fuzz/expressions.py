"""Writes random straight-line code that is never undefined and never poison.

Divisors and shift counts are guarded. A float is replaced if it leaves a moderate range, since LLVM leaves a NaN's bits
open, NEON flushes denormals, and some back ends fuse a product with the next sum.
"""

import random
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass

from ir_types import I1, I32, LANE_COUNTS, MOST_VECTOR_BITS, ODD_WIDTHS, USUAL_WIDTHS, Aggregate, Number, Type
from ir_types import awkward_integer, random_constant

PREDICATES = ("eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
FLOAT_PREDICATES = ("oeq", "one", "olt", "ole", "ogt", "oge", "ueq", "une", "ult", "ule", "ugt", "uge")
OVERFLOWING = ("uadd", "sadd", "usub", "ssub", "umul", "smul")
REDUCTIONS = ("add", "xor", "mul", "and", "or", "smin", "smax", "umin", "umax")


@dataclass(frozen=True)
class Value:
    kind: Type
    text: str

    def __str__(self) -> str:
        return f"{self.kind} {self.text}"


def splat(kind: Number, number: int | float) -> Value:
    return Value(kind, kind.splat(number))


def index(number: int) -> Value:
    return splat(I32, number)


class Expressions:
    def __init__(self, rng: random.Random, palette: list[Type]) -> None:
        self.rng = rng
        self.palette = palette
        self.lines: list[str] = []
        self.names = 0
        self.pool: dict[Type, list[Value]] = defaultdict(list)  # The values that may be used here.

    # ---- Single instructions

    def fresh(self, kind: Type) -> Value:
        self.names += 1
        return Value(kind, f"%v{self.names}")

    def emit(self, kind: Type, text: str) -> Value:
        value = self.fresh(kind)
        self.lines.append(f"  {value.text} = {text}")
        return value

    def offer(self, value: Value) -> Value:
        self.pool[value.kind].append(value)
        return value

    def binary(self, operation: str, left: Value, right: Value) -> Value:
        return self.emit(left.kind, f"{operation} {left}, {right.text}")

    def cast(self, operation: str, value: Value, kind: Type) -> Value:
        return value if value.kind == kind else self.emit(kind, f"{operation} {value} to {kind}")

    def intrinsic(self, kind: Type, name: str, *arguments: Value) -> Value:
        return self.emit(kind, f"call {kind} @llvm.{name}({', '.join(map(str, arguments))})")

    def compare(self, predicate: str, left: Value, right: Value) -> Value:
        assert isinstance(left.kind, Number)
        operation = "fcmp" if left.kind.is_float else "icmp"
        return self.emit(left.kind.integers(1), f"{operation} {predicate} {left}, {right.text}")

    def select(self, condition: Value, yes: Value, no: Value) -> Value:
        return self.emit(yes.kind, f"select {condition}, {yes}, {no}")

    def member(self, aggregate: Value, number: int) -> Value:
        assert isinstance(aggregate.kind, Aggregate)
        return self.emit(aggregate.kind.members[number], f"extractvalue {aggregate}, {number}")

    def resize(self, value: Value, kind: Number) -> Value:
        assert isinstance(value.kind, Number)
        return self.cast("trunc" if kind.width < value.kind.width else self.rng.choice(("zext", "sext")), value, kind)

    # ---- Values of any type

    def constant(self, kind: Type) -> Value:
        return Value(kind, random_constant(self.rng, kind))

    def value(self, kind: Type, depth: int) -> Value:
        known = self.pool[kind]
        if known and (depth <= 0 or self.rng.random() < 0.3):
            return self.rng.choice(known[-6:] if self.rng.random() < 0.5 else known)
        if depth < -2:
            return self.constant(kind)
        if depth <= 0:
            sources = [source for source, values in self.pool.items() if values]
            return self.offer(self.convert(self.rng.choice(self.pool[self.rng.choice(sources)]), kind, depth - 1))
        return self.offer(self.operation(kind, depth - 1))

    def operand(self, kind: Type, depth: int) -> Value:
        return self.constant(kind) if self.rng.random() < 0.3 else self.value(kind, depth)

    def below(self, limit: int, depth: int) -> Value:
        """An i32 that is less than the limit."""
        if self.rng.random() < 0.5:
            return index(self.rng.randrange(limit))
        return self.binary("urem", self.value(I32, depth), index(limit))

    def condition(self, lanes: int, depth: int) -> Value:
        shaped = [kind for kind in self.palette if isinstance(kind, Number) and kind.lanes == lanes]
        kind = self.rng.choice(shaped or [Number(32, False, lanes)])
        if depth >= 0 and self.rng.random() < 0.2:
            joiner = self.rng.choice(("and", "or", "xor"))
            return self.binary(joiner, self.condition(lanes, depth - 1), self.condition(lanes, depth - 1))
        if not kind.is_float and self.rng.random() < 0.2:
            return self.member(self.overflowing(kind, depth), 1)
        predicate = self.rng.choice(FLOAT_PREDICATES if kind.is_float else PREDICATES)
        return self.compare(predicate, self.value(kind, depth), self.operand(kind, depth))

    def operation(self, kind: Type, depth: int) -> Value:
        choice = self.rng.random()
        if choice < 0.1:
            lanes = kind.lanes if isinstance(kind, Number) and self.rng.random() < 0.7 else 0
            return self.select(self.condition(lanes, depth), self.operand(kind, depth), self.operand(kind, depth))
        if choice < 0.11:
            return self.emit(kind, f"freeze {self.value(kind, depth)}")
        if choice < 0.3 or isinstance(kind, Aggregate):
            return self.convert(self.value(self.rng.choice(self.palette), depth), kind, depth)
        if kind.lanes and choice < 0.45:
            return self.shuffle(self.value(kind, depth), kind, depth)
        if kind.is_float:
            return self.tame(self.float_operation(kind, depth))
        makers: list[Callable[[Number, int], Value]] = [self.arithmetic, self.shift, self.division,
                                                        self.integer_intrinsic, self.in_another_width]
        return self.rng.choices(makers, (9, 3, 1, 6, 2))[0](kind, depth)

    # ---- Integers

    def arithmetic(self, kind: Number, depth: int) -> Value:
        operation = self.rng.choice(("add", "add", "sub", "sub", "xor", "xor", "mul", "and", "or"))
        operands = [self.value(kind, depth), self.operand(kind, depth)]
        self.rng.shuffle(operands)
        return self.binary(operation, *operands)

    def shift_count(self, kind: Number, depth: int) -> Value:
        choice = self.rng.random()
        if choice < 0.45 or kind.width == 1:
            return splat(kind, self.rng.choice((kind.width - 1, *self.rng.choices(range(kind.width), k=3))))
        if choice < 0.6:
            return Value(kind, kind.of_lanes(self.rng.choices(range(kind.width), k=max(kind.lanes, 1))))
        if choice < 0.85:
            return self.binary("and", self.value(kind, depth), splat(kind, (1 << kind.width.bit_length() - 1) - 1))
        return self.intrinsic(kind, f"umin.{kind.suffix}", self.value(kind, depth), splat(kind, kind.width - 1))

    def shift(self, kind: Number, depth: int) -> Value:
        operation = self.rng.choice(("shl", "lshr", "ashr") * 3 + ("ushl.sat", "sshl.sat"))
        shifted, count = self.value(kind, depth), self.shift_count(kind, depth)
        if operation.endswith(".sat"):
            return self.intrinsic(kind, f"{operation}.{kind.suffix}", shifted, count)
        return self.binary(operation, shifted, count)

    def division(self, kind: Number, depth: int) -> Value:
        """No divisor is 0, or -1, which overflows with the least dividend."""
        if kind.width == 1:
            return self.binary(self.rng.choice(("udiv", "urem")), self.value(kind, depth), splat(kind, 1))
        if self.rng.random() < 0.6:
            numbers = [awkward_integer(self.rng, kind.width) for _ in range(max(kind.lanes, 1))]
            numbers = [number if (number + 1) % (1 << kind.width) > 1 else 1 for number in numbers]
            divisor = splat(kind, numbers[0]) if self.rng.random() < 0.7 else Value(kind, kind.of_lanes(numbers))
        else:
            wanted = self.value(kind, depth)
            is_safe = self.compare("ugt", self.binary("add", wanted, splat(kind, 1)), splat(kind, 1))
            divisor = self.select(is_safe, wanted, splat(kind, 1))
        return self.binary(self.rng.choice(("udiv", "sdiv", "urem", "srem")), self.value(kind, depth), divisor)

    def overflowing(self, kind: Number, depth: int) -> Value:
        return self.intrinsic(Aggregate((kind, kind.integers(1)), "{}"),
                              f"{self.rng.choice(OVERFLOWING)}.with.overflow.{kind.suffix}",
                              self.value(kind, depth), self.operand(kind, depth))

    def integer_intrinsic(self, kind: Number, depth: int) -> Value:
        name = self.rng.choice(("smin", "smax", "umin", "umax", "uadd.sat", "sadd.sat", "usub.sat", "ssub.sat", "abs",
                                "ctlz", "cttz", "ctpop", "bswap", "bitreverse", "fshl", "fshr", "scmp", "ucmp",
                                *["overflow"] * 4))
        if name == "overflow":
            pair = self.overflowing(kind, depth)
            result, flag = self.offer(self.member(pair, 0)), self.offer(self.member(pair, 1))
            if self.rng.random() < 0.5:
                return self.select(flag, self.operand(kind, 0), result)
            return self.binary("add", result, self.resize(flag, kind))
        arguments = [self.value(kind, depth)]
        if name == "bswap" and kind.width % 16 or name in ("scmp", "ucmp") and kind.width == 1:
            name = "ctpop"
        if name in ("abs", "ctlz", "cttz"):
            arguments.append(splat(I1, 0))
        elif name in ("fshl", "fshr"):
            # llc crashes on the remainder that another count would need.
            count = self.constant(kind) if kind.width > 64 and kind.width % 64 else self.operand(kind, depth)
            arguments += [self.rng.choice((arguments[0], self.value(kind, 0))), count]
        elif name not in ("ctpop", "bswap", "bitreverse"):
            arguments.append(self.operand(kind, depth))
        return self.intrinsic(kind, f"{name}{f'.{kind.suffix}' * (1 + name.endswith('cmp'))}", *arguments)

    def in_another_width(self, kind: Number, depth: int) -> Value:
        """Widened arithmetic cannot wrap, and says so."""
        if kind.bits * 2 > MOST_VECTOR_BITS or self.rng.random() < 0.5:
            widths = [width for width in USUAL_WIDTHS + ODD_WIDTHS if kind.integers(width).bits <= MOST_VECTOR_BITS
                      and (width < 256 or not kind.lanes)]  # No lane may have more than 255 bits.
            other = kind.integers(self.rng.choice(widths))
            return self.resize(self.binary("add", self.resize(self.value(kind, depth), other),
                                           self.operand(other, depth)), kind)
        wide = kind.integers(kind.width * 2)
        extension, flag = self.rng.choice((("zext", "nuw"), ("sext", "nsw")))
        left, right = (self.cast(extension, self.value(kind, depth), wide) for _ in range(2))
        result = self.binary(f"{self.rng.choice(('add', 'mul'))} {flag}", left, right)
        return self.resize(self.binary("lshr", result, splat(wide, self.rng.choice((1, kind.width)))), kind)

    # ---- Floats

    def tame(self, value: Value) -> Value:
        kind = value.kind
        assert isinstance(kind, Number)
        size = self.intrinsic(kind, f"fabs.{kind.suffix}", value)
        is_moderate = self.binary("and", self.compare("ogt", size, splat(kind, 2.0**-20)),
                                  self.compare("olt", size, splat(kind, 2.0**30)))
        return self.select(is_moderate, value, self.constant(kind))

    def float_operation(self, kind: Number, depth: int) -> Value:
        name = self.rng.choice(("fadd", "fsub", "fmul", "fdiv") * 3 + ("fneg", "copysign", "minnum", "maximum", "floor",
                                                                       "trunc", "sqrt"))
        first = self.value(kind, depth)
        if name == "fneg":
            return self.emit(kind, f"fneg {first}")
        if name in ("floor", "trunc", "sqrt"):
            return self.intrinsic(kind, f"{name}.{kind.suffix}", first)
        if name in ("copysign", "minnum", "maximum"):
            return self.intrinsic(kind, f"{name}.{kind.suffix}", first, self.operand(kind, depth))
        return self.binary(name, first, self.operand(kind, depth))

    # ---- From one type to another

    def convert(self, value: Value, kind: Type, depth: int) -> Value:
        source = value.kind
        if isinstance(kind, Aggregate):
            number = kind.members.index(source) if source in kind.members else self.rng.randrange(len(kind.members))
            part = value if source in kind.members else self.convert(value, kind.members[number], depth)
            return self.emit(kind, f"insertvalue {self.operand(kind, min(depth - 1, 0))}, {part}, {number}")
        if isinstance(source, Aggregate):
            return self.convert(self.offer(self.member(value, self.rng.randrange(len(source.members)))), kind, depth)
        if source.lanes == kind.lanes:
            return self.convert_lanes(value, source, kind)
        # On a big-endian target, llc does not cast other vectors as the language reference says.
        if self.rng.random() < 0.3 and all(side.bits % 8 == 0 or not side.lanes for side in (source, kind)):
            bits = self.cast("bitcast", value, Number(source.bits))
            return self.from_bits(self.resize(bits, Number(kind.bits)), kind)
        if source.lanes and kind.lanes:
            reshaped = Number(source.width, source.is_float, kind.lanes)
            return self.convert_lanes(self.shuffle(value, reshaped, depth), reshaped, kind)
        if source.lanes:
            return self.convert_lanes(self.scalar_of(value, source, depth), source.lane, kind)
        lane = self.convert_lanes(value, source, kind.lane)
        if self.rng.random() < 0.3:
            first = self.emit(kind, f"insertelement {kind} poison, {lane}, i32 0")
            return self.emit(kind, f"shufflevector {first}, {kind} poison, {kind.integers(32)} zeroinitializer")
        whole, place = self.operand(kind, min(depth - 1, 0)), self.below(kind.lanes, min(depth - 1, 0))
        return self.emit(kind, f"insertelement {whole}, {lane}, {place}")

    def from_bits(self, value: Value, kind: Number) -> Value:
        result = self.cast("bitcast", value, kind)
        return self.tame(result) if kind.is_float else result

    def convert_lanes(self, value: Value, source: Number, kind: Number) -> Value:
        if source.is_float and kind.is_float:
            return self.cast("fpext" if kind.width > source.width else "fptrunc", value, kind)
        if kind.is_float:
            number = self.resize(value, source.integers(64)) if source.width > 64 else value
            return self.tame(self.cast(self.rng.choice(("sitofp", "uitofp")), number, kind))
        if not source.is_float:
            return self.resize(value, kind)
        narrow = kind.integers(min(kind.width, 64))
        choice = self.rng.randrange(3)
        if choice == 0:
            return self.resize(self.cast("bitcast", value, source.integers(source.width)), kind)
        if choice == 1 and narrow.width >= 32:
            return self.resize(self.cast("fptosi", value, narrow), kind)
        name = f"{self.rng.choice(('fptosi', 'fptoui'))}.sat.{narrow.suffix}.{source.suffix}"
        return self.resize(self.intrinsic(narrow, name, value), kind)

    def scalar_of(self, vector: Value, kind: Number, depth: int) -> Value:
        if not kind.is_float and self.rng.random() < 0.4:
            return self.intrinsic(kind.lane, f"vector.reduce.{self.rng.choice(REDUCTIONS)}.{kind.suffix}", vector)
        return self.emit(kind.lane, f"extractelement {vector}, {self.below(kind.lanes, min(depth - 1, 0))}")

    def shuffle(self, vector: Value, kind: Number, depth: int) -> Value:
        source = vector.kind
        assert isinstance(source, Number)
        if source == kind and kind.width % 16 == 0 and kind.lanes * 2 in LANE_COUNTS and self.rng.random() < 0.3:
            halves = Number(kind.width // 2, False, kind.lanes * 2)
            return self.from_bits(self.shuffle(self.cast("bitcast", vector, halves), halves, depth - 1), kind)
        count, start, step = source.lanes, self.rng.randrange(source.lanes), self.rng.choice((0, 1, 1, 2, -1))
        places = self.rng.choice((
            [self.rng.randrange(2 * count) for _ in range(kind.lanes)],
            [(start + step * lane) % (2 * count) for lane in range(kind.lanes)],
            [lane % count + count * self.rng.randrange(2) for lane in range(kind.lanes)],
            [lane // 2 % count + count * (lane % 2) for lane in range(kind.lanes)]))
        mask = Value(kind.integers(32), kind.integers(32).of_lanes(places))
        return self.emit(kind, f"shufflevector {vector}, {self.operand(source, min(depth - 1, 0))}, {mask}")
