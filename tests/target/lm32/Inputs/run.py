#!/usr/bin/env python3
"""Runs a program on LM32 at each level, checks Lathe's object against GNU as's, and prints the program's output.

    run.py FILE [--level=O2]... [--clang=FLAG]... [FLAG...]

FILE is C or LLVM IR. Lathe's object and its assembly must link to the same bytes: unlinked they differ, because the
assembler resolves some calls itself. The program must exit with 0, and print the same at every level. Each FLAG goes to
Lathe, after those for a processor that has every unit.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[4] / "tools/cross"))
import elf32  # noqa: E402
from targets import LM32, Command  # noqa: E402
from torture import CLANG_FLAGS_OF_LEVEL, TIME_LIMIT  # noqa: E402


def output_of(command: Command) -> bytes:
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, timeout=TIME_LIMIT)
    if result.returncode != 0:
        sys.exit(f"{result.stdout.decode(errors='replace')}status {result.returncode}: {' '.join(map(str, command))}")
    return result.stdout


def run(source: Path, level: str, clang_flags: list[str], flags: list[str], folder: Path) -> bytes:
    module, program = folder / "module.ll" if source.suffix == ".c" else source, folder / f"program-{level}"
    if module != source:
        output_of(["clang", *LM32.clang_flags, *CLANG_FLAGS_OF_LEVEL[level], *clang_flags, "-w", "-S", "-emit-llvm",
                   source, "-o", module])
    images = []
    for file_type, code in (("asm", folder / "code.s"), ("obj", folder / "code.o")):
        output_of(["lathe", f"-{level}", f"-mtriple={LM32.triple}", *LM32.back_end_flags, *flags,
                   "-verify-machineinstrs", f"-filetype={file_type}", module, "-o", code])
        for command in LM32.link_commands([code], program):
            output_of(command)
        images.append(elf32.image(program))
    if images[0] != images[1]:
        sys.exit(f"at -{level}, Lathe's object and GNU as's give different programs")
    return output_of([*LM32.runner(), program])


def main() -> None:
    parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
    parser.add_argument("source", type=Path)
    parser.add_argument("--level", action="append", choices=CLANG_FLAGS_OF_LEVEL)
    parser.add_argument("--clang", action="append", default=[])
    options, flags = parser.parse_known_args()
    LM32.offer_assembler()
    LM32.offer_headers()
    with tempfile.TemporaryDirectory() as folder:
        outputs = {level: run(options.source, level, options.clang, flags, Path(folder))
                   for level in options.level or CLANG_FLAGS_OF_LEVEL}
    if len(set(outputs.values())) > 1:
        sys.exit(f"the output depends on the level: {outputs}")
    sys.stdout.buffer.write(outputs.popitem()[1])


if __name__ == "__main__":
    main()
