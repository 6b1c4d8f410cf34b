"""Gives each module in a file to `lathe`, and checks the error that it reports.

    expect_errors.py FILE

Blank lines part the modules. Each starts with `; LINE:COLUMN: MESSAGE`, where LINE counts from the line after that one
and MESSAGE is the start of the error. `; both` on the next line also checks the message for the module as bitcode.
"""

import subprocess
import sys
from pathlib import Path


def is_refused(module: bytes, expected: str) -> bool:
    ended = subprocess.run(["lathe", "-filetype=null"], input=module, capture_output=True, check=False)
    if ended.returncode == 1 and expected in ended.stderr.decode():
        return True
    print(f"expected: {expected}\nstatus {ended.returncode}: {ended.stderr.decode()}")
    return False


def check(case: str) -> bool:
    header, module = case.split("\n", 1)
    position, message = header.removeprefix("; ").split(": ", 1)
    text = module.removeprefix("; both\n").encode()
    if not is_refused(text, f":{position}: error: {message}"):
        return False
    if not module.startswith("; both\n"):
        return True
    bitcode = subprocess.run(["llvm-as", "-disable-verify"], input=text, stdout=subprocess.PIPE, check=True).stdout
    return is_refused(bitcode, message)


def main() -> int:
    cases = [case for case in Path(sys.argv[1]).read_text().split("\n\n") if "RUN:" not in case]
    results = [check(case) for case in cases]
    return 0 if results and all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
