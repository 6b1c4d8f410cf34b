"""The targets whose code can be run here, and for each how to compile for it, link and run."""

import functools
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import lm32_tools
import newlib
import packages

Command = list[str | Path]


@dataclass(frozen=True)
class Target:
    """A Linux system for which Debian has GCC and a C library."""
    name: str
    triple: str  # For llc and Lathe, and for clang unless its flags name another.
    gnu: str = ""  # The prefix of Debian's cross tools. None for the host.
    debian: str = ""  # Debian's name for the architecture.
    qemu: str = ""
    clang_flags: tuple[str, ...] = ()
    back_end_flags: tuple[str, ...] = ()  # For IR that states no features.
    llc_flags: tuple[str, ...] = ()
    relocation_model: str = "pic"
    stand_in: str = ""  # If llc lacks the target: the row for which it compiles the same IR.

    def packages(self) -> list[str]:
        return [f"gcc-{self.gnu}", f"libstdc++-12-dev-{self.debian}-cross", "qemu-user"] if self.gnu else ["g++"]

    def offer_assembler(self) -> None:
        """Puts the assembler on the path, where Lathe looks for it when a module has inline assembly."""

    def offer_headers(self) -> None:
        """Fetches the headers that `clang_flags` name."""

    def linker(self) -> Command:
        """Takes objects and `-o`."""
        return [f"{self.gnu}-gcc" if self.gnu else "gcc"]

    def link_commands(self, inputs: Sequence[Path], program: Path, flags: Sequence[str] = ()) -> Iterator[Command]:
        """Makes a program of objects and assembly files, with the libraries. Run each before asking for the next."""
        libraries = ["-shared-libgcc", "-Wl,--as-needed", "-latomic", *flags, "-lstdc++", "-lm"]
        yield [*self.linker(), *inputs, *libraries, "-o", program]

    def runner(self) -> Command:
        """Takes a program and its arguments."""
        return [self.qemu, "-L", f"/usr/{self.gnu}"] if self.qemu else []


def assemble(assembler: Command, files: list[Path], program: Path) -> Iterator[Command]:
    """Puts in the place of each assembly file the object that its command makes."""
    for number, path in enumerate(files):
        if path.suffix == ".s":
            files[number] = program.with_name(f"{program.name}.{number}.o")
            yield [*assembler, path, "-o", files[number]]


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

    def link_commands(self, inputs: Sequence[Path], program: Path, flags: Sequence[str] = ()) -> Iterator[Command]:
        objects = list(inputs)
        yield from assemble([self.tool("as"), "-a64"], objects, program)
        yield [*self.linker(), *objects, *flags, "-o", program]

    def runner(self) -> Command:
        source = Path(__file__).resolve().with_name("aix_loader.c")
        command: Command = [f"{self.gnu}-gcc", "-O1", "-Wall", "-Wextra", "-Werror", "-fPIE", "-pie", source]
        name = f"aix-loader-{hashlib.sha256(source.read_bytes()).hexdigest()[:12]}"
        built = packages.cached(name, lambda folder: packages.run_quietly([*command, "-o", "loader"], folder))
        return [*super().runner(), built / "loader"]


class Bare(Target):
    """A system whose C library is newlib.py's. LLVM's tools compile, assemble and link, and qemu runs the program."""

    def packages(self) -> list[str]:
        return ["clang-22", "lld-22", "llvm-22", "qemu-user"]

    def offer_headers(self) -> None:
        newlib.unpack()

    def assembler(self) -> Command:
        processor = [flag for flag in self.back_end_flags if flag.startswith("-mcpu")]
        return ["llvm-mc-22", f"-triple={self.triple}", *processor, "-filetype=obj"]

    def back_end(self) -> Command:
        """Compiles the library's IR."""
        return ["llc-22", *self.llc_flags]

    def build_unit(self, source: Path, flags: Sequence[str], result: Path) -> None:
        if source.suffix == ".s":
            return packages.run_quietly([*self.assembler(), source, "-o", result], result.parent)
        packages.run_quietly(["clang-22", f"--target={self.triple}", *self.clang_flags, "-O2", "-ffreestanding", "-w",
                              "-std=gnu11", "-fpermissive", "-ffp-contract=off", *flags, "-c", "-emit-llvm", source,
                              "-o", "unit.bc"], result.parent)
        packages.run_quietly([*self.back_end(), "-O2", f"-mtriple={self.triple}", *self.back_end_flags, "-filetype=obj",
                              "unit.bc", "-o", result], result.parent)

    def own_sources(self) -> list[Path]:
        return [newlib.BARE / name for name in ("words.c", "atomics.c", "extremes.c")]

    @functools.cache
    def library(self) -> newlib.Library:
        self.offer_headers()
        return newlib.Library(self.name, self.build_unit, tuple(self.own_sources()))

    def linker(self) -> Command:
        return ["ld.lld-22", "-static"]

    def link_commands(self, inputs: Sequence[Path], program: Path, flags: Sequence[str] = ()) -> Iterator[Command]:
        objects = list(inputs)
        yield from assemble(self.assembler(), objects, program)
        yield [*self.linker(), *objects, *self.library().objects_for(objects), *flags, "-o", program]

    def runner(self) -> Command:
        return [self.qemu]


