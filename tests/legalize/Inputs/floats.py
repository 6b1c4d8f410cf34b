#!/usr/bin/env python3
"""Prints a program that applies every floating-point operation to awkward values, and prints the results' bits.

    floats.py TYPE...

Each NaN prints as zero with a mark, because LLVM leaves its sign and payload open.
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import dataclass


@dataclass(frozen=True)
class Format:
    name: str
    suffix: str
    width: int
    exponent_bits: int

    def encode(self, sign: int, exponent: int, fraction: int) -> int:
        """`exponent` is biased, and `fraction` is the top bits of a 128-bit field."""
        position = self.width - 1 - self.exponent_bits
        exponent = max(0, min(exponent, (1 << self.exponent_bits) - 1))
        if self.width == 80:
            significand = (exponent > 0) << 63 | fraction >> 65
        else:
            significand = fraction >> (128 - position)
        return (sign << self.exponent_bits | exponent) << position | significand


FORMATS = [
    Format("half", "f16", 16, 5),
    Format("bfloat", "bf16", 16, 8),
    Format("float", "f32", 32, 8),
    Format("double", "f64", 64, 11),
    Format("x86_fp80", "f80", 80, 15),
    Format("fp128", "f128", 128, 15),
]
INTEGER_WIDTHS = [1, 8, 19, 32, 47, 64, 100, 128, 200]
UNARY = "sqrt fabs floor ceil trunc rint nearbyint round roundeven sin cos exp exp2 log log2 log10".split()
PREDICATES = "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true".split()


def values(form: Format, rng: random.Random) -> list[int]:
    bias, half = (1 << (form.exponent_bits - 1)) - 1, 1 << 127
    shapes = [(0, 0), (0, half >> 3), (1, 0), (bias - 1, 0), (bias - 2, 2 * half - 1), (bias, half)]
    shapes += [(bias + 1, half >> 1), (2 * bias, 2 * half - 1), (2 * bias + 1, 0), (2 * bias + 1, half)]
    for exponent in (0, 6, 7, 14, 31, 46, 63, 64, 99, 126, 127, 180):
        if exponent <= bias:
            shapes.append((bias + exponent, rng.choice([0, rng.getrandbits(128)])))
    return [form.encode(sign, *shape) for shape in shapes for sign in (0, 1)]


def integers(count: int, rng: random.Random) -> list[int]:
    found = [0, 1, -1]
    while len(found) < count:
        top = 1 << rng.randrange(200)
        tie = top >> rng.choice([11, 24, 53, 64, 113])
        found.append(rng.choice([rng.randrange(top), -rng.randrange(top), top + tie, top + tie + 1]))
    return [value % (1 << 256) for value in found]


def operations(form: Format) -> Iterator[tuple[str, str]]:
    """The type of %r, and code that computes it from the floats %a and %b and the i256 %n."""
    t, s = form.name, form.suffix
    for name in ("fadd", "fsub", "fmul", "fdiv", "frem"):
        yield t, f"%r = {name} {t} %a, %b"
    yield t, f"%r = fneg {t} %a"
    for name in UNARY:
        yield t, f"%r = call {t} @llvm.{name}.{s}({t} %a)"
    for name in ("copysign", "pow"):
        yield t, f"%r = call {t} @llvm.{name}.{s}({t} %a, {t} %b)"
    for name in ("minnum", "maxnum"):  # Either zero may come back, so adding one hides which.
        yield t, f"%m = call {t} @llvm.{name}.{s}({t} %a, {t} %b)\n  %r = fadd {t} %m, zeroinitializer"
    if form.width > 16:
        yield t, f"%r = call {t} @llvm.fma.{s}({t} %a, {t} %b, {t} %a)"
        for name, bits in ("ldexp", "i8"), ("powi", "i4"):
            exponent = f"%k = trunc i256 %n to {bits}\n  %e = sext {bits} %k to i32"
            yield t, f"{exponent}\n  %r = call {t} @llvm.{name}.{s}.i32({t} %a, i32 %e)"
        yield t, f"%p = call {{{t}, i32}} @llvm.frexp.{s}.i32({t} %a)\n  %r = extractvalue {{{t}, i32}} %p, 0"
    if form.width in (32, 64):
        for name in ("minimum", "maximum"):
            yield t, f"%r = call {t} @llvm.{name}.{s}({t} %a, {t} %b)"
        for name in ("modf", "sincos"):
            yield t, f"%p = call {{{t}, {t}}} @llvm.{name}.{s}({t} %a)\n  %r = extractvalue {{{t}, {t}}} %p, 1"
    for predicate in PREDICATES:
        yield "i1", f"%r = fcmp {predicate} {t} %a, %b"
    for mask in [1 << bit for bit in range(10)] + [3, 96, 504, 516, 783, 1020, 341]:
        yield "i1", f"%r = call i1 @llvm.is.fpclass.{s}({t} %a, i32 {mask})"
    for other in FORMATS:
        # llc has no way to convert between bfloat and the two widest types with GCC 12's libgcc.
        if other.width != form.width and not ("bfloat" in (t, other.name) and max(form.width, other.width) > 64):
            yield other.name, f"%r = {'fpext' if other.width > form.width else 'fptrunc'} {t} %a to {other.name}"
    for width in INTEGER_WIDTHS:
        # Beyond 128 bits llc's conversions are right only for double: they wrap or lose bits for the others.
        if (width > 64 and form.width == 16) or (width > 128 and t != "double"):
            continue
        for sign in "su":
            yield t, f"%k = trunc i256 %n to i{width}\n  %r = {sign}itofp i{width} %k to {t}"
            if width <= 128:
                yield f"i{width}", f"%r = call i{width} @llvm.fpto{sign}i.sat.i{width}.{s}({t} %a)"


def check(number: int, form: Format, result: str, code: str, count: int) -> str:
    """A function that prints the operation's result for each value, or for each pair if it takes two."""
    t, bits = form.name, f"i{form.width}"
    name = f"{t}: " + code.replace("\n ", ";")
    rounds = count * count if "%b" in code or ("%a" in code and "%n" in code) else count
    width = next((other.width for other in FORMATS if other.name == result), 0)
    if width:
        to_bits = f"%nan = fcmp uno {result} %r, %r\n  %raw = bitcast {result} %r to i{width}"
    else:
        width = int(result[1:])
        to_bits = f"%nan = and i1 false, false\n  %raw = bitcast {result} %r to {result}"
    return f"""
@name{number} = private constant [{len(name) + 1} x i8] c"{name}\\00"

define internal void @check{number}() {{
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %loop]
  %a.index = urem i32 %i, {count}
  %b.index = udiv i32 %i, {count}
  %a.at = getelementptr {bits}, ptr @{form.suffix}, i32 %a.index
  %b.at = getelementptr {bits}, ptr @{form.suffix}, i32 %b.index
  %n.at = getelementptr i256, ptr @integers, i32 {"%b.index" if "%a" in code else "%i"}
  %a = load {t}, ptr %a.at
  %b = load {t}, ptr %b.at
  %n = load i256, ptr %n.at
  {code}
  {to_bits}
  %wide = zext i{width} %raw to i256
  %shown = select i1 %nan, i256 0, i256 %wide
  %low = trunc i256 %shown to i64
  %above = lshr i256 %shown, 64
  %high = trunc i256 %above to i64
  %mark = zext i1 %nan to i32
  call i32 (ptr, ...) @printf(ptr @line, ptr @name{number}, i32 %i, i32 %mark, i64 %high, i64 %low)
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, {rounds if "%a" in code else INTEGER_COUNT}
  br i1 %more, label %loop, label %done
done:
  ret void
}}
"""


