#!/usr/bin/env python3
"""Checks Lathe's calling conventions against llc's, with random signatures.

Each seed gives two modules, callers and callees. A callee prints every bit that it was passed. A caller prints what
came back, and some values that it kept in registers across the call. The output must be the same when Lathe compiles
either module, at -O0 or at -O2, as when llc compiles both. A case is skipped if llc itself gets it wrong, which shows
when it crashes, or prints something else with plain C calls.

    abi_fuzz.py --seeds 1-200 [--target x86_64] [--keep FOLDER]

A new target needs only an entry in TARGETS.
"""

import argparse
import random
import re
import struct
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools/cross"))
import targets as cross  # noqa: E402

TIME_LIMIT = 120
FUNCTIONS_PER_SEED = 12


@dataclass(frozen=True)
class Scalar:
    name: str
    bits: int

    def __str__(self) -> str:
        return self.name

    @property
    def is_integer(self) -> bool:
        return self.name == f"i{self.bits}"


@dataclass(frozen=True)
class Vector:
    lane: Scalar
    count: int

    def __str__(self) -> str:
        return f"<{self.count} x {self.lane}>"


@dataclass(frozen=True)
class Struct:
    members: tuple["Type", ...]
    is_array: bool = False

    def __str__(self) -> str:
        if self.is_array:
            return f"[{len(self.members)} x {self.members[0]}]"
        return "{" + ", ".join(map(str, self.members)) + "}"


Type = Scalar | Vector | Struct


def integer(bits: int) -> Scalar:
    return Scalar(f"i{bits}", bits)


HALF, BFLOAT, FLOAT, DOUBLE = Scalar("half", 16), Scalar("bfloat", 16), Scalar("float", 32), Scalar("double", 64)
X86_FP80, FP128 = Scalar("x86_fp80", 80), Scalar("fp128", 128)
PPC_FP128 = Scalar("ppc_fp128", 128)


@dataclass(frozen=True)
class Convention:
    name: str
    weight: int = 1
    is_variadic: bool = False  # Whether it may be.
    has_musttail: bool = False
    tail_calls_resize: bool = False  # Whether a musttail call may have another prototype than its caller.
    only_word_results: bool = False
    has_byval: bool = True


@dataclass(frozen=True)
class Target:
    triple: str
    pointer_bits: int
    feature_sets: list[str]
    floats: list[Scalar]
    vector_lanes: list[Scalar]
    variadic_types: list[Type]
    conventions: list[Convention]
    clobbers: list[str]  # Registers that a callee may destroy, to show that it saves them.
    linker: list[str] = field(default_factory=list)  # By default, these two come from tools/cross/targets.py.
    runner: list[str] = field(default_factory=list)
    array_members: list[Type] = field(default_factory=list)  # Of the arrays that front ends pass for small structs.
    extended_bits: int = 32  # Narrower integers may be signext or zeroext.
    byval_alignments: tuple[int, ...] = (8, 8, 16, 32)
    byval_padding: tuple[Type, ...] = ()  # Members that make the size one that llc can pass.
    # For a system where front ends expand va_arg, and llc cannot: a function that gives the next argument's address.
    next_argument: str = ""
    narrowest_signed: int = 1  # Narrower integers are never signext.
    named_types: tuple[Type, ...] = ()  # If given, the only types before a `...`.
    flags: tuple[str, ...] = ()  # For llc and Lathe.
    system: cross.Bare | None = None  # Links in place of `linker`.


def host_has(feature: str) -> bool:
    return feature in Path("/proc/cpuinfo").read_text().split()


def powerpc(triple: str, feature_sets: list[str]) -> Target:
    return Target(
        triple=triple,
        pointer_bits=64,
        feature_sets=feature_sets,
        floats=[FLOAT, DOUBLE, FLOAT, DOUBLE, PPC_FP128],
        vector_lanes=[integer(8), integer(16), integer(32), integer(64), FLOAT, DOUBLE],
        variadic_types=[integer(32), integer(64), DOUBLE, Vector(FLOAT, 4)],
        conventions=[Convention("ccc", 3, is_variadic=True), Convention("fastcc")],
        clobbers=["r3", "r12", "r14", "r20", "r29", "f1", "f14", "f31", "v2", "v20", "v31"],
        array_members=[FLOAT, FLOAT, DOUBLE, PPC_FP128, integer(64), integer(128), Vector(integer(32), 4)],
        extended_bits=64,
    )


