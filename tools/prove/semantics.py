"""What each operation means, after LLVM's language reference: its bits, when it is poison, and when it may not run."""

import struct
from collections.abc import Callable

from rules import FLOAT_OPERATIONS, FROM_INTEGER, LANE_OPERATIONS, BadRule
from smt import (Formula, Value, all_of, any_of, bit, call, constant, count_zeros, extract, is_negative, overflows,
                 resize)

PLAIN = {"add": "bvadd", "ptr_add": "bvadd", "sub": "bvsub", "mul": "bvmul", "bit_and": "bvand", "bit_or": "bvor",
         "bit_xor": "bvxor", "shl": "bvshl", "lshr": "bvlshr", "ashr": "bvashr",
         "udiv": "bvudiv", "sdiv": "bvsdiv", "urem": "bvurem", "srem": "bvsrem"}
EXTREMES = {"smin": "bvslt", "smax": "bvsgt", "umin": "bvult", "umax": "bvugt"}
FLOAT_ARITHMETIC = {"fadd": "fp.add", "fsub": "fp.sub", "fmul": "fp.mul", "fdiv": "fp.div", "sqrt": "fp.sqrt"}
TO_INTEGER = {"floor": "RTN", "ceil": "RTP", "ftrunc": "RTZ", "round": "RNA",
              "rint": "RNE", "nearbyint": "RNE", "roundeven": "RNE"}
FLOAT_RELATIONS = {"eq": ["fp.eq"], "gt": ["fp.gt"], "ge": ["fp.geq"], "lt": ["fp.lt"], "le": ["fp.leq"],
                   "ne": ["fp.lt", "fp.gt"], "rd": ["fp.leq", "fp.gt"], "no": list[str]()}
SIGN_OPERATIONS = ("fneg", "fabs", "copysign")
PRECISION = {16: 11, 32: 24, 64: 53}

Flags = dict[str, str]  # Whether each flag is set, as a term.


def possible_flags(operation: str) -> tuple[str, ...]:
    if operation in FLOAT_OPERATIONS:
        return ("nnan", "ninf", "nsz")
    if operation in ("add", "sub", "mul", "shl", "trunc"):
        return ("nuw", "nsw")
    if operation in ("udiv", "sdiv", "lshr", "ashr"):
        return ("exact",)
    return {"bit_or": ("disjoint",), "zext": ("nneg",), "uitofp": ("nneg",), "ptr_add": ("inbounds",),
            "ctlz": ("nonzero",), "cttz": ("nonzero",)}.get(operation, ())


def literal(text: str, width: int) -> Value:
    if "." not in text:
        return Value(width, constant(int(text, 0), width))
    if width not in (32, 64):
        raise BadRule(f"{text} needs the type f32 or f64")
    return Value(width, constant(int.from_bytes(struct.pack(">f" if width == 32 else ">d", float(text))), width))


def float_sort(width: int) -> str:
    return f"{width - PRECISION[width]} {PRECISION[width]}"


def as_number(value: Value) -> str:
    return value.number or call(f"(_ to_fp {float_sort(value.width)})", value.bits)


