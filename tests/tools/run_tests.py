#!/usr/bin/env python3
"""Runs the unit tests and the file tests of a build, and ends with one line of totals.

    run_tests.py [--all] BUILD

Without --all, the file tests of the targets that need an emulator are left out.
If the environment variable CI is set, a skipped test fails the run.
"""

import json
import os
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

OUTCOME_OF_LIT_CODE = {"PASS": "passed", "UNSUPPORTED": "skipped", "SKIPPED": "skipped", "XFAIL": "skipped"}


def run_unit_tests(program: Path, report: Path) -> Counter[str]:
    status = subprocess.run([program, "--gtest_brief=1", f"--gtest_output=json:{report}"]).returncode
    if not report.exists():
        return Counter(failed=1)
    tests = [test for suite in json.loads(report.read_text())["testsuites"] for test in suite["testsuite"]]
    outcomes = Counter(
        "failed" if "failures" in test else "passed" if test["result"] == "COMPLETED" else "skipped" for test in tests
    )
    return outcomes | Counter(failed=int(status != 0))


def run_file_tests(build: Path, report: Path, for_all_targets: bool) -> Counter[str]:
    options = ["--succinct", "--verbose", "--show-unsupported", "--no-progress-bar"]
    if not for_all_targets:
        options += ["--param", "native_only"]
    status = subprocess.run(["lit-22", *options, "--output", str(report), str(build / "tests")]).returncode
    if not report.exists():
        return Counter(failed=1)
    tests = json.loads(report.read_text())["tests"]
    outcomes = Counter(OUTCOME_OF_LIT_CODE.get(test["code"], "failed") for test in tests)
    return outcomes | Counter(failed=int(status != 0))


def main() -> int:
    for_all_targets = sys.argv[1:2] == ["--all"]
    if len(sys.argv) != 2 + for_all_targets:
        sys.exit(__doc__)
    build = Path(sys.argv[-1]).resolve()
    with tempfile.TemporaryDirectory() as folder:
        totals = run_unit_tests(build / "unit_tests", Path(folder, "units.json"))
        totals += run_unit_tests(build / "library_tests", Path(folder, "library.json"))
        totals += run_file_tests(build, Path(folder, "files.json"), for_all_targets)
    print(f"{totals['passed']} passed, {totals['failed']} failed, {totals['skipped']} skipped")
    return 1 if totals["failed"] or (totals["skipped"] and os.environ.get("CI")) else 0


if __name__ == "__main__":
    sys.exit(main())
