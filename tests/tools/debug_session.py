#!/usr/bin/env python3
"""Compiles a program with debug information through Lathe, verifies the DWARF, and prints a gdb session.

The session's commands are the source's `GDB:` comments. In them `@name` stands for the line marked `// at name`.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path

GDB = ["gdb", "-batch", "-nx", "-iex", "set debuginfod enabled off", "-iex", "set auto-load off",
       "-ex", "set width 0", "-ex", "set disable-randomization off"]


def run(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
                            text=True, errors="replace", timeout=300)
    if result.returncode != 0:
        sys.exit(f"{command[0]} failed:\n{result.stdout}")
    return result.stdout


def make_ir(source: Path, level: str, args: argparse.Namespace, flags: list[str], output: Path) -> None:
    if source.suffix == ".rs":
        kind = "llvm-ir" if args.text else "llvm-bc"
        run("rustc", "-g", f"-Copt-level={level}", "-Ccodegen-units=1", "-Cpanic=abort", f"--emit={kind}", *flags,
            source, "-o", output)
    else:
        run(args.clang, "-g", f"-O{level}", "-fPIE", "-emit-llvm", "-S" if args.text else "-c", *flags, source,
            "-o", output)


def verify(binary: Path) -> None:
    report = run("llvm-dwarfdump", "--verify", binary)
    if "warning" in report:
        sys.exit(report)


def commands(source: Path) -> list[str]:
    text = source.read_text()
    places = {match[1]: f"{source.name}:{number}" for number, line in enumerate(text.splitlines(), 1)
              if (match := re.search(r"// at (\w+)$", line))}
    return [re.sub(r"@(\w+)", lambda match: places[match[1]], command) for command in re.findall(r"// GDB: (.*)", text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to the front end.", allow_abbrev=False)
    parser.add_argument("source", type=Path)
    parser.add_argument("-O", dest="level", default="0")
    parser.add_argument("--clang", default="clang")
    parser.add_argument("--text", action="store_true", help="give Lathe text, not bitcode")
    parser.add_argument("--assembly", action="store_true", help="go by way of the system assembler")
    args, flags = parser.parse_known_args()

    with tempfile.TemporaryDirectory() as folder:
        module, program = Path(folder, "module"), Path(folder, "program")
        code = Path(folder, "code.s" if args.assembly else "code.o")
        make_ir(args.source, args.level, args, flags, module)
        run("lathe", f"-O{args.level}", "-relocation-model=pic", "-verify-machineinstrs",
            "-filetype=asm" if args.assembly else "-filetype=obj", module, "-o", code)
        run("g++", code, "-o", program)
        verify(program)
        print(run(*GDB, *(word for command in commands(args.source) for word in ("-ex", command)), program))


if __name__ == "__main__":
    main()