class Machine:
    """Runs operations. `choose` gives bits that an operation leaves open, as the sign of a NaN."""

    def __init__(self, formula: Formula, bounds: Callable[[int], tuple[str, str]],
                 choose: Callable[[str, int], str]) -> None:
        self.formula = formula
        self.bounds = bounds  # Of the object that `inbounds` is about.
        self.choose = choose
        self.traps: list[str] = []

    def run(self, operation: str, predicate: str, flags: Flags, width: int, operands: list[Value]) -> Value:
        if not set(flags) <= set(possible_flags(operation)):
            raise BadRule(f"{operation} cannot have the flags {', '.join(flags)}")
        if operation in LANE_OPERATIONS:
            return self.move_lane(operands)
        value = self.run_scalar(operation, predicate, flags, width, operands)
        share = self.formula.share
        return Value(width, share(value.bits), share(value.poison), share(value.number))

    def run_scalar(self, operation: str, predicate: str, flags: Flags, width: int, operands: list[Value]) -> Value:
        if operation == "undef":
            return Value(width, self.choose("value", width))
        first = operands[0]
        if operation == "freeze":
            return Value(width, call("ite", first.poison, self.choose("value", width), first.bits))
        if operation == "select":
            holds = call("=", first.bits, "#b1")
            poison = any_of(first.poison, call("ite", holds, operands[1].poison, operands[2].poison))
            return Value(width, call("ite", holds, operands[1].bits, operands[2].bits), poison)
        if operation in FLOAT_OPERATIONS or operation in FROM_INTEGER:
            value = self.run_float(operation, predicate, flags, width, operands)
        else:
            value = Value(width, self.formula.share(self.integer_bits(operation, predicate, width, operands)))
        broken = [all_of(is_set, self.breaks(flag, operation, value, operands)) for flag, is_set in flags.items()]
        if operation in ("shl", "lshr", "ashr"):
            broken.append(call("bvuge", operands[1].bits, constant(width, width)))
        if operation in ("udiv", "urem", "sdiv", "srem"):
            self.divide(operation[0] == "s", first, operands[1])
        value.poison = any_of(*(operand.poison for operand in operands), *broken)
        return value

    def divide(self, signed: bool, a: Value, b: Value) -> None:
        self.traps += [b.poison, call("=", b.bits, constant(0, b.width))]
        if signed:
            is_least = any_of(a.poison, call("=", a.bits, constant(1 << a.width - 1, a.width)))
            self.traps.append(all_of(is_least, call("=", b.bits, constant(-1, b.width))))

    def integer_bits(self, operation: str, predicate: str, width: int, operands: list[Value]) -> str:
        a, b, size = operands[0].bits, operands[-1].bits, operands[0].width
        signed = operation[0] == "s"
        if operation in PLAIN:
            return call(PLAIN[operation], a, b)
        if operation in EXTREMES:
            return call("ite", call(EXTREMES[operation], a, b), a, b)
        if operation.endswith("_overflow"):
            return bit(overflows(PLAIN[operation[1:4]], a, b, size, signed))
        match operation:
            case "icmp":
                return bit(call({"eq": "=", "ne": "distinct"}.get(predicate, "bv" + predicate), a, b))
            case "trunc" | "zext" | "sext" | "bitcast":
                return resize(a, size, width, signed)
            case "rotl" | "rotr" | "fshl" | "fshr":
                pair = call("concat", a, operands[-2].bits)
                amount = resize(call("bvurem", b, constant(width, width)), width, 2 * width)
                if operation.endswith("l"):
                    return extract(call("bvshl", pair, amount), 2 * width - 1, width)
                return extract(call("bvlshr", pair, amount), width - 1, 0)
            case "umul_high" | "smul_high":
                product = call("bvmul", resize(a, width, 2 * width, signed), resize(b, width, 2 * width, signed))
                return extract(product, 2 * width - 1, width)
            case "uadd_sat" | "usub_sat" | "sadd_sat" | "ssub_sat":
                plain = PLAIN[operation[1:4]]
                bound = constant(-1 if plain == "bvadd" else 0, width)
                if signed:
                    least = 1 << width - 1
                    bound = call("ite", is_negative(a, width), constant(least, width), constant(least - 1, width))
                return call("ite", overflows(plain, a, b, width, signed), bound, call(plain, a, b))
            case "abs":
                return call("ite", is_negative(a, width), call("bvneg", a), a)
            case "ctpop":
                return call("bvadd", constant(0, width), *(resize(extract(a, i, i), 1, width) for i in range(width)))
            case "ctlz" | "cttz":
                return count_zeros(a, width, operation == "ctlz")
            case "bswap" | "bitreverse":
                step = 8 if operation == "bswap" else 1
                parts = [extract(a, i + step - 1, i) for i in range(0, width, step)]
                return call("concat", *parts) if width > step else a
        raise BadRule(f"the prover does not know the operation '{operation}'")

    def breaks(self, flag: str, operation: str, result: Value, operands: list[Value]) -> str:
        """Whether the promise that a flag makes is broken."""
        a, b, width = operands[0].bits, operands[-1].bits, operands[0].width
        zero = constant(0, width)
        signed = flag == "nsw"
        floats = operands if operation == "fcmp" else [result, *operands]
        match flag, operation:
            case "nuw" | "nsw", "trunc":
                return call("distinct", a, resize(result.bits, result.width, width, signed))
            case "nuw" | "nsw", "shl":
                return call("distinct", a, call("bvashr" if signed else "bvlshr", result.bits, b))
            case "nuw" | "nsw", _:
                return overflows(PLAIN[operation], a, b, width, signed)
            case "exact", "lshr" | "ashr":
                return call("distinct", a, call("bvshl", result.bits, b))
            case "exact", _:
                return call("distinct", call(f"bv{operation[0]}rem", a, b), zero)
            case "disjoint", _:
                return call("distinct", call("bvand", a, b), zero)
            case "nneg", _:
                return is_negative(a, width)
            case "nonzero", _:
                return call("=", a, zero)
            case "inbounds", _:
                low, high = self.bounds(width)
                outside = [call("bvult", *pair) for end in (a, result.bits) for pair in ((end, low), (high, end))]
                wraps = call("xor", is_negative(b, width), call("bvult", result.bits, a))
                return all_of(call("distinct", b, zero), any_of(wraps, *outside))
            case "nnan" | "ninf", _:
                return any_of(*(call("fp.isNaN" if flag == "nnan" else "fp.isInfinite", as_number(x)) for x in floats))
        return "false"

    def run_float(self, operation: str, predicate: str, flags: Flags, width: int, operands: list[Value]) -> Value:
        if operation == "fcmp":
            a, b = map(as_number, operands)
            unordered = [call("fp.isNaN", a), call("fp.isNaN", b)] if predicate[0] == "u" else []
            return Value(1, bit(any_of(*unordered, *(call(test, a, b) for test in FLOAT_RELATIONS[predicate[1:]]))))
        sign = constant(1 << width - 1, width)
        if operation in SIGN_OPERATIONS:
            value = self.change_sign(operation, operands[0], operands[-1], sign)
        else:
            number = self.formula.share(self.calculate(operation, width, operands))
            quiet = constant((1 << width - 1) - (1 << PRECISION[width] - 2), width)
            nan = call("bvor", quiet, self.choose("nan", width))
            bits = call("ite", call("fp.isNaN", number), nan, call("fp.to_ieee_bv", number))
            value = Value(width, bits, number=number)
        if "nsz" not in flags:
            return value
        is_zero = call("fp.isZero", as_number(value))
        flips = all_of(flags["nsz"], is_zero, is_negative(self.choose("zero", width), width))
        return Value(width, call("ite", flips, call("bvxor", value.bits, sign), value.bits),
                     number=call("ite", flips, call("fp.neg", as_number(value)), as_number(value)))

    def change_sign(self, operation: str, a: Value, b: Value, sign: str) -> Value:
        if operation == "fneg":
            return Value(a.width, call("bvxor", a.bits, sign), number=call("fp.neg", as_number(a)))
        magnitude = call("bvand", a.bits, call("bvnot", sign))
        number = call("fp.abs", as_number(a))
        if operation == "fabs":
            return Value(a.width, magnitude, number=number)
        return Value(a.width, call("bvor", magnitude, call("bvand", b.bits, sign)),
                     number=call("ite", is_negative(b.bits, b.width), call("fp.neg", number), number))

    def calculate(self, operation: str, width: int, operands: list[Value]) -> str:
        if operation in FROM_INTEGER:
            conversion = "to_fp" if operation == "sitofp" else "to_fp_unsigned"
            return call(f"(_ {conversion} {float_sort(width)})", "RNE", operands[0].bits)
        numbers = [as_number(operand) for operand in operands]
        if operation in TO_INTEGER:
            return call("fp.roundToIntegral", TO_INTEGER[operation], *numbers)
        return call(FLOAT_ARITHMETIC.get(operation, f"(_ to_fp {float_sort(width)})"), "RNE", *numbers)

    def move_lane(self, operands: list[Value]) -> Value:
        """extract_lane or insert_lane."""
        lanes, index = operands[0].lanes, operands[-1]
        width = operands[0].width
        invalid = any_of(index.poison, call("bvuge", index.bits, constant(len(lanes), index.width)))

        def pick(place: int, there: Value, elsewhere: Value) -> Value:
            is_there = call("=", index.bits, constant(place, index.width))
            poison = any_of(invalid, call("ite", is_there, there.poison, elsewhere.poison))
            return Value(width, call("ite", is_there, there.bits, elsewhere.bits), poison)

        if len(operands) == 3:
            return Value(width, "", lanes=[pick(place, operands[1], lane) for place, lane in enumerate(lanes)])
        value = lanes[0]
        for place, lane in enumerate(lanes):
            value = pick(place, lane, value)
        return value
