"""Makes pages about markup.ll's function, and uses them in Chromium as a reader would."""

import subprocess
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[2] / "tools"))
from browser import Browser, chromium  # noqa: E402

NAME = "</script><script>alert(1)</script><img src=x onerror=alert(2)><!-- &amp; \"'\\\n{{story}}"
SOURCE = Path(__file__).with_name("markup.ll")
FOLDER = Path(sys.argv[1])


def open_page(browser: Browser, module: Path, *flags: str) -> None:
    assert not browser.problems(), browser.problems()
    page = FOLDER / "page.html"
    subprocess.run(["lathe", "explain", module, "--function", NAME, "-verify-machineinstrs", *flags, "-o", page],
                   check=True)
    browser.open(page)
    assert browser.texts("h1") == [NAME]
    assert not browser.texts("img, b, i") and len(browser.texts("script")) == 2


def marked(browser: Browser, stage: str, kind: str = "direct") -> list[str]:
    """The first word of each marked instruction."""
    lines = browser.texts(f"[data-pass={stage}] .line.{kind}")
    return [line.split(" = ")[-1].split()[0] for line in lines]


def expect(found: object, expected: object) -> None:
    assert found == expected, f"{found} is not {expected}"


def follow_values(browser: Browser) -> None:
    open_page(browser, SOURCE, "-O2")
    browser.click("[data-pass=input] .value", "scaled")
    expect(marked(browser, "assembly"), ["shlq"])
    expect([rule.split()[0][:4] for rule in browser.texts(".rule.related")], ["(mul", "(shl"])
    assert browser.texts(".range.related")
    expect(browser.texts(".block.related"), ['"<b>loop</b>"'])
    browser.click("[data-pass=read] button")  # A stage that is opened later has the marks too.
    expect(marked(browser, "read"), ["mul"])

    browser.click("[data-pass=assembly] .line", "xorq")
    expect(browser.texts("[data-pass=input] .line.related"), ["  %mixed = xor i64 %sum, %a"])
    browser.click("[data-pass=input] .line", "%done = ")  # It has no instruction of its own.
    assert "cmpq" in marked(browser, "assembly")
    browser.click("[data-pass=input] .line", "%unused = ")
    expect(marked(browser, "assembly", "related"), [])
    expect(browser.texts("#status"), ["From input, until simplify removes it"])
    browser.press("Escape")
    expect(browser.texts(".related"), [])


def use_panes(browser: Browser) -> None:
    browser.click("#rules .rule", "(mul")
    expect(marked(browser, "input"), ["mul"])

    browser.click("[data-pass=input] .value", "%weight")  # No vector register survives a call.
    assert browser.texts(".range.slot.related") and browser.texts(".transfer.spill.related")
    expect(len(browser.texts("#graph .block")), 3)
    expect(len(browser.texts("#graph .edge.back")), 1)
    browser.click("#graph .block", "exit")
    expect(browser.texts(".pointed"), ["exit:"])

    spills = [line for line in browser.texts("[data-pass=allocate] .line") if " spill " in line]
    expect(len(browser.texts(".transfer.spill")), len(spills))
    browser.click(".range.slot")
    assert browser.texts(".pointed")[0] in spills

    browser.click("#open-all")
    expect(len(browser.texts(".stage.open")), len(browser.texts(".stage")))


def follow_elsewhere(browser: Browser) -> None:
    open_page(browser, SOURCE, "-O3")
    browser.click("[data-pass=input] .line", "%doubled = ")  # What is inlined belongs to its call.
    assert marked(browser, "assembly") and "callq" not in marked(browser, "assembly")

    subprocess.run(["llvm-as", SOURCE, "-o", FOLDER / "markup.bc"], check=True)
    open_page(browser, FOLDER / "markup.bc", "-O0", "-mtriple=armv7a-linux-gnueabihf")
    browser.click("[data-pass=read] .line", " xor ")  # It becomes two.
    expect(marked(browser, "assembly"), ["eor", "eor"])
    browser.click("[data-pass=read] .value", "%a2")
    expect(sorted(set(browser.texts("[data-pass=legalize] .value.related"))), ["%a3", "%a4"])


with chromium() as running:
    follow_values(running)
    use_panes(running)
    follow_elsewhere(running)
    expect(running.problems(), [])
