"""The `expressions` in rules. src/opt/combine/rule_expressions.h and rewriting.h give each the same meaning.

They are written in the part of C++ that Python's parser reads the same way, once `&&`, `||` and `!` are renamed.
"""

import ast
import re
from collections.abc import Callable

from rules import BadRule
from smt import Value, all_of, any_of, call, constant, count_zeros, is_negative, overflows, resize

ARITHMETIC: dict[type, str] = {ast.Add: "bvadd", ast.Sub: "bvsub", ast.Mult: "bvmul", ast.Div: "bvudiv",
                               ast.BitAnd: "bvand", ast.BitOr: "bvor", ast.BitXor: "bvxor",
                               ast.LShift: "bvshl", ast.RShift: "bvlshr"}
COMPARISONS: dict[type, str] = {ast.Eq: "=", ast.NotEq: "distinct", ast.Lt: "bvult", ast.LtE: "bvule",
                                ast.Gt: "bvugt", ast.GtE: "bvuge"}
# These may come out either way, so no proof can rest on them.
HINTS = ("one_use", "is_plain", "is_load", "is_pointer", "is_address_wide", "may_narrow", "is_cheap_mask")


class DoesNotApply(Exception):
    """The generated code would not apply the rule at these types."""


def as_bits(number: Value | int, width: int) -> str:
    if isinstance(number, int):
        return constant(number, width)
    if number.width != width:
        raise BadRule(f"a constant of {number.width} bits stands where {width} are needed")
    return number.bits


class Evaluator:
    def __init__(self, look_up: Callable[[str], Value]) -> None:
        self.look_up = look_up

    @staticmethod
    def parse(code: str) -> ast.expr:
        code = re.sub(r"!(?!=)", " not ", code).replace("&&", " and ").replace("||", " or ")
        return ast.parse(code.strip(), mode="eval").body

    def subject(self, node: ast.expr) -> Value:
        value = self.number(node)
        if isinstance(value, int):
            raise BadRule(f"'{ast.unparse(node)}' has no width")
        return value

    def pair(self, left: ast.expr, right: ast.expr) -> tuple[str, str, int]:
        a, b = self.number(left), self.number(right)
        width = next((side.width for side in (a, b) if isinstance(side, Value)), 32)
        return as_bits(a, width), as_bits(b, width), width

    def number(self, node: ast.expr) -> Value | int:
        match node:
            case ast.Constant(value=int(number)):
                return number
            case ast.Name(id=name):
                value = self.look_up(name)
                if value.width > 64:
                    raise DoesNotApply
                return value
            case ast.UnaryOp(op=ast.USub() | ast.Invert()):
                value = self.subject(node.operand)
                return Value(value.width, call("bvneg" if isinstance(node.op, ast.USub) else "bvnot", value.bits))
            case ast.BinOp() if type(node.op) in ARITHMETIC:
                left, right = self.number(node.left), self.number(node.right)
                if isinstance(left, int) and isinstance(right, int) and isinstance(node.op, (ast.Add, ast.Sub)):
                    return (left + right if isinstance(node.op, ast.Add) else left - right) % (1 << 32)
                a, b, width = self.pair(node.left, node.right)
                return Value(width, call(ARITHMETIC[type(node.op)], a, b))
            case ast.Call(func=ast.Name(id=name), args=arguments):
                return self.function(name, arguments)
        raise BadRule(f"the prover cannot read '{ast.unparse(node)}'")

    def function(self, name: str, arguments: list[ast.expr]) -> Value | int:
        last = self.subject(arguments[-1])
        width = last.width
        match name:
            case "width":
                return width
            case "ones" | "sign_bit":
                return Value(width, constant(-1 if name == "ones" else 1 << width - 1, width))
            case "zext" | "sext":
                a = self.number(arguments[0])
                if isinstance(a, int):
                    return Value(width, constant(a, width))
                return Value(width, resize(a.bits, a.width, width, signed=name == "sext"))
            case "ctz":
                return Value(width, count_zeros(last.bits, width, leading=False))
            case "fill_down":
                shifts = (call("bvlshr", last.bits, constant(count, width)) for count in range(1, width))
                return Value(width, call("bvor", constant(0, width), last.bits, *shifts))
        raise BadRule(f"the prover does not know the function '{name}'")

    def guard(self, node: ast.expr, wanted: bool) -> str:
        """All that is certain once the expression has come out as `wanted`."""
        match node:
            case ast.UnaryOp(op=ast.Not()):
                return self.guard(node.operand, not wanted)
            case ast.BoolOp():
                join = all_of if isinstance(node.op, ast.And) == wanted else any_of
                return join(*(self.guard(part, wanted) for part in node.values))
            case ast.Call(func=ast.Name(id=name), args=arguments):
                operands = [self.number(argument) for argument in arguments]
                if name in HINTS:
                    return "true"
                if fact := self.fact(name, self.subject(arguments[0]), operands[-1]):
                    return fact if wanted else "true"
                holds = self.predicate(name, *self.pair(arguments[0], arguments[-1]))
            case ast.Compare(ops=[operator], comparators=[right]):
                a, b, _ = self.pair(node.left, right)
                holds = call(COMPARISONS[type(operator)], a, b)
            case _:
                raise BadRule(f"'{ast.unparse(node)}' is not a condition")
        return holds if wanted else call("not", holds)

    @staticmethod
    def predicate(name: str, a: str, b: str, width: int) -> str:
        zero = constant(0, width)
        match name:
            case "negative":
                return is_negative(a, width)
            case "ult" | "slt":
                return call("bv" + name, a, b)
            case "is_power_of_two":
                rest = call("bvand", a, call("bvsub", a, constant(1, width)))
                return all_of(call("distinct", a, zero), call("=", rest, zero))
            case "sadd_overflows" | "ssub_overflows":
                return overflows("bv" + name[1:4], a, b, width, signed=True)
        raise BadRule(f"the prover does not know the function '{name}'")

    @staticmethod
    def fact(name: str, x: Value, other: Value | int) -> str:
        """What an analysis has found if it says yes, or nothing if `name` is not such a question."""
        width, zero = x.width, constant(0, x.width)
        match name:
            case "defined":
                return call("not", x.poison)
            case "clear" | "disjoint":
                holds = call("=", call("bvand", x.bits, as_bits(other, width)), zero)
            case "set":
                holds = call("=", call("bvand", call("bvnot", x.bits), as_bits(other, width)), zero)
            case "non_negative":
                holds = call("bvsge", x.bits, zero)
            case "non_zero":
                holds = call("distinct", x.bits, zero)
            case "below":
                holds = call("bvult", x.bits, as_bits(other, width))
            case "has_sign_bits":
                if isinstance(other, int) and other > width:
                    return "false"
                count, whole = as_bits(other, width), constant(width, width)
                top = call("bvashr", x.bits, call("bvsub", whole, count))
                holds = all_of(call("bvule", count, whole), call("=", top, call("bvashr", x.bits, whole)))
            case _:
                return ""
        return any_of(x.poison, other.poison if isinstance(other, Value) else "false", holds)