def arm(triple: str, feature_sets: list[str]) -> Target:
    """Only printf is called in the C library, so the hard-float one serves every variant."""
    has_vfp = "+soft-float" not in feature_sets
    return Target(
        triple=triple,
        pointer_bits=32,
        feature_sets=feature_sets,
        floats=[FLOAT, DOUBLE, FLOAT, DOUBLE, FLOAT, DOUBLE, HALF],
        vector_lanes=[integer(8), integer(16), integer(32), integer(64), FLOAT, DOUBLE],
        variadic_types=[integer(32), integer(32), integer(64), DOUBLE],
        conventions=[
            Convention("ccc", 6, is_variadic=True, has_musttail=True),
            Convention("fastcc"),
            Convention("arm_aapcscc", is_variadic=True),
            *[Convention("arm_aapcs_vfpcc")] * has_vfp,
        ],
        clobbers=["r0", "r4", "r5", "r8", "r10", "r12", "lr", *["d0", "d8", "s19", "d15"] * has_vfp],
        linker=["arm-linux-gnueabihf-gcc", "-Wl,--no-warn-mismatch"],
        runner=["qemu-arm", "-L", "/usr/arm-linux-gnueabihf"],
        array_members=[FLOAT, FLOAT, DOUBLE, integer(32), integer(32), integer(64), Vector(FLOAT, 4), Vector(FLOAT, 2)],
        byval_alignments=(4, 8),
        byval_padding=(integer(32),),
    )


# AAPCS64, "The va_arg() macro".
AAPCS64_NEXT_ARGUMENT = """
define ptr @next_argument(ptr %list, i1 %is_vector, i64 %size) {
  %top_field = select i1 %is_vector, i32 16, i32 8
  %offset_field = select i1 %is_vector, i32 28, i32 24
  %step = select i1 %is_vector, i32 16, i32 8
  %offset_address = getelementptr i8, ptr %list, i32 %offset_field
  %offset = load i32, ptr %offset_address
  %is_saved = icmp slt i32 %offset, 0
  br i1 %is_saved, label %saved, label %stack
saved:
  %next_offset = add i32 %offset, %step
  store i32 %next_offset, ptr %offset_address
  %top_address = getelementptr i8, ptr %list, i32 %top_field
  %top = load ptr, ptr %top_address
  %in_area = getelementptr i8, ptr %top, i32 %offset
  ret ptr %in_area
stack:
  %unaligned = load i64, ptr %list
  %spare = sub i64 %size, 1
  %mask = sub i64 0, %size
  %past = add i64 %unaligned, %spare
  %aligned = and i64 %past, %mask
  %next = add i64 %aligned, %size
  store i64 %next, ptr %list
  %on_stack = inttoptr i64 %aligned to ptr
  ret ptr %on_stack
}
"""

# musl's va_list, as clang reads it for Hexagon.
HEXAGON_NEXT_ARGUMENT = """
define ptr @next_argument(ptr %list, i1 %is_vector, i64 %wide_size) {
  %size = trunc i64 %wide_size to i32
  %spare = sub i32 %size, 1
  %mask = sub i32 0, %size
  %end_address = getelementptr i32, ptr %list, i32 1
  %overflow_address = getelementptr i32, ptr %list, i32 2
  %next = load i32, ptr %list
  %end = load i32, ptr %end_address
  %past = add i32 %next, %spare
  %aligned = and i32 %past, %mask
  %after = add i32 %aligned, %size
  %is_used_up = icmp ugt i32 %after, %end
  br i1 %is_used_up, label %stack, label %saved
saved:
  store i32 %after, ptr %list
  %in_area = inttoptr i32 %aligned to ptr
  ret ptr %in_area
stack:
  %overflow = load i32, ptr %overflow_address
  %overflow_past = add i32 %overflow, %spare
  %overflow_aligned = and i32 %overflow_past, %mask
  %overflow_after = add i32 %overflow_aligned, %size
  store i32 %overflow_after, ptr %overflow_address
  store i32 %overflow_after, ptr %list
  %on_stack = inttoptr i32 %overflow_aligned to ptr
  ret ptr %on_stack
}
"""

