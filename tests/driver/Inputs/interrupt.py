"""Sends a signal to `lathe` while it waits for the system's assembler, with its temporary files open.

    interrupt.py SIGNAL COMMAND...
"""

import os
import signal
import subprocess
import sys
from pathlib import Path

Path("bin").mkdir(exist_ok=True)
Path("bin/as").write_text(f"#!/bin/sh\nls \"$TMPDIR\" > seen\nkill -{sys.argv[1]} $PPID\n")
Path("bin/as").chmod(0o755)
number = signal.Signals[f"SIG{sys.argv[1]}"]
signal.signal(number, signal.SIG_DFL)
environment = os.environ | {"PATH": f"{Path('bin').resolve()}:{os.environ['PATH']}", "TMPDIR": os.path.abspath("out")}
status = subprocess.run(sys.argv[2:], env=environment).returncode
sys.exit(None if status == -number else f"it ended with status {status}")
