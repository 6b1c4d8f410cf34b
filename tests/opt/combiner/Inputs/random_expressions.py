"""Prints a module of random expressions, which `main` runs on values near the edges. None is ever poison.

Operands repeat and constants are mostly masks and small numbers, so that the combiner's rules often match. Some
functions compute on constants alone, some under branches, and some on vectors.
"""

import random
import sys

WIDTHS = (1, 8, 8, 16, 32, 32, 32, 64, 64, 13)
PREDICATES = ("eq", "ne", "eq", "ne", "ult", "ule", "ugt", "uge", "slt", "sle", "sgt", "sge")
LANES = 4


class Function:
    def __init__(self, source: random.Random) -> None:
        self.source = source
        self.lines: list[str] = []
        self.is_vector = source.random() < 0.2
        self.width = source.choice((8, 16, 32, 32, 64))
        self.values: dict[int, list[str]] = {}
        self.is_constant = source.random() < 0.15

    def type(self, width: int) -> str:
        return f"<{LANES} x i{width}>" if self.is_vector else f"i{width}"

    def emit(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def literal(self, number: int, width: int) -> str:
        number = (number + (1 << width - 1)) % (1 << width) - (1 << width - 1)
        return f"splat (i{width} {number})" if self.is_vector else str(number)

    def amount(self, width: int) -> int:
        return self.source.choice((1, 8, 16, 24, width - 1, width - 8, self.source.randrange(width))) % width

    def constant(self, width: int) -> str:
        power = 1 << self.amount(width)
        return self.literal(self.source.choice((0, 1, -1, 2, 3, power, power - 1, -power, 255 * power, -power - 1,
                                                self.source.getrandbits(width))), width)

    def leaf(self, width: int) -> str:
        if self.is_constant:
            return self.constant(width)
        known = self.values.setdefault(width, [])
        if len(known) < 2:
            whole = f"{self.type(64)} %{'xy'[len(known)]}"
            known.append(whole.split()[-1] if width == 64 else self.emit(f"trunc {whole} to {self.type(width)}"))
        return self.source.choice(known[:2] + known[-2:])

    def binary(self, operation: str, width: int, a: str, b: str) -> str:
        return self.emit(f"{operation} {self.type(width)} {a}, {b}")

    def call(self, name: str, width: int, *operands: str, extra: str = "") -> str:
        arguments = ", ".join(f"{self.type(width)} {operand}" for operand in operands)
        return self.emit(f"call {self.type(width)} @llvm.{name}({arguments}{extra})")

    def operand(self, width: int, depth: int) -> str:
        return self.constant(width) if self.source.random() < 0.5 else self.expression(width, depth)

    def comparison(self, depth: int) -> str:
        width = self.source.choice((self.width, self.width, self.source.choice(WIDTHS)))
        left = self.expression(width, depth)
        return self.binary(f"icmp {self.source.choice(PREDICATES)}", width, left, self.operand(width, depth))

    def resized(self, width: int, other: int, depth: int) -> str:
        value = self.expression(other, depth)
        cast = "trunc" if other > width else self.source.choice(("zext", "sext"))
        return value if other == width else self.emit(f"{cast} {self.type(other)} {value} to {self.type(width)}")

    def without_overflow(self, width: int, depth: int) -> str:
        a = self.resized(width, 8, depth)
        operation = self.source.choice(("add nsw", "sub nsw", "mul nsw", "shl nsw"))
        return self.binary(operation, width, a, self.literal(self.source.randrange(8), width))

    def moved_lanes(self, width: int, depth: int) -> str:
        whole = self.type(width)
        a, b = self.expression(width, depth), self.operand(width, depth)
        if self.source.random() < 0.5:
            mask = ", ".join(f"i32 {self.source.randrange(2 * LANES)}" for _ in range(LANES))
            return self.emit(f"shufflevector {whole} {a}, {whole} {b}, {self.type(32)} <{mask}>")
        for _ in range(self.source.randint(1, LANES)):
            lane = self.emit(f"extractelement {whole} {a}, i32 {self.source.randrange(LANES)}")
            b = self.emit(f"insertelement {whole} {b}, i{width} {lane}, i32 {self.source.randrange(LANES)}")
        return b

    def expression(self, width: int, depth: int) -> str:
        if depth == 0 or self.source.random() < 0.12:
            return self.leaf(width)
        value = self.operation(width, depth - 1)
        self.values.setdefault(width, []).extend([value] * (len(self.values[width]) >= 2))
        return value

    def operation(self, width: int, depth: int) -> str:
        choose, kind = self.source.choice, self.source.random()
        if width == 1 and kind < 0.5:
            return self.comparison(depth)
        if self.is_vector and width in (8, 16, 32, 64) and self.source.random() < 0.4:
            return self.moved_lanes(width, depth)
        kind = self.source.random()
        if kind < 0.2:
            return self.resized(width, choose(WIDTHS), depth)
        if kind < 0.25 and width >= 16:
            return self.without_overflow(width, depth)
        if kind < 0.35:
            condition, whole = self.expression(1, depth), self.type(width)
            return self.emit(f"select {self.type(1)} {condition}, {whole} {self.operand(width, depth)},"
                             f" {whole} {self.operand(width, depth)}")
        a = self.expression(width, depth)
        if kind < 0.5:
            amount = self.literal(self.amount(width), width)
            if width >= 8 and self.source.random() < 0.2:
                amount = self.binary("and", width, self.leaf(width), self.literal(7, width))
            return self.binary(choose(("shl", "lshr", "ashr")), width, a, amount)
        if kind < 0.54 and width >= 8:
            return self.binary(choose(("udiv", "sdiv", "urem", "srem")), width, a,
                               self.literal(choose((1, 2, 3, 8, 10, 64)), width))
        if kind < 0.57 and width >= 8:
            name = choose(("abs", "ctlz", "cttz", "ctpop", "bitreverse", "bswap" if width % 16 == 0 else "ctpop"))
            return self.call(name, width, a, extra=", i1 false" if name in ("abs", "ctlz", "cttz") else "")
        b = self.operand(width, depth)
        if kind < 0.62 and width >= 8:
            name = choose(("smin", "smax", "umin", "umax", "uadd.sat", "ssub.sat", "fshl", "fshr"))
            return self.call(name, width, *((a, choose((a, b)), b) if name[0] == "f" else (a, b)))
        if self.source.random() < 0.2:
            a, b = b, a
        return self.binary(choose(("add", "add", "sub", "mul", "and", "and", "or", "xor")), width, a, b)

    def finish(self, depth: int) -> None:
        width = self.source.choice((self.width, self.width, 1))
        value = self.expression(width, depth)
        if width < 64:
            value = self.emit(f"zext {self.type(width)} {value} to {self.type(64)}")
        self.lines.append(f"ret {self.type(64)} {value}")

    def body(self, branches: int) -> None:
        if branches == 0 or self.is_vector:
            return self.finish(self.source.randint(2, 4))
        condition, label = self.comparison(self.source.randint(0, 1)), len(self.lines)
        self.lines.append(f"br i1 {condition}, label %yes{label}, label %no{label}")
        available = self.values
        for side in ("yes", "no"):
            self.values = {width: list(values) for width, values in available.items()}
            self.lines.append(f"{side}{label}:")
            self.body(branches - 1)


def main() -> None:
    seed, count = map(int, sys.argv[1:])
    source = random.Random(seed)
    edges = [0, 1, -1, 2, 7, 8, 127, 128, 255, 256, -128, 32767, -32768, 2**31, 2**31 - 1, -2**63, 2**63 - 1]
    inputs = edges + [source.getrandbits(63) * sign for sign in (1, -1, 1, -1, 1, -1, 1)]
    print(f"@inputs = global [{len(inputs)} x i64] [{', '.join(f'i64 {number}' for number in inputs)}]")
    for index in range(count):
        function = Function(source)
        function.body(source.choice((0, 0, 0, 1, 2, 3)))
        whole = function.type(64)
        print(f"define void @f{index}(ptr %p, ptr %q, ptr %out) {{")
        print(f"  %x = load {whole}, ptr %p, align 8\n  %y = load {whole}, ptr %q, align 8")
        for line in function.lines:
            print(f"  store {line[4:]}, ptr %out, align 8\n  ret void" if line.startswith("ret") else f"  {line}")
        print("}")
    print(f"@functions = global [{count} x ptr] [{', '.join(f'ptr @f{index}' for index in range(count))}]")
    print(f"@function_count = global i32 {count}\n@input_count = global i32 {len(inputs) - LANES + 1}")


if __name__ == "__main__":
    main()
