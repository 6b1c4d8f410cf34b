"""A C library for the systems that Debian has none for: newlib, libgcc's arithmetic, and the files in bare/.

The whole takes minutes to compile, and a program needs little of it. So there is no archive. An index, made by
searching the sources, says which units may define a symbol, and a unit is compiled when a program first needs it.
"""

import functools
import hashlib
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path

import packages
from elf32 import Object, read_object

BARE = Path(__file__).resolve().with_name("bare")
SOURCES = packages.CACHE / "newlib-sources"
INCLUDE = SOURCES / "newlib/libc/include"

FOLDERS = [*(f"libc/{name}" for name in ("ctype", "errno", "locale", "misc", "reent", "search", "signal", "stdio",
                                         "stdlib", "string", "syscalls", "time")), "libm/math", "libm/common"]
NEWLIB_FLAGS = ("-D_COMPILING_NEWLIB", "-D_WANT_IO_LONG_LONG", "-D_WANT_IO_C99_FORMATS", "-DHAVE_MMAP=0",
                f"-I{SOURCES}/newlib/libm/common")
LIBGCC_FLAGS = ("-std=gnu89", f"-I{BARE}", *(f"-I{SOURCES}/{folder}" for folder in (
    "empty", "include", "libgcc", "libgcc/config/lm32")))

# A line that starts to define a function or a variable. Only the mathematical ones are indented.
DEFINITION = re.compile(r"^(?:(?!extern|static|typedef)\w[\w \t*]*[ \t*]|\s+(?:double|float|_*int|long)[\w ]* )?"
                        r"(\w+)\s*(?:\([^;\n]*$|(?:\[.*\])?\s*=)", re.MULTILINE)
# What that cannot find, since macros make the names. Each has its file, and the macros to define.
HIDDEN = {symbol: recipe.split() for symbols, recipe in {
    **{f"_{name}_r": f"libc/stdlib/mallocr.c INTERNAL_NEWLIB DEFINE_{name.upper()}"
       for name in ("malloc", "free", "realloc", "calloc", "memalign")},
    "_vfprintf_r vfprintf": "libc/stdio/vfprintf.c",
    "_vfiprintf_r vfiprintf __sprint_r": "libc/stdio/vfprintf.c INTEGER_ONLY",
    "_svfprintf_r": "libc/stdio/vfprintf.c STRING_ONLY",
    "_svfiprintf_r __ssputs_r __ssprint_r": "libc/stdio/vfprintf.c INTEGER_ONLY STRING_ONLY",
    "_vfscanf_r vfscanf __svfscanf_r": "libc/stdio/vfscanf.c",
    "__ssvfscanf_r": "libc/stdio/vfscanf.c STRING_ONLY",
    "__ssvfiscanf_r __ssrefill_r _sungetc_r _sfread_r": "libc/stdio/vfscanf.c INTEGER_ONLY STRING_ONLY",
    "_Balloc": "libc/stdlib/mprec.c",
    "_impure_ptr _global_impure_ptr": "libc/reent/impure.c",
    "errno": "libc/reent/reent.c",
    "__fdlib_version": "libm/common/s_lib_ver.c",
}.items() for symbol in symbols.split()}
LIBGCC2_ROUTINES = ("muldi3 divdi3 moddi3 udivdi3 umoddi3 ashldi3 ashrdi3 lshrdi3 clz clzsi2 powisf2 "
                    "powidf2 mulsc3 muldc3 divsc3 divdc3").split()


@dataclass(frozen=True)
class Unit:
    source: Path
    flags: tuple[str, ...] = ()


def unpack() -> None:
    def make(folder: Path) -> None:
        packages.unpack("newlib-source", "newlib/newlib-*.tar.xz", folder, "*/newlib/libc", "*/newlib/libm")
        packages.unpack("gcc-12-source", "gcc-12/gcc-12*.tar.xz", folder, "*/libgcc/soft-fp", "*/libgcc/libgcc2.?",
                        "*/libgcc/config/lm32", "*/include/longlong.h")
        (folder / "empty").mkdir()
        for name in ("tconfig.h", "tsystem.h", "coretypes.h", "libgcc_tm.h"):
            (folder / "empty" / name).touch()
        index: dict[str, list[str]] = {}
        for source in (path for name in FOLDERS for path in sorted((folder / "newlib" / name).glob("*.c"))):
            if not source.name.startswith("nano-"):
                for symbol in set(DEFINITION.findall(source.read_text(errors="replace"))):
                    index.setdefault(symbol, []).append(str(source.relative_to(folder / "newlib")))
        (folder / "index.json").write_text(json.dumps(index))

    packages.cached(SOURCES.name, make)


