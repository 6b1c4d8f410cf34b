"""Builds GNU's tools for LatticeMico32, which Debian ships only as source: the simulator, and GCC with newlib."""

import os
import shutil
from pathlib import Path

import packages

TRIPLE = "lm32-elf"
HARDWARE = ("-mbarrel-shift-enabled", "-mmultiply-enabled", "-mdivide-enabled", "-msign-extend-enabled")
GCC_OMITS = ("multilib", "nls", "lto", "plugin", "shared", "threads", "libssp", "libquadmath", "gcov")


def simulator() -> Path:
    def build(folder: Path) -> None:
        with packages.source_build("the LM32 simulator", "gdb-source", "gdb.tar.*") as tree:
            tree.configure(f"--target={TRIPLE}", "--enable-sim", "CFLAGS=-O0",
                           omit=("gdb", "gdbserver", "nls", "werror", "plugins", "dependency-tracking"))
            tree.make("configure-sim", "all-bfd", "all-opcodes", "all-libiberty")
            tree.make("all-sim", "CFLAGS=-O1")  # Only the simulator proper is worth optimising.
            shutil.copy(tree.objects / "sim/lm32/run", folder / f"{TRIPLE}-run")

    return packages.cached(f"simulator-{TRIPLE}", build) / f"{TRIPLE}-run"


def gcc() -> Path:
    """GCC with its libgcc and a newlib that it built. It is only the peer: tests do without it."""
    def build(folder: Path) -> None:
        packages.install("g++", "libgmp-dev", "libmpc-dev", "libmpfr-dev", "llvm-22")
        lend_binutils(folder)
        path = f"PATH={folder / 'bin'}{os.pathsep}{os.environ['PATH']}"
        common = (f"--target={TRIPLE}", f"--prefix={folder}")
        with packages.source_build("GCC for LM32", "gcc-12-source", "gcc-12/gcc-*.tar.xz", path,
                                   leave_out="*/gcc/testsuite/[!s]*") as tree:  # The build runs its selftests.
            tree.configure(*common, "--enable-languages=c", "--without-headers", "--with-newlib", "--without-isl",
                           "CFLAGS=-O0", "CXXFLAGS=-O0", "CXXFLAGS_FOR_BUILD=-O0", omit=GCC_OMITS)
            tree.make("all-gcc")
            (tree.objects / "gcc/s-tm-texi").touch()  # Debian strips the manuals, which installing would check.
            tree.make("install-gcc")
            tree.make("all-target-libgcc", f"CFLAGS_FOR_TARGET=-O2 {' '.join(HARDWARE)}")
            tree.make("install-target-libgcc")
        with packages.source_build("newlib for LM32", "newlib-source", "newlib/newlib-*.tar.xz", path) as tree:
            tree.configure(*common, "--enable-newlib-io-long-long", "--enable-newlib-io-c99-formats",
                           f"CFLAGS_FOR_TARGET=-O1 {' '.join(HARDWARE)}", omit=("multilib",))
            tree.make("all")
            (folder / TRIPLE / "lib").mkdir(exist_ok=True)  # Or else libgloss may install a file under that name.
            tree.make("install")

    return packages.cached(f"gcc-{TRIPLE}", build) / f"bin/{TRIPLE}-gcc"


def libraries() -> list[str | Path]:
    """For the linker: what GCC built."""
    prefix = gcc().parents[1]
    archives = [prefix / TRIPLE / "lib/libm.a", prefix / TRIPLE / "lib/libc.a", *prefix.glob("lib/gcc/*/*/libgcc.a")]
    return ["--start-group", *archives, "--end-group"]


def lend_binutils(prefix: Path) -> None:
    """Links the assembler, the linker and the archive tools into both places where GCC looks for them."""
    tools = {name: str(packages.binutils(TRIPLE) / f"{TRIPLE}-{name}") for name in ("as", "ld")}
    tools |= {name: f"/usr/lib/llvm-22/bin/llvm-{name}" for name in ("ar", "nm", "ranlib")}
    for name, tool in tools.items():
        for link in (prefix / f"bin/{TRIPLE}-{name}", prefix / f"{TRIPLE}/bin/{name}"):
            link.parent.mkdir(parents=True, exist_ok=True)
            link.symlink_to(tool)
