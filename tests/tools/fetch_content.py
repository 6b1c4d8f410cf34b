#!/usr/bin/env python3
"""Builds a project that takes Lathe from a git URL through FetchContent, with plain g++, and runs its programs.

The URL is that of a repository in FOLDER, to which the working tree is committed. Flags that follow go to CMake.
"""

import argparse
import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent.parent


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, cwd=ROOT).stdout.strip()


def commit_working_tree(repository: Path) -> str:
    output_of("git", "init", "--quiet", "--bare", "--initial-branch=main", repository)
    git = ["git", f"--git-dir={repository}", f"--work-tree={ROOT}", "-c", "user.name=Test", "-c", "user.email=",
           "-c", "commit.gpgsign=false", "-c", "core.compression=0"]
    output_of(*git, "add", "--all")
    output_of(*git, "commit", "--quiet", "--allow-empty", "--no-verify", "--message=The working tree")
    return output_of(*git, "rev-parse", "HEAD")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--configure-only", action="store_true")
    parser.add_argument("folder", type=Path)
    options, cmake_flags = parser.parse_known_args()
    repository, build = options.folder.resolve() / "lathe.git", options.folder.resolve() / "project"
    commit = commit_working_tree(repository)
    output_of("cmake", "-S", ROOT / "tests/packaging/Inputs/fetching", "-B", build, "-DCMAKE_CXX_COMPILER=g++",
              "-DLATHE_WERROR=ON", f"-DURL={repository.as_uri()}", f"-DCOMMIT={commit}", *cmake_flags)
    if options.configure_only:
        return
    jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(len(os.sched_getaffinity(0)))
    subprocess.run(["cmake", "--build", str(build), "--parallel", jobs], check=True)
    subprocess.run(["ctest", "--test-dir", str(build), "--output-on-failure", "--no-tests=error"], check=True)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(f"fetch_content: {error}")
