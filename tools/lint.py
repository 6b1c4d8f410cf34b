#!/usr/bin/env python3
"""Checks the sources with clang-format, flake8, mypy and clang-tidy.

clang-tidy is the slow one. A file that passed is not checked again until it, a header that it includes, its flags or
the configuration changes.
"""

import argparse
import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lathe" / "tidy"
SOURCE_FOLDERS = ("bench", "examples", "include", "runtime", "src", "tests", "tools")
INCLUDE = re.compile(r'^\s*#\s*include ["<]([^">]+)', re.MULTILINE)


def files(*suffixes: str) -> list[Path]:
    found = (path for folder in SOURCE_FOLDERS for path in (ROOT / folder).rglob("*") if path.suffix in suffixes)
    return sorted(path.relative_to(ROOT) for path in found)


def formatted_files() -> list[Path]:
    """File tests are left alone, as their RUN and CHECK lines must not be wrapped."""
    sources = files(".c", ".cpp", ".h", ".hpp")
    return [path for path in sources if path.parts[0] != "tests" or path.name.endswith("_test.cpp")]


def passes(*command: str | Path) -> bool:
    return subprocess.run(command, cwd=ROOT).returncode == 0


def types_check(scripts: list[Path]) -> bool:
    """One folder at a time, since scripts in different folders may share a name."""
    folders = sorted({script.parent for script in scripts})
    mypy = ("mypy", "--strict", "--no-error-summary")
    return all([passes(*mypy, *(script for script in scripts if script.parent == folder)) for folder in folders])


class Tidy:
    def __init__(self, build: Path) -> None:
        self.build = build
        self.include_folders = [ROOT / "include", ROOT / "src", ROOT / "tests", build / "generated"]
        version = subprocess.run(["clang-tidy-22", "--version"], capture_output=True, check=True).stdout
        self.configuration = version + (ROOT / ".clang-tidy").read_bytes()

    @functools.cache
    def includes(self, path: Path) -> list[Path]:
        names = INCLUDE.findall(path.read_text())
        candidates = (folder / name for name in names for folder in (path.parent, *self.include_folders))
        return [candidate.resolve() for candidate in candidates if candidate.is_file()]

    def key(self, source: Path, command: str) -> str:
        digest = hashlib.sha256(self.configuration + command.replace(str(ROOT), "").encode())
        reached = [source]
        for path in reached:
            digest.update(path.read_bytes())
            reached.extend(header for header in self.includes(path) if header not in reached)
        return digest.hexdigest()

    def check(self, entry: dict[str, str]) -> bool:
        stamp = CACHE / self.key(Path(entry["file"]), entry["command"])
        if stamp.exists():
            return True
        command = ["clang-tidy-22", "--quiet", "-p", str(self.build), entry["file"]]
        result = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
        if result.returncode != 0:
            print(result.stdout, end="", flush=True)
            return False
        stamp.touch()
        return True

    def check_all(self) -> bool:
        CACHE.mkdir(parents=True, exist_ok=True)
        entries = json.loads((self.build / "compile_commands.json").read_text())
        written = [entry for entry in entries if not Path(entry["file"]).resolve().is_relative_to(self.build)]
        with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
            return all(list(pool.map(self.check, written)))


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", nargs="?", type=Path, default=ROOT / "build-debug", help="a configured build folder")
    parser.add_argument("--format", action="store_true", help="format the C++ in place, and check nothing")
    arguments = parser.parse_args()
    if arguments.format:
        return 0 if passes("clang-format-22", "-i", *formatted_files()) else 1

    results = {
        "clang-format (./dev format mends it)": passes("clang-format-22", "--dry-run", "--Werror", *formatted_files()),
        "flake8": passes("flake8", *files(".py")),
        "mypy": types_check([script for script in files(".py") if script.parts[0] != "tests"]),
        "clang-tidy": Tidy(arguments.build.resolve()).check_all(),
    }
    failed = [name for name, passed in results.items() if not passed]
    print(f"Lint failed: {', '.join(failed)}" if failed else "Lint passed")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
