#!/usr/bin/env python3
"""Checks Lathe's calling convention on LM32 against GCC's, with random C prototypes.

Each seed gives a file of callers and one of callees, which check every member of what they are passed. GCC compiles
one and Lathe the other, both ways round, at -O0 and -O2, and the program links with GCC's libraries. The types that
docs/lm32.md lists as differences are not drawn.

    lm32_abi.py --seeds 1-50 [--lathe build/lathe]
"""

import argparse
import random
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from abi_fuzz import Failure, run, seed_range

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools/cross"))
import lm32_tools  # noqa: E402
import targets  # noqa: E402

FUNCTIONS_PER_SEED = 40
ARGUMENT_REGISTERS = 8


@dataclass(frozen=True)
class Type:
    spelling: str
    words: int
    members: tuple[str, ...] = ("",)


def struct(words: int, *members: str) -> Type:
    fields = " ".join(f"{member} m{number};" for number, member in enumerate(members))
    return Type(f"struct {{ {fields} }}", words, tuple(f".m{number}" for number in range(len(members))))


NARROW = [Type(name, 1) for name in ("signed char", "unsigned char", "short", "unsigned short", "_Bool", "float")]
PROMOTED = [Type("int", 1), Type("int", 1), Type("unsigned", 1), Type("long long", 2), Type("double", 2)]
COMPLEX = [Type("_Complex float", 2), Type("_Complex double", 4)]
STRUCTS = [struct(1, "int"), struct(1, "short", "short"), struct(1, *["char"] * 4), struct(2, "char", "int"),
           struct(2, "float", "float"), struct(3, "int", "short", "int"), struct(4, "char", "double"),
           struct(8, *["long long"] * 4), struct(9, *["int"] * 9), struct(20, *["int"] * 20)]
ONLY_PASSED = [struct(1, "float"), struct(2, "long long"), struct(2, "double")]
ONLY_RETURNED = [struct(1, "char"), struct(1, "short"), struct(1, "char", "char"), struct(2, *["short"] * 3)]
TYPES = [*NARROW, *PROMOTED, *COMPLEX, *STRUCTS, *ONLY_PASSED, *ONLY_RETURNED]


def name_of(of: Type) -> str:
    return f"T{TYPES.index(of)}"


@dataclass(frozen=True)
class Value:
    type: Type
    name: str
    members: list[str]

    def definition(self) -> str:
        return f"{name_of(self.type)} {self.name} = {{{', '.join(self.members)}}};"

    def check(self) -> str:
        return " ".join(f"if ({self.name}{path} != (__typeof__({self.name}{path})){member}) abort();"
                        for path, member in zip(self.type.members, self.members))


def draw(rng: random.Random, types: list[Type], name: str) -> Value:
    of = rng.choice(types)
    if of in COMPLEX:
        return Value(of, name, [f"({rng.randrange(999)}.5 + {rng.randrange(999)}.25i)"])
    return Value(of, name, [f"{rng.getrandbits(63) - (1 << 62)}LL" for _ in of.members])


def straddles(named: list[Value], unnamed: list[Value], result: Type) -> bool:
    """Whether an unnamed argument may be split between r8 and the stack. A result's address may take a register."""
    for used in {0, int(result.members != ("",))}:
        used += sum(value.type.words for value in named)
        for value in unnamed:
            if used < ARGUMENT_REGISTERS < used + value.type.words:
                return True
            used += value.type.words
    return False


def generate(seed: int) -> dict[str, str]:
    rng = random.Random(seed)
    common = ["void abort(void);", *(f"typedef {of.spelling} {name_of(of)};" for of in dict.fromkeys(TYPES))]
    callers, callees = [*common, "int main(void) {"], list(common)
    for number in range(FUNCTIONS_PER_SEED):
        result = draw(rng, [*NARROW, *PROMOTED, *COMPLEX, *STRUCTS, *ONLY_RETURNED], "result")
        named = [draw(rng, [*NARROW, *PROMOTED * 3, *COMPLEX, *STRUCTS, *ONLY_PASSED], f"named{i}")
                 for i in range(rng.choice([1, 1, 2, 3, 5, 7, 9, 14]))]
        unnamed = [draw(rng, [*PROMOTED * 4, *STRUCTS], f"unnamed{i}") for i in range(rng.choice([0, 0, 0, 2, 9]))]
        if unnamed:  # After anything but a word, GCC's callees misread even what its own callers pass.
            named[-1] = draw(rng, PROMOTED[:1], named[-1].name)
        parameters = [f"{name_of(value.type)} {value.name}" for value in named] + ["..."] * bool(unnamed)
        prototype = f"{name_of(result.type)} f{number}({', '.join(parameters)})"

        callees += [f"{prototype} {{", *(value.check() for value in named)]
        if unnamed:
            callees.append(f"__builtin_va_list list; __builtin_va_start(list, {named[-1].name});")
        for value in unnamed:
            callees += [f"{name_of(value.type)} {value.name} = __builtin_va_arg(list, {name_of(value.type)});",
                        value.check()]
        callees += [result.definition(), "return result; }"]

        # GCC's callers put such an argument where its own callees do not look.
        callers += [f"#if {'defined __clang__' if straddles(named, unnamed, result.type) else 1}", f"{{ {prototype};",
                    *(value.definition() for value in named + unnamed),
                    f"{name_of(result.type)} result = f{number}({', '.join(value.name for value in named + unnamed)});",
                    result.check(), "}", "#endif"]
    return {"callers": "\n".join([*callers, "return 0; }\n"]), "callees": "\n".join([*callees, ""])}


def check_seed(seed: int, folder: Path, lathe: str) -> None:
    target = targets.find("lm32-gcc")
    for name, text in generate(seed).items():
        (folder / f"{name}.c").write_text(text)
    # When it optimises, GCC can load a variadic function's last named parameter before it has stored it.
    for ours, theirs, their_level in (("callers", "callees", "-O0"), ("callees", "callers", "-O1")):
        run(lm32_tools.gcc(), their_level, *lm32_tools.HARDWARE, "-w", "-c", folder / f"{theirs}.c",
            "-o", folder / "gcc.o")
        for level in ("-O0", "-O2"):
            run("clang-22", *target.clang_flags, level, "-w", "-c", "-emit-llvm", folder / f"{ours}.c",
                "-o", folder / "module.bc")
            run(lathe, level, f"-mtriple={target.triple}", *target.back_end_flags, "-verify-machineinstrs",
                "-filetype=obj", folder / "module.bc", "-o", folder / "lathe.o")
            program = folder / f"{ours}-by-lathe{level}"
            for command in target.link_commands([folder / "lathe.o", folder / "gcc.o"], program):
                run(*command)
            run(*target.runner(), program)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--seeds", type=seed_range, default=range(1, 11), help="a seed, or FIRST-LAST")
    parser.add_argument("--lathe", default="lathe")
    options = parser.parse_args()
    targets.use_lathe(options.lathe)
    targets.prepare(targets.LM32)
    failures = 0
    with tempfile.TemporaryDirectory() as folder:
        for seed in options.seeds:
            try:
                check_seed(seed, Path(folder), options.lathe)
            except Failure as failure:
                failures += 1
                print(f"seed {seed}: {failure}", flush=True)
    print(f"{len(options.seeds) - failures} of {len(options.seeds)} seeds pass")
    sys.exit(failures > 0)


if __name__ == "__main__":
    main()
