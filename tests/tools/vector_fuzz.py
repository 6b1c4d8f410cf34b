#!/usr/bin/env python3
"""Runs random vector code as Lathe and as llc compile it, and compares what it stores.

Each case is a short chain of operations on vectors of a random type. Cases are free of poison, and of whatever LLVM
leaves open, such as a NaN's payload. Where a case calls a function, it calls the other compiler's copy.
"""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass, field
from pathlib import Path
from typing import Callable

TIME_LIMIT = 120  # llc 22 never finishes with a few of the shuffles.
FLOAT_BITS = {"half": 16, "float": 32, "double": 64}
INTEGERS = ["i8", "i16", "i32", "i64"]
FLOATS = ["float", "double"]
RARE_INTEGERS = ("i1", "i1", "i3", "i24", "i128")


@dataclass(frozen=True)
class Target:
    triple: str
    linker: str
    features: list[str]
    emulator: list[str] = field(default_factory=list)
    rare_lanes: tuple[str, ...] = (*RARE_INTEGERS, "half")  # Not every libgcc can convert halves.
    unpassable_lanes: tuple[str, ...] = ()
    # Bits to set in each float that is loaded. AltiVec and NEON flush denormals, and llc's moves may quieten a NaN.
    float_bits: int = 0


TARGETS = {
    "x86_64": Target("x86_64-unknown-linux-gnu", "gcc", ["+sse2", "+ssse3", "+sse4.2", "+avx", "+avx2,+fma"]),
    "aarch64": Target("aarch64-unknown-linux-gnu", "aarch64-linux-gnu-gcc", ["+neon"],
                      ["qemu-aarch64", "-L", "/usr/aarch64-linux-gnu"]),
    "ppc64le": Target("powerpc64le-unknown-linux-gnu", "powerpc64le-linux-gnu-gcc", ["+power8-vector"],
                      ["qemu-ppc64le", "-L", "/usr/powerpc64le-linux-gnu"], RARE_INTEGERS, ("i128",), 0xC00000),
    "ppc64": Target("powerpc64-unknown-linux-gnu", "powerpc64-linux-gnu-gcc", ["+altivec", "-altivec"],
                    ["qemu-ppc64", "-L", "/usr/powerpc64-linux-gnu"], RARE_INTEGERS, ("i128",), 0xC00000),
    **{name: Target(f"{name}v7a-unknown-linux-gnueabihf", "arm-linux-gnueabihf-gcc", ["+neon,+vfp4"],
                    ["qemu-arm", "-L", "/usr/arm-linux-gnueabihf"], ("i1", "i1", "i3", "i24"), (), 0xC00000)
       for name in ("arm", "thumb")},
}


@dataclass(frozen=True)
class Vector:
    count: int
    lane: str

    def __str__(self) -> str:
        return f"<{self.count} x {self.lane}>"

    @property
    def is_float(self) -> bool:
        return self.lane in FLOAT_BITS

    @property
    def lane_bits(self) -> int:
        return FLOAT_BITS.get(self.lane) or int(self.lane[1:])

    @property
    def suffix(self) -> str:
        return f"v{self.count}{'f' if self.is_float else 'i'}{self.lane_bits}"

    def of(self, lane: str) -> "Vector":
        return Vector(self.count, lane)


@dataclass(frozen=True)
class Value:
    type: Vector
    name: str

    def __str__(self) -> str:
        return f"{self.type} {self.name}"


