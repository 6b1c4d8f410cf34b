"""Compiles a switch and a computed goto in every way that gives another kind of table, and checks what is found.

The programs are stripped. The switch must be a table of its eleven cases, and no case or label may be missed or be
taken for a function.
"""

import re
import subprocess
import sys
from pathlib import Path

SOURCE = Path(__file__).parent / "Inputs" / "switches.c"
GCC = "arm-linux-gnueabihf-gcc"
CLANG = "clang-22 --target=arm-linux-gnueabihf -fuse-ld=lld"
FIXED = "-fno-pic -static"
MOVABLE = "-fpie -pie"
BASELINE = "-mcpu=cortex-m0 -mthumb -mfloat-abi=soft"
BUILDS = [f"{compiler} {mode} {placing} {level}"
          for compiler in (GCC, CLANG)
          for mode, placing, level in [("-marm", FIXED, "-O2"), ("-marm", MOVABLE, "-O2"), ("-marm", MOVABLE, "-O0"),
                                       ("-mthumb", FIXED, "-O2"), ("-mthumb", MOVABLE, "-O1"),
                                       ("-mthumb", FIXED, "-O0"), (BASELINE, FIXED, "-O2")]]


def faults_of(build: str, program: str) -> list[str]:
    subprocess.run([*build.split(), "-w", "-nostdlib", "-s", str(SOURCE), "-o", program], check=True)
    listing = subprocess.run(["lathe", "lift", "--disassemble", program], check=True, text=True,
                             stdout=subprocess.PIPE).stdout
    functions = re.split(r"^\w{8} <.*>:$", listing, flags=re.M)[1:]
    faults = [] if len(functions) == 4 else [f"{len(functions)} functions"]
    # clang starts its table from 0. For Thumb-1, GCC loads the table's address before the loop, so it is only likely.
    kind = "targets" if build.startswith(f"{GCC} {BASELINE}") else "cases"
    if not re.search(f"; (11|14) {kind}:", listing):
        faults.append("no table")
    for register, count in ("r0", 11), ("r1", 4):
        if not any(all(f"movs {register}, #{n}\n" in function for n in range(count)) for function in functions):
            faults.append(f"not every {'case' if count == 11 else 'label'} is in its function")
    return faults


def main() -> int:
    failures = [f"{build}: {', '.join(faults)}" for build in BUILDS if (faults := faults_of(build, sys.argv[1]))]
    print("\n".join(failures))
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
