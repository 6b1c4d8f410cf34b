#!/usr/bin/env python3
"""Prints a module of functions that are hard on a register allocator, and a `main` that prints what they compute.

Each function is a random graph, irreducible as a rule, that carries many variables through phis. Blocks swap them,
divide and shift them, and pass them to calls. A fuel counter ends the walk. The argument is the seed.
With `--widths` after it, there are also floats and vectors, for a target whose registers overlap.
"""

import random
import sys
from dataclasses import dataclass, field

PRELUDE = """
@format = private constant [6 x i8] c"%llx\\0A\\00"
declare i32 @printf(ptr, ...)
define internal i64 @mix(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, double %x) noinline {
  %1 = mul i64 %a, 31
  %2 = xor i64 %1, %b
  %3 = sub i64 %2, %c
  %4 = mul i64 %3, 17
  %5 = add i64 %4, %d
  %6 = xor i64 %5, %e
  %7 = sub i64 %f, %6
  %8 = add i64 %7, %g
  %9 = bitcast double %x to i64
  %r = xor i64 %8, %9
  ret i64 %r
}"""
WIDTHS = {"float": 32, "<2 x i32>": 64, "<4 x i32>": 128}
PICK_ARGUMENTS = ["float", "<4 x i32>", "float", "<2 x i32>", "float", "<4 x i32>", "<2 x i32>"]


def picker(index: int) -> str:
    """A function that returns one of its arguments."""
    kind = PICK_ARGUMENTS[index]
    parameters = ", ".join(f"{each} %a{i}" for i, each in enumerate(PICK_ARGUMENTS))
    return f"define {kind} @pick{index}({parameters}) noinline {{\n  ret {kind} %a{index}\n}}"


@dataclass
class Block:
    lines: list[str] = field(default_factory=list)
    incoming: list[tuple[str, list[str]]] = field(default_factory=list)


