"""Terms of SMT-LIB, as text."""

from dataclasses import dataclass, field


@dataclass
class Value:
    """One value of the IR. A float is its bits, and a vector is its lanes."""

    width: int
    bits: str
    poison: str = "false"
    number: str = ""  # The same as a float of the solver's, which has one NaN, where that is at hand.
    lanes: list["Value"] = field(default_factory=list)


def call(head: str, *arguments: str) -> str:
    return f"({head} {' '.join(arguments)})"


def constant(value: int, width: int) -> str:
    return f"(_ bv{value % (1 << width)} {width})"


def any_of(*terms: str) -> str:
    terms = tuple(term for term in terms if term != "false")
    return "false" if not terms else terms[0] if len(terms) == 1 else call("or", *terms)


def all_of(*terms: str) -> str:
    return "false" if "false" in terms else call("and", "true", *terms)


def bit(condition: str) -> str:
    return call("ite", condition, "#b1", "#b0")


def extract(bits: str, high: int, low: int) -> str:
    return call(f"(_ extract {high} {low})", bits)


def resize(bits: str, width: int, to: int, signed: bool = False) -> str:
    if to <= width:
        return extract(bits, to - 1, 0)
    return call(f"(_ {'sign' if signed else 'zero'}_extend {to - width})", bits)


def is_negative(bits: str, width: int) -> str:
    return call("bvslt", bits, constant(0, width))


def overflows(operation: str, a: str, b: str, width: int, signed: bool) -> str:
    wide = width * 2 if operation == "bvmul" else width + 1
    exact = call(operation, resize(a, width, wide, signed), resize(b, width, wide, signed))
    return call("distinct", exact, resize(call(operation, a, b), width, wide, signed))


def count_zeros(bits: str, width: int, leading: bool) -> str:
    count = constant(width, width)
    for zeros in reversed(range(width)):
        position = width - 1 - zeros if leading else zeros
        count = call("ite", call("=", extract(bits, position, position), "#b1"), constant(zeros, width), count)
    return count


class Formula:
    """The unknowns of one question, and names for the terms that it uses more than once."""

    def __init__(self) -> None:
        self.unknowns: list[tuple[str, int]] = []  # A width of 0 is a truth value.
        self.names: dict[str, str] = {}

    def unknown(self, name: str, width: int) -> str:
        self.unknowns.append((f"{name}.{len(self.unknowns)}", width))
        return self.unknowns[-1][0]

    def share(self, term: str) -> str:
        return self.names.setdefault(term, f"t{len(self.names)}") if term.startswith("(") else term

    def close(self, body: str) -> str:
        return "".join(f"(let (({name} {term})) " for term, name in self.names.items()) + body + ")" * len(self.names)
