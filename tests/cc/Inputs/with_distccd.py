"""Runs a command while a distccd of its own serves lathe-cc on the loopback address, and prints the server's log."""

import os
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/tmp") as name, socket.create_server(("127.0.0.1", 0)) as listener:
        # The server will not stay root, and then it may not be able to read the build folder or $TMPDIR.
        folder = Path(name)
        folder.chmod(0o755)
        shutil.copy(shutil.which("lathe") or sys.exit("lathe is not on the PATH"), folder / "lathe-cc")
        (folder / "compilers").write_text(f"{folder / 'lathe-cc'}\n")
        client = {"DISTCC_HOSTS": f"127.0.0.1:{listener.getsockname()[1]}", "DISTCC_FALLBACK": "0", "DISTCC_DIR": name}
        with subprocess.Popen(sys.argv[1:], env=os.environ | client) as command:
            # Handed the connection as inetd would, the server needs no port of its own and ends with its job.
            listener.settimeout(120)
            connection, _ = listener.accept()
            with connection:
                connection.setblocking(True)
                log = subprocess.run(["distccd", "--inetd", "--log-stderr", "--log-level=info"], text=True,
                                     stdin=connection.fileno(), stdout=connection.fileno(), stderr=subprocess.PIPE,
                                     env={"PATH": "/usr/bin:/bin", "DISTCC_CMDLIST": str(folder / "compilers")}).stderr
        print(log)
        sys.exit(command.returncode)


if __name__ == "__main__":
    main()
