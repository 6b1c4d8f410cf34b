"""The types of generated programs, with their spellings and random constants."""

import random
import struct
from dataclasses import dataclass

USUAL_WIDTHS = (8, 16, 32, 32, 64, 64)
ODD_WIDTHS = (1, 2, 3, 5, 7, 9, 13, 17, 24, 31, 33, 40, 48, 63, 65, 96, 127, 128, 128, 129, 200, 256)
LANE_WIDTHS = (1, 8, 8, 8, 16, 16, 32, 32, 32, 64, 64, 3, 7, 13, 24, 33)
LANE_COUNTS = (1, 2, 2, 3, 3, 4, 4, 5, 6, 7, 8, 8, 9, 12, 16, 17)
MOST_VECTOR_BITS = 400


@dataclass(frozen=True)
class Number:
    """An integer or a float, or a vector of them."""
    width: int
    is_float: bool = False
    lanes: int = 0  # None for a scalar.

    def __str__(self) -> str:
        scalar = f"i{self.width}" if not self.is_float else "float" if self.width == 32 else "double"
        return f"<{self.lanes} x {scalar}>" if self.lanes else scalar

    @property
    def suffix(self) -> str:
        """As in the names of intrinsics."""
        return f"{f'v{self.lanes}' if self.lanes else ''}{'f' if self.is_float else 'i'}{self.width}"

    @property
    def lane(self) -> "Number":
        return Number(self.width, self.is_float)

    @property
    def bits(self) -> int:
        return self.width * max(self.lanes, 1)

    def integers(self, width: int) -> "Number":
        """Of the same shape."""
        return Number(width, False, self.lanes)

    def splat(self, value: int | float) -> str:
        text = self.lane_constant(value)
        return f"splat ({self.lane} {text})" if self.lanes else text

    def lane_constant(self, value: int | float) -> str:
        if self.is_float:
            exact = struct.unpack("f", struct.pack("f", value))[0] if self.width == 32 else value
            return f"0x{struct.pack('>d', exact).hex().upper()}"
        half = 1 << self.width - 1
        return str((int(value) + half) % (2 * half) - half)

    def of_lanes(self, values: list[int] | list[float]) -> str:
        if not self.lanes:
            return self.lane_constant(values[0])
        return f"<{', '.join(f'{self.lane} {self.lane_constant(value)}' for value in values)}>"


@dataclass(frozen=True)
class Aggregate:
    members: tuple["Type", ...]
    brackets: str  # "[]", "{}", or "<{}>" for a packed struct.

    def __str__(self) -> str:
        if self.brackets == "[]":
            return f"[{len(self.members)} x {self.members[0]}]"
        return self.around([str(member) for member in self.members])

    def around(self, parts: list[str]) -> str:
        half = len(self.brackets) // 2
        return f"{self.brackets[:half]}{', '.join(parts)}{self.brackets[half:]}"

    @property
    def suffix(self) -> str:
        kind = {"[]": "a", "{}": "s", "<{}>": "p"}[self.brackets]
        return f"{kind}{len(self.members)}{''.join(member.suffix for member in self.members)}"


Type = Number | Aggregate
I1, I8, I32, I64 = Number(1), Number(8), Number(32), Number(64)


def random_number(rng: random.Random) -> Number:
    kind = rng.random()
    if kind < 0.25:
        return Number(rng.choice(USUAL_WIDTHS))
    if kind < 0.55:
        return Number(rng.choice(ODD_WIDTHS))
    if kind < 0.63:
        return Number(rng.choice((32, 64)), True)
    lane = Number(rng.choice((32, 64)), True) if kind < 0.7 else Number(rng.choice(LANE_WIDTHS))
    lanes = rng.choice([count for count in LANE_COUNTS if count * lane.width <= MOST_VECTOR_BITS])
    return Number(lane.width, lane.is_float, lanes)


def random_palette(rng: random.Random) -> list[Type]:
    """A program keeps to a few types, so that its values meet often."""
    palette: list[Type] = [random_number(rng) for _ in range(rng.randint(1, 4))]
    for _ in range(rng.choice((0, 0, 1, 2))):
        count = rng.randint(1, 3)
        brackets = rng.choice(("[]", "{}", "{}", "<{}>"))
        members = [rng.choice(palette)] * count if brackets == "[]" else rng.choices([*palette, I8, I64], k=count)
        palette.append(Aggregate(tuple(members), brackets))
    return palette


def awkward_integer(rng: random.Random, width: int) -> int:
    power = 1 << rng.randrange(width)
    top = 1 << width - 1
    return rng.choice((0, 1, -1, top, top - 1, power, power - 1, -power, power + 1, rng.randint(-20, 20),
                       rng.getrandbits(width), rng.getrandbits(width), rng.getrandbits(rng.randint(1, width))))


def random_constant(rng: random.Random, kind: Type) -> str:
    if isinstance(kind, Aggregate):
        if rng.random() < 0.1 and not has_floats(kind):
            return "zeroinitializer"
        return kind.around([f"{member} {random_constant(rng, member)}" for member in kind.members])
    count = max(kind.lanes, 1)
    if kind.is_float:
        return kind.of_lanes([rng.choice((1, -1)) * rng.choice((0.5, 1, 2, rng.uniform(0.01, 1e4)))
                              for _ in range(count)])
    if rng.random() < 0.5:
        return kind.splat(awkward_integer(rng, kind.width))
    return kind.of_lanes([awkward_integer(rng, kind.width) for _ in range(count)])


def has_floats(kind: Type) -> bool:
    return kind.is_float if isinstance(kind, Number) else any(map(has_floats, kind.members))
