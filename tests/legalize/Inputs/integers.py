#!/usr/bin/env python3
"""Prints a program that checks every integer operation at the given widths against values computed here.

    integers.py [--seed N] WIDTH...

Each operation is tried on operands that come from memory, and with constant right operands. The program names each
check that fails, and its status says whether any did.
"""

import argparse
import random
from collections.abc import Callable
from dataclasses import dataclass

ROWS = 24


@dataclass(frozen=True)
class Int:
    """An operand, read both ways."""

    width: int
    u: int

    @property
    def s(self) -> int:
        return self.u - (self.u >> (self.width - 1) << self.width)

    def clamp(self, value: int, signed: bool) -> int:
        low = -(1 << (self.width - 1)) if signed else 0
        return max(low, min(value, low + (1 << self.width) - 1))

    def digits(self) -> str:
        return f"{self.u:0{self.width}b}"


# Gives None where the operation is undefined.
Model = Callable[[Int, Int, Int], int | None]


@dataclass(frozen=True)
class Operation:
    name: str
    code: str  # Computes %r from %a, {b} and %c, which have type {t}.
    model: Model
    result_width: int = 0  # 0 for that of the operands.


def quotient(a: Int, b: Int) -> int | None:
    if b.s == 0 or (b.s == -1 and a.u == 1 << (a.width - 1)):
        return None
    return abs(a.s) // abs(b.s) * (-1 if (a.s < 0) != (b.s < 0) else 1)


def remainder(a: Int, b: Int) -> int | None:
    whole = quotient(a, b)
    return None if whole is None else a.s - whole * b.s


def funnel(high: Int, low: Int, right: int) -> int:
    return (high.u << high.width | low.u) >> right


def instruction(name: str, model: Model) -> Operation:
    return Operation(name, f"%r = {name} {{t}} %a, {{b}}", model)


def intrinsic(name: str, model: Model, rest: str = ", {t} {b}") -> Operation:
    return Operation(name, f"%r = call {{t}} @llvm.{name}.{{t}}({{t}} %a{rest})", model)


def comparison(predicate: str, model: Model) -> Operation:
    return Operation(predicate, f"%r = icmp {predicate} {{t}} %a, {{b}}", model, 1)


def overflow(name: str, exact: Callable[[int, int], int]) -> Operation:
    def model(a: Int, b: Int, _: Int) -> int:
        value = exact(a.s, b.s) if name[0] == "s" else exact(a.u, b.u)
        return a.clamp(value, name[0] == "s") != value

    call = f"%p = call {{{{{{t}}, i1}}}} @llvm.{name}.with.overflow.{{t}}({{t}} %a, {{t}} {{b}})"
    return Operation(name + ".overflow", call + "\n  %r = extractvalue {{{t}, i1}} %p, 1", model, 1)


def exact_division(name: str, model: Model) -> Operation:
    """Divides what is left of the dividend without its remainder."""
    code = f"%m = {name[0]}rem {{t}} %a, {{b}}\n  %n = sub {{t}} %a, %m\n  %r = {name} exact {{t}} %n, {{b}}"
    return Operation(name + ".exact", code, model)


def widening_product(width: int, extension: str, model: Model) -> Operation:
    wide = f"i{2 * width}"
    code = f"%x = {extension} {{t}} %a to {wide}\n  %y = {extension} {{t}} {{b}} to {wide}\n  %r = mul {wide} %x, %y"
    return Operation(extension + ".mul", code, model, 2 * width)


def count_test(predicate: str, bound: int, holds: Callable[[int], bool]) -> Operation:
    code = f"%n = call {{t}} @llvm.ctpop.{{t}}({{t}} %a)\n  %r = icmp {predicate} {{t}} %n, {bound}"
    return Operation("ctpop." + predicate, code, lambda a, b, c: holds(a.u.bit_count()), 1)