TARGETS = {
    "hexagon": Target(
        triple="hexagon-unknown-linux-musl",
        pointer_bits=32,
        feature_sets=["+v67", "+v67", "+long-calls"],
        floats=[FLOAT, DOUBLE, FLOAT, DOUBLE, HALF, FP128],
        vector_lanes=[integer(1), integer(8), integer(16), integer(32), integer(64), FLOAT, DOUBLE],
        variadic_types=[integer(32), integer(32), integer(64), DOUBLE],
        conventions=[Convention("ccc", 6, is_variadic=True), Convention("fastcc")],
        clobbers=["r0", "r15", "r16", "r19", "r24", "r28", "p0", "lr"],
        array_members=[integer(32), integer(64), FLOAT],
        byval_alignments=(4, 8, 8, 16),
        next_argument=HEXAGON_NEXT_ARGUMENT,
        # llc's callee misreads an `i1 signext` on the stack, and loses its place among the unnamed arguments after an
        # aligned copy, or after a pair that has left r5 empty.
        narrowest_signed=2,
        named_types=(integer(8), integer(32), FLOAT),
        flags=("-mcpu=hexagonv67",),
    ),
    "aarch64": Target(
        triple="aarch64-linux-gnu",
        pointer_bits=64,
        feature_sets=["+neon"],
        floats=[FLOAT, DOUBLE, FLOAT, DOUBLE, HALF, FP128],
        vector_lanes=[integer(8), integer(16), integer(32), integer(64), FLOAT, DOUBLE],
        variadic_types=[integer(32), integer(64), DOUBLE, FP128, Vector(FLOAT, 4)],
        conventions=[Convention("ccc", 6, is_variadic=True, has_musttail=True), Convention("fastcc", has_musttail=True),
                     Convention("preserve_mostcc")],
        clobbers=["x0", "x9", "x15", "x20", "x28", "lr", "v0", "v8", "v15", "v31"],
        array_members=[HALF, FLOAT, FLOAT, DOUBLE, FP128, integer(64), Vector(FLOAT, 2), Vector(integer(32), 4)],
        next_argument=AAPCS64_NEXT_ARGUMENT,
    ),
    # For AIX, llc's va_arg steps over only half of an i32's doubleword, and many a byval aligned to 16 crashes it.
    "aix": replace(powerpc("powerpc64-ibm-aix", ["+vsx"]), byval_alignments=(8,),
                   variadic_types=[integer(64), DOUBLE, Vector(FLOAT, 4)]),
    "ppc64": powerpc("powerpc64-linux-gnu", ["+altivec"]),
    "ppc64le": powerpc("powerpc64le-linux-gnu", ["+power8-vector"]),
    "arm": arm("armv7a-linux-gnueabihf", ["+neon", "+neon", "+vfp3d16,-neon"]),
    "thumb": arm("thumbv7a-linux-gnueabihf", ["+neon", "+vfp3d16,-neon", "+neon"]),
    "arm-softfp": arm("armv7a-none-eabi", ["+neon"]),
    "thumb-soft": arm("thumbv7a-none-eabi", ["+soft-float"]),
    "x86_64": Target(
        triple="x86_64-unknown-linux-gnu",
        pointer_bits=64,
        feature_sets=["+sse2", "+avx2" if host_has("avx2") else "+sse2"],
        floats=[FLOAT, DOUBLE, FLOAT, DOUBLE, HALF, X86_FP80, FP128],
        vector_lanes=[integer(8), integer(16), integer(32), integer(64), FLOAT, DOUBLE],
        variadic_types=[integer(32), integer(64), DOUBLE, Vector(FLOAT, 4)],
        conventions=[
            Convention("ccc", 8, is_variadic=True, has_musttail=True),
            Convention("fastcc", 2, has_musttail=True),
            Convention("tailcc", 2, has_musttail=True, tail_calls_resize=True, has_byval=False),
            # llc restores every register but %rax over a coldcc function's results.
            Convention("coldcc", only_word_results=True),
            Convention("preserve_mostcc"),
            Convention("preserve_allcc"),
            Convention("preserve_nonecc", has_musttail=True),
            Convention("win64cc"),
        ],
        clobbers=["rcx", "rdx", "rsi", "rdi", "r8", "r9", "r10", "r11", "r12", "r13", "r15", "xmm1", "xmm7", "xmm15"],
        linker=["gcc"],
    ),
}

