#!/usr/bin/env python3
"""Links objects and assembly files for a target with a C library, and runs the program under an emulator.

    run_on.py TARGET FILE... [LINKER FLAG...]

Only the program writes to the standard output, and its exit status is this command's.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

import targets


def main() -> int:
    if len(sys.argv) < 3:
        print(f"{__doc__}The targets are: {' '.join(targets.TARGETS)}", file=sys.stderr)
        return 2
    target = targets.find(sys.argv[1])
    inputs = [Path(word) for word in sys.argv[2:] if not word.startswith("-")]
    flags = [word for word in sys.argv[2:] if word.startswith("-")]
    targets.prepare(target)
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "program")
        for command in target.link_commands(inputs, program, flags):
            if subprocess.run(command, stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode != 0:
                return 1
        status = subprocess.run([*target.runner(), program]).returncode
    return status if status >= 0 else 128 - status  # As a shell reports a signal.


if __name__ == "__main__":
    sys.exit(main())
