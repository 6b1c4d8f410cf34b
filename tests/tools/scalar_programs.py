#!/usr/bin/env python3
"""Prints a random LLVM module whose scalar code is dense in the patterns that instruction selectors fold.

    scalar_programs.py SEED [FUNCTIONS]

Nothing in it is undefined. Its `main` runs each function on awkward inputs and prints a checksum for each.
"""

import random
import struct
import sys
from collections.abc import Callable

INTEGERS = ["i8", "i16", "i32", "i64"]
FLOATS = ["float", "double"]
INTEGER_PREDICATES = "eq ne ugt uge ult ule sgt sge slt sle".split()
FLOAT_PREDICATES = "oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une".split()
NUMBERS = [0, 0, 1, 1, -1, -1, 2, 3, 5, 8, 9, 11, 24, 31, 45, 127, 128, -128, 255, 256, 0xFF00, 0x7FFF, 0x8000, 0xFFFF]
NUMBERS += [1 << 20, 0x7FFFFFFF, 1 << 31, -(1 << 31), 0xFFFFFFFF, 1 << 32, 1 << 40, 1 << 63, 0x123456789ABCDEF1]
MEMORY_WORDS = 16


def width(type_: str) -> int:
    return int(type_[1:])


def literal(type_: str, number: int) -> str:
    half = 1 << (width(type_) - 1)
    return str((number + half) % (2 * half) - half)