class Hexagon(Bare):
    def offer_assembler(self) -> None:
        os.environ["PATH"] += f"{os.pathsep}/usr/lib/llvm-22/bin"

    def own_sources(self) -> list[Path]:
        return [newlib.BARE / "copy.c", *sorted(packages.DEV.with_name("runtime").glob("hexagon/*.c"))]


class Lm32(Bare):
    """Lathe compiles the library, GNU's tools assemble and link, and GDB's simulator runs the program."""
    # Where the memory starts, so that a null pointer faults, and where it ends.
    MEMORY = ("-Ttext-segment=0x10000", "--defsym=_fstack=0x7fffffc")

    def packages(self) -> list[str]:
        return ["clang-22"]

    def tool(self, name: str) -> Path:
        return packages.binutils(lm32_tools.TRIPLE) / f"{lm32_tools.TRIPLE}-{name}"

    def offer_assembler(self) -> None:
        os.environ["PATH"] += f"{os.pathsep}{self.tool('as').parent}"

    def assembler(self) -> Command:
        return [self.tool("as")]

    def back_end(self) -> Command:
        """The Lathe under test if there is one, and else the checkout's."""
        lathe = os.environ.get("LATHE") or shutil.which("lathe") or packages.DEV.with_name("build") / "lathe"
        if not Path(lathe).exists():
            subprocess.run([packages.DEV, "build"], stdin=subprocess.DEVNULL, stdout=sys.stderr, check=True)
        return [Path(lathe).resolve()]

    def linker(self) -> Command:
        return [self.tool("ld"), *self.MEMORY, "--no-warn-rwx-segments", "--no-warn-execstack"]

    def runner(self) -> Command:
        return [lm32_tools.simulator()]


class Lm32WithGcc(Lm32):
    """The same, but with the libgcc and the newlib that GCC builds."""

    def link_commands(self, inputs: Sequence[Path], program: Path, flags: Sequence[str] = ()) -> Iterator[Command]:
        objects = list(inputs)
        yield from assemble(self.assembler(), objects, program)
        start = [unit.path for unit in LM32.library().start_up_code()]
        yield [*self.linker(), *objects, *start, *flags, *lm32_tools.libraries(), "-o", program]


def bare(row: type[Bare], name: str, triple: str, clang_flags: Sequence[str], back_end_flags: Sequence[str],
         llc_flags: Sequence[str] = (), qemu: str = "", stand_in: str = "") -> Bare:
    headers = ("-fno-pic", "-nostdlibinc", "-isystem", str(newlib.INCLUDE), "-D_LDBL_EQ_DBL")
    return row(name, triple, qemu=qemu, clang_flags=(*clang_flags, *headers), back_end_flags=tuple(back_end_flags),
               llc_flags=tuple(llc_flags), relocation_model="static", stand_in=stand_in)


def arm(name: str, triple: str) -> Target:
    return Target(name, triple, "arm-linux-gnueabihf", "armhf", "qemu-arm", (f"-m{name}", "-mfpu=neon"),
                  ("-mattr=+neon",))


# docs/lm32.md explains these.
LM32_CLANG = ("--target=armeb-unknown-unknown", "-mabi=apcs-gnu", "-mfloat-abi=soft", "-Xclang", "-malign-double",
              "-U__arm__", "-D__lm32__")
LM32_FULL = ("-mattr=+barrel-shift,+multiply,+divide,+sign-extend",)
# newlib does not know Hexagon, nor Linux without its kernel's headers.
HEXAGON_CLANG = ("-mv67", "-U__linux__", "-U__linux", "-Ulinux", "-D__IEEE_LITTLE_ENDIAN", "-D_JBLEN=16")

LM32 = bare(Lm32, "lm32", "lm32-elf", LM32_CLANG, LM32_FULL, stand_in="armeb")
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
    bare(Hexagon, "hexagon", "hexagon-unknown-linux-musl", HEXAGON_CLANG, ["-mcpu=hexagonv67"],
         ["-hexagon-small-data-threshold=0"], "qemu-hexagon"),
    LM32,
    bare(Lm32WithGcc, "lm32-gcc", "lm32-elf", LM32_CLANG, LM32_FULL, stand_in="armeb"),
    # Only for llc. It needs a divider, because words.c divides.
    bare(Bare, "armeb", "armeb-unknown-unknown", LM32_CLANG, [], ["-target-abi=apcs-gnu", "-mattr=+hwdiv-arm"],
         "qemu-armeb"),
)}


def find(name: str) -> Target:
    if name not in TARGETS:
        raise SystemExit(f"there is no target '{name}'; there are: {' '.join(TARGETS)}")
    return TARGETS[name]


def use_lathe(path: str | Path) -> None:
    """Names the Lathe that compiles whatever LM32's library still lacks."""
    os.environ["LATHE"] = os.path.abspath(path)


def prepare(*targets: Target) -> None:
    """Installs or builds whatever is missing to link and run."""
    packages.install(*sorted({package for target in targets for package in target.packages()}))
    for target in targets:
        target.offer_headers()
        target.linker()
        target.runner()


if __name__ == "__main__":
    prepare(*map(find, sys.argv[1:] or TARGETS))
