#!/usr/bin/env python3
"""Checks that the IR that Lathe prints means what it read.

A program is printed by `lathe opt` at -O0 and -O2, and as it stands after legalisation. LLVM must verify each form,
and llc's code for each must behave as its code for the original.
"""

import argparse
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def run(*command: object) -> str:
    result = subprocess.run([str(word) for word in command], capture_output=True, text=True, timeout=300)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stderr}")
    return result.stderr


def behaviour(module: Path) -> tuple[int, bytes]:
    code, program = module.with_suffix(".o"), module.with_suffix("")
    run("opt", "-passes=verify", "-disable-output", module)
    run("llc", "-O0", "-relocation-model=pic", "-filetype=obj", module, "-o", code)
    run("g++", code, "-o", program, "-latomic")
    result = subprocess.run([program], capture_output=True, timeout=60)
    return result.returncode, result.stdout


def with_legal_bodies(printed: str, trace: str) -> str:
    """Puts the bodies of a -print-after trace in the place of a module's own."""
    body = re.compile(r"^define .*?^}\n", re.M | re.S)
    bodies = "".join(body.findall(trace))
    named = set(re.findall(r"^(?:declare |define |(?=@))[^@\n]*@([\w.$]+)", printed, re.M))
    routines = {name for name in re.findall(r"@([\w.$]+)\(", bodies) if not name.startswith("llvm.")} - named
    return body.sub("", printed) + bodies + "".join(f"declare void @{name}()\n" for name in sorted(routines))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, epilog="Other flags go to clang.")
    parser.add_argument("source", type=Path)
    args, flags = parser.parse_known_args()
    with tempfile.TemporaryDirectory() as folder:
        original, plain, optimised, legal = (Path(folder, f"{name}.ll") for name in ("in", "plain", "opt", "legal"))
        if args.source.suffix == ".ll":
            original.write_bytes(args.source.read_bytes())
        else:
            run("clang", "-w", "-S", "-emit-llvm", *flags, args.source, "-o", original)
        run("lathe", "opt", "-O0", original, "-o", plain)
        run("lathe", "opt", "-O2", original, "-o", optimised)
        trace = run("lathe", "-O2", "-print-after=legalize", original, "-o", Path(folder, "unused.s"))
        legal.write_text(with_legal_bodies(plain.read_text(), trace))

        expected = behaviour(original)
        if expected[0] != 0:
            sys.exit(f"the original program ended with status {expected[0]}")
        for module in (plain, optimised, legal):
            if (found := behaviour(module)) != expected:
                sys.exit(f"{module.name} gave {found!r}, not {expected!r}")


if __name__ == "__main__":
    main()
