"""Checks the data in the pages about a module's functions, for every target and level.

The last stage must be the code that `lathe` writes, and each register that an instruction reads must lie in a live
range of that value.
"""

import json
import re
import subprocess
import sys
from typing import Any


def lathe(*arguments: str) -> str:
    return subprocess.run(["lathe", *arguments], check=True, stdout=subprocess.PIPE, text=True).stdout


def instructions(lines: list[str]) -> str:
    """The labels of places within a function are numbered differently."""
    return "\n".join(re.sub(r"(\bL|\.L)\.*P\d+_\d+", "mark", line) for line in lines if re.match(r"\t[^.]", line))


def check_ranges(stage: Any) -> None:
    live = stage["live"]
    for number, (text, _) in enumerate(stage["lines"]):
        for value, place in re.findall(r"(%\d+)=([\w-]+)", text.split(" = ")[-1]):
            holders = [name for where, first, last, name in live["ranges"]
                       if place in (live["places"][where], *live["places"][where].split("-"))
                       and first < number <= last]
            assert len(holders) == 1, f"{value} is read from {place}, which holds {holders}: {text}"


def check(module: str, function: str, *flags: str) -> None:
    page = lathe("explain", module, "--function", function, *flags, "-verify-machineinstrs", "-o", "-")
    story = json.loads(re.findall(r'id="story">(.*)</script>', page)[0])
    stages = {stage["pass"]: stage for stage in story["stages"]}
    shown = instructions([text for text, _ in stages["assembly"]["lines"]])
    assert shown and shown in instructions(lathe(module, *flags, "-o", "-").splitlines()), shown
    check_ranges(stages["allocate"])


def main() -> None:
    module, *functions = sys.argv[1:]
    for target in lathe("--version").split("Targets: ")[1].replace(",", " ").split():
        for level in ("-O0", "-O1", "-O2", "-O3"):
            for function in functions:
                print(target, level, function)
                check(module, function, f"-march={target}", level)


if __name__ == "__main__":
    main()
