"""Boils the output of `llvm-readobj --symbols` down to a sorted line for each symbol that has `x_` in its name."""

import re
import sys

FIELDS = ("Section", "Type", "StorageClass", "SymbolType", "StorageMappingClass", "SymbolAlignmentLog2", "SectionLen")

lines = []
for symbol in sys.stdin.read().split("  Symbol {"):
    fields = dict(re.findall(r"^ *(\w+): (.*?)(?: \(0x\w+\))?$", symbol, re.MULTILINE))
    if "x_" in fields.get("Name", "") and "StorageMappingClass" in fields:
        lines.append(" ".join(fields.get(name, "-") for name in ("Name", *FIELDS)))
print("\n".join(sorted(lines)))
