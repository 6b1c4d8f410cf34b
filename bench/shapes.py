"""Modules of the shapes that generated code has, at any size."""

from collections.abc import Callable, Iterable, Iterator

Lines = Iterator[str]
ENTRY = "declare i32 @g(i32)\ndefine i32 @f(ptr %p, i32 %v0) {\nb0:"
SHAPES: dict[str, Callable[[int], Lines]] = {}


def shape(lines: Callable[[int], Lines]) -> None:
    SHAPES[lines.__name__] = lines


def listed(parts: Iterable[str]) -> str:
    return ", ".join(parts)


@shape
def long_expression(n: int) -> Lines:
    yield ENTRY
    for i in range(n):
        yield f"%v{i + 1} = {('add', 'xor', 'mul', 'or', 'sub')[i % 5]} i32 %v{i}, {f'%v{i // 3}' if i % 2 else i}"
    yield f"ret i32 %v{n}\n}}"


@shape
def stores_then_loads(n: int) -> Lines:
    yield ENTRY + f"\n%array = alloca [{n} x i32]"
    for i in range(n):
        yield f"%a{i} = getelementptr i32, ptr %array, i32 {i}\nstore i32 {i * i % 1000}, ptr %a{i}"
    yield "store ptr %array, ptr %p"
    yield from (f"%l{i} = load i32, ptr %a{i}\n%v{i + 1} = add i32 %v{i}, %l{i}" for i in range(n))
    yield f"ret i32 %v{n}\n}}"


@shape
def array_in_pieces(n: int) -> Lines:
    yield ENTRY + f"\n%array = alloca [{n} x i32]\ncall void @llvm.memset.p0.i32(ptr %array, i8 0, i32 {4 * n}, i1 0)"
    for i in range(n):
        yield (f"%a{i} = getelementptr i32, ptr %array, i32 {i * 7 % n}\n%l{i} = load i32, ptr %a{i}\n"
               f"%v{i + 1} = call i32 @g(i32 %l{i})\nstore i32 %v{i}, ptr %a{i}")
    yield f"ret i32 %v{n}\n}}"


@shape
def locals_with_lifetimes(n: int) -> Lines:
    yield "declare i32 @use(ptr)\n" + ENTRY
    yield from (f"%s{i} = alloca [{i % 7 + 1} x i32]" for i in range(n))
    for i in range(n):
        yield (f"call void @llvm.lifetime.start.p0(ptr %s{i})\n%r{i} = call i32 @use(ptr %s{i})\n"
               f"call void @llvm.lifetime.end.p0(ptr %s{i})\n%c{i} = icmp eq i32 %r{i}, 0\n"
               f"br i1 %c{i}, label %b{n}, label %b{i + 1}\nb{i + 1}:")
    yield "ret i32 0\n}"


@shape
def rotating_phis(n: int) -> Lines:
    yield ENTRY + "\nbr label %loop\nloop:"
    yield from (f"%x{i} = phi i32 [{i}, %b0], [%x{(i + 1) % n}, %loop]" for i in range(n))
    yield "%r = call i32 @g(i32 %x0)\n%c = icmp eq i32 %r, 0\nbr i1 %c, label %end, label %loop\nend:\nret i32 %x1\n}"


@shape
def many_arguments(n: int) -> Lines:
    yield f"declare i32 @g({listed(['i32'] * n)})\ndefine i32 @f({listed(f'i32 %a{i}' for i in range(n))}) {{"
    yield f"%r = tail call i32 @g({listed(f'i32 %a{i}' for i in reversed(range(n)))})\nret i32 %r\n}}"


@shape
def chain_of_tests(n: int) -> Lines:
    yield ENTRY
    for i in range(n):
        yield (f"%c{i} = icmp eq i32 %v0, {i * 5}\nbr i1 %c{i}, label %t{i}, label %b{i + 1}\n"
               f"t{i}:\nstore i32 {i}, ptr %p\ncall i32 @g(i32 7)\nret i32 1\nb{i + 1}:")
    yield "ret i32 0\n}"


@shape
def nested_ifs(n: int) -> Lines:
    yield ENTRY
    for i in range(n):
        yield f"%v{i + 1} = mul i32 %v{i}, %v0\n%c{i} = icmp ugt i32 %v{i}, 9"
        yield f"br i1 %c{i}, label %b{i + 1}, label %j{i}\nb{i + 1}:"
    yield f"br label %j{n}\nj{n}:\n%r{n} = add i32 %v{n}, 1\nbr label %j{n - 1}"
    for i in reversed(range(n)):
        yield f"j{i}:\n%r{i} = phi i32 [%v{i}, %b{i}], [%r{i + 1}, %j{i + 1}]"
        yield f"br label %j{i - 1}" if i else "ret i32 %r0\n}"