class Function:
    def __init__(self, rng: random.Random, has_widths: bool) -> None:
        self.rng = rng
        self.integers = rng.choice([3, 8, 14, 24])
        # The last variable is the fuel.
        self.types = ["i64"] * self.integers + ["double"] * rng.choice([1, 4, 20])
        self.scalars = len(self.types)
        if has_widths:
            self.types += [*WIDTHS, *rng.choices(list(WIDTHS), k=rng.choice([3, 12, 30]))]
        self.types.append("i64")
        self.blocks = [Block() for _ in range(rng.randint(1, 14))]
        self.invariants = [f"%p{i}" for i in range(8)]
        self.lines: list[str] = []
        self.values: list[str] = []
        self.count = 0

    def add(self, text: str) -> str:
        self.count += 1
        self.lines.append(f"  %v{self.count} = {text}")
        return f"%v{self.count}"

    def integer(self) -> str:
        constant = str(self.rng.getrandbits(self.rng.choice([4, 40])))
        return self.rng.choice([*self.values[:self.integers], self.rng.choice(self.invariants), constant])

    def real(self) -> str:
        return self.rng.choice([*self.values[self.integers:self.scalars], "1.5"])

    def variable(self, kind: str) -> int:
        return self.rng.choice([i for i, each in enumerate(self.types) if each == kind])

    def lane(self, kind: str) -> str:
        return f"i32 {self.rng.randrange(WIDTHS[kind] // 32)}"

    def step_with_widths(self) -> None:
        rng, values = self.rng, self.values
        kind, vector = rng.choice(list(WIDTHS)), rng.choice(list(WIDTHS)[1:])
        target, other, source = self.variable(kind), self.variable(kind), self.variable(vector)
        match rng.randrange(7):
            case 0 | 1 | 2:
                values[target], values[other] = values[other], values[target]
            case 3 if rng.random() < 0.4:
                index = rng.randrange(len(PICK_ARGUMENTS))
                arguments = ", ".join(f"{each} {values[self.variable(each)]}" for each in PICK_ARGUMENTS)
                values[self.variable(PICK_ARGUMENTS[index])] = self.add(
                    f"call {PICK_ARGUMENTS[index]} @pick{index}({arguments})")
            case 4:
                word = self.add(f"extractelement {vector} {values[source]}, {self.lane(vector)}")
                values[self.variable("float")] = self.add(f"sitofp i32 {word} to float")
            case 5:
                word = self.add(f"bitcast float {values[self.variable('float')]} to i32")
                values[source] = self.add(f"insertelement {vector} {values[source]}, i32 {word}, {self.lane(vector)}")
            case _:
                operation = "fsub" if kind == "float" else "sub"
                values[target] = self.add(f"{operation} {kind} {values[target]}, {values[self.variable(kind)]}")

    def bits(self, kind: str, value: str) -> str:
        if kind == "float":
            return self.add(f"zext i32 {self.add(f'bitcast float {value} to i32')} to i64")
        if kind == "<4 x i32>":
            halves = self.add(f"bitcast {kind} {value} to <2 x i64>")
            low, high = (self.add(f"extractelement <2 x i64> {halves}, i32 {i}") for i in (0, 1))
            return self.add(f"sub i64 {low}, {high}")
        return self.add(f"bitcast {kind} {value} to i64")

    def initial(self, kind: str) -> str:
        if kind.startswith("<"):
            return f"<{', '.join(f'i32 {self.rng.getrandbits(30)}' for _ in range(WIDTHS[kind] // 32))}>"
        return self.rng.choice(self.invariants) if kind == "i64" else "2.0"

    def step(self) -> None:
        if self.scalars + 1 < len(self.types) and self.rng.random() < 0.7:
            return self.step_with_widths()
        rng, target = self.rng, self.rng.randrange(self.integers)
        match rng.randrange(10):
            case 0:
                other = rng.randrange(self.integers)
                self.values[target], self.values[other] = self.values[other], self.values[target]
            case 1:
                divisor = self.add(f"or i64 {self.integer()}, 1")
                self.values[target] = self.add(f"{rng.choice(['udiv', 'urem'])} i64 {self.integer()}, {divisor}")
            case 2:
                count = self.add(f"and i64 {self.integer()}, 15")
                self.values[target] = self.add(f"{rng.choice(['shl', 'lshr', 'ashr'])} i64 {self.integer()}, {count}")
            case 3:
                test = self.add(f"icmp ult i64 {self.integer()}, {self.integer()}")
                self.values[target] = self.add(f"select i1 {test}, i64 {self.integer()}, i64 {self.integer()}")
            case 4 if rng.random() < 0.4:
                arguments = ", ".join(f"i64 {self.integer()}" for _ in range(7))
                self.values[target] = self.add(f"call i64 @mix({arguments}, double {self.real()})")
            case 5:
                small = self.add(f"sitofp i16 {self.add(f'trunc i64 {self.integer()} to i16')} to double")
                total = self.add(f"{rng.choice(['fadd', 'fsub'])} double {self.real()}, {small}")
                self.values[rng.randrange(self.integers, self.scalars)] = total
            case 6:
                self.values[target] = self.integer()
            case _:
                operation = rng.choice(["add", "sub", "mul", "xor"])
                self.values[target] = self.add(f"{operation} i64 {self.integer()}, {self.integer()}")

    def fill(self, index: int) -> None:
        self.lines = self.blocks[index].lines
        self.values = [f"%b{index}.{i}" for i in range(len(self.types))]
        for _ in range(self.rng.choice([0, 3, 25])):
            self.step()
        self.values[-1] = self.add(f"sub i64 {self.values[-1]}, 1")
        empty = self.add(f"icmp eq i64 {self.values[-1]}, 0")
        self.lines += [f"  br i1 {empty}, label %exit{index}, label %pick{index}", f"pick{index}:"]
        targets = [self.rng.randrange(len(self.blocks)) for _ in range(self.rng.choice([1, 2, 2, 6]))]
        choice = self.add(f"urem i64 {self.integer()}, {len(targets)}")
        cases = " ".join(f"i64 {i}, label %b{target}" for i, target in enumerate(targets) if i > 0)
        self.lines += [f"  switch i64 {choice}, label %b{targets[0]} [{cases}]", f"exit{index}:"]
        for target in targets:
            self.blocks[target].incoming.append((f"%pick{index}", self.values))
        total = "0"
        for kind, value in zip(self.types, self.values):
            bits = self.bits(kind, value)
            total = self.add(f"add i64 {self.add(f'mul i64 {total}, 1000003')}, {bits}")
        self.lines.append(f"  ret i64 {total}")

    def text(self, name: str) -> str:
        initial = [self.initial(kind) for kind in self.types[:-1]]
        self.blocks[0].incoming.append(("%entry", [*initial, "200"]))
        for index in range(len(self.blocks)):
            self.fill(index)
        lines = [f"define i64 @{name}({', '.join(f'i64 {p}' for p in self.invariants)}) {{", "entry:", "  br label %b0"]
        for index, block in enumerate(self.blocks):
            lines.append(f"b{index}:")
            for i, kind in enumerate(self.types):
                sources = ", ".join(f"[{values[i]}, {label}]" for label, values in block.incoming)
                definition = f"phi {kind} {sources}" if sources else f"freeze {kind} undef"
                lines.append(f"  %b{index}.{i} = {definition}")
            lines += block.lines
        return "\n".join([*lines, "}"])


def main(seed: int, has_widths: bool, functions: int = 3) -> None:
    rng = random.Random(seed)
    print(PRELUDE)
    if has_widths:
        print(*map(picker, range(len(PICK_ARGUMENTS))), sep="\n")
    for i in range(functions):
        print(Function(rng, has_widths).text(f"f{i}"))
    print("define i32 @main() {")
    for i in range(functions):
        print(f"  %r{i} = call i64 @f{i}({', '.join(f'i64 {rng.getrandbits(60)}' for _ in range(8))})")
        print(f"  call i32 (ptr, ...) @printf(ptr @format, i64 %r{i})")
    print("  ret i32 0\n}")


if __name__ == "__main__":
    main(int(sys.argv[1]), "--widths" in sys.argv)