class Function:
    """One function's text. `values` holds, by type, what the next instruction may use."""

    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.lines: list[str] = []
        self.values: dict[str, list[str]] = {type_: [] for type_ in ["i1", *INTEGERS, *FLOATS]}
        self.block = "entry"
        self.count = 0

    def name(self) -> str:
        self.count += 1
        return f"v{self.count}"

    def let(self, text: str) -> str:
        name = "%" + self.name()
        self.lines.append(f"  {name} = {text}")
        return name

    def call(self, result: str, intrinsic: str, type_: str, *arguments: str) -> str:
        listed = ", ".join(argument if " " in argument else f"{type_} {argument}" for argument in arguments)
        return self.let(f"call {result} @llvm.{intrinsic}({listed})")

    def pointer(self, type_: str) -> str:
        base = self.rng.choice(["%memory", "%memory", "@table", "%local"])
        if self.rng.random() < 0.5:
            return self.let(f"getelementptr i8, ptr {base}, i64 {8 * self.rng.randrange(MEMORY_WORDS)}")
        index = self.let(f"and i32 {self.variable('i32')}, 7")
        index = self.let(f"{self.rng.choice(['zext', 'sext'])} i32 {index} to i64")
        if self.rng.random() < 0.5:
            index = self.let(f"add i64 {index}, {self.rng.randrange(8)}")
        return self.let(f"getelementptr {type_}, ptr {base}, i64 {index}")

    def variable(self, type_: str) -> str:
        return self.rng.choice(self.values[type_][-4:] if self.rng.random() < 0.7 else self.values[type_])

    def operand(self, type_: str, depth: int = 0) -> str:
        choice = self.rng.random()
        if choice < 0.2:
            if type_ in FLOATS:
                return self.rng.choice(["0.0", "-0.0", "1.0", "2.0", "-7.5"])
            return literal(type_, self.rng.choice(NUMBERS))
        if choice < 0.35 and type_ in INTEGERS:
            return self.let(f"load {type_}, ptr {self.pointer(type_)}")
        if choice < 0.35:
            element = self.let(f"getelementptr {type_}, ptr @{type_}s, i64 {self.rng.randrange(4)}")
            return self.let(f"load {type_}, ptr {element}")
        if choice < 0.55 and depth < 2:
            return self.expression(type_, depth + 1)
        return self.variable(type_)

    def shift_count(self, type_: str) -> str:
        if self.rng.random() < 0.5:
            bits = width(type_)
            return str(self.rng.choice([1, 2, 3, bits // 2, bits - 8, self.rng.randrange(bits)]))
        return self.let(f"and {type_} {self.variable(type_)}, {width(type_) - 1}")

    def condition(self, depth: int = 0) -> str:
        rng = self.rng
        type_ = rng.choice(INTEGERS)
        kind = rng.randrange(10)
        if kind == 0:
            return self.variable("i1")
        if kind == 1:
            type_ = rng.choice(FLOATS)
            a, b = self.operand(type_, 2), self.operand(type_, 2)
            return self.let(f"fcmp {rng.choice(FLOAT_PREDICATES)} {type_} {a}, {b}")
        if kind == 2 and depth < 2:
            other = rng.choice(["true", self.condition(depth + 1)])
            return self.let(f"{rng.choice(['and', 'or', 'xor'])} i1 {self.condition(depth + 1)}, {other}")
        if kind == 3:
            operation = rng.choice("uadd sadd usub ssub umul smul".split()) + ".with.overflow"
            pair = f"{{{type_}, i1}}"
            both = self.call(pair, operation, type_, self.variable(type_), self.operand(type_, 2))
            self.values[type_].append(self.let(f"extractvalue {pair} {both}, 0"))
            return self.let(f"extractvalue {pair} {both}, 1")
        if kind == 4:
            return self.let(f"trunc {type_} {self.operand(type_, 2)} to i1")
        if kind in (5, 6, 8) and depth < 2:
            if kind == 8 and depth == 0:
                type_, tested = self.update_memory()
            else:
                tested = self.arithmetic(type_, 2) if kind == 5 else self.single_bit(type_, "and")
            if rng.random() < 0.5:
                self.values[type_].append(tested)
            predicate, bound = rng.choice([("eq", 0), ("ne", 0), ("slt", 0), ("sgt", -1)])
            return self.let(f"icmp {predicate} {type_} {tested}, {bound}")
        a, b = self.operand(type_, 2), self.operand(type_, 2)
        if kind == 7:
            result = self.let(f"{rng.choice(['add', 'sub'])} {type_} {a}, {b}")
            self.values[type_].append(result)
            a, b = rng.sample([a, b, result], 2)
        return self.let(f"icmp {rng.choice(INTEGER_PREDICATES)} {type_} {a}, {b}")

    def arithmetic(self, type_: str, depth: int) -> str:
        operation = self.rng.choice("add add sub mul and and or xor".split())
        return self.let(f"{operation} {type_} {self.operand(type_, depth)}, {self.operand(type_, depth)}")

    def shift(self, type_: str, depth: int) -> str:
        operation = self.rng.choice("shl shl lshr ashr fshl fshr".split())
        a = self.operand(type_, depth)
        if operation.startswith("f"):
            b = self.rng.choice([a, self.variable(type_)])
            return self.call(type_, operation, type_, a, b, self.operand(type_, 2))
        return self.let(f"{operation} {type_} {a}, {self.shift_count(type_)}")

    def single_bit(self, type_: str, operation: str) -> str:
        bit = self.let(f"shl {type_} 1, {self.shift_count(type_)}")
        return self.let(f"{operation} {type_} {self.operand(type_, 2)}, {bit}")

    def bit_trick(self, type_: str, depth: int) -> str:
        x = self.variable(type_)
        inner = self.rng.choice([x, self.variable(type_), self.let(f"shl {type_} 1, {self.shift_count(type_)}")])
        form = self.rng.choice(["add {} {}, -1", "xor {} {}, -1", "sub {} 0, {}", None])
        inner = self.let(form.format(type_, inner)) if form else inner
        return self.let(f"{self.rng.choice(['and', 'and', 'or', 'xor', 'add'])} {type_} {x}, {inner}")

    def bit_count(self, type_: str, depth: int) -> str:
        operation = self.rng.choice(["ctpop", "ctlz", "cttz", "abs"] + ["bswap"] * (type_ != "i8"))
        flag = [] if operation in ("ctpop", "bswap") else ["i1 false"]
        return self.call(type_, operation, type_, self.operand(type_, depth), *flag)

    def division(self, type_: str, depth: int) -> str:
        divisor = self.let(f"or {type_} {self.let(f'lshr {type_} {self.operand(type_, depth)}, 1')}, 1")
        sign, dividend = self.rng.choice("us"), self.variable(type_)
        first, second = self.rng.sample(["div", "rem"], 2)
        if self.rng.random() < 0.5:
            self.values[type_].append(self.let(f"{sign}{first} {type_} {dividend}, {divisor}"))
        return self.let(f"{sign}{second} {type_} {dividend}, {divisor}")

    def double_width(self, type_: str, depth: int) -> str:
        wide, extension = f"i{2 * width(type_)}", self.rng.choice(["zext", "sext"])
        a, b = (self.let(f"{extension} {type_} {self.operand(type_, depth)} to {wide}") for _ in range(2))
        result = self.let(f"{self.rng.choice(['mul', 'add', 'sub'])} {wide} {a}, {b}")
        self.values[type_].append(self.let(f"trunc {wide} {result} to {type_}"))
        return self.let(f"trunc {wide} {self.let(f'lshr {wide} {result}, {width(type_)}')} to {type_}")

    def from_bytes(self, type_: str, depth: int) -> str:
        base, count = self.pointer("i8"), self.rng.choice([n for n in (1, 2, 3, 4, 8) if 8 * n <= width(type_)])
        offsets = self.rng.choice([range(count), range(count)[::-1], self.rng.choices(range(count), k=count)])
        total = ""
        for position in self.rng.sample(range(count), count):
            part = self.let(f"load i8, ptr {self.let(f'getelementptr i8, ptr {base}, i64 {offsets[position]}')}")
            part = part if type_ == "i8" else self.let(f"zext i8 {part} to {type_}")
            part = self.let(f"shl {type_} {part}, {8 * position}") if position else part
            total = self.let(f"{self.rng.choice(['or', 'add'])} {type_} {total}, {part}") if total else part
        return total

    def cast(self, type_: str, depth: int) -> str:
        source = self.rng.choice([other for other in ["i1", *INTEGERS] if other != type_])
        operation = "trunc" if width(source) > width(type_) else self.rng.choice(["zext", "zext", "sext"])
        value = self.condition(depth) if source == "i1" else self.operand(source, depth)
        return self.let(f"{operation} {source} {value} to {type_}")

    def carry(self, type_: str, depth: int) -> str:
        operation = self.rng.choice(["add", "sub"])
        x = self.variable(type_)
        if self.rng.random() < 0.5:
            x = self.let(f"{operation} {type_} {x}, {self.operand(type_, 2)}")
        bit = self.let(f"{self.rng.choice(['zext', 'zext', 'sext'])} i1 {self.condition(depth)} to {type_}")
        return self.let(f"{operation} {type_} {x}, {bit}")

    def choice(self, type_: str, depth: int) -> str:
        a, b = self.operand(type_, depth), self.operand(type_, depth)
        if type_ in FLOATS and self.rng.random() < 0.5:
            left, right = self.rng.sample([a, b], 2)
            condition = self.let(f"fcmp {self.rng.choice(FLOAT_PREDICATES)} {type_} {left}, {right}")
        else:
            condition = self.condition(depth)
        self.values["i1"].append(condition)
        return self.let(f"select i1 {condition}, {type_} {a}, {type_} {b}")

    def float_expression(self, type_: str, depth: int) -> str:
        kind = self.rng.randrange(6)
        if kind == 0:
            source = self.rng.choice(INTEGERS)
            return self.let(f"{self.rng.choice('su')}itofp {source} {self.operand(source, depth)} to {type_}")
        if kind == 1:
            source, operation = ("double", "fptrunc") if type_ == "float" else ("float", "fpext")
            return self.let(f"{operation} {source} {self.operand(source, depth)} to {type_}")
        if kind == 2:
            return self.choice(type_, depth)
        a = self.operand(type_, depth)
        if kind == 3:
            operation = self.rng.choice("fneg fabs sqrt floor ceil trunc rint fma".split())
            more = [self.operand(type_, depth) for _ in range(2 * (operation == "fma"))]
            if operation == "fneg":
                return self.let(f"fneg {type_} {a}")
            return self.call(type_, operation, type_, a, *more)
        return self.let(f"f{self.rng.choice(['add', 'sub', 'mul', 'div'])} {type_} {a}, {self.operand(type_, depth)}")

    def expression(self, type_: str, depth: int) -> str:
        if type_ in FLOATS:
            return self.float_expression(type_, depth)
        kinds: list[Callable[[str, int], str]] = [self.arithmetic] * 5
        kinds += [self.shift, self.cast, self.choice] * 2
        kinds += [self.bit_trick, self.bit_count, self.division, self.double_width, self.carry, self.from_bytes]
        return self.rng.choice(kinds)(type_, depth)

    def update_memory(self) -> tuple[str, str]:
        type_ = self.rng.choice(INTEGERS)
        pointer, value = self.pointer(type_), self.operand(type_, 1)
        if self.rng.random() < 0.7:
            old = self.let(f"load {type_}, ptr {pointer}")
            if self.rng.random() < 0.2:
                self.update_memory()
            value = self.let(f"{self.rng.choice('add sub and or xor'.split())} {type_} {old}, {value}")
        self.lines.append(f"  store {type_} {value}, ptr {pointer}")
        return type_, value

    def start(self, block: str) -> None:
        self.block = block
        self.lines.append(f"{block}:")

    def branch(self) -> None:
        type_ = self.rng.choice(INTEGERS + FLOATS)
        skipped, condition = self.operand(type_), self.condition()
        head, side, join = self.block, self.name(), self.name()
        first, second = self.rng.sample([side, join], 2)
        self.lines.append(f"  br i1 {condition}, label %{first}, label %{second}")
        available = {key: list(names) for key, names in self.values.items()}
        self.start(side)
        self.update_memory()
        taken = self.expression(type_, 0)
        self.lines.append(f"  br label %{join}")
        self.start(join)
        self.values = available
        self.values[type_].append(self.let(f"phi {type_} [{skipped}, %{head}], [{taken}, %{side}]"))

    def as_bits(self, type_: str, value: str) -> str:
        if type_ in FLOATS:  # Which NaN an operation gives is not specified.
            is_nan = self.let(f"fcmp uno {type_} {value}, 0.0")
            value = self.let(f"select i1 {is_nan}, {type_} 1.0, {type_} {value}")
            integer = "i32" if type_ == "float" else "i64"
            type_, value = integer, self.let(f"bitcast {type_} {value} to {integer}")
        return value if type_ == "i64" else self.let(f"zext {type_} {value} to i64")

    def write(self, name: str) -> str:
        self.lines.append(f"  %local = alloca [{MEMORY_WORDS} x i64]")
        self.lines.append(f"  call void @llvm.memcpy(ptr %local, ptr %memory, i64 {8 * MEMORY_WORDS}, i1 false)")
        for argument in ("%a", "%b"):
            self.values["i64"].append(argument)
            for type_ in ["i1", *INTEGERS[:-1]]:
                self.values[type_].append(self.let(f"trunc i64 {argument} to {type_}"))
            for type_ in FLOATS:
                self.values[type_].append(self.let(f"sitofp i64 {argument} to {type_}"))
        results = []
        steps: list[Callable[[], object]] = [self.update_memory, self.branch, lambda: None, lambda: None]
        for _ in range(self.rng.randrange(1, 6)):
            self.rng.choice(steps)()
            type_ = self.rng.choice(INTEGERS * 2 + FLOATS)
            results.append((type_, self.expression(type_, 0)))
            self.values[type_].append(results[-1][1])
        total = "0"
        for type_, value in results + [(type_, self.values[type_][-1]) for type_ in INTEGERS]:
            total = self.let(f"xor i64 {self.let(f'mul i64 {total}, 1000003')}, {self.as_bits(type_, value)}")
        header = f"define i64 @{name}(ptr %memory, i64 %a, i64 %b) {{\nentry:"
        return "\n".join([header, *self.lines, f"  ret i64 {total}", "}"])


def array(type_: str, items: list[str]) -> str:
    return f"[{len(items)} x {type_}] [{', '.join(f'{type_} {item}' for item in items)}]"


def driver(rng: random.Random, functions: int) -> str:
    inputs = [literal("i64", number) for number in NUMBERS + [rng.getrandbits(64) for _ in range(8)]]
    floats = ["0x" + struct.pack(">d", number).hex() for number in (float("nan"), float("inf"), 0.5, -3.0)]
    words = [literal("i64", rng.choice([rng.getrandbits(64), rng.choice(NUMBERS)])) for _ in range(MEMORY_WORDS)]
    return f"""
@inputs = internal constant {array("i64", inputs)}
@floats = dso_local global {array("float", floats)}
@doubles = global {array("double", floats)}
@words = internal constant {array("i64", words)}
@table = dso_local global {array("i64", words)}
@functions = internal constant {array("ptr", [f"@f{number}" for number in range(functions)])}
@format = private constant [14 x i8] c"f%lld %16llx\\0A\\00"
declare i32 @printf(ptr, ...)

define i32 @main() {{
entry:
  %memory = alloca [{MEMORY_WORDS} x i64]
  br label %next_function
next_function:
  %number = phi i64 [0, %entry], [%next_number, %report]
  %slot = getelementptr ptr, ptr @functions, i64 %number
  %function = load ptr, ptr %slot
  call void @llvm.memcpy(ptr %memory, ptr @words, i64 {8 * MEMORY_WORDS}, i1 false)
  call void @llvm.memcpy(ptr @table, ptr @words, i64 {8 * MEMORY_WORDS}, i1 false)
  br label %next_pair
next_pair:
  %pair = phi i64 [0, %next_function], [%following, %next_pair]
  %sum = phi i64 [0, %next_function], [%new_sum, %next_pair]
  %i = udiv i64 %pair, {len(inputs)}
  %j = urem i64 %pair, {len(inputs)}
  %at_a = getelementptr i64, ptr @inputs, i64 %i
  %at_b = getelementptr i64, ptr @inputs, i64 %j
  %a = load i64, ptr %at_a
  %b = load i64, ptr %at_b
  %result = call i64 %function(ptr %memory, i64 %a, i64 %b)
  %scaled = mul i64 %sum, 1000003
  %new_sum = add i64 %scaled, %result
  %following = add i64 %pair, 1
  %is_last_pair = icmp eq i64 %following, {len(inputs) ** 2}
  br i1 %is_last_pair, label %report, label %next_pair
report:
  call i32 (ptr, ...) @printf(ptr @format, i64 %number, i64 %new_sum)
  %next_number = add i64 %number, 1
  %is_last = icmp eq i64 %next_number, {functions}
  br i1 %is_last, label %done, label %next_function
done:
  ret i32 0
}}"""


def main() -> None:
    if not 2 <= len(sys.argv) <= 3:
        sys.exit(__doc__)
    rng = random.Random(int(sys.argv[1]))
    functions = int(sys.argv[2]) if len(sys.argv) == 3 else 200
    for number in range(functions):
        print(Function(rng).write(f"f{number}"))
    print(driver(rng, functions))


if __name__ == "__main__":
    main()