@shape
def state_machine(n: int) -> Lines:
    yield ENTRY + "\n%s = alloca i32\nstore i32 %v0, ptr %s\nbr label %s0"
    for i in range(n):
        yield (f"s{i}:\n%l{i} = load i32, ptr %s\n%r{i} = call i32 @g(i32 %l{i})\nstore i32 %r{i}, ptr %s\n"
               f"switch i32 %r{i}, label %s{i + 1} [i32 1, label %s{i * 7 % n} i32 2, label %s{(i * 13 + 5) % n}]")
    yield f"s{n}:\nret i32 0\n}}"


@shape
def dispatch_loop(n: int) -> Lines:
    yield ENTRY + "\nbr label %next\nnext:"
    yield "%state = phi i32 [%v0, %b0], " + listed(f"[{i * 7 % n + 1}, %c{i}]" for i in range(n))
    yield f"switch i32 %state, label %end [{' '.join(f'i32 {i}, label %c{i}' for i in range(n))}]"
    yield from (f"c{i}:\ncall i32 @g(i32 {i})\nbr label %next" for i in range(n))
    yield "end:\nret i32 0\n}"


@shape
def loops_in_a_row(n: int) -> Lines:
    yield ENTRY
    for i in range(n // 4):
        yield (f"br label %h{i}\nh{i}:\n%i{i} = phi i32 [0, %b{i}], [%n{i}, %l{i}]\n"
               f"%c{i} = icmp slt i32 %i{i}, {'%v0' if i % 2 else 3}\nbr i1 %c{i}, label %l{i}, label %b{i + 1}\n"
               f"l{i}:\n%a{i} = getelementptr i32, ptr %p, i32 %i{i}\nstore i32 {i}, ptr %a{i}\n"
               f"%n{i} = add nsw i32 %i{i}, 1\nbr label %h{i}\nb{i + 1}:")
    yield "ret i32 0\n}"


@shape
def globals_in_a_loop(n: int) -> Lines:
    yield from (f"@g{i} = global double 0.0" for i in range(n))
    yield ENTRY + "\nbr label %loop\nloop:\n%i = phi i32 [0, %b0], [%next, %loop]"
    for i in range(n):
        yield f"%l{i} = load double, ptr @g{i}\n%m{i} = fmul double %l{i}, {i}.5\nstore double %m{i}, ptr @g{i}"
    yield "%next = add i32 %i, 1\n%c = icmp eq i32 %next, %v0\nbr i1 %c, label %end, label %loop\nend:\nret i32 0\n}"


@shape
def chain_of_cleanups(n: int) -> Lines:
    yield "declare i32 @__gxx_personality_v0(...)\n" + ENTRY.replace(" {", " personality ptr @__gxx_personality_v0 {")
    yield from (f"%v{i + 1} = invoke i32 @g(i32 %v{i}) to label %b{i + 1} unwind label %pad{i}\nb{i + 1}:"
                for i in range(n))
    yield "ret i32 0"
    for i in range(n):
        above = f", [%x{i + 1}, %clean{i + 1}]" if i + 1 < n else ""
        yield (f"pad{i}:\n%e{i} = landingpad {{ptr, i32}} cleanup\nbr label %clean{i}\n"
               f"clean{i}:\n%x{i} = phi {{ptr, i32}} [%e{i}, %pad{i}]{above}\ncall i32 @g(i32 {i})")
        yield f"br label %clean{i - 1}" if i else "resume {ptr, i32} %x0"
    yield "}"


@shape
def chain_of_calls(n: int) -> Lines:
    yield f"declare i32 @f0(i32)\n@last = global ptr @f{n}"
    for i in range(n):
        yield (f"define internal i32 @f{i + 1}(i32 %x) {{\n%a = call i32 @f{i}(i32 %x)\n%b = mul i32 %a, %x\n"
               f"%c = xor i32 %b, {i}\nret i32 %c\n}}")


@shape
def one_caller(n: int) -> Lines:
    for i in range(n):
        yield (f"define internal i32 @f{i}(i32 %x) {{\n%s = alloca i32\nstore i32 %x, ptr %s\n%l = load i32, ptr %s\n"
               f"%a = call i32 @g(i32 %l)\n%b = add i32 %a, {i}\nret i32 %b\n}}")
    yield ENTRY
    yield from (f"%v{i + 1} = call i32 @f{i}(i32 %v{i})" for i in range(n))
    yield f"ret i32 %v{n}\n}}"


@shape
def wide_struct(n: int) -> Lines:
    yield f"%T = type {{{listed(['i32'] * n)}}}\n{ENTRY}\n%s0 = load %T, ptr %p"
    yield from (f"%s{i + 1} = insertvalue %T %s{i}, i32 %v0, {i}" for i in range(0, n - 1))
    yield f"store %T %s{n - 1}, ptr %p\nret i32 0\n}}"


@shape
def many_types(n: int) -> Lines:
    for i in range(n):
        yield f"%T{i} = type {{[{i % 50} x i32], [{i // 50 % 50} x i8], i{i // 2500 + 1}}}"
        yield f'@v{i} = global %T{i} zeroinitializer, section "s{i}"'


@shape
def chain_of_aliases(n: int) -> Lines:
    yield "@a0 = global i32 1"
    yield from (f"@a{i + 1} = alias i32, ptr @a{i}" for i in range(n))
