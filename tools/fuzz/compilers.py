"""The ways to compile and run a module for a target: Lathe's, and those of LLVM that judge it."""

import argparse
import re
import resource
import shutil
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "cross"))
import packages  # noqa: E402
import targets  # noqa: E402
from targets import Command, Target  # noqa: E402

COMPILE_LIMIT, RUN_LIMIT = 120, 20
JUDGE_LIMIT = 10  # llc never ends on some programs, and a judge that gives up only hands over to the next.
BIG_ENDIAN = ("ppc64", "aix", "lm32", "lm32-gcc", "armeb")


class Failure(Exception):
    pass


def output_of(command: Command, limit: int) -> str:
    name = Path(command[0]).name
    try:
        result = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace",
                                timeout=limit)
    except subprocess.TimeoutExpired as error:
        raise Failure(f"{name}: no end in {limit} s") from error
    if result.returncode != 0:
        raise Failure(f"{name}: status {result.returncode}: {' '.join(result.stderr.splitlines()[:2])[:300]}")
    return result.stdout


def through_memory(module: str) -> str:
    """Spells some bitcasts as the store and load that define them. Big-endian llc misplaces their lanes."""
    bitcast = re.compile(r"(%[\w.]+) = bitcast (i\d+ \S+) to (<\d+ x i(?:24|40|48|56)>)")
    spelled = bitcast.sub(r"store volatile \2, ptr @recast, align 1\n  \1 = load \3, ptr @recast, align 1", module)
    return f"{spelled}\n@recast = internal global [1024 x i8] zeroinitializer\n"


@dataclass(frozen=True)
class Compiler:
    name: str
    target: Target
    command: tuple[str, ...]
    writes_assembly: bool = False
    is_judge: bool = False

    def run(self, module: str) -> list[str]:
        """The lines that the program prints."""
        with tempfile.TemporaryDirectory() as folder:
            source, program = Path(folder, "module.ll"), Path(folder, "program")
            code = source.with_suffix(".s" if self.writes_assembly else ".o")
            source.write_text(through_memory(module) if self.is_judge and self.target.name in BIG_ENDIAN else module)
            output_of([*self.command[:1], f"-mtriple={self.target.triple}", *self.target.back_end_flags,
                       f"-relocation-model={self.target.relocation_model}", *self.command[1:],
                       f"-filetype={'asm' if self.writes_assembly else 'obj'}", source, "-o", code],
                      JUDGE_LIMIT if self.is_judge else COMPILE_LIMIT)
            for command in self.target.link_commands([code], program):
                output_of(command, COMPILE_LIMIT)
            return output_of([*self.target.runner(), program], RUN_LIMIT).splitlines()


def llvm_for(target: Target) -> list[Compiler]:
    """The first is the peer. The others, for targets of the same byte order, decide where it crashes or errs."""
    names = [target.stand_in or target.name, *(("ppc64", "armeb", "aix") if target.name in BIG_ENDIAN else
                                               ("x86_64", "aarch64"))]
    rows = [targets.find(name) for name in dict.fromkeys(names)]
    return [Compiler(f"llc {level} for {row.name}", row, ("llc-22", level, *row.llc_flags), is_judge=True)
            for row in rows for level in ("-O0", "-O2")]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--target", default="x86_64", choices=[row for row in targets.TARGETS if row != "armeb"])
    parser.add_argument("--tool", default=str(packages.DEV.with_name("build") / "lathe"), help="default: build/lathe")
    parser.add_argument("--level", action="append", choices=("O0", "O1", "O2", "O3"), help="O0, O2 and O3 by default")
    parser.add_argument("--flag", action="append", default=[], help="for Lathe, as in --flag=-mcpu=haswell")
    parser.add_argument("--assembly", action="store_true", help="let Lathe write assembly, and not objects")


def prepare(options: argparse.Namespace, install: bool = True) -> tuple[list[Compiler], list[Compiler]]:
    """Gives Lathe at each level, with its verifiers and its allocation checker on, and then LLVM."""
    lathe = shutil.which(options.tool) or sys.exit(f"there is no '{options.tool}'; ./dev build makes build/lathe")
    targets.use_lathe(lathe)
    target = targets.find(options.target)
    judges = llvm_for(target)
    if install:
        targets.prepare(target, *(judge.target for judge in judges))
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    return [Compiler(f"lathe -{level}", target, (lathe, f"-{level}", "-verify-machineinstrs", *options.flag),
                     options.assembly) for level in options.level or ("O0", "O2", "O3")], judges
