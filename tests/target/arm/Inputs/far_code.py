#!/usr/bin/env python3
"""Prints a program whose branches, jump tables and literals lie at distances around each limit of their reach."""

PRELUDE = """
@format = private constant [7 x i8] c"%u %a\\0A\\00"
@total = global i32 1
@sum = internal global double 1.0
declare i32 @printf(ptr, ...)
"""


def filler(stores: int) -> str:
    """Code that cannot be removed, of two bytes a store in Thumb."""
    return "  store volatile i32 %x, ptr %p\n" * stores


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
{mix("before", 100)}{filler(stores)}{mix("after", 200)}  br label %tail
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
    cases = "".join(f"c{n}:\n{mix(str(n), n + 50)}{filler(stores)}  br label %exit\n" for n in range(1, 6))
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
    bodies = [branches(stores) for stores in [*range(0, 16), *range(64, 80), 400, 950, 1100, 2200]]
    bodies += [table(stores) for stores in (0, 10, 20, 40, 17000)] + [literals(300)]
    print(PRELUDE)
    for number, body in enumerate(bodies):
        print(f"define void @f{number}(i32 %x, ptr %p) {{\n{body}}}")
    print("define i32 @main() {\n  %p = alloca i32")
    for number in range(len(bodies)):
        for x in range(7):
            print(f"  call void @f{number}(i32 {x}, ptr %p)")
    print("""  %total = load i32, ptr @total
  %sum = load double, ptr @sum
  call i32 (ptr, ...) @printf(ptr @format, i32 %total, double %sum)
  ret i32 0
}
!0 = !{!"branch_weights", i32 1, i32 9}""")


if __name__ == "__main__":
    main()