RUNTIME = """
@format = private constant [6 x i8] c"%llx\\0A\\00"
declare i32 @printf(ptr, ...)
define void @record(i64 %bits) {
  call i32 (ptr, ...) @printf(ptr @format, i64 %bits)
  ret void
}
"""


@dataclass(frozen=True)
class Parameter:
    type: Type
    extension: str = ""
    in_memory: str = ""  # byval or sret: then `type` is what the pointer points to.
    alignment: int = 8

    def __str__(self) -> str:
        if self.in_memory:
            return f"ptr {self.in_memory}({self.type}) align {self.alignment}"
        return f"{self.type} {self.extension}".strip()


@dataclass
class Signature:
    convention: Convention
    result: Parameter | None
    parameters: list[Parameter]
    variadic: list[Type] | None

    def head(self) -> str:
        result = f"{self.result.extension} {self.result.type}" if self.result else "void"
        return f"{self.convention.name} {result}"

    def declaration(self, name: str) -> str:
        parameters = [f"{parameter} %a{i}" for i, parameter in enumerate(self.parameters)]
        return f"{self.head()} @{name}({', '.join(parameters + ['...'] * (self.variadic is not None))})"

    def call(self, callee: str, arguments: list[str]) -> str:
        types = ["ptr" if parameter.in_memory else str(parameter.type) for parameter in self.parameters]
        prototype = f"({', '.join([*types, '...'])})" if self.variadic is not None else ""
        return f"call {self.head()} {prototype} {callee}({', '.join(arguments)})"


