#!/usr/bin/env python3
"""Prints a module of functions that are hard on a register allocator, and a `main` that prints what they compute.

Each function is a random graph, irreducible as a rule, that carries many variables through phis. Blocks swap them,
divide and shift them, and pass them to calls. A fuel counter ends the walk. The argument is the seed.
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


@dataclass
class Block:
    lines: list[str] = field(default_factory=list)
    incoming: list[tuple[str, list[str]]] = field(default_factory=list)


class Function:
    def __init__(self, rng: random.Random) -> None:
        self.rng = rng
        self.integers = rng.choice([3, 8, 14, 24])
        # The last variable is the fuel.
        self.types = ["i64"] * self.integers + ["double"] * rng.choice([1, 4, 20]) + ["i64"]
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
        return self.rng.choice([*self.values[self.integers:-1], "1.5"])

    def step(self) -> None:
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
                self.values[rng.randrange(self.integers, len(self.types) - 1)] = total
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
            bits = self.add(f"bitcast {kind} {value} to i64")
            total = self.add(f"add i64 {self.add(f'mul i64 {total}, 1000003')}, {bits}")
        self.lines.append(f"  ret i64 {total}")

    def text(self, name: str) -> str:
        initial = [self.rng.choice(self.invariants) if kind == "i64" else "2.0" for kind in self.types[:-1]]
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


def main(seed: int, functions: int = 3) -> None:
    rng = random.Random(seed)
    print(PRELUDE)
    for i in range(functions):
        print(Function(rng).text(f"f{i}"))
    print("define i32 @main() {")
    for i in range(functions):
        print(f"  %r{i} = call i64 @f{i}({', '.join(f'i64 {rng.getrandbits(60)}' for _ in range(8))})")
        print(f"  call i32 (ptr, ...) @printf(ptr @format, i64 %r{i})")
    print("  ret i32 0\n}")


if __name__ == "__main__":
    main(int(sys.argv[1]))
