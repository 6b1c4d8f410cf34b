#!/usr/bin/env python3
"""Checks that each folder of src/ includes only itself and those above it in the architecture page's table.

    folder_order.py ROOT

No target includes another, and a folder that the table lacks is an error.
"""

import re
import sys
from pathlib import Path


def folder_of(path: str) -> str:
    parts = path.split("/")
    return "/".join(parts[:2]) if parts[0] == "target" else parts[0]


def faults(root: Path) -> list[str]:
    order = re.findall(r"^\| `src/(\w+)", (root / "docs/architecture.md").read_text(), re.MULTILINE)
    found = []
    for path in sorted(path for path in (root / "src").rglob("*") if path.suffix in (".h", ".cpp")):
        name = path.relative_to(root / "src").as_posix()
        top = name.split("/")[0]
        if top not in order:
            found.append(f"src/{name}: its folder is not in the table")
            continue
        for header in re.findall(r'^#\s*include "(\w+/[^"]+)"', path.read_text(), re.MULTILINE):
            if folder_of(header) != folder_of(name) and header.split("/")[0] not in order[:order.index(top)]:
                found.append(f"src/{name} includes {header}")
    return found


if __name__ == "__main__":
    sys.exit("\n".join(faults(Path(sys.argv[1]))) or None)
