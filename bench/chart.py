"""Draws compile time against run time as SVG: a line through each compiler's levels, on logarithmic axes."""

from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from math import log

WIDTH, HEIGHT = 720, 400
LEFT, RIGHT, TOP, BOTTOM = 70, 700, 20, 345
MARGIN = 1.5  # Each axis reaches this factor beyond its points.


@dataclass(frozen=True)
class Point:
    label: str
    compile_seconds: float
    run_seconds: float


@dataclass(frozen=True)
class Series:
    colour: str
    points: Sequence[Point]


class Axis:
    def __init__(self, values: Sequence[float], start: int, end: int) -> None:
        self.low, self.high, self.start, self.end = min(values) / MARGIN, max(values) * MARGIN, start, end

    def at(self, value: float) -> int:
        return round(self.start + (self.end - self.start) * log(value / self.low) / log(self.high / self.low))

    def ticks(self) -> list[int]:
        return [tick for power in range(7) for step in (1, 2, 5) if self.low <= (tick := step * 10**power) <= self.high]


def text(x: int, y: int, words: str, style: str = "") -> str:
    return f'<text x="{x}" y="{y}" {style}>{escape(words)}</text>'


def draw(all_series: Sequence[Series]) -> str:
    points = [point for series in all_series for point in series.points]
    fastest = min(point.run_seconds for point in points)
    across = Axis([point.compile_seconds * 1e3 for point in points], LEFT, RIGHT)
    up = Axis([point.run_seconds / fastest for point in points], BOTTOM, TOP)

    parts = [f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>']
    for tick in across.ticks():
        parts += [f'<path d="M{across.at(tick)} {TOP}V{BOTTOM}" stroke="#ddd"/>',
                  text(across.at(tick), BOTTOM + 18, str(tick))]
    for tick in up.ticks():
        parts += [f'<path d="M{LEFT} {up.at(tick)}H{RIGHT}" stroke="#ddd"/>',
                  text(LEFT - 8, up.at(tick) + 4, f"{tick}×", 'text-anchor="end"')]
    parts += [text((LEFT + RIGHT) // 2, HEIGHT - 12, "compile time, ms"),
              text(-(TOP + BOTTOM) // 2, 22, "run time, over the fastest", 'transform="rotate(-90)"')]

    for series in all_series:
        places = [(across.at(point.compile_seconds * 1e3), up.at(point.run_seconds / fastest))
                  for point in series.points]
        line = " ".join(f"{x},{y}" for x, y in places)
        parts.append(f'<polyline points="{line}" fill="none" stroke="{series.colour}" stroke-opacity="0.4"/>')
        for point, (x, y) in zip(series.points, places):
            is_low = y > (TOP + BOTTOM) // 2
            parts += [f'<circle cx="{x}" cy="{y}" r="5" fill="{series.colour}"/>',
                      text(x, y + 21 if is_low else y - 11, point.label, f'fill="{series.colour}"')]

    opening = (f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {WIDTH} {HEIGHT}" width="{WIDTH}" '
               'font-family="sans-serif" font-size="13" text-anchor="middle" fill="#333">')
    return "\n".join([opening, *parts, "</svg>\n"])