class Generator:
    """Draws types, constants and signatures."""

    def __init__(self, target: Target, seed: int) -> None:
        self.target = target
        self.random = random.Random(seed)

    def chance(self, probability: float) -> bool:
        return self.random.random() < probability

    def type(self, depth: int = 0) -> Type:
        if self.target.array_members and depth == 0 and self.chance(0.2):
            return Struct((self.random.choice(self.target.array_members),) * self.random.randint(1, 8), is_array=True)
        kind = self.random.choices(["word", "odd", "float", "vector", "struct"], [8, 2, 6, 2, 2 if depth < 2 else 0])[0]
        if kind == "word":
            pointer = Scalar("ptr", self.target.pointer_bits)
            return self.random.choice([*map(integer, (1, 8, 16, 32, 32, 64, 64, 128)), pointer])
        if kind == "odd":
            return integer(self.random.choice([3, 13, 24, 40, 48, 65, 96, 127, 192, 256]))
        if kind == "float":
            return self.random.choice(self.target.floats)
        if kind == "vector":
            lane, count = self.random.choice(self.target.vector_lanes), self.random.choice([1, 2, 2, 3, 4, 4, 8, 16])
            # Only Hexagon draws masks. There llc's callees misread those of under 8 lanes on the stack.
            return Vector(lane, max(count, 8) if lane.bits == 1 else count)
        return Struct(tuple(self.type(depth + 1) for _ in range(self.random.randint(1, 4))))

    def constant(self, of: Type) -> str:
        if isinstance(of, Struct):
            members = ", ".join(f"{member} {self.constant(member)}" for member in of.members)
            return f"[{members}]" if of.is_array else f"{{{members}}}"
        if isinstance(of, Vector):
            return "<" + ", ".join(f"{of.lane} {self.constant(of.lane)}" for _ in range(of.count)) + ">"
        bits = self.random.getrandbits(of.bits)
        if of.is_integer:
            return str(bits)
        if of.name == "ptr":
            return f"inttoptr (i{of.bits} {bits} to ptr)"
        # No NaNs, which some moves change: the exponent's top bit is clear, and the next is set.
        bits = bits & ~(1 << of.bits - 2) | 1 << of.bits - 3
        if of == FLOAT:
            return "0x" + struct.pack(">d", *struct.unpack(">f", bits.to_bytes(4, "big"))).hex()
        if of == PPC_FP128:
            bits = bits & ~(0x7FF << 52) | 1 << 52  # The second double is too small to change the first.
        if of == X86_FP80:
            bits |= 1 << 63
        prefix = {HALF: "H", BFLOAT: "R", X86_FP80: "K", FP128: "L", PPC_FP128: "M"}.get(of, "")
        return f"0x{prefix}{bits:0{of.bits // 4}X}"

    def value_parameter(self, of: Type) -> Parameter:
        is_narrow = isinstance(of, Scalar) and of.is_integer and of.bits < self.target.extended_bits
        may_be_signed = isinstance(of, Scalar) and of.bits >= self.target.narrowest_signed
        return Parameter(of, self.random.choice(["", "zeroext", "signext"][:2 + may_be_signed]) if is_narrow else "")

    def parameters(self, convention: Convention) -> list[Parameter]:
        def draw() -> Parameter:
            if convention.has_byval and self.chance(0.08):
                members = tuple(self.type(1) for _ in range(self.random.choice([1, 2, 3, 30])))
                alignment = self.random.choice(self.target.byval_alignments)
                return Parameter(Struct(members + self.target.byval_padding), in_memory="byval", alignment=alignment)
            return self.value_parameter(self.type())

        return [draw() for _ in range(self.random.choice([0, 1, 2, 3, 5, 7, 9, 14, 22]))]

    def signature(self) -> Signature:
        conventions = self.target.conventions
        convention = self.random.choices(conventions, [each.weight for each in conventions])[0]
        signature = Signature(convention, None, self.parameters(convention), None)
        if convention.only_word_results:
            signature.result = Parameter(integer(32)) if self.chance(0.5) else None
        elif self.chance(0.1):
            signature.parameters.insert(0, Parameter(Struct((self.type(1), self.type(1))), in_memory="sret"))
        elif self.chance(0.9):
            signature.result = self.value_parameter(self.type())
        if convention.is_variadic and self.chance(0.3):
            signature.variadic = self.random.choices(self.target.variadic_types, k=self.random.randint(0, 18))
            if self.target.named_types:
                signature.parameters = [Parameter(self.random.choice(self.target.named_types))
                                        for _ in signature.parameters]
        return signature


