"""Builds a program for ARM, translates it, compares it with the original under qemu-arm, and prints its output.

    agree.py FILE [--host=aarch64] [--lathe=FLAG]... [FLAG...]

Each FLAG goes to the compiler. The program runs in an empty folder, with two arguments.
"""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[4] / "tools/cross"))
import targets  # noqa: E402

parser = argparse.ArgumentParser(usage=__doc__, allow_abbrev=False)
parser.add_argument("source", type=Path)
parser.add_argument("--host", default="x86_64")
parser.add_argument("--lathe", action="append", default=[])
options, flags = parser.parse_known_args()
arm, host = targets.find("arm"), targets.find(options.host)


def run(command):
    with tempfile.TemporaryDirectory() as empty:
        result = subprocess.run([*command, "one", "two words"], cwd=empty, stdout=subprocess.PIPE, timeout=120)
    return result.returncode, result.stdout


with tempfile.TemporaryDirectory() as folder:
    original, native = Path(folder, "original"), Path(folder, "native")
    compiler = ["clang++", f"--target={arm.triple}"] if options.source.suffix == ".cpp" else [f"{arm.gnu}-gcc"]
    subprocess.run([*compiler, "-O2", "-s", "-w", options.source, *flags, "-lm", "-o", original], check=True)
    subprocess.run(["lathe", "translate", original, "-o", native, f"-mtriple={host.triple}", "--cache=",
                    *options.lathe], check=True)
    ours, theirs = run([*host.runner(), native]), run([*arm.runner(), original])
if ours != theirs:
    sys.exit(f"translated: {ours}\nunder qemu: {theirs}")
print(ours[1].decode(), "status ", ours[0], sep="")
