#!/usr/bin/env python3
"""Prints a program whose branches, jump tables and literals lie at distances around each limit of their reach.

It ends with status 0 if it has taken the right paths and loaded the right numbers.
"""

PRELUDE = """
@total = global i32 1
@sum = internal global double 1.0
"""


def filler(stores: int, offset: int) -> str:
    """Code that cannot be removed. In Thumb a store takes two bytes if the offset is small, and otherwise four."""
    return f"  %at{offset} = getelementptr i32, ptr %p, i32 {offset}\n" + \
           f"  store volatile i32 %x, ptr %at{offset}\n" * stores


def mix(name: str, number: int) -> str:
    """Code that shows that it ran, with two literals of its own and one that it shares."""
    return f"""  %t.{name} = load volatile i32, ptr @total
  %m.{name} = mul i32 %t.{name}, 31
  %a.{name} = add i32 %m.{name}, {number}
  store volatile i32 %a.{name}, ptr @total
  %s.{name} = load volatile double, ptr @sum
  %h.{name} = fmul double %s.{name}, 0.99
  %f.{name} = fadd double %h.{name}, {number}.125
  store volatile double %f.{name}, ptr @sum
"""


def branches(stores: int) -> str:
    """A test against zero that skips forward, inside a loop."""
    return f"""entry:
  br label %head
head:
  %n = phi i32 [ %x, %entry ], [ %next, %tail ]
  %zero = icmp eq i32 %n, 0
  br i1 %zero, label %tail, label %body, !prof !0
body:
{mix("before", 100)}{filler(stores, 1)}{mix("after", 200)}  br label %tail
tail:
  %next = add i32 %n, 1
  store volatile i32 %next, ptr %p
  %more = icmp ult i32 %next, 3
  br i1 %more, label %head, label %exit
exit:
  ret void
"""


def table(stores: int) -> str:
    """A dense switch, one of whose cases leads back."""
    cases = "".join(f"c{n}:\n{mix(str(n), n + 50)}{filler(stores, 100 + n)}  br label %exit\n" for n in range(1, 6))
    targets = " ".join(f"i32 {n}, label %c{n}" for n in range(1, 6))
    return f"""entry:
  store volatile i32 %x, ptr %p
  br label %head
head:
  %n = load volatile i32, ptr %p
  store volatile i32 3, ptr %p
  switch i32 %n, label %exit [ i32 0, label %head {targets} ]
{cases}exit:
  ret void
"""


def literals(count: int) -> str:
    """One block with more literals than an island can hold."""
    return "".join(mix(str(n), n) for n in range(count)) + "  ret void\n"


def main() -> None:
    """Each function comes with the numbers that it mixes in, for each argument."""
    arguments = range(7)
    loop = [[100, 200] * (2 if x < 2 else 1) for x in arguments]
    switch = [[53] if x == 0 else [50 + x] if x < 6 else [] for x in arguments]
    functions = [(branches(stores), loop) for stores in [*range(0, 16), *range(64, 80), 400, 950, 1100, 2200]]
    functions += [(table(stores), switch) for stores in (0, 10, 20, 40, 8500)] + [(literals(300), [list(range(300))])]

    print(PRELUDE)
    for number, (body, _) in enumerate(functions):
        print(f"define void @f{number}(i32 %x, ptr %p) {{\n{body}}}")
    print("define i32 @main() {\n  %p = alloca [1024 x i32]")
    total, sum_ = 1, 1.0
    for number, (_, runs) in enumerate(functions):
        for x, mixed in enumerate(runs):
            print(f"  call void @f{number}(i32 {x}, ptr %p)")
            for addend in mixed:
                total, sum_ = (total * 31 + addend) % 2**32, sum_ * 0.99 + (addend + 0.125)
    print(f"""  %total = load i32, ptr @total
  %sum = load double, ptr @sum
  %wrong.total = icmp ne i32 %total, {total}
  %wrong.sum = fcmp une double %sum, {sum_!r}
  %wrong = or i1 %wrong.total, %wrong.sum
  %status = zext i1 %wrong to i32
  ret i32 %status
}}
!0 = !{{!"branch_weights", i32 1, i32 9}}""")


if __name__ == "__main__":
    main()