class Body:
    """The instructions of one function."""

    def __init__(self, generator: Generator, module: list[str]) -> None:
        self.generator = generator
        self.module = module
        self.lines: list[str] = []

    def do(self, instruction: str) -> None:
        self.lines.append(f"  {instruction}")

    def let(self, instruction: str) -> str:
        name = f"%v{len(self.lines)}"
        self.do(f"{name} = {instruction}")
        return name

    def finish(self, declaration: str) -> None:
        self.module += [f"define {declaration} {{", *self.lines, "}"]

    def opaque(self, of: Type) -> str:
        name = f"@data{len(self.module)}"
        self.module.append(f"{name} = internal global {of} {self.generator.constant(of)}")
        return self.let(f"load volatile {of}, ptr {name}")

    def value(self, of: Type) -> str:
        return self.opaque(of) if self.generator.chance(0.6) else self.generator.constant(of)

    def record(self, of: Type, value: str, extension: str = "") -> None:
        if isinstance(of, Struct):
            for i, member in enumerate(of.members):
                self.record(member, self.let(f"extractvalue {of} {value}, {i}"))
        elif isinstance(of, Vector):
            for i in range(of.count):
                self.record(of.lane, self.let(f"extractelement {of} {value}, i32 {i}"))
        else:
            self.record_scalar(of, value, extension)

    def record_scalar(self, of: Scalar, value: str, extension: str) -> None:
        if not of.is_integer:
            value = self.let(f"{'ptrtoint' if of.name == 'ptr' else 'bitcast'} {of} {value} to i{of.bits}")
        width = -(-of.bits // 64) * 64
        if width != of.bits:
            value = self.let(f"{'sext' if extension == 'signext' else 'zext'} i{of.bits} {value} to i{width}")
        for shift in range(0, width, 64):
            word = value
            if width > 64:
                word = self.let(f"trunc i{width} {self.let(f'lshr i{width} {value}, {shift}')} to i64")
            self.do(f"call void @record(i64 {word})")

    def load(self, parameter: Parameter, pointer: str) -> str:
        return self.let(f"load {parameter.type}, ptr {pointer}, align {parameter.alignment}")

    def store_value(self, parameter: Parameter, pointer: str) -> None:
        self.do(f"store {parameter.type} {self.value(parameter.type)}, ptr {pointer}, align {parameter.alignment}")

    def record_parameters(self, signature: Signature) -> None:
        for i, parameter in enumerate(signature.parameters):
            if parameter.in_memory != "sret":
                value = self.load(parameter, f"%a{i}") if parameter.in_memory else f"%a{i}"
                self.record(parameter.type, value, parameter.extension)
            if parameter.in_memory:
                self.store_value(parameter, f"%a{i}")

    def call(self, signature: Signature, callee: str, arguments: list[str], marker: str = "") -> str:
        instruction = f"{marker} {signature.call(callee, arguments)}".strip()
        if signature.result:
            return self.let(instruction)
        self.do(instruction)
        return ""

    def next_argument(self, arguments: str, of: Type) -> str:
        if not self.generator.target.next_argument:
            return self.let(f"va_arg ptr {arguments}, {of}")
        is_vector = not (isinstance(of, Scalar) and of.is_integer)
        size = max(of.bits, self.generator.target.pointer_bits) // 8 if isinstance(of, Scalar) else 16
        address = self.let(f"call ptr @next_argument(ptr {arguments}, i1 {int(is_vector)}, i64 {size})")
        return self.let(f"load {of}, ptr {address}, align 8")

    def leave(self, signature: Signature, value: str) -> None:
        self.do(f"ret {signature.result.type} {value}" if signature.result else "ret void")

    def vary_frame(self) -> None:
        """Gives the function, at random, each of the things that change the shape of its frame."""
        generator = self.generator
        if generator.chance(0.15):
            self.do(f"store volatile i8 1, ptr {self.let('alloca i8, align 64')}")
        if generator.chance(0.15):
            size = self.let(f"and i32 {self.opaque(integer(32))}, 255")
            size = self.let(f"add i32 {size}, 1")
            self.do(f"store volatile i8 1, ptr {self.let(f'alloca [2 x i8], i32 {size}')}")
        if generator.chance(0.3):
            clobbers = ",".join(f"~{{{name}}}" for name in generator.target.clobbers)
            self.do(f'call void asm sideeffect "", "{clobbers}"()')


def write_callee(body: Body, name: str, signature: Signature) -> None:
    if signature.convention.name != "preserve_nonecc":
        body.vary_frame()
    body.record_parameters(signature)
    if signature.variadic is not None:
        arguments = body.let("alloca [4 x i64]")
        body.do(f"call void @llvm.va_start(ptr {arguments})")
        for each in signature.variadic:
            body.record(each, body.next_argument(arguments, each))
    body.leave(signature, body.value(signature.result.type) if signature.result else "")
    body.finish(signature.declaration(name))


def write_forwarder(body: Body, name: str, callee: str, signature: Signature) -> Signature:
    """Writes a function that reaches the callee by a tail call, and returns its signature."""
    convention = signature.convention
    is_plain = not any(parameter.in_memory for parameter in signature.parameters)
    result = signature.result
    fits_registers = result is None or isinstance(result.type, Scalar) and result.type.bits <= 128
    is_required = convention.has_musttail and is_plain and fits_registers
    own = signature
    if is_required and convention.tail_calls_resize:
        own = Signature(convention, signature.result, body.generator.parameters(convention), None)
        body.record_parameters(own)

    arguments = []
    for i, parameter in enumerate(signature.parameters):
        peers = [f"%a{j}" for j, other in enumerate(own.parameters) if other == parameter]
        if parameter.in_memory:
            arguments.append(f"{parameter} %a{i}")
        else:
            value = body.generator.random.choice(peers) if peers else body.value(parameter.type)
            arguments.append(f"{parameter} {value}")
    if signature.variadic is not None:
        arguments += ["..."] if is_required else [f"{each} {body.value(each)}" for each in signature.variadic]
    marker = "musttail" if is_required else "tail" if is_plain and not convention.tail_calls_resize else ""
    body.leave(own, body.call(signature, f"@{callee}", arguments, marker))
    body.finish(own.declaration(name))
    return own


def write_caller(body: Body, name: str, callee: str, signature: Signature) -> None:
    if signature.convention.name != "preserve_nonecc":
        body.vary_frame()
    kept_types = [integer(64), integer(64), DOUBLE] * body.generator.random.randint(0, 6)
    kept = [(each, body.opaque(each)) for each in kept_types]
    arguments = []
    in_memory = []
    for parameter in signature.parameters:
        if parameter.in_memory:
            value = body.let(f"alloca {parameter.type}, align {parameter.alignment}")
            body.store_value(parameter, value)
            in_memory.append((parameter, value))
        else:
            value = body.value(parameter.type)
        arguments.append(f"{parameter} {value}")
    arguments += [f"{each} {body.value(each)}" for each in signature.variadic or []]

    target = f"@{callee}"
    if body.generator.chance(0.25):
        body.module.append(f"@{name}.target = internal global ptr {target}")
        target = body.let(f"load volatile ptr, ptr @{name}.target")
    result = body.call(signature, target, arguments)
    if signature.result:
        body.record(signature.result.type, result, signature.result.extension)
    for parameter, pointer in in_memory:
        body.record(parameter.type, body.load(parameter, pointer))
    for each, value in kept:
        body.record(each, value)
    body.do("ret void")
    body.finish(f"void @{name}()")


def generate(target: Target, seed: int) -> tuple[str, str]:
    """Returns the callers' module and the callees'. The program runs case N when given N arguments."""
    generator = Generator(target, seed)
    callers = [f'target triple = "{target.triple}"', "declare void @record(i64)"]
    callees = [*callers, "declare void @llvm.va_start(ptr)", target.next_argument]
    for number in range(FUNCTIONS_PER_SEED):
        signature = generator.signature()
        callee = f"callee{number}"
        write_callee(Body(generator, callees), callee, signature)
        callers.append(f"declare {signature.declaration(callee)}")
        if generator.chance(0.4):
            signature = write_forwarder(Body(generator, callers), f"forwarder{number}", callee, signature)
            callee = f"forwarder{number}"
        write_caller(Body(generator, callers), f"caller{number}", callee, signature)
    cases = ", ".join(f"ptr @caller{number}" for number in range(FUNCTIONS_PER_SEED))
    callers.append(f"@cases = internal constant [{FUNCTIONS_PER_SEED + 1} x ptr] [ptr null, {cases}]")
    main = Body(generator, callers)
    case = main.let("getelementptr ptr, ptr @cases, i32 %count")
    main.do(f"call void {main.let(f'load ptr, ptr {case}')}()")
    main.do("ret i32 0")
    main.finish("i32 @main(i32 %count)")
    return "\n".join(callers) + "\n", "\n".join(callees) + "\n"


class Failure(Exception):
    pass


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, timeout=TIME_LIMIT)
    if result.returncode != 0:
        raise Failure(f"{' '.join(map(str, command))}: status {result.returncode}\n{result.stderr[:600]}")
    return result.stdout


