"""Judges what `lathe lift` finds in a stripped program by the symbols of the program itself.

The function symbols say where functions start, and the mapping symbols which bytes are A32, Thumb or data.
"""

import argparse
import bisect
import re
import subprocess
import sys
from pathlib import Path


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, text=True, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL).stdout


class Truth:
    def __init__(self, program: Path) -> None:
        self.functions: dict[int, tuple[str, int]] = {}  # By entry, with its Thumb bit: the name and the size.
        mappings = {}
        for line in output_of("llvm-readelf-22", "--symbols", str(program)).splitlines():
            fields = line.split()
            if len(fields) < 8 or not fields[0][:-1].isdigit() or fields[6] == "UND":
                continue
            value, name = int(fields[1], 16), fields[7]
            if fields[3] in ("FUNC", "IFUNC"):
                self.functions[value] = (name, int(fields[2]))
            elif re.match(r"\$[atd](\.|$)", name):
                mappings[value] = name[1]
        self.starts = sorted(mappings)
        self.kinds = [mappings[start] for start in self.starts]
        self.entries = sorted(self.functions)

    def kind_at(self, address: int) -> str:
        return self.kinds[bisect.bisect(self.starts, address) - 1]

    def function_around(self, address: int) -> str | None:
        entry = self.entries[bisect.bisect(self.entries, address | 1) - 1]
        name, size = self.functions[entry]
        return name if 0 <= address - (entry & ~1) < size else None


def found_functions(lathe: str, program: Path) -> set[int]:
    rows = re.findall(r"^  (\w{8}) +\d+ +\d+  (arm|thumb) ", output_of(lathe, "lift", "--list", str(program)), re.M)
    return {int(address, 16) | (mode == "thumb") for address, mode in rows}


def found_instructions(lathe: str, program: Path) -> tuple[dict[int, str], dict[int, int]]:
    """Gives the mode of each instruction, and the size of what is shown as data."""
    code, data = {}, {}
    listing = output_of(lathe, "lift", "--disassemble", str(program))
    for address, bits, text in re.findall(r"^  (\w{8})  (\w+(?: \w{4})?)  +(\S+)", listing, re.M):
        if text in (".word", ".short"):
            data[int(address, 16)] = int(bits, 16)
        else:
            code[int(address, 16)] = "a" if len(bits) == 8 else "t"
    return code, data


def is_padding(word: int) -> bool:
    return word in (0xE320F000, 0xE1A00000, 0x8000F3AF) or all(
        half in (0, 0xBF00, 0x46C0, 0xD4D4, 0xF3AF, 0x8000) for half in (word >> 16, word & 0xFFFF))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("stripped", type=Path)
    parser.add_argument("--lathe", default="lathe")
    parser.add_argument("--verbose", action="store_true", help="name what is missed or false")
    arguments = parser.parse_args()

    truth = Truth(arguments.program)
    functions = found_functions(arguments.lathe, arguments.stripped)
    code, data = found_instructions(arguments.lathe, arguments.stripped)
    faults = {  # With the share that is tolerated.
        "functions missed": (sorted(truth.functions.keys() - functions), 0.02 * len(truth.functions)),
        "functions within others": (sorted(entry for entry in functions - truth.functions.keys()
                                           if truth.function_around(entry & ~1)), 0.03 * len(truth.functions)),
        "words of code missed": ([at for at, word in data.items() if truth.kind_at(at) != "d" and not is_padding(word)],
                                 0.005 * len(code)),
        "false instructions": ([at for at, mode in code.items() if truth.kind_at(at) != mode], 0.0005 * len(code)),
    }
    print(f"{len(truth.functions)} functions, {len(code)} instructions")
    for what, (addresses, _) in faults.items():
        print(f"{what}: {len(addresses)}")
        if arguments.verbose:
            places: dict[str | None, list[int]] = {}
            for address in addresses:
                places.setdefault(truth.function_around(address & ~1), []).append(address)
            print("  ", ", ".join(f"{name} {each[0]:x} ({len(each)})" for name, each in places.items()))
    return any(len(addresses) > tolerated for addresses, tolerated in faults.values())


if __name__ == "__main__":
    sys.exit(main())
