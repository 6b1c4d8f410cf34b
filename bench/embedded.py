#!/usr/bin/env python3
"""Measures the two embedded targets on zlib at -O2, and checks that zlib and Duktape print what they do on ARM.

For LM32 it counts the instructions executed, against GCC's code; both link with the libraries that GCC built. For
Hexagon it counts the packets in the code, and times the compiler, against llc.
"""

import argparse
import re
import struct
import subprocess
import sys
import tempfile
from hashlib import sha1
from pathlib import Path

from measure import PROGRAMS, ROOT, Command, code_bytes, directive, output_of, race
from run import CLANG_FLAGS, bitcode

import elf32
import lm32_tools
import packages
import targets
from targets import Target

ZLIB, DUKTAPE = PROGRAMS / "zlib.c", PROGRAMS / "duktape.c"


def compile_command(tool: Command, program: Path, target: Target, level: str, result: Path) -> Command:
    module = bitcode(program, target, level, False, result.parent)
    return [*tool, f"-{level}", f"-mtriple={target.triple}", *target.back_end_flags, "-filetype=obj", module,
            "-o", result]


def link(target: Target, objects: list[Path]) -> Path:
    program = objects[0].with_suffix("")
    for command in target.link_commands(objects, program):
        output_of(command)
    return program


def compile_with_gcc(gcc: Command, program: Path, folder: Path) -> list[Path]:
    units = [str(program), *directive(program, "sources")]
    objects = [folder / f"gcc{number}.o" for number in range(len(units))]
    for unit, result in zip(units, objects):
        output_of([*gcc, "-w", *directive(program, "flags"), "-c", unit, "-o", result])
    return objects


def output_on_arm(program: Path) -> bytes:
    def make(folder: Path) -> None:
        arm = targets.find("arm")
        targets.prepare(arm)
        with tempfile.TemporaryDirectory() as scratch:
            built = link(arm, compile_with_gcc([*arm.linker(), "-O0"], program, Path(scratch)))
            (folder / "output").write_bytes(output_of([*arm.runner(), built]))

    digest = sha1(program.read_bytes() + (PROGRAMS / "workload.h").read_bytes()).hexdigest()[:8]
    return (packages.cached(f"bench/{program.stem}-on-arm-{digest}", make) / "output").read_bytes()


def check_output(target: Target, options: argparse.Namespace, scratch: Path) -> None:
    for program in (ZLIB, DUKTAPE):
        for level in options.level or CLANG_FLAGS:
            output_of(compile_command([options.lathe], program, target, level, scratch / "lathe.o"))
            if output_of([*target.runner(), link(target, [scratch / "lathe.o"])]) != output_on_arm(program):
                sys.exit(f"{program.stem} -{level} prints one thing on {target.name}, and another on ARM")
    print(f"{target.name}: zlib and Duktape print what they do on ARM")


def report(measure: str, ours: float, peer: str, theirs: float) -> None:
    print(f"  {measure:<24}{ours:>14,.0f}   {peer:<4}{theirs:>14,.0f}   ratio {ours / theirs:.3f}", flush=True)


def instructions_executed(objects: list[Path]) -> int:
    target = targets.find("lm32-gcc")
    result = subprocess.run([*target.runner(), "-v", "--profile-insn", link(target, objects)], capture_output=True,
                            check=True)
    count = re.search(rb"Total: *([\d,]+) insns", result.stdout + result.stderr)
    if not count or output_on_arm(ZLIB) not in result.stdout:
        sys.exit("zlib prints the wrong thing with GCC's libraries, or the simulator gives no count")
    return int(count[1].replace(b",", b""))


def measure_lm32(target: Target, lathe: Path, scratch: Path) -> None:
    ours = scratch / "lathe.o"
    output_of(compile_command([lathe], ZLIB, target, "O2", ours))
    theirs = compile_with_gcc([lm32_tools.gcc(), "-O2", *lm32_tools.HARDWARE], ZLIB, scratch)
    report("instructions executed", instructions_executed([ours]), "GCC", instructions_executed(theirs))
    report("bytes of code", code_bytes(ours), "GCC", sum(map(code_bytes, theirs)))


def packets(object_file: Path) -> int:
    """Bits 15 and 14 of a word are 11 at the end of a packet, or 00 if that is a duplex."""
    code = b"".join(section.data for section in elf32.sections_of(object_file.read_bytes())
                    if section.name.startswith(".text"))
    return sum(word >> 14 & 3 in (0, 3) for word, in struct.iter_unpack("<I", code))


def measure_hexagon(target: Target, lathe: Path, scratch: Path) -> None:
    ours, theirs = scratch / "lathe.o", scratch / "llc.o"
    seconds, ratio = race(compile_command([lathe], ZLIB, target, "O2", ours),
                          [compile_command(["llc-22", *target.llc_flags], ZLIB, target, "O2", theirs)], 3)
    report("packets", packets(ours), "llc", packets(theirs))
    report("compile time, ms", seconds * ratio * 1e3, "llc", seconds * 1e3)
    print(f"  Lathe compiles it {1 / ratio:.1f} times as fast")


def main() -> None:
    measures = {"lm32": measure_lm32, "hexagon": measure_hexagon}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lathe", default=ROOT / "build" / "lathe", type=Path)
    parser.add_argument("--target", action="append", choices=list(measures), help="both by default")
    parser.add_argument("--level", action="append", choices=list(CLANG_FLAGS), help="of the checks; all by default")
    options = parser.parse_args()
    targets.use_lathe(options.lathe)
    for name in options.target or measures:
        target = targets.find(name)
        targets.prepare(target)
        with tempfile.TemporaryDirectory() as scratch:
            check_output(target, options, Path(scratch))
            measures[name](target, options.lathe, Path(scratch))


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"bench: {error}")