def with_plain_calls(module: str, target: Target) -> str:
    """Keeps only the tail calls that forward variadic arguments, which no plain call can."""
    module = re.sub(r"\b(?:must)?tail call (?!.*\.\.\.\)$)", "call ", module, flags=re.MULTILINE)
    return re.sub("|".join(rf"\b{convention.name}\b" for convention in target.conventions), "", module)


def first_difference(expected: list[str], actual: list[str]) -> str:
    line = next(i for i in range(len(expected) + 1) if expected[i:i + 1] != actual[i:i + 1])
    return f"word {line} is {actual[line:line + 1]}, but llc gives {expected[line:line + 1]}"


def check_seed(target: Target, seed: int, folder: Path, lathe: str, llc: str) -> int:
    """Returns how many cases were compared."""
    features = target.feature_sets[seed % len(target.feature_sets)]
    flags = [f"-mtriple={target.triple}", f"-mattr={features}", "-relocation-model=pic", "-filetype=obj",
             *target.flags]
    callers, callees = generate(target, seed)
    modules = {"callers": callers, "callees": callees, "runtime": RUNTIME}
    modules |= {f"plain_{name}": with_plain_calls(modules[name], target) for name in ("callers", "callees")}
    for name, text in modules.items():
        (folder / f"{name}.ll").write_text(text)
        try:
            run(llc, "-O1", *flags, folder / f"{name}.ll", "-o", folder / f"{name}.llc.o")
        except Failure as failure:
            print(f"seed {seed} is skipped: {str(failure).splitlines()[0]}")
            return 0

    def outputs(*objects: str) -> Iterator[list[str]]:
        inputs = [folder / name for name in (*objects, "runtime.llc.o")]
        libraries = target.system.library().objects_for(inputs) if target.system else []
        run(*target.linker, *inputs, *libraries, "-o", folder / "program")
        for number in range(FUNCTIONS_PER_SEED):
            command = [*target.runner, str(folder / "program"), *["-"] * number]
            result = subprocess.run(command, capture_output=True, text=True, timeout=TIME_LIMIT)
            yield [*result.stdout.splitlines(), f"status {result.returncode}"]

    plain = list(outputs("plain_callers.llc.o", "plain_callees.llc.o"))
    by_llc = enumerate(outputs("callers.llc.o", "callees.llc.o"))
    expected = {number: words for number, words in by_llc if words == plain[number] and words[-1] == "status 0"}
    for level in ("-O0", "-O2"):
        for ours, theirs in (("callers", "callees"), ("callees", "callers")):
            run(lathe, level, "-verify-machineinstrs", *flags, folder / f"{ours}.ll", "-o", folder / f"{ours}.lathe.o")
            for number, actual in enumerate(outputs(f"{ours}.lathe.o", f"{theirs}.llc.o")):
                if actual != expected.get(number, actual):
                    difference = first_difference(expected[number], actual)
                    raise Failure(f"case {number}, with Lathe's {ours} at {level} -mattr={features}: {difference}")
    return len(expected)


