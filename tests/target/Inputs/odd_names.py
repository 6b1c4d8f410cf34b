"""Checks that odd_names.ll runs on a target, as an object and as assembly, and that its names reach the program.

    odd_names.py TARGET
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[3] / "tools/cross"))
import targets  # noqa: E402

target = targets.find(sys.argv[1])
source = Path(__file__).with_suffix(".ll")
spellings = re.findall(rb'(?:@|source_filename = |section )"((?!\.text)[^"]*)"', source.read_bytes())
names = {re.sub(rb"\\(..)", lambda escape: bytes([int(escape[1], 16)]), spelling) for spelling in spellings}
assert len(names) == 5

with tempfile.TemporaryDirectory() as folder:
    for file_type, name in (("obj", "code.o"), ("asm", "code.s")):
        code, program = Path(folder, name), Path(folder, "program")
        subprocess.run(["lathe", f"-mtriple={target.triple}", *target.back_end_flags, f"-filetype={file_type}",
                        f"-relocation-model={target.relocation_model}", source, "-o", code], check=True)
        for command in target.link_commands([code], program):
            subprocess.run(command, check=True)
        subprocess.run([*target.runner(), program], check=True)
        if missing := [wanted for wanted in names if wanted + b"\0" not in program.read_bytes()]:
            sys.exit(f"from {file_type}, the program lacks {missing}")
