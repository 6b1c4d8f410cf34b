"""Rewires the debug metadata of a module at random, and checks that Lathe either compiles it or reports an error."""

import random
import re
import subprocess
import sys
from pathlib import Path


def damage(text: str, choices: random.Random) -> str:
    numbers = re.findall(r"^!(\d+) =", text, re.M)
    rate = choices.choice([0.005, 0.03, 0.2])

    def rewire(match: re.Match[str]) -> str:
        return f"{match[1]}!{choices.choice(numbers)}" if choices.random() < rate else match[0]

    return re.sub(r"(: |, |!\{|!dbg )!\d+(?=[,)}\n ])", rewire, text)


def main() -> None:
    text, output, rounds = Path(sys.argv[1]).read_text(), sys.argv[2], int(sys.argv[3])
    compiled = 0
    for seed in range(rounds):
        result = subprocess.run(["lathe", "-O0", "-filetype=obj", "-", "-o", output], text=True, timeout=60,
                                input=damage(text, random.Random(seed)), capture_output=True)
        if result.returncode not in (0, 1) or "internal error" in result.stderr:
            sys.exit(f"seed {seed}: status {result.returncode}\n{result.stderr}")
        compiled += result.returncode == 0
    if compiled < rounds / 2:
        sys.exit(f"only {compiled} of {rounds} modules reached the DWARF writer")


if __name__ == "__main__":
    main()
