"""What the benchmarks share: the programs and their sources, and ways to time and weigh a command."""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parent.parent
PROGRAMS = ROOT / "bench" / "programs"
CACHE = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "lathe" / "bench"

Command = list[str | Path]

sys.path.append(str(ROOT / "tools/cross"))  # Benchmarks import its modules after this one.


def output_of(command: Command) -> bytes:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout


def cpu_seconds(command: Command) -> float:
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
        child.returncode = os.waitstatus_to_exitcode(status)
    if child.returncode != 0:
        raise subprocess.CalledProcessError(child.returncode, command)
    return float(usage.ru_utime + usage.ru_stime)


def race(ours: Command, theirs: list[Command], pairs: int) -> tuple[float, float]:
    """Returns their time, and the median of ours over theirs. Alternating runs cancel most of a machine's noise."""
    laps = [(cpu_seconds(ours), sum(map(cpu_seconds, theirs))) for _ in range(pairs)]
    return median(lap[1] for lap in laps), median(lap[0] / lap[1] for lap in laps)


def peak_kilobytes(command: Command, scratch: Path) -> int:
    """Through time(1), because a child forked from Python starts at Python's size."""
    output_of(["/usr/bin/time", "-f", "%M", "-o", scratch / "peak", *command])
    return int((scratch / "peak").read_text())


def code_bytes(object_file: Path) -> int:
    rows = (line.split() for line in output_of(["llvm-size-22", "-A", object_file]).decode().splitlines())
    return sum(int(row[1]) for row in rows if row and row[0].startswith(".text"))


def gcc_sources() -> Path:
    """Debian ships zlib's source inside GCC's."""
    folder = CACHE / "gcc"
    if not folder.exists():
        CACHE.mkdir(parents=True, exist_ok=True)
        partial = tempfile.mkdtemp(dir=CACHE)
        archive = next(Path("/usr/src/gcc-12").glob("gcc-12*.tar.xz"))
        output_of(["tar", "xf", archive, "-C", partial, "--strip-components=1", "--wildcards",
                   "--no-wildcards-match-slash", "*/zlib", "*/libdecnumber"])
        Path(partial).rename(folder)
    return folder


def directive(program: Path, key: str) -> list[str]:
    """A program's opening comments may name more `sources:` and `flags:`."""
    lines = re.findall(rf"^// {key}: (.*)", program.read_text(), re.MULTILINE)
    return [word.replace("{gcc}", str(gcc_sources())) for line in lines for word in line.split()]
