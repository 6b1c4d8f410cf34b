"""Damages copies of files at random. Lathe must list each, or refuse it with one line that does not blame itself."""

import argparse
import random
import subprocess
import sys
from pathlib import Path


def damaged(original: bytes, generator: random.Random) -> bytes:
    if generator.randrange(8) == 0:
        return original[:generator.randrange(len(original))]
    copy = bytearray(original)
    # Fields are among the words that are not zero, and the rest of a small file is mostly padding.
    places = [at for at in range(0, len(copy) - 3, 4) if any(copy[at:at + 4])]
    for at in generator.sample(places, generator.randint(1, 6)):
        old = int.from_bytes(copy[at:at + 4], "little")
        new = generator.choice([0, 0xFFFFFFFF, 0x7FFFFFFC, len(copy) - 2, old + 1, old ^ 1 << generator.randrange(32)])
        copy[at:at + 4] = (new % 2**32).to_bytes(4, "little")
    return bytes(copy)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("files", type=Path, nargs="+")
    parser.add_argument("--copies", type=int, default=40, help="of each file")
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    generator = random.Random(arguments.seed)
    refused = 0
    for path in arguments.files:
        for number in range(arguments.copies):
            result = subprocess.run(["lathe", "lift", "--disassemble", "-"], capture_output=True,
                                    input=damaged(path.read_bytes(), generator))
            is_refusal = result.returncode == 1 and result.stderr.count(b"\n") == 1 and b"internal" not in result.stderr
            if result.returncode != 0 and not is_refusal:
                print(f"{path}, copy {number}: status {result.returncode}: {result.stderr!r}")
                return 1
            refused += is_refusal
    print(f"{refused} copies were refused")
    return refused == 0


if __name__ == "__main__":
    sys.exit(main())
