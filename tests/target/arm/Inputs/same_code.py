#!/usr/bin/env python3
"""Checks that a program has the same code, whether Lathe writes its object or GNU as does.

    same_code.py FILE [FLAG...]

The two are compared after linking, because an assembler resolves some references that Lathe leaves to the linker.
"""

import subprocess
import sys
import tempfile
from pathlib import Path


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def linked_code(source: str, flags: list[str], output: Path) -> list[str]:
    kind = "obj" if output.suffix == ".o" else "asm"
    run("lathe", source, "-relocation-model=pic", f"-filetype={kind}", "-o", output, *flags)
    library = output.with_suffix(".so")
    run("arm-linux-gnueabihf-gcc", "-shared", "-nostdlib", "-Wl,-Bsymbolic,-z,separate-code", output, "-o", library)
    code = run("llvm-objdump", "--disassemble", "--section=.text", "--no-leading-addr", library).splitlines()[2:]
    # The padding between functions differs.
    return [line for line in code if "nop" not in line and " 0000 " not in line]


def main() -> int:
    with tempfile.TemporaryDirectory() as folder:
        direct, assembled = (linked_code(sys.argv[1], sys.argv[2:], Path(folder, name)) for name in ("a.o", "a.s"))
    for ours, theirs in zip(direct, assembled, strict=True):
        if ours != theirs:
            sys.exit(f"in the object:  {ours}\nfrom assembly: {theirs}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
