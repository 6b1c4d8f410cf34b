"""Prints a function for the pattern of each rule in the given files, at a few random types and constants."""

import importlib
import random
import sys
from pathlib import Path
from typing import Any

sys.dont_write_bytecode = True
sys.path.insert(0, str(Path(__file__).resolve().parents[4] / "tools" / "prove"))
rules = importlib.import_module("rules")

INSTRUCTIONS = set("add sub mul udiv sdiv urem srem and or xor shl lshr ashr fadd fsub fmul fdiv fneg freeze".split())
CASTS = set("trunc zext sext fpext fptrunc sitofp uitofp".split())
FLOATS = {16: "half", 32: "float", 64: "double"}
LEFT_OUT = ("ptr_add", "bitcast", "extract_lane", "insert_lane", "umul_high", "smul_high")


class Instance:
    def __init__(self, source: random.Random, classes: Any, widths: dict[Any, int]) -> None:
        self.source, self.classes, self.widths = source, classes, widths
        self.is_vector = source.random() < 0.25
        self.lines: list[str] = []
        self.parameters: list[str] = []
        self.named: dict[str, str] = {}

    def shaped(self, lane: str) -> str:
        return f"<2 x {lane}>" if self.is_vector else lane

    def lane(self, term: Any) -> str:
        is_float = any(self.classes.group[term] == self.classes.group[other] for other in self.classes.floats)
        return FLOATS[self.widths[term]] if is_float else f"i{self.widths[term]}"

    def emit(self, text: str) -> str:
        self.lines.append(f"  %v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def leaf(self, term: Any) -> str:
        lane, width, text = self.lane(term), self.widths[term], str(term.text)
        if term.kind == "name" and not text[0].isupper():
            self.parameters.append(f"{self.shaped(lane)} %p{len(self.parameters)}")
            return self.parameters[-1].split()[-1]
        if term.kind == "name":
            numbers = (1, 2, 3, 4, 8, 255, -1, -8, width, width - 1, 1 << width - 1)
            text = str(self.source.choice(numbers if lane[0] == "i" else (0.5, -2.0, 3.0)))
        if lane[0] == "i":
            text = str((int(text) + (1 << width - 1)) % (1 << width) - (1 << width - 1))
        return f"splat ({lane} {text})" if self.is_vector else text

    def value(self, term: Any) -> str:
        if term.name not in self.named or not term.name:
            self.named[term.name] = self.operation(term) if term.kind == "list" else self.leaf(term)
        return self.named[term.name]

    def operation(self, term: Any) -> str:
        name, flags, result = term.text.removeprefix("bit_"), " ".join(term.flags), self.shaped(self.lane(term))
        values = [self.value(child) for child in term.children]
        typed = [f"{self.shaped(self.lane(child))} {value}" for child, value in zip(term.children, values)]
        if name == "undef":
            return "undef"
        if name in CASTS:
            return self.emit(f"{name} {flags} {typed[0]} to {result}")
        if name == "select":
            return self.emit(f"select {', '.join(typed)}")
        if name in INSTRUCTIONS or name.endswith("cmp"):
            predicate = term.qualifier or ("ult" if name.endswith("cmp") else "")
            return self.emit(f"{name} {flags} {predicate} {', '.join(typed[:1] + values[1:])}")
        if name.endswith("_overflow"):
            pair = f"{{{self.shaped(self.lane(term.children[0]))}, {result}}}"
            both = self.emit(f"call {pair} @llvm.{name[:4]}.with.overflow({', '.join(typed)})")
            return self.emit(f"extractvalue {pair} {both}, 1")
        if name.startswith("rot"):
            name, typed = "fsh" + name[-1], typed[:1] + typed
        typed += ["i1 false"] * (name in ("abs", "ctlz", "cttz"))
        name = name.replace("_", ".").replace("ftrunc", "trunc")
        return self.emit(f"call {flags} {result} @llvm.{name}({', '.join(typed)})")


def main() -> None:
    source = random.Random(sys.argv[1])
    every = [rule for path in sys.argv[2:] for rule in rules.read_rules(Path("lathe_generator"), Path(path))]
    for index, rule in enumerate(every * 2):
        if any(term.text in LEFT_OUT for term in rule.pattern.walk()):
            continue
        classes = rules.TypeClasses(rule.pattern)
        instance = Instance(source, classes, source.choice(list(classes.typings((1, 8, 16, 32, 64, 128)))).widths)
        value, result = instance.value(rule.pattern), instance.shaped(instance.lane(rule.pattern))
        print(f"; {rule.name}\ndefine {result} @f{index}({', '.join(instance.parameters)}) {{")
        print(*instance.lines, f"  ret {result} {value}\n}}", sep="\n")


if __name__ == "__main__":
    main()
