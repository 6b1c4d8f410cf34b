#!/usr/bin/env python3
"""Translates static, stripped ARM programs, checks that they print what they do under qemu-arm, and races the two.

It also times the translation of a static hello world, with an empty cache, and checks Debian's BusyBox for armhf.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable
from hashlib import sha1
from pathlib import Path
from statistics import geometric_mean

from measure import PROGRAMS, ROOT, Command, directive, output_of, race

import packages
import targets

ARM = targets.find("arm")
NAMES = ("zlib.c", "duktape.c", "image.c", "truetype.c", "xxhash.c", "json.cpp")
HELLO = '#include <stdio.h>\nint main(void) { puts("Hello, world"); }\n'

# Each is run by BusyBox's own shell, in which $0 is that BusyBox. `text` is some megabytes of words.
SCRIPTS = (
    '"$0" sha256sum text',
    '"$0" sort -k2 text',
    '"$0" awk \'{ n[$1]++; s += length($0) / 7 } END { for (w in n) print w, n[w]; print s }\' text',
    '"$0" sed -E \'s/([a-z]+) ([a-z]+)/\\2-\\1/g; /^[a-c]/d\' text',
    '"$0" gzip -9 < text',
    '"$0" gzip < text | "$0" gzip -d | "$0" md5sum',
    'f() { echo $(($1 * $1)); }; for i in 1 2 3; do f $i; done | { read -r a; read -r b; echo "$a,$b"; }',
    'trap "echo caught" USR1; kill -USR1 $$; (exit 3) & wait $!; echo $?; echo "$(echo inner)"; exit 7',
)


def build(program: Path, mode: str) -> Path:
    compiler = ["clang++-22", f"--target={ARM.triple}"] if program.suffix == ".cpp" else [f"{ARM.gnu}-gcc"]
    command: Command = [*compiler, "-O2", f"-m{mode}", "-mfpu=neon", "-static", "-s", "-w", program,
                        *directive(program, "sources"), *directive(program, "flags"), "-idirafter", "/usr/include",
                        "-lm", "-o", "program"]
    digest = sha1(program.read_bytes() + (PROGRAMS / "workload.h").read_bytes()).hexdigest()[:8]
    name = f"bench/{program.stem}-static-{mode}-{digest}"
    return packages.cached(name, lambda folder: packages.run_quietly(command, folder)) / "program"


def seconds_to_run(command: Command) -> float:
    """With those of its children."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    output_of(command)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def race_programs(options: argparse.Namespace, scratch: Path) -> None:
    print(f"{'':<16}{'translation':>12}{'qemu-arm':>10}{'native':>10}{'speed-up':>10}")
    speed_ups = []
    native = scratch / "native"
    for program in (PROGRAMS / name for name in NAMES if not options.program or Path(name).stem in options.program):
        for mode in ("arm", "thumb"):
            original = build(program, mode)
            translation = seconds_to_run([options.lathe, "translate", original, "-o", native])
            ours: Command = [native, options.rounds]
            theirs: Command = [ARM.qemu, original, options.rounds]
            if output_of(ours) != output_of(theirs):
                sys.exit(f"{program.stem} -m{mode} prints one thing translated, and another under qemu")
            seconds, ratio = race(ours, [theirs], options.pairs)
            speed_ups.append(1 / ratio)
            print(f"{program.stem:<10}{mode:<6}{translation:>10.2f} s{seconds:>8.2f} s{seconds * ratio:>8.2f} s"
                  f"{1 / ratio:>10.2f}", flush=True)
    print(f"{'geometric mean':<48}{geometric_mean(speed_ups):>10.2f}")


def time_hello(lathe: Path, scratch: Path) -> None:
    (scratch / "hello.c").write_text(HELLO)
    output_of([*ARM.linker(), "-O2", "-static", scratch / "hello.c", "-o", scratch / "hello"])
    command: Command = [lathe, "translate", scratch / "hello", "-o", scratch / "native", "--cache", scratch / "cache"]
    first, second = seconds_to_run(command), seconds_to_run(command)
    if output_of([scratch / "native"]) != b"Hello, world\n":
        sys.exit("hello world prints something else")
    print(f"A static hello world translates in {first:.2f} s, or {second:.2f} s once the runtime is in the cache")


def fetch_busybox(folder: Path) -> None:
    """With lists of its own, so that the system need not know the architecture."""
    with tempfile.TemporaryDirectory() as name:
        state = Path(name)
        (state / "partial").mkdir()
        (state / "status").touch()
        settings = (f"Dir::State::Lists={state}", f"Dir::Cache={state}", f"Dir::State::status={state}/status",
                    "APT::Architecture=armhf", "APT::Architectures=armhf")
        apt = ["apt-get", *(f"-o{setting}" for setting in settings)]
        packages.run_quietly([*apt, "update"], state)
        for package in ("busybox", "busybox-static"):
            packages.run_quietly([*apt, "download", package], state)
            packages.run_quietly(["dpkg-deb", "-x", next(state.glob(f"{package}_*.deb")), folder / package], state)


def check_busybox(lathe: Path, scratch: Path) -> None:
    words = [sha1(str(number % 999).encode()).hexdigest().translate(str.maketrans("0123456789", "ghijklmnop"))
             for number in range(150_001)]
    lines = (f"{words[i][:i % 3 + 1]} {words[i * i % 997][:7]} {words[i + 1][:i % 9]}\n" for i in range(150_000))
    (scratch / "text").write_text("".join(lines))
    for package in ("busybox", "busybox-static"):
        original = packages.cached("bench/busybox-armhf", fetch_busybox) / package / "bin/busybox"
        native, emulated = scratch / "busybox", scratch / "emulated"
        seconds = seconds_to_run([lathe, "translate", original, "-o", native, "--cache", ""])
        emulated.write_text('#!/bin/sh\nexec "$QEMU" "$ORIGINAL" "$@"\n')
        emulated.chmod(0o755)
        environment = {"PATH": "/usr/bin:/bin", "QEMU": ARM.qemu, "QEMU_LD_PREFIX": f"/usr/{ARM.gnu}",
                       "ORIGINAL": str(original)}
        for script in SCRIPTS:
            ours, theirs = (subprocess.run([each, "sh", "-c", script, each], cwd=scratch, env=environment,
                                           capture_output=True) for each in (native, emulated))
            if not ours.stdout or (ours.returncode, ours.stdout) != (theirs.returncode, theirs.stdout):
                sys.exit(f"{package} differs from qemu's in: {script}\n{ours.stderr.decode(errors='replace')}")
        print(f"{package} translates in {seconds:.2f} s, and agrees with qemu on {len(SCRIPTS)} scripts")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--lathe", default=ROOT / "build" / "lathe", type=Path)
    parser.add_argument("--part", action="append", choices=("race", "hello", "busybox"), help="all by default")
    parser.add_argument("--program", action="append", choices=[Path(name).stem for name in NAMES], help="to race")
    parser.add_argument("--rounds", default="3", help="of each program's work")
    parser.add_argument("--pairs", default=3, type=int, help="of runs to time")
    options = parser.parse_args()
    targets.prepare(ARM)
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        parts: dict[str, Callable[[], None]] = {
            "race": lambda: race_programs(options, scratch), "hello": lambda: time_hello(options.lathe, scratch),
            "busybox": lambda: check_busybox(options.lathe, scratch)}
        for part in options.part or parts:
            parts[part]()


if __name__ == "__main__":
    try:
        main()
    except (subprocess.CalledProcessError, FileNotFoundError) as error:
        sys.exit(f"bench: {error}")
