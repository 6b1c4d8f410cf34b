"""Prints a program that does each floating-point operation on constants and on the same values read from memory.

It fails if the two differ, other than as NaNs.
"""

import random
import struct

TYPES = {"half": ("e", 16), "float": ("f", 32), "double": ("d", 64)}
INSTRUCTIONS = ("fadd", "fsub", "fmul", "fdiv", "frem")
UNARY = ("sqrt", "floor", "ceil", "trunc", "rint", "round", "roundeven", "fabs")
BINARY = ("copysign", "minimum", "maximum")
source = random.Random(1)


def random_bits(name: str) -> int:
    if name == "i64":
        return (source.getrandbits(25) << source.randrange(40) | source.getrandbits(1)) * source.choice((1, -1))
    code, width = TYPES[name]
    number = source.choice((0.0, 0.5, 1.0, 1.5, 2.5, 3.0, 1e-7, 65504.0, float("inf"), source.uniform(0, 300)))
    edge = int.from_bytes(struct.pack(">" + code, number * source.choice((1, -1))))
    return source.choice((edge, edge, source.getrandbits(width), source.getrandbits(9)))


def check(index: int, text: str, operand: str, result: str) -> None:
    """`text` is an instruction with {a} and {b} for operands."""
    width = TYPES[operand][1] if operand in TYPES else 64
    print(f"define i1 @check{index}() noinline {{\n  %slot = alloca i64")
    for name in "ab":
        bits = (random_bits(operand) + (1 << width - 1)) % (1 << width) - (1 << width - 1)
        print(f"  %{name}.known = bitcast i{width} {bits} to {operand}\n  store volatile i{width} {bits}, ptr %slot")
        print(f"  %{name}.read = load volatile {operand}, ptr %slot")
    for way in ("known", "read"):
        print(f"  %{way} =", text.format(a=f"%a.{way}", b=f"%b.{way}"))
    if result in TYPES:
        bits_type = f"i{TYPES[result][1]}"
        print(f"  %x = bitcast {result} %known to {bits_type}\n  %y = bitcast {result} %read to {bits_type}")
        print(f"  %same = icmp eq {bits_type} %x, %y\n  %x.nan = fcmp uno {result} %known, 0.0")
        print(f"  %y.nan = fcmp uno {result} %read, 0.0\n  %ok = select i1 %x.nan, i1 %y.nan, i1 %same")
    else:
        print(f"  %ok = icmp eq {result} %known, %read")
    print("  ret i1 %ok\n}")


def main() -> None:
    cases = []
    for t, (_, width) in TYPES.items():
        cases += [(f"{name} {t} {{a}}, {{b}}", t, t) for name in INSTRUCTIONS]
        cases += [(f"call {t} @llvm.{name}({t} {{a}})", t, t) for name in UNARY]
        cases += [(f"call {t} @llvm.{name}({t} {{a}}, {t} {{b}})", t, t) for name in BINARY]
        cases += [(f"fcmp {name} {t} {{a}}, {{b}}", t, "i1") for name in ("olt", "uge", "oeq")]
        cases += [(f"call i1 @llvm.is.fpclass({t} {{a}}, i32 {mask})", t, "i1") for mask in (0x155, 0xcc, 0x23c)]
        cases += [(f"{name} i64 {{a}} to {t}", "i64", t) for name in ("sitofp", "uitofp")]
        cases += [(f"call i8 @llvm.{name}.sat({t} {{a}})", t, "i8") for name in ("fptosi", "fptoui")]
        cases += [(f"{'fpext' if size > width else 'fptrunc'} {t} {{a}} to {to}", t, to)
                  for to, (_, size) in TYPES.items() if to != t]
    cases *= 8
    for index, case in enumerate(cases):
        check(index, *case)
    print("define i32 @main() {\n  %all0 = and i1 true, true")
    for index in range(len(cases)):
        print(f"  %ok{index} = call i1 @check{index}()\n  %all{index + 1} = and i1 %all{index}, %ok{index}")
    print(f"  %status = select i1 %all{len(cases)}, i32 0, i32 1\n  ret i32 %status\n}}")


if __name__ == "__main__":
    main()
