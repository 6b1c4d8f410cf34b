"""Installs Debian's packages, and unpacks and builds those that it ships only as source into a cache."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lathe"
DEV = Path(__file__).resolve().parents[2] / "dev"
BINUTILS_OMITS = ("binutils", "gprof", "nls", "werror", "gprofng", "libctf", "plugins", "dependency-tracking")


def install(*packages: str) -> None:
    if subprocess.run([DEV, "install", *packages], stdin=subprocess.DEVNULL, stdout=sys.stderr).returncode != 0:
        sys.exit(f"could not install {' '.join(packages)}")


def cached(name: str, make: Callable[[Path], None]) -> Path:
    """The cache's folder of this name. If it is missing, `make` fills an empty folder, which then takes its place."""
    folder = CACHE / name
    if folder.exists():
        return folder
    CACHE.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:  # Tests run side by side, and one build is enough.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                partial = Path(scratch, name)
                partial.mkdir()
                make(partial)
                partial.rename(folder)
    return folder


def run_quietly(command: Sequence[str | Path], folder: Path) -> None:
    result = subprocess.run(command, cwd=folder, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, text=True, errors="replace")
    if result.returncode != 0:
        sys.exit(f"{result.stdout[-4000:]}\nfailed: {' '.join(map(str, command))}")


def unpack(package: str, archive_pattern: str, folder: Path, *members: str) -> None:
    """Unpacks a source package's archive from /usr/src, without its top folder."""
    install(package, "xz-utils")
    archive = next(Path("/usr/src").glob(archive_pattern), None)
    if archive is None:
        sys.exit(f"/usr/src/{archive_pattern} is missing; Debian has it in {package}")
    run_quietly(["tar", "xf", archive, "--strip-components=1", "--wildcards", *members], folder)


def binutils(triple: str) -> Path:
    """A folder with GNU's TRIPLE-as and TRIPLE-ld. They are built without optimisation, which is far quicker."""
    def build(folder: Path) -> None:
        print(f"Building GNU as and ld for {triple}, once. That takes a few minutes.", file=sys.stderr)
        install("bison", "flex", "gcc", "make")
        with tempfile.TemporaryDirectory() as scratch:
            source, objects = Path(scratch, "source"), Path(scratch, "objects")
            source.mkdir()
            objects.mkdir()
            unpack("binutils-source", "binutils/binutils-*.tar.xz", source)
            omitted = [f"--disable-{part}" for part in BINUTILS_OMITS]
            run_quietly([source / "configure", f"--target={triple}", *omitted, "CFLAGS=-O0", "MAKEINFO=true"], objects)
            jobs = os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or len(os.sched_getaffinity(0))
            run_quietly(["make", f"-j{jobs}", "MAKEINFO=true", "all-gas", "all-ld"], objects)
            shutil.copy(objects / "gas/as-new", folder / f"{triple}-as")
            shutil.copy(objects / "ld/ld-new", folder / f"{triple}-ld")
            shutil.copytree(objects / "ld/ldscripts", folder / "ldscripts")

    return cached(f"binutils-{triple}", build)
