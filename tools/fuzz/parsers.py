#!/usr/bin/env python3
"""Runs libFuzzer on each of Lathe's parsers, with seeds that are made from the tests.

The corpus grows from run to run. An input that shows a bug is kept beside it, and
`build-sanitize/lathe_fuzzer --parser=NAME FILE` repeats it.
"""

import argparse
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
LARGEST_INPUT = 8192


def output_of(*command: str | Path, given: bytes = b"") -> bytes:
    """Empty if it fails: some tests are meant to be refused."""
    result = subprocess.run(command, input=given, capture_output=True)
    return result.stdout if result.returncode == 0 else b""


def tests(*patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns for path in (ROOT / "tests").rglob(pattern))


def parts(suffix: str) -> Iterator[bytes]:
    """Whole files, and those that split-file would take out of others."""
    for path in tests("*.ll", "*.s", "*.test"):
        first, *rest = re.split(rb"^(?:;|//|#)--- (\S+)\n", path.read_bytes(), flags=re.MULTILINE)
        named = [(path.name.encode(), first), *zip(rest[::2], rest[1::2])]
        yield from (text for name, text in named if name.endswith(suffix.encode()))


def texts() -> Iterator[bytes]:
    return (re.sub(rb"(?m)^\s*;.*\n", b"", text) for text in parts(".ll"))


def bitcodes() -> Iterator[bytes]:
    return (output_of("llvm-as-22", given=text) for text in texts() if len(text) < 2 * LARGEST_INPUT)


def templates() -> Iterator[bytes]:
    for path in tests("*.ll", "*asm*.c", "*assembl*.c", "*asm*/*.c"):
        for text in re.findall(rb'asm[a-z_ ]*\(?\s*"([^"]*)"', path.read_bytes()):
            yield re.sub(rb"\\0A|\\n", b"\n", re.sub(rb"%(\d)", rb"$\1", text)).replace(b"%%", b"%")


def objects() -> Iterator[bytes]:
    for text in parts(".s"):
        yield output_of("llvm-mc-22", "-triple=armv7-linux-gnueabihf", "-mattr=+neon", "-filetype=obj", given=text)
    for path in tests("lift/*/*.c", "lift/*/Inputs/switches.c"):
        for flags in (["-c", "-marm"], ["-c", "-mthumb"], ["-fpic", "-shared", "-nostdlib", "-fuse-ld=lld-22"]):
            yield output_of("clang-22", "--target=armv7a-linux-gnueabihf", "-mfpu=neon", "-O2", *flags, path, "-o", "-")


def code() -> Iterator[bytes]:
    for elf in filter(None, objects()):
        whole = output_of("llvm-objcopy-22", "-Obinary", "--only-section=.text", "-", "-", given=elf)
        yield from (whole[start:start + 256] for start in range(0, len(whole), 256))


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "text": texts, "bitcode": bitcodes, "assembly": templates, "elf": objects, "arm": code}


def fuzz(parser: str, options: argparse.Namespace) -> bool:
    folder = options.keep / parser
    corpus, log = folder / "corpus", folder / "log"
    corpus.mkdir(parents=True, exist_ok=True)
    seeds = [seed for seed in SEEDS[parser]() if 0 < len(seed) <= LARGEST_INPUT]
    if not seeds:
        sys.exit(f"the tests give no seeds for '{parser}'")
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)
    limit = f"-max_total_time={round(options.minutes * 60)}" if options.minutes else "-runs=0"
    with log.open("wb") as file:
        status = subprocess.run([options.fuzzer, f"--parser={parser}", corpus, limit, f"-seed={options.seed}",
                                 f"-max_len={LARGEST_INPUT}", "-timeout=30", "-rss_limit_mb=4096",
                                 f"-artifact_prefix={folder}/"], stdout=file, stderr=file).returncode
    last = log.read_text(errors="replace").splitlines()[-1]
    print(f"{parser}: {len(seeds)} seeds; {last if status == 0 else f'FAIL, see {log}'}", flush=True)
    return status == 0


def main() -> int:
    parser = argparse.ArgumentParser("./dev fuzz parsers", description=__doc__,
                                     formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--parser", action="append", choices=SEEDS, help="all by default")
    parser.add_argument("--minutes", type=float, default=20, help="for each; with 0, only the seeds are tried")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--fuzzer", type=Path, default=ROOT / "build-sanitize/lathe_fuzzer")
    parser.add_argument("--keep", type=Path, default=ROOT / "build-sanitize/fuzz", help="the folder for the corpora")
    parser.add_argument("--jobs", type=int, default=len(os.sched_getaffinity(0)))
    options = parser.parse_args()
    with ThreadPoolExecutor(options.jobs) as pool:
        return 0 if all(list(pool.map(lambda name: fuzz(name, options), options.parser or SEEDS))) else 1


if __name__ == "__main__":
    sys.exit(main())
