"""The targets whose code can be run here, and for each how to compile for it, link and run."""

import hashlib
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import packages

Command = list[str | Path]


@dataclass(frozen=True)
class Target:
    """A Linux system for which Debian has GCC and a C library."""
    name: str
    triple: str  # For clang, llc and Lathe.
    gnu: str = ""  # The prefix of Debian's cross tools. None for the host.
    debian: str = ""  # Debian's name for the architecture.
    qemu: str = ""
    clang_flags: tuple[str, ...] = ()
    back_end_flags: tuple[str, ...] = ()  # For IR that states no features.

    def packages(self) -> list[str]:
        return [f"gcc-{self.gnu}", f"libstdc++-12-dev-{self.debian}-cross", "qemu-user"] if self.gnu else ["g++"]

    def offer_assembler(self) -> None:
        """Puts the assembler on the path, where Lathe looks for it when a module has inline assembly."""

    def linker(self) -> Command:
        """Takes objects and `-o`."""
        return [f"{self.gnu}-gcc" if self.gnu else "gcc"]

    def link_commands(self, inputs: Sequence[Path], program: Path, flags: Sequence[str] = ()) -> list[Command]:
        """Makes a program of objects and assembly files, with the C and C++ libraries."""
        libraries = ["-shared-libgcc", "-Wl,--as-needed", "-latomic", *flags, "-lstdc++", "-lm"]
        return [[*self.linker(), *inputs, *libraries, "-o", program]]

    def runner(self) -> Command:
        """Takes a program and its arguments."""
        return [self.qemu, "-L", f"/usr/{self.gnu}"] if self.qemu else []


class Aix(Target):
    """GNU's AIX tools link the program, and aix_loader.c runs it on big-endian Linux, with that system's C library."""
    BINUTILS = "powerpc-ibm-aix7.2"  # GNU ld refuses powerpc64, and takes -b64.

    def tool(self, name: str) -> Path:
        return packages.binutils(self.BINUTILS) / f"{self.BINUTILS}-{name}"

    def offer_assembler(self) -> None:
        os.environ["PATH"] += f"{os.pathsep}{self.tool('as').parent}"

    def linker(self) -> Command:
        # What is undefined becomes an import. The loader finds constructors and destructors among the exports.
        return [self.tool("ld"), "-b64", "-e", "main", "-berok", "-bexpfull"]

    def link_commands(self, inputs: Sequence[Path], program: Path, flags: Sequence[str] = ()) -> list[Command]:
        commands: list[Command] = []
        objects = list(inputs)
        for number, path in enumerate(inputs):
            if path.suffix == ".s":
                objects[number] = program.with_name(f"{program.name}.{number}.o")
                commands.append([self.tool("as"), "-a64", path, "-o", objects[number]])
        return [*commands, [*self.linker(), *objects, *flags, "-o", program]]

    def runner(self) -> Command:
        source = Path(__file__).resolve().with_name("aix_loader.c")
        command: Command = [f"{self.gnu}-gcc", "-O1", "-Wall", "-Wextra", "-Werror", "-fPIE", "-pie", source]
        name = f"aix-loader-{hashlib.sha256(source.read_bytes()).hexdigest()[:12]}"
        built = packages.cached(name, lambda folder: packages.run_quietly([*command, "-o", "loader"], folder))
        return [*super().runner(), built / "loader"]


def arm(name: str, triple: str) -> Target:
    return Target(name, triple, "arm-linux-gnueabihf", "armhf", "qemu-arm", (f"-m{name}", "-mfpu=neon"),
                  ("-mattr=+neon",))


HOST = Target("x86_64", "x86_64-linux-gnu")
TARGETS = {target.name: target for target in (
    HOST,
    Target("aarch64", "aarch64-linux-gnu", "aarch64-linux-gnu", "arm64", "qemu-aarch64"),
    arm("arm", "armv7a-linux-gnueabihf"),
    arm("thumb", "thumbv7a-linux-gnueabihf"),
    Target("ppc64", "powerpc64-linux-gnu", "powerpc64-linux-gnu", "ppc64", "qemu-ppc64"),
    Target("ppc64le", "powerpc64le-linux-gnu", "powerpc64le-linux-gnu", "ppc64el", "qemu-ppc64le"),
    # The headers are those of the library that the loader binds to.
    Aix("aix", "powerpc64-ibm-aix", "powerpc64-linux-gnu", "ppc64", "qemu-ppc64",
        ("-nostdlibinc", "-idirafter", "/usr/powerpc64-linux-gnu/include")),
)}


def find(name: str) -> Target:
    if name not in TARGETS:
        raise SystemExit(f"there is no target '{name}'; there are: {' '.join(TARGETS)}")
    return TARGETS[name]


def prepare(*targets: Target) -> None:
    """Installs or builds whatever is missing to link and run."""
    packages.install(*sorted({package for target in targets for package in target.packages()}))
    for target in targets:
        target.linker()
        target.runner()


if __name__ == "__main__":
    prepare(*TARGETS.values())