@functools.cache
def newlib_index() -> dict[str, list[str]]:
    index: dict[str, list[str]] = json.loads((SOURCES / "index.json").read_text())
    return index


@dataclass(frozen=True)
class Library:
    """The library of one system. `build(source, flags, object)` compiles a unit."""
    system: str
    build: Callable[[Path, Sequence[str], Path], None]
    own_sources: tuple[Path, ...]

    def candidates(self, symbol: str) -> Iterator[Unit]:
        yield from map(Unit, self.own_sources)
        routine = symbol.removeprefix("__").removesuffix("_tab")
        if symbol.startswith("__") and routine in LIBGCC2_ROUTINES:
            yield Unit(SOURCES / "libgcc/libgcc2.c", (*LIBGCC_FLAGS, f"-DL_{routine}"))
        # Each file of comparisons has two.
        stem = re.sub(r"^(ne|gt|lt)(?=.f2)", lambda found: {"ne": "eq", "gt": "ge", "lt": "le"}[found[0]], routine)
        if symbol.startswith("__") and stem.isalnum() and (SOURCES / f"libgcc/soft-fp/{stem}.c").exists():
            # LLVM would recognise the test for a NaN, and compile it as a call to itself.
            level = ["-O0"] if stem.startswith("unord") else []
            yield Unit(SOURCES / f"libgcc/soft-fp/{stem}.c", (*LIBGCC_FLAGS, *level))
        if symbol in HIDDEN:
            file, *macros = HIDDEN[symbol]
            yield Unit(SOURCES / "newlib" / file, (*NEWLIB_FLAGS, *(f"-D{macro}" for macro in macros)))
        files = newlib_index().get(symbol, newlib_index().get(routine, []))  # A macro may add the underscores.
        for file in sorted(files, key=lambda name: symbol.strip("_") not in name):
            yield Unit(SOURCES / "newlib" / file, NEWLIB_FLAGS)

    @functools.cache
    def compiled(self, unit: Unit) -> Object:
        """Debian's sources never change, but the project's own may, and so may the headers beside them."""
        beside = [] if unit.source.is_relative_to(SOURCES) else [unit.source, *sorted(unit.source.parent.glob("*.h"))]
        key = repr((unit.source.parts[-2:], [flag for flag in unit.flags if not flag.startswith("-I")],
                    [path.read_bytes() for path in beside]))
        name = f"newlib-{self.system}/{unit.source.stem}-{hashlib.sha256(key.encode()).hexdigest()[:8]}"
        flags = (f"-I{unit.source.parent}", *unit.flags)  # Several folders have a <local.h>.
        folder = packages.cached(name, lambda partial: self.build(unit.source, flags, partial / "unit.o"))
        return read_object(folder / "unit.o")

    @functools.cache
    def provider(self, symbol: str) -> Object | None:
        return next((unit for unit in map(self.compiled, self.candidates(symbol)) if symbol in unit.defines), None)

    def start_up_code(self) -> list[Object]:
        return [self.compiled(Unit(BARE / name)) for name in (f"{self.system}.s", "system.c")]

    def objects_for(self, program: Iterable[Path]) -> list[Path]:
        """The start-up code, and the units that it and the program need. The linker reports what none defines."""
        start = self.start_up_code()
        given = [*map(read_object, program), *start]
        defined = {symbol for unit in given for symbol in unit.defines}
        wanted = sorted(symbol for unit in given for symbol in unit.needs)
        for symbol in wanted:  # It grows.
            if symbol not in defined and (unit := self.provider(symbol)):
                start.append(unit)
                defined |= unit.defines
                wanted += sorted(unit.needs)
        return [unit.path for unit in start]