INTEGER_COUNT = 300

# What llc's code calls to round to bfloat. libgcc has had them only since GCC 13.
PRELUDE = """
@line = private constant [26 x i8] c"%s #%d: %d %llx %016llx\\0A\\00\\00"
declare i32 @printf(ptr, ...)

define bfloat @__truncsfbf2(float %x) {
  %bits = bitcast float %x to i32
  %upper = lshr i32 %bits, 16
  %odd = and i32 %upper, 1
  %bias = add i32 %odd, 32767
  %sum = add i32 %bits, %bias
  %rounded = lshr i32 %sum, 16
  %nan = fcmp uno float %x, %x
  %chosen = select i1 %nan, i32 32704, i32 %rounded
  %short = trunc i32 %chosen to i16
  %result = bitcast i16 %short to bfloat
  ret bfloat %result
}

define bfloat @__truncdfbf2(double %x) {
  %bits = bitcast double %x to i64
  %dropped = and i64 %bits, 8589934591
  %inexact = icmp ne i64 %dropped, 0
  %sticky = select i1 %inexact, i64 8589934592, i64 0
  %kept = and i64 %bits, -8589934592
  %odd = or i64 %kept, %sticky
  %short = bitcast i64 %odd to double
  %single = fptrunc double %short to float
  %result = call bfloat @__truncsfbf2(float %single)
  ret bfloat %result
}
"""


def table(name: str, width: int, entries: list[int]) -> str:
    return f"@{name} = private global [{len(entries)} x i{width}] [{', '.join(f'i{width} {x}' for x in entries)}]"


def main() -> None:
    rng = random.Random(1)
    print(PRELUDE)
    print(table("integers", 256, integers(INTEGER_COUNT, rng)))
    count = 0
    for form in FORMATS:
        if form.name not in sys.argv[1:]:
            continue
        entries = values(form, rng)
        print(table(form.suffix, form.width, entries))
        for result, code in operations(form):
            print(check(count, form, result, code, len(entries)))
            count += 1
    calls = "".join(f"  call void @check{number}()\n" for number in range(count))
    print(f"define i32 @main() {{\n{calls}  ret i32 0\n}}")


if __name__ == "__main__":
    main()
