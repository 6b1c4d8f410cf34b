#!/usr/bin/env python3
"""Prints a module of random, well-defined programs, of the kinds that C front ends rarely make.

    programs.py SEED...

Its `main` runs one program for each seed, and prints a line with the checksum of what that computed. A program depends
only on its seed, and what it prints only on the target's byte order.
"""

import random
import sys
from collections.abc import Iterable

from expressions import Expressions, Value, index, splat
from functions import ARRAY_LENGTH, BUFFER_BYTES, Function, Signature, is_large
from ir_types import I32, Aggregate, Number, Type, random_constant, random_palette

SUPPORT = """
@checksum = internal global i32 0
declare i32 @putchar(i32)

define internal void @mix(i32 %word) noinline nounwind {
  %old = load i32, ptr @checksum
  %joined = xor i32 %old, %word
  %spread = mul i32 %joined, 16777619
  %high = lshr i32 %spread, 15
  %new = xor i32 %spread, %high
  store i32 %new, ptr @checksum
  ret void
}

define internal void @mix_bytes(ptr %bytes, i32 %count) noinline nounwind {
entry:
  br label %next
next:
  %done = phi i32 [0, %entry], [%after, %next]
  %at = getelementptr i8, ptr %bytes, i32 %done
  %byte = load i8, ptr %at
  %word = zext i8 %byte to i32
  call void @mix(i32 %word)
  %after = add i32 %done, 1
  %more = icmp ult i32 %after, %count
  br i1 %more, label %next, label %end
end:
  ret void
}

define internal void @report() noinline nounwind {
entry:
  %sum = load i32, ptr @checksum
  store i32 0, ptr @checksum
  br label %next
next:
  %shift = phi i32 [0, %entry], [%after, %next]
  %rest = lshr i32 %sum, %shift
  %digit = and i32 %rest, 15
  %letter = add i32 %digit, 97
  call i32 @putchar(i32 %letter)
  %after = add i32 %shift, 4
  %more = icmp ult i32 %after, 32
  br i1 %more, label %next, label %end
end:
  call i32 @putchar(i32 10)
  ret void
}
"""


def mix_function(kind: Type) -> list[str]:
    """Adds every bit of a value to the checksum."""
    code = Expressions(random.Random(0), [])

    def mix(value: Value) -> None:
        if isinstance(value.kind, Aggregate):
            for number in range(len(value.kind.members)):
                mix(code.member(value, number))
        elif value.kind.lanes:
            for lane in range(value.kind.lanes):
                mix(code.emit(value.kind.lane, f"extractelement {value}, {index(lane)}"))
        else:
            whole = Number(value.kind.width)
            bits = code.cast("bitcast", value, whole)
            for start in range(0, whole.width, 32):
                rest = code.binary("lshr", bits, splat(whole, start)) if start else bits
                code.lines.append(f"  call void @mix({code.cast('trunc' if whole.width > 32 else 'zext', rest, I32)})")

    mix(Value(kind, "%value"))
    return [f"define internal void @mix.{kind.suffix}({kind} %value) nounwind {{", *code.lines, "  ret void", "}"]


def random_signature(rng: random.Random, name: str, palette: list[Type]) -> Signature:
    count = rng.randint(9, 12 if any(map(is_large, palette)) else 26) if rng.random() < 0.25 else rng.randint(0, 4)
    parameters = []
    for kind in rng.choices([*palette, I32], k=count):
        can_extend = isinstance(kind, Number) and not kind.lanes and not kind.is_float and kind.width < 32
        attributes = ("", "signext", "zeroext") if can_extend else ("",) * 3 + ("byval",) * isinstance(kind, Aggregate)
        parameters.append((kind, rng.choice(attributes)))
    return Signature(name, rng.choice(("ccc", "ccc", "fastcc")), rng.choice(palette), tuple(parameters))


def program(seed: int, mixed: set[Type]) -> list[str]:
    """Defines @pSEED. A function calls only those before it."""
    rng, prefix = random.Random(seed), f"p{seed}"
    palette = list(dict.fromkeys(random_palette(rng)))
    data = "".join(f"\\{byte:02X}" for byte in rng.randbytes(BUFFER_BYTES))
    lines = [f'@{prefix}.bytes = internal global [{BUFFER_BYTES} x i8] c"{data}"']
    for kind in palette:
        array = Aggregate((kind,) * ARRAY_LENGTH, "[]")
        lines.append(f"@{prefix}.{kind.suffix} = internal global {array} {random_constant(rng, array)}")

    signatures: list[Signature] = []
    for number in range(rng.randint(1, 3)):
        signature = random_signature(rng, f"@{prefix}.f{number}", palette)
        lines.append(f"{signature.name}.address = internal global ptr {signature.name}")
        lines += Function(rng, palette, prefix, signature, list(signatures), mixed).write()
        signatures.append(signature)

    start = Function(rng, palette, prefix, signatures[-1], [], mixed)
    start.offer(start.emit(I32, "load i32, ptr @checksum"))
    for signature in (*signatures, signatures[-1]):
        for kind in palette:
            start.mix(start.load(kind))
        start.mix(start.offer(start.call(signature)))
    return [*lines, f"define void @{prefix}() noinline nounwind {{", *start.allocas, *start.lines,
            f"  call void @mix_bytes(ptr @{prefix}.bytes, i32 {BUFFER_BYTES})", "  ret void", "}"]


def module(seeds: Iterable[int]) -> str:
    mixed: set[Type] = set()
    lines, calls = [SUPPORT], []
    for seed in seeds:
        lines += program(seed, mixed)
        calls += [f"  call void @p{seed}()", "  call void @report()"]
    for kind in sorted(mixed, key=str):
        lines += mix_function(kind)
    return "\n".join([*lines, "define i32 @main() nounwind {", *calls, "  ret i32 0", "}\n"])


if __name__ == "__main__":
    if not sys.argv[1:] or not all(word.isdecimal() for word in sys.argv[1:]):
        sys.exit(__doc__)
    print(module(map(int, sys.argv[1:])), end="")
