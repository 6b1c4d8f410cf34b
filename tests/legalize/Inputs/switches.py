#!/usr/bin/env python3
"""Prints a program that tries random switches at and around each of their cases, and fails if one goes astray.

The switches are dense, sparse and mixed, at several widths, with and without weights and a reachable default.
"""

import random

WIDTHS = [1, 3, 8, 8, 16, 32, 32, 32, 37, 64, 64, 128]


def pick_cases(width: int, rng: random.Random) -> dict[int, int]:
    """Maps each case to its destination. Destination 0 is the default's."""
    cases: dict[int, int] = {}
    destinations = rng.choice([1, 2, 3, 12])
    for _ in range(rng.choice([1, 1, 2, 9])):
        value = rng.choice([0, 2, 30, -5, (1 << (width - 1)) - 6, rng.getrandbits(width), rng.getrandbits(12)])
        stride = rng.choice([1, 2, 7, 1000])
        for _ in range(rng.choice([1, 2, 5, 20])):
            cases[value % (1 << width)] = rng.randint(rng.randrange(12) > 0, destinations)
            value += rng.randint(1, stride)
    return cases


def switch(number: int, rng: random.Random) -> str:
    width = rng.choice(WIDTHS)
    t = f"i{width}"
    cases = pick_cases(width, rng)
    has_default = rng.randrange(4) > 0
    # Even destinations are the join itself, so that edges carry a phi's value; there is one such, for all of them.
    cases = {value: 2 if target and target % 2 == 0 else target for value, target in cases.items()}

    def label(target: int) -> str:
        return "%join" if target == 2 else f"%to{target}"

    targets = sorted(set(cases.values()) - {2} | {0})
    arms = " ".join(f"{t} {value}, label {label(target)}" for value, target in cases.items())
    incoming = [f"[{target}, %to{target}]" for target in targets]
    incoming += ["[2, %entry]"] * list(cases.values()).count(2)
    weights = [rng.choice([0, 1, 50, 2000, 1 << 31]) for _ in range(len(cases) + 1)]
    profile = f", !prof !{number}" if rng.randrange(2) else ""
    probes = {(value + step) % (1 << width) for value in cases for step in (-64, -1, 0, 1, 32)} | {0, 1}
    probes |= {value ^ 1 << (width - 1) for value in cases}
    rows = [f"{{{t}, i32}} {{{t} {x}, i32 {cases.get(x, 0)}}}" for x in sorted(probes if has_default else cases)]
    blocks = "".join(f"to{target}:\n  br label %join\n" for target in targets)
    return f"""
!{number} = !{{!"branch_weights", {", ".join(f"i32 {weight}" for weight in weights)}}}
@rows{number} = private global [{len(rows)} x {{{t}, i32}}] [{", ".join(rows)}]

define internal i32 @switch{number}({t} %x) noinline {{
entry:
  switch {t} %x, label {"%to0" if has_default else "%never"} [{arms}]{profile}
never:
  unreachable
{blocks}join:
  %r = phi i32 {", ".join(incoming)}
  ret i32 %r
}}

define internal void @check{number}() {{
entry:
  br label %loop
loop:
  %i = phi i32 [0, %entry], [%next, %right]
  %x.at = getelementptr {{{t}, i32}}, ptr @rows{number}, i32 %i, i32 0
  %expected.at = getelementptr {{{t}, i32}}, ptr @rows{number}, i32 %i, i32 1
  %x = load {t}, ptr %x.at
  %expected = load i32, ptr %expected.at
  %found = call i32 @switch{number}({t} %x)
  %equal = icmp eq i32 %found, %expected
  br i1 %equal, label %right, label %wrong
right:
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, {len(rows)}
  br i1 %more, label %loop, label %done
wrong:
  call i32 (ptr, ...) @printf(ptr @message, i32 {number}, i32 %i)
  call void @exit(i32 1)
  unreachable
done:
  ret void
}}
"""


def main() -> None:
    rng = random.Random(1)
    count = 400
    print('@message = private constant [19 x i8] c"switch %d, row %d\\0A\\00"')
    print("declare i32 @printf(ptr, ...)\ndeclare void @exit(i32)")
    for number in range(count):
        print(switch(number, rng))
    calls = "".join(f"  call void @check{number}()\n" for number in range(count))
    print(f"define i32 @main() {{\n{calls}  ret i32 0\n}}")


if __name__ == "__main__":
    main()