def seed_range(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=seed_range, default=range(1, 21), help="a seed, or FIRST-LAST")
    parser.add_argument("--target", choices=TARGETS, default="x86_64")
    parser.add_argument("--lathe", default="lathe")
    parser.add_argument("--llc", default="llc-22")
    parser.add_argument("--keep", type=Path, help="leave each seed's files under this folder")
    options = parser.parse_args()

    target = TARGETS[options.target]
    if not target.linker:
        system = cross.find(options.target)
        target = replace(target, linker=[*map(str, system.linker())], runner=[*map(str, system.runner())],
                         system=system if isinstance(system, cross.Bare) else None)
    failures = passed = compared = 0
    with tempfile.TemporaryDirectory() as temporary:
        for seed in options.seeds:
            folder = options.keep / str(seed) if options.keep else Path(temporary)
            folder.mkdir(parents=True, exist_ok=True)
            try:
                cases = check_seed(target, seed, folder, options.lathe, options.llc)
                passed += cases > 0
                compared += cases
            except Failure as failure:
                failures += 1
                print(f"seed {seed}: {failure}", flush=True)
    print(f"{passed} of {len(options.seeds)} seeds pass, with {compared} cases")
    sys.exit(failures > 0 or compared == 0)


if __name__ == "__main__":
    main()
