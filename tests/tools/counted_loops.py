#!/usr/bin/env python3
"""Prints a module with a loop for each kind of exit test, and a `main` that runs them all from awkward starts.

Every loop also leaves after 40 iterations, so one whose counter wraps, or jumps over its bound, still ends.
"""

import itertools

NUMBERS = [0, 1, 8, 13, -1, -12, 2**31 - 2, -(2**31) + 4, 2**63 - 3, -(2**63) + 4]


def loop(name: str, kind: str, step: int, predicate: str, tested: str, tests_first: bool, mask: int) -> str:
    """A function that returns how many iterations were begun, with the counter's last value above that."""
    narrow = "trunc" if kind == "i32" else "bitcast"
    test = f"%goes_on = icmp {predicate} {kind} {tested}, %bound\n  br i1 %goes_on"
    return f"""
define i64 @{name}(i64 %a, i64 %b) noinline {{
entry:
  %a.cut = {narrow} i64 %a to {kind}
  %b.cut = {narrow} i64 %b to {kind}
  %start = and {kind} %a.cut, {mask}
  %bound = and {kind} %b.cut, {mask}
  br label %header
header:
  %i = phi {kind} [%start, %entry], [%next, %latch]
  %done = phi i64 [0, %entry], [%begun, %latch]
  %next = add {kind} %i, {step}
  %begun = add i64 %done, 1
  {test + ", label %middle, label %exit" if tests_first else "br label %middle"}
middle:
  %square = mul i64 %begun, %begun
  %is_tired = icmp eq i64 %square, 1600
  br i1 %is_tired, label %exit, label %latch
latch:
  {"br label %header" if tests_first else test + ", label %header, label %exit"}
exit:
  %last = {"zext" if kind == "i32" else "bitcast"} {kind} %i to i64
  %high = shl i64 %last, 8
  %result = or i64 %high, %begun
  ret i64 %result
}}"""


def main() -> None:
    steps = [(1, -1), (-1, -1), (4, -1), (4, -4), (-4, -4)]
    predicates = ["ne", "slt", "ult", "sgt", "ugt"]
    shapes = itertools.product(["i32", "i64"], steps, predicates, ["%i", "%next"], [False, True])
    names: list[str] = []
    for kind, (step, mask), predicate, tested, tests_first in shapes:
        names.append(f"loop{len(names)}")
        print(loop(names[-1], kind, step, predicate, tested, tests_first, mask))

    count = len(NUMBERS)
    print(f"""
@numbers = constant [{count} x i64] [{", ".join(f"i64 {number}" for number in NUMBERS)}]
@format = constant [6 x i8] c"%llx\\0A\\00"
declare i32 @printf(ptr, ...)

define void @try(ptr %loop) noinline {{
entry:
  br label %again
again:
  %pair = phi i32 [0, %entry], [%next, %again]
  %hash = phi i64 [0, %entry], [%mixed, %again]
  %row = udiv i32 %pair, {count}
  %column = urem i32 %pair, {count}
  %a.at = getelementptr i64, ptr @numbers, i32 %row
  %b.at = getelementptr i64, ptr @numbers, i32 %column
  %a = load i64, ptr %a.at
  %b = load i64, ptr %b.at
  %result = call i64 %loop(i64 %a, i64 %b)
  %scaled = mul i64 %hash, 1000003
  %mixed = add i64 %scaled, %result
  %next = add i32 %pair, 1
  %has_more = icmp ult i32 %next, {count * count}
  br i1 %has_more, label %again, label %exit
exit:
  call i32 (ptr, ...) @printf(ptr @format, i64 %mixed)
  ret void
}}

define i32 @main() {{""")
    for name in names:
        print(f"  call void @try(ptr @{name})")
    print("  ret i32 0\n}")


if __name__ == "__main__":
    main()