def operations(width: int) -> list[Operation]:
    found = [
        instruction("add", lambda a, b, c: a.u + b.u),
        instruction("sub", lambda a, b, c: a.u - b.u),
        instruction("mul", lambda a, b, c: a.u * b.u),
        instruction("udiv", lambda a, b, c: a.u // b.u if b.u else None),
        instruction("urem", lambda a, b, c: a.u % b.u if b.u else None),
        instruction("sdiv", lambda a, b, c: quotient(a, b)),
        instruction("srem", lambda a, b, c: remainder(a, b)),
        exact_division("udiv", lambda a, b, c: a.u // b.u if b.u else None),
        exact_division("sdiv", lambda a, b, c: quotient(a, b)),
        instruction("and", lambda a, b, c: a.u & b.u),
        instruction("or", lambda a, b, c: a.u | b.u),
        instruction("xor", lambda a, b, c: a.u ^ b.u),
        instruction("shl", lambda a, b, c: a.u << b.u if b.u < width else None),
        instruction("lshr", lambda a, b, c: a.u >> b.u if b.u < width else None),
        instruction("ashr", lambda a, b, c: a.s >> b.u if b.u < width else None),
        comparison("eq", lambda a, b, c: a.u == b.u),
        comparison("ne", lambda a, b, c: a.u != b.u),
        comparison("ult", lambda a, b, c: a.u < b.u),
        comparison("ule", lambda a, b, c: a.u <= b.u),
        comparison("ugt", lambda a, b, c: a.u > b.u),
        comparison("uge", lambda a, b, c: a.u >= b.u),
        comparison("slt", lambda a, b, c: a.s < b.s),
        comparison("sle", lambda a, b, c: a.s <= b.s),
        comparison("sgt", lambda a, b, c: a.s > b.s),
        comparison("sge", lambda a, b, c: a.s >= b.s),
        intrinsic("umin", lambda a, b, c: min(a.u, b.u)),
        intrinsic("umax", lambda a, b, c: max(a.u, b.u)),
        intrinsic("smin", lambda a, b, c: min(a.s, b.s)),
        intrinsic("smax", lambda a, b, c: max(a.s, b.s)),
        intrinsic("uadd.sat", lambda a, b, c: a.clamp(a.u + b.u, False)),
        intrinsic("usub.sat", lambda a, b, c: a.clamp(a.u - b.u, False)),
        intrinsic("sadd.sat", lambda a, b, c: a.clamp(a.s + b.s, True)),
        intrinsic("ssub.sat", lambda a, b, c: a.clamp(a.s - b.s, True)),
        intrinsic("ushl.sat", lambda a, b, c: a.clamp(a.u << b.u, False) if b.u < width else None),
        intrinsic("sshl.sat", lambda a, b, c: a.clamp(a.s << b.u, True) if b.u < width else None),
        intrinsic("fshl", lambda a, b, c: funnel(a, c, width - b.u % width), ", {t} %c, {t} {b}"),
        intrinsic("fshr", lambda a, b, c: funnel(a, c, b.u % width), ", {t} %c, {t} {b}"),
        intrinsic("fshl", lambda a, b, c: funnel(a, a, width - b.u % width), ", {t} %a, {t} {b}"),
        intrinsic("fshr", lambda a, b, c: funnel(a, a, b.u % width), ", {t} %a, {t} {b}"),
        intrinsic("abs", lambda a, b, c: abs(a.s), ", i1 false"),
        intrinsic("ctpop", lambda a, b, c: a.u.bit_count(), ""),
        intrinsic("ctlz", lambda a, b, c: width - a.u.bit_length(), ", i1 false"),
        intrinsic("cttz", lambda a, b, c: width - len(a.digits().rstrip("0")), ", i1 false"),
        intrinsic("bitreverse", lambda a, b, c: int(a.digits()[::-1], 2), ""),
        widening_product(width, "zext", lambda a, b, c: a.u * b.u),
        widening_product(width, "sext", lambda a, b, c: a.s * b.s),
    ]
    for sign in "us":
        found.append(overflow(sign + "add", lambda a, b: a + b))
        found.append(overflow(sign + "sub", lambda a, b: a - b))
        found.append(overflow(sign + "mul", lambda a, b: a * b))
    if width > 1:
        found += [count_test("eq", 1, lambda n: n == 1), count_test("ne", 1, lambda n: n != 1)]
        found += [count_test("ult", 2, lambda n: n < 2), count_test("ugt", 1, lambda n: n > 1)]
    if width % 16 == 0:
        found.append(intrinsic("bswap", lambda a, b, c: int.from_bytes(a.u.to_bytes(width // 8, "big"), "little"), ""))
    for other in sorted({width // 2, width - 1, width + 1, width + 70} - {0}):
        for cast in ["trunc"] if other < width else ["zext", "sext"]:
            model: Model = (lambda a, b, c: a.s) if cast == "sext" else (lambda a, b, c: a.u)
            found.append(Operation(f"{cast}.i{other}", f"%r = {cast} {{t}} %a to i{other}", model, other))
    return found


def pick(width: int, rng: random.Random) -> Int:
    """Favours the values at which carries, signs and shifts go wrong."""
    choices = [
        rng.getrandbits(width),
        rng.getrandbits(rng.randint(1, width)),
        -rng.getrandbits(rng.randint(1, width)),
        rng.randrange(width),
        rng.randint(-2, 12),
        (1 << rng.randrange(width)) - rng.randint(0, 1),
        (1 << (width - 1)) + rng.randint(-1, 1),
        rng.getrandbits(width) << rng.randrange(width),
    ]
    return Int(width, rng.choice(choices) % (1 << width))


def pick_defined(operation: Operation, width: int, fixed: Int | None, rng: random.Random) -> tuple[Int, Int, Int, int]:
    while True:
        a, c = pick(width, rng), pick(width, rng)
        b = fixed or (a if rng.randrange(8) == 0 else pick(width, rng))
        if (result := operation.model(a, b, c)) is not None:
            return a, b, c, result


def check(number: int, operation: Operation, width: int, fixed: Int | None, rng: random.Random) -> str:
    """A function that tries one operation on a table of operands, with random bits above their width."""
    result_width = operation.result_width or width
    held, compared = (width + 71) // 8 * 8, (result_width + 63) // 64 * 64
    t, r, row = f"i{width}", f"i{result_width}", f"{{i{held}, i{held}, i{held}, i{compared}}}"
    rows = []
    for _ in range(ROWS):
        a, b, c, result = pick_defined(operation, width, fixed, rng)
        cells = [f"i{held} {rng.getrandbits(held - width) << width | x.u}" for x in (a, b, c)]
        rows.append(f"{row} {{{', '.join(cells)}, i{compared} {result % (1 << result_width)}}}")
    name = f"{operation.name} {t}" + (f" by {fixed.s}" if fixed else "")
    loads = "".join(
        f"  %{x}.at = getelementptr {row}, ptr @rows{number}, i32 %i, i32 {index}\n"
        f"  %{x}.held = load i{held}, ptr %{x}.at\n"
        f"  %{x} = trunc i{held} %{x}.held to {t}\n"
        for index, x in enumerate("abc")
    )
    return f"""
@name{number} = private constant [{len(name) + 1} x i8] c"{name}\\00"
@rows{number} = private global [{ROWS} x {row}] [{", ".join(rows)}]

define internal {r} @operation{number}({t} %a, {t} %b, {t} %c) noinline {{
  {operation.code.format(t=t, b=fixed.s if fixed else "%b")}
  ret {r} %r
}}

define internal void @check{number}() {{
entry:
  %found = alloca i{compared}
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
{loads}  %r = call {r} @operation{number}({t} %a, {t} %b, {t} %c)
  %wide = {"zext" if compared > result_width else "bitcast"} {r} %r to i{compared}
  store i{compared} %wide, ptr %found
  %expected = getelementptr {row}, ptr @rows{number}, i32 %i, i32 3
  call void @expect(ptr @name{number}, i32 %i, ptr %found, ptr %expected, i32 {compared // 8})
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, {ROWS}
  br i1 %more, label %loop, label %done
done:
  ret void
}}
"""


PRELUDE = """
@failed = internal global i32 0
@message = private constant [12 x i8] c"%s, row %d\\0A\\00"
declare i32 @printf(ptr, ...)

define internal void @expect(ptr %name, i32 %row, ptr %found, ptr %expected, i32 %size) noinline {
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %same]
  %a.at = getelementptr i8, ptr %found, i32 %i
  %b.at = getelementptr i8, ptr %expected, i32 %i
  %a = load i8, ptr %a.at
  %b = load i8, ptr %b.at
  %equal = icmp eq i8 %a, %b
  br i1 %equal, label %same, label %different
same:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, %size
  br i1 %more, label %loop, label %done
different:
  call i32 (ptr, ...) @printf(ptr @message, ptr %name, i32 %row)
  store i32 1, ptr @failed
  br label %done
done:
  ret void
}
"""


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("widths", type=int, nargs="+")
    arguments = parser.parse_args()
    rng = random.Random(arguments.seed)
    print(PRELUDE)
    count = 0
    for width in arguments.widths:
        for operation in operations(width):
            tries = 0 if "{b}" not in operation.code else 8 if operation.name[1:4] in ("div", "rem") else 2
            constants = [pick_defined(operation, width, None, rng)[1] for _ in range(tries)]
            for fixed in [None, *constants]:
                print(check(count, operation, width, fixed, rng))
                count += 1
    calls = "".join(f"  call void @check{number}()\n" for number in range(count))
    print(f"define i32 @main() {{\n{calls}  %status = load i32, ptr @failed\n  ret i32 %status\n}}")


if __name__ == "__main__":
    main()
