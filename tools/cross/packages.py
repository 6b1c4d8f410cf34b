"""Installs Debian's packages, and unpacks and builds those that it ships only as source into a cache."""

import fcntl
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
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
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(CACHE / f"{name}.lock", "w") as lock:  # Tests run side by side, and one build is enough.
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not folder.exists():
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                partial = Path(scratch, folder.name)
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


@dataclass(frozen=True)
class BuildTree:
    """A GNU package's sources, and the folder in which it is built."""
    source: Path
    objects: Path
    environment: tuple[str, ...]  # NAME=VALUE

    def configure(self, *options: str, omit: Sequence[str]) -> None:
        self.run(self.source / "configure", *options, *(f"--disable-{part}" for part in omit))

    def make(self, *goals: str) -> None:
        self.run("make", f"-j{os.environ.get('CMAKE_BUILD_PARALLEL_LEVEL') or len(os.sched_getaffinity(0))}", *goals)

    def run(self, *command: str | Path) -> None:
        run_quietly(["env", *self.environment, *command, "MAKEINFO=true"], self.objects)


@contextmanager
def source_build(title: str, package: str, archive_pattern: str, *environment: str,
                 leave_out: str = "") -> Iterator[BuildTree]:
    """Unpacks a source package into a folder that lasts as long as the `with`."""
    print(f"Building {title}, once. That takes some minutes.", file=sys.stderr)
    install("bison", "flex", "gcc", "make")
    with tempfile.TemporaryDirectory() as scratch:
        tree = BuildTree(Path(scratch, "source"), Path(scratch, "objects"), environment)
        tree.source.mkdir()
        tree.objects.mkdir()
        unpack(package, archive_pattern, tree.source, *([f"--exclude={leave_out}"] if leave_out else []))
        yield tree


def binutils(triple: str) -> Path:
    """A folder with GNU's TRIPLE-as and TRIPLE-ld. They are built without optimisation, which is far quicker."""
    def build(folder: Path) -> None:
        with source_build(f"GNU as and ld for {triple}", "binutils-source", "binutils/binutils-*.tar.xz") as tree:
            tree.configure(f"--target={triple}", "CFLAGS=-O0", omit=BINUTILS_OMITS)
            tree.make("all-gas", "all-ld")
            shutil.copy(tree.objects / "gas/as-new", folder / f"{triple}-as")
            shutil.copy(tree.objects / "ld/ld-new", folder / f"{triple}-ld")
            shutil.copytree(tree.objects / "ld/ldscripts", folder / "ldscripts")

    return cached(f"binutils-{triple}", build)