@dataclass
class Case:
    number: int
    rng: random.Random
    target: Target
    lines: list[str] = field(default_factory=list)
    helpers: list[str] = field(default_factory=list)
    block: str = "entry"

    def scalar(self, text: str) -> str:
        name = f"%v{len(self.lines)}"
        self.lines.append(f"{name} = {text}")
        return name

    def emit(self, result: Vector, text: str) -> Value:
        return Value(result, self.scalar(text))

    def call(self, result: Vector, name: str, *arguments: object) -> Value:
        return self.emit(result, f"call {result} @llvm.{name}.{result.suffix}({', '.join(map(str, arguments))})")

    def binary(self, op: str, a: Value, b: Value) -> Value:
        return self.emit(a.type, f"{op} {a}, {b.name}")

    def cast(self, op: str, a: Value, to: Vector) -> Value:
        return a if a.type == to else self.emit(to, f"{op} {a} to {to}")

    def random_type(self) -> Vector:
        lane = self.rng.choice(self.target.rare_lanes if self.rng.random() < 0.12 else INTEGERS + FLOATS)
        bits = Vector(1, lane).lane_bits
        if self.rng.random() < 0.6 and bits in (8, 16, 32, 64):
            return Vector(self.rng.choice([128, 128, 256]) // bits, lane)
        return Vector(self.rng.choice([1, 2, 2, 3, 4, 4, 5, 7, 8, 8, 12, 13, 16, 32]), lane)

    # Operands.

    def constant(self, of: Vector, pick: Callable[[], int] | None = None) -> Value:
        def any_number() -> int:
            if of.is_float:
                return self.rng.randint(-9, 9)
            top = 1 << of.lane_bits
            return self.rng.choice([0, 1, top - 1, top // 2, 255, 0xFFFFFFFF, 4, 5, self.rng.randrange(top)]) % top

        numbers = [(pick or any_number)() for _ in range(of.count)]
        if self.rng.random() < 0.6:
            numbers = numbers[:1] * of.count
        return Value(of, "<" + ", ".join(f"{of.lane} {number}{'.0' * of.is_float}" for number in numbers) + ">")

    def load(self, of: Vector) -> Value:
        source = self.rng.choice(["%a", "%b", "%c"])
        if of.lane == "i1" and self.rng.random() < 0.8:
            return self.compare(self.load(of.of(self.rng.choice(INTEGERS + FLOATS))))
        if of.lane_bits % 8:
            return self.cast("trunc", self.load(of.of("i8")), of)
        if of.lane == "float" and self.target.float_bits:
            bits = self.load(of.of("i32"))
            return self.cast("bitcast", self.binary("or", bits, splat(bits.type, self.target.float_bits)), of)
        return self.emit(of, f"load {of}, ptr {source}, align {self.rng.choice([1, 64])}")

    def load_lane(self, of: Vector) -> str:
        if of.lane == "float" and self.target.float_bits:
            bits = self.scalar(f"or i32 {self.load_lane(of.of('i32'))}, {self.target.float_bits}")
            return self.scalar(f"bitcast i32 {bits} to float")
        address = self.scalar(f"getelementptr i8, ptr %c, i32 {self.rng.randrange(64)}")
        if of.lane_bits % 8:
            return self.scalar(f"trunc i8 {self.scalar(f'load i8, ptr {address}')} to {of.lane}")
        return self.scalar(f"load {of.lane}, ptr {address}, align 1")

    def operand(self, of: Vector) -> Value:
        kind = self.rng.random()
        if kind < 0.2:
            return self.constant(of)
        if kind < 0.3:
            first = self.emit(of, f"insertelement {of} poison, {of.lane} {self.load_lane(of)}, i32 0")
            return self.shuffle_by(first, Value(of, "poison"), [0] * of.count)
        return self.load(of)

    def small_floats(self, of: Vector) -> Value:
        numbers = self.cast("uitofp", self.binary("lshr", self.load(of.of("i8")), splat(of.of("i8"), 1)), of)
        return self.binary("fmul", numbers, splat(of, 0.75))

    def without_nans(self, a: Value) -> Value:
        if not a.type.is_float:
            return a
        is_nan = self.emit(a.type.of("i1"), f"fcmp uno {a}, {a.name}")
        return self.emit(a.type, f"select {is_nan}, {splat(a.type, 1.0)}, {a}")

    # Steps. Each takes the chain's value, and gives the next.

    def arithmetic(self, a: Value) -> Value:
        return self.float_arithmetic(a) if a.type.is_float else self.integer_arithmetic(a)

    def integer_arithmetic(self, a: Value) -> Value:
        of, bits = a.type, a.type.lane_bits
        op = self.rng.choice("""add sub mul mul and or xor shl lshr ashr udiv sdiv urem srem smin smax umin umax abs
            uadd.sat sadd.sat usub.sat ssub.sat ctpop ctlz cttz bswap bitreverse fshl fshr""".split())
        b = self.operand(of)
        if op in ("shl", "lshr", "ashr"):
            if self.rng.random() < 0.5:
                amounts = self.constant(of, lambda: self.rng.choice([bits - 1, self.rng.randrange(bits)]))
                return self.binary(op, a, amounts)
            return self.binary(op, a, self.shift_amounts(of))
        if op in ("udiv", "sdiv", "urem", "srem"):
            if bits < 8:
                return a
            varied = self.binary("or", self.binary("lshr", b, splat(of, 1)), splat(of, 1))
            fixed = self.constant(of, lambda: self.rng.choice([1, 3, 7, 8, 10, 100, -5]))
            return self.binary(op, a, self.rng.choice([varied, fixed]))
        if op in ("add", "sub", "mul", "and", "or", "xor"):
            return self.binary(op, a, b)
        if op in ("abs", "ctlz", "cttz"):
            return self.call(of, op, a, "i1 false")
        if op in ("ctpop", "bitreverse", "bswap"):
            return a if op == "bswap" and bits % 16 else self.call(of, op, a)
        if op in ("fshl", "fshr"):
            return self.call(of, op, a, self.rng.choice([a, b]), self.operand(of))
        return self.call(of, op, a, b)

    def shift_amounts(self, of: Vector) -> Value:
        limit = (1 << of.lane_bits.bit_length() - 1) - 1
        amounts = self.binary("and", self.load(of), splat(of, limit))
        return self.shuffle_by(amounts, amounts, [0] * of.count) if self.rng.random() < 0.4 else amounts

    def float_arithmetic(self, a: Value) -> Value:
        of = a.type
        op = self.rng.choice("""fadd fsub fmul fdiv fneg fabs copysign sqrt fma floor ceil trunc rint round minnum
            maxnum minimum maximum""".split())
        if op == "fneg":
            return self.emit(of, f"fneg {self.without_nans(a)}")
        if op in ("fabs", "copysign"):
            return self.call(of, op, self.without_nans(a), *[self.without_nans(self.operand(of))] * (op == "copysign"))
        if op in ("fadd", "fsub", "fmul", "fdiv"):
            result = self.binary(op, a, self.operand(of))
        elif op == "fma":
            result = a if of.lane == "half" else self.call(of, op, a, self.operand(of), self.operand(of))
        elif op in ("minnum", "maxnum"):
            result = self.call(of, op, self.without_nans(a), self.binary("fadd", self.small_floats(of), splat(of, 1.0)))
        else:
            result = self.call(of, op, a, *[self.operand(of)] * (op in ("minimum", "maximum")))
        return self.without_nans(result)

    def compare(self, a: Value, b: Value | None = None) -> Value:
        floats = "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une"
        predicate = self.rng.choice((floats if a.type.is_float else "eq ne ugt uge ult ule sgt sge slt sle").split())
        b = b or self.operand(a.type)
        return self.emit(a.type.of("i1"), f"{'f' if a.type.is_float else 'i'}cmp {predicate} {a}, {b.name}")

    def select(self, a: Value) -> Value:
        b = self.operand(a.type)
        if self.rng.random() < 0.15:
            return self.emit(a.type, f"select i1 {self.load_lane(Vector(1, 'i1'))}, {a}, {b}")
        condition = self.compare(a, b) if self.rng.random() < 0.4 else self.operand(a.type.of("i1"))
        first, second = self.rng.sample([a, b], 2)
        return self.emit(a.type, f"select {condition}, {first}, {second}")

    def convert(self, a: Value) -> Value:
        to = a.type.of(self.random_type().lane)
        is_wider = to.lane_bits > a.type.lane_bits
        if a.type.is_float and to.is_float:
            return self.without_nans(self.cast("fpext" if is_wider else "fptrunc", a, to))
        if to.is_float:
            return self.cast(self.rng.choice(["sitofp", "uitofp"]), a, to)
        if not a.type.is_float:
            return self.cast(self.rng.choice(["zext", "sext"]) if is_wider else "trunc", a, to)
        op = self.rng.choice(["fptosi", "fptoui"])
        if to.lane_bits < 8 or self.rng.random() < 0.3:
            return self.emit(to, f"call {to} @llvm.{op}.sat.{to.suffix}.{a.type.suffix}({a})")
        small = self.small_floats(a.type)
        if op == "fptosi":
            return self.cast(op, self.binary("fsub", small, splat(a.type, 40.0)), to)
        scale = 2.0 ** (min(to.lane_bits, 14 if a.type.lane == "half" else 64) - 7)
        return self.cast(op, self.binary("fmul", small, Value(a.type, f"splat ({a.type.lane} {scale:.1f})")), to)

    def widened_arithmetic(self, a: Value) -> Value:
        """What the vectoriser makes of averages, high products and saturation, and near misses of those."""
        if a.type.lane not in ("i8", "i16"):
            return a
        bits = a.type.lane_bits
        wide = a.type.of(self.rng.choice([f"i{bits * 2}", "i32"]))
        extension = self.rng.choice(["zext", "sext"])
        x = self.cast(extension, a, wide)
        y = self.constant(wide) if self.rng.random() < 0.3 else self.cast(extension, self.load(a.type), wide)
        kind = self.rng.choice(["average", "product", "clamp"])
        if kind == "average":
            first, second = self.rng.sample([y, splat(wide, 1)], 2)
            result = self.binary("lshr", self.binary("add", self.binary("add", x, first), second), splat(wide, 1))
        elif kind == "product":
            result = self.binary(self.rng.choice(["lshr", "ashr"]), self.binary("mul", x, y), splat(wide, bits))
        else:
            least = self.rng.choice([0, -(1 << bits - 1)])
            limits = [("smax", least), (self.rng.choice(["smin", "umin"]), least + (1 << bits) - 1)]
            result = self.binary("mul", x, y)
            for op, limit in self.rng.sample(limits, 2):
                result = self.call(wide, op, result, splat(wide, limit))
        return self.cast("trunc", result, a.type)

    def bitcast(self, a: Value) -> Value:
        bits = a.type.count * a.type.lane_bits
        lanes = [lane for lane in (*INTEGERS, *FLOATS, *self.target.rare_lanes)
                 if bits % Vector(1, lane).lane_bits == 0]
        lane = self.rng.choice(lanes)
        to = Vector(bits // Vector(1, lane).lane_bits, lane)
        if to.count > 32 and to.count != 64:  # llc 22 gets the last lanes of an i40 cast to <40 x i1> wrong.
            return a
        if self.rng.random() < 0.6:
            return self.cast("bitcast", a, to)
        whole = self.scalar(f"add i{bits} {self.scalar(f'bitcast {a} to i{bits}')}, 1")
        return self.emit(to, f"bitcast i{bits} {whole} to {to}")

    def shuffle_by(self, a: Value, b: Value, mask: list[int]) -> Value:
        lanes = ", ".join(f"i32 {'poison' if index < 0 else index}" for index in mask)
        return self.emit(Vector(len(mask), a.type.lane), f"shufflevector {a}, {b}, <{len(mask)} x i32> <{lanes}>")

    def random_mask(self, count: int, size: int) -> list[int]:
        """Random masks suit no instruction, so most of these follow a pattern, on groups of lanes."""
        rng = self.rng
        group = rng.choice([width for width in (1, 1, 1, 2, 4, 8) if count % width == 0])
        span = count // group // rng.choice([1, 1, 2]) or 1
        start, run = rng.choice([0, 0, 1, span // 2, rng.randrange(span)]), rng.choice([2, 4, span])
        other = count // group * rng.choice([0, 1, 1])
        pattern: Callable[[int], int] = rng.choice([
            lambda i: rng.randrange(span) + rng.choice([0, other]),
            lambda i: rng.randrange(span // 2 or 1) + rng.choice([0, other]),
            lambda i: rng.randrange(span) + i % 2 * other,
            lambda i: i + rng.choice([0, other]),
            lambda i: start + i // 2 + i % 2 * other,
            lambda i: start + i // 2 + (1 - i % 2) * other,
            lambda i: (i + start) % span + (i + start) // span * other,
            lambda i: i + 1 if (i + 1) % run else other,
            lambda i: i - 1 if i % run else other,
            lambda i: (i * 2 + start % 2) % span + i * 2 // span * other,
            lambda i: i ^ (run - 1),
            lambda i: other + rng.randrange(span) if i == start else i,
            lambda i: start,
        ])
        groups = [pattern(i) for i in range(span if span * group < count else size)]
        repeated = [groups[i % len(groups)] + i // len(groups) * span for i in range(size)]
        return [(repeated[i // group] * group + i % group) % (count * 2) for i in range(size)]

    def shuffle(self, a: Value, may_leave_lanes: bool = False) -> Value:
        b = Value(a.type, "zeroinitializer") if self.rng.random() < 0.2 else self.operand(a.type)
        size = a.type.count if self.rng.random() < 0.7 else self.random_type().count
        mask = self.random_mask(a.type.count, size)
        if not may_leave_lanes or a.type.lane_bits % 8:
            return self.shuffle_by(a, b, mask)
        defined = self.rng.choice([size, size // 2])
        mask = [index if i < defined and self.rng.random() < 0.8 else -1 for i, index in enumerate(mask)]
        result = self.shuffle_by(a, b, mask)
        self.lines.append(f"store volatile {result}, ptr %out, align 1")
        for i in (i for i, index in enumerate(mask) if index < 0):
            address = self.scalar(f"getelementptr i8, ptr %out, i32 {i * a.type.lane_bits // 8}")
            self.lines.append(f"store volatile {a.type.lane} zeroinitializer, ptr {address}, align 1")
        return self.emit(result.type, f"load volatile {result.type}, ptr %out, align 1")

    def lane_number(self, of: Vector) -> str:
        if self.rng.random() < 0.8:
            return str(self.rng.randrange(of.count))
        return self.scalar(f"urem i32 {self.load_lane(Vector(1, 'i32'))}, {of.count}")

    def move_lanes(self, a: Value) -> Value:
        of = a.type
        result = self.rng.choice([a, self.constant(of), Value(of, "zeroinitializer")])
        numbers = [str(i) for i in range(of.count)]
        if self.rng.random() < 0.7:
            numbers = [self.lane_number(of) for _ in range(self.rng.randint(1, 3))]
        for number in numbers:
            lane = self.load_lane(of)
            if self.rng.random() < 0.5:
                lane = self.scalar(f"extractelement {a}, i32 {self.lane_number(of)}")
            result = self.emit(of, f"insertelement {result}, {of.lane} {lane}, i32 {number}")
        return result

    def reduce(self, a: Value) -> Value:
        of = a.type
        if of.is_float:
            op = self.rng.choice(["fadd", "fmin", "fmax"])
            flags = self.rng.choice(["", "reassoc"] if of.lane != "half" else [""])
            start = f"{of.lane} 3.0, " if op == "fadd" else ""
            call = f"{flags} {of.lane} @llvm.vector.reduce.{op}.{of.suffix}({start}{self.small_floats(of)})"
        else:
            op = self.rng.choice("add mul and or xor smin smax umin umax".split())
            call = f"{of.lane} @llvm.vector.reduce.{op}.{of.suffix}({a})"
        return self.emit(of, f"insertelement {a}, {of.lane} {self.scalar(f'call {call}')}, i32 0")

    def masked_access(self, a: Value) -> Value:
        of = a.type
        if of.lane_bits not in (8, 16, 32, 64):
            return a
        mask = self.operand(of.of("i1"))
        kind = self.rng.choice(["load", "load", "store", "store", "gather", "scatter", "expandload", "compressstore"])
        base = "%b" if kind in ("load", "gather", "expandload") else "%out"
        address, name = f"ptr align 1 {base}", f"{kind}.{of.suffix}" + ".p0" * (kind in ("load", "store"))
        if kind in ("gather", "scatter"):
            offsets = self.cast("zext", self.load(of.of("i8")), of.of("i64"))
            pointers = self.emit(of.of("ptr"), f"getelementptr i8, ptr {base}, {offsets}")
            address, name = f"{pointers.type} align 1 {pointers.name}", f"{name}.v{of.count}p0"
        if base == "%b":
            return self.emit(of, f"call {of} @llvm.masked.{name}({address}, {mask}, {a})")
        self.lines.append(f"call void @llvm.masked.{name}({a}, {address}, {mask})")
        return self.emit(of, f"load {of}, ptr %out, align 1")

    def merge(self, a: Value) -> Value:
        label = f"b{len(self.lines)}"
        self.lines += [f"br i1 {self.load_lane(Vector(1, 'i1'))}, label %{label}, label %{label}.end", f"{label}:"]
        b = self.operand(a.type)
        self.lines += ["store volatile i8 0, ptr %out", f"br label %{label}.end", f"{label}.end:"]
        before, self.block = self.block, f"{label}.end"
        return self.emit(a.type, f"phi {a.type} [{a.name}, %{before}], [{b.name}, %{label}]")

    def cross_call(self, a: Value) -> Value:
        if a.type.lane in self.target.unpassable_lanes:
            return a
        of, name = a.type, f"pick{self.number}_{len(self.helpers)}"
        self.helpers.append(f"declare {of} @OTHER_{name}({of}, i1, {of})\n"
                            f"define {of} @SELF_{name}({of} %a, i1 %c, {of} %b) {{\n"
                            f"  %r = select i1 %c, {of} %a, {of} %b\n  ret {of} %r\n}}\n")
        return self.emit(of, f"call {of} @OTHER_{name}({a}, i1 {self.load_lane(Vector(1, 'i1'))}, {self.operand(of)})")

    def text(self, only: str | None) -> str:
        steps: dict[str, tuple[int, Callable[[Value], Value]]] = {
            "arithmetic": (8, self.arithmetic), "compare": (2, self.compare), "select": (2, self.select),
            "convert": (5, self.convert), "bitcast": (2, self.bitcast), "shuffle": (4, self.shuffle),
            "sparse_shuffle": (3, lambda a: self.shuffle(a, True)), "lanes": (2, self.move_lanes),
            "reduce": (1, self.reduce), "masked": (1, self.masked_access), "phi": (1, self.merge),
            "call": (1, self.cross_call), "widened": (2, self.widened_arithmetic),
        }
        chosen = [step for name, step in steps.items() if not only or re.search(only, name)]
        value = self.load(self.random_type())
        for _, step in self.rng.choices(chosen, [weight for weight, _ in chosen], k=self.rng.randint(1, 3)):
            value = step(value)
        if value.type.lane_bits % 8:
            value = self.cast(self.rng.choice(["zext", "sext"]), value, value.type.of(self.rng.choice(INTEGERS)))
        body = "\n  ".join([*self.lines, f"store {value}, ptr %out, align 1", "ret void"])
        header = f"define void @SELF_case{self.number}(ptr %out, ptr %a, ptr %b, ptr %c)"
        return "".join(self.helpers) + f"{header} {{\nentry:\n  {body}\n}}\n"


def splat(of: Vector, number: float) -> Value:
    return Value(of, f"splat ({of.lane} {number})")


def module(target: Target, cases: list[str], name: str, other: str) -> str:
    table = "".join(f"ptr @SELF_case{number}, " for number in range(len(cases)))
    text = "".join(cases) + f"@SELF_cases = constant [{len(cases) + 1} x ptr] [{table}ptr null]\n"
    return f'target triple = "{target.triple}"\n' + text.replace("SELF", name).replace("OTHER", other)


def host_has(features: str) -> bool:
    flags = Path("/proc/cpuinfo").read_text().split()
    return all(name.replace(".", "_") in flags for name in re.findall(r"\+([\w.]+)", features))


def run(target: Target, cases: list[str], features: str, lathe: str, folder: Path) -> bool:
    def compile_with(command: list[str], name: str, other: str) -> subprocess.CompletedProcess[str]:
        (folder / f"{name}.ll").write_text(module(target, cases, name, other))
        flags = [f"-mattr={features}", "-filetype=obj", "-relocation-model=pic", f"{name}.ll", "-o", f"{name}.o"]
        return subprocess.run(command + flags, cwd=folder, stderr=subprocess.PIPE, text=True, timeout=TIME_LIMIT)

    while (reference := compile_with(["llc-22", "-O1"], "reference", "tested")).returncode != 0:
        crashed = re.search(r"on function '@reference_case(\d+)'", reference.stderr)
        if not crashed:
            sys.exit(reference.stderr)
        print(f"llc crashes on case {crashed[1]}, which is left out")
        cases[int(crashed[1])] = f"define void @SELF_case{crashed[1]}() {{\n  ret void\n}}\n"
    has_passed = True
    for level in ("-O0", "-O2"):
        tested = compile_with([lathe, level, "-verify-machineinstrs"], "tested", "reference")
        if tested.returncode != 0:
            sys.exit(f"{level} -mattr={features}: status {tested.returncode}\n{tested.stderr}")
        subprocess.run([target.linker, "driver.o", "tested.o", "reference.o", "-lm", "-o", "run"], cwd=folder,
                       check=True)
        result = subprocess.run([*target.emulator, folder / "run"], capture_output=True, text=True)
        if result.returncode != 0:
            has_passed = False
            wrong = result.stdout.split()
            print(f"{level} -mattr={features}: status {result.returncode}; wrong: {' '.join(wrong)}")
            print(*sorted((cases[int(number)] for number in wrong), key=len)[:2], sep="")
    return has_passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cases", type=int, default=300, help="for each set of features")
    parser.add_argument("--target", choices=TARGETS, default="x86_64")
    parser.add_argument("--features", nargs="+", help="each set is a value for -mattr")
    parser.add_argument("--only", help="a regular expression for the kinds of step to use, such as 'shuffle|convert'")
    parser.add_argument("--lathe", default="lathe")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the last files")
    arguments = parser.parse_args()
    target = TARGETS[arguments.target]
    with tempfile.TemporaryDirectory() as temporary:
        folder = (arguments.keep or Path(temporary)).resolve()
        folder.mkdir(exist_ok=True)
        subprocess.run([target.linker, "-c", Path(__file__).with_suffix(".c"), "-o", folder / "driver.o"], check=True)
        has_passed = True
        for features in arguments.features or target.features:
            if not target.emulator and not host_has(features):
                continue
            rng = random.Random(f"{arguments.seed} {features}")
            cases = [Case(number, rng, target).text(arguments.only) for number in range(arguments.cases)]
            has_passed &= run(target, cases, features, arguments.lathe, folder)
    return 0 if has_passed else 1


if __name__ == "__main__":
    sys.exit(main())
