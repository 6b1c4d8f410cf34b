"""Drives a headless Chromium through the DevTools protocol, over a pair of pipes. It can reach no network."""

import base64
import fcntl
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

FLAGS = ("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
         "--disable-component-update", "--disable-sync", "--host-resolver-rules=MAP * ~NOTFOUND",
         "--remote-debugging-pipe")


class Browser:
    def __init__(self, requests: BinaryIO, replies: int) -> None:
        self.requests = requests
        self.replies = replies
        self.unread = b""
        self.count = 0
        self.events: list[Any] = []
        self.session: dict[str, str] = {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", flatten=True, **target)
        for domain in ("Page", "Runtime", "Log", "Network"):
            self.call(f"{domain}.enable")

    def receive(self) -> Any:
        while b"\0" not in self.unread:
            more = os.read(self.replies, 1 << 20)
            if not more:
                sys.exit("Chromium has ended")
            self.unread += more
        text, _, self.unread = self.unread.partition(b"\0")
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
            if message["method"] == "Page.javascriptDialogOpening":  # Nothing would answer until it was closed.
                sys.exit(f"the page opened a dialogue: {message['params']}")
        return message

    def call(self, method: str, **parameters: Any) -> Any:
        self.count += 1
        request = {"id": self.count, "method": method, "params": parameters, **self.session}
        self.requests.write(json.dumps(request).encode() + b"\0")
        while (reply := self.receive()).get("id") != self.count:
            pass
        if "error" in reply:
            sys.exit(f"{method}: {reply['error']}")
        return reply["result"]

    def heard(self, method: str) -> list[Any]:
        """The events of this kind since the page was opened."""
        return [event["params"] for event in self.events if event["method"] == method]

    def open(self, page: Path, width: int = 1600, height: int = 900) -> None:
        self.call("Emulation.setDeviceMetricsOverride", width=width, height=height, deviceScaleFactor=1, mobile=False)
        self.events.clear()
        self.call("Page.navigate", url=page.resolve().as_uri())
        while not self.heard("Page.loadEventFired"):
            self.receive()

    def evaluate(self, expression: str) -> Any:
        reply = self.call("Runtime.evaluate", expression=expression, returnByValue=True)
        if "exceptionDetails" in reply:
            sys.exit(f"{expression}: {reply['result'].get('description')}")
        return reply["result"].get("value")

    def texts(self, selector: str) -> list[str]:
        return list(self.evaluate(f"[...document.querySelectorAll({json.dumps(selector)})].map(e => e.textContent)"))

    def click(self, selector: str, text: str = "") -> None:
        """With the mouse, on the first such element that holds the text. In a line, that is before its first word."""
        x, y = self.evaluate(f"""{{
            const all = [...document.querySelectorAll({json.dumps(selector)})];
            const element = all.find(each => each.textContent.includes({json.dumps(text)}));
            element.scrollIntoView({{block: "nearest", inline: "nearest"}});
            const box = element.getClientRects()[0];
            [box.left + Math.min(box.width / 2, 8), box.top + Math.min(box.height / 2, 8)]
        }}""")
        for kind in ("mousePressed", "mouseReleased"):
            self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button="left", clickCount=1)

    def press(self, key: str) -> None:
        for kind in ("keyDown", "keyUp"):
            self.call("Input.dispatchKeyEvent", type=kind, key=key)

    def problems(self) -> list[Any]:
        """Exceptions, the console's complaints, and requests for anything but the page."""
        return [*self.heard("Runtime.exceptionThrown"), *self.heard("Log.entryAdded"),
                *self.heard("Network.requestWillBeSent")[1:]]

    def screenshot(self, path: Path) -> None:
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))


@contextmanager
def chromium() -> Iterator[Browser]:
    program = os.environ.get("CHROMIUM") or shutil.which("chromium") or sys.exit("chromium is not on the PATH")
    (its_input, requests), (replies, its_output) = os.pipe(), os.pipe()

    def place_pipes() -> None:
        """Chromium reads descriptor 3 and writes 4."""
        copies = [fcntl.fcntl(descriptor, fcntl.F_DUPFD_CLOEXEC, 10) for descriptor in (its_input, its_output)]
        for number, copy in enumerate(copies, 3):
            os.dup2(copy, number)

    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile, open(requests, "wb", buffering=0) as pipe:
        sandbox = ["--no-sandbox"] if os.geteuid() == 0 else []  # It will not start as root otherwise.
        with subprocess.Popen([program, *FLAGS, *sandbox, f"--user-data-dir={profile}"], preexec_fn=place_pipes,
                              close_fds=False, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL,
                              stderr=subprocess.DEVNULL) as process:
            os.close(its_input)
            os.close(its_output)
            try:
                yield Browser(pipe, replies)
            finally:
                process.terminate()
                os.close(replies)
