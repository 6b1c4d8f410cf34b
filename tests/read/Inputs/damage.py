"""Cuts and alters a module at random. Lathe must compile each result or refuse it, and never crash or hang.

    damage.py FILE COUNT
"""

import random
import subprocess
import sys
from pathlib import Path


def damaged(data: bytes, generator: random.Random) -> bytes:
    at = generator.randrange(len(data))
    flipped = data[:at] + bytes([data[at] ^ 1 << generator.randrange(8)]) + data[at + 1:]
    return generator.choice([data[:at], data[:at] + data[at + generator.randint(1, 12):], flipped, flipped, flipped])


def main() -> int:
    data = Path(sys.argv[1]).read_bytes()
    refusals = 0
    for seed in range(int(sys.argv[2])):
        ended = subprocess.run(["lathe", "-filetype=null", "-verify-machineinstrs"], timeout=60, check=False,
                               input=damaged(data, random.Random(seed)), capture_output=True)
        is_refused = ended.returncode == 1 and b"error: " in ended.stderr and b"internal error" not in ended.stderr
        if ended.returncode != 0 and not is_refused:
            print(f"seed {seed}: status {ended.returncode}: {ended.stderr!r}")
            return 1
        refusals += is_refused
    return 0 if refusals else 1


if __name__ == "__main__":
    sys.exit(main())
