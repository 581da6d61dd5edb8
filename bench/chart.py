"""Prints docs/orders.svg, a chart of the table of lists in docs/benchmarks.md."""

import math
import pathlib
import re
from typing import NamedTuple

PAGE = pathlib.Path(__file__).resolve().parent.parent / "docs/benchmarks.md"
LEFT, RIGHT, TOP, BOTTOM = 56, 700, 44, 300
FEWEST, MOST = 0.56, 0.68
QUICKEST, SLOWEST = 0.1, 1000
COLORS = {"meshoptimizer": "#555555", "--cache gpu": "#c2600c", "--cache 16": "#1f66b3"}


class Order(NamedTuple):
    name: str
    effort: str
    acmr: float
    time: float


def read_orders() -> list[Order]:
    table = PAGE.read_text().split("## Lists")[1].split("\n## ")[0].replace("*", "")
    row = r"^\| `?([^`|]+?)(?:`, (\w+))? \| ([\d.]+) \|.*\| ([\d.]+) \|$"
    return [
        Order(name, effort, float(acmr), float(time))
        for name, effort, acmr, time in re.findall(row, table, re.MULTILINE)
    ]


def x_of(time: float) -> int:
    return round(LEFT + (RIGHT - LEFT) * math.log(time / QUICKEST, SLOWEST / QUICKEST))


def y_of(acmr: float) -> int:
    return round(BOTTOM - (BOTTOM - TOP) * (acmr - FEWEST) / (MOST - FEWEST))


def label(x: int, y: int, text: str, anchor: str, color: str = "#333333") -> str:
    return f'<text x="{x}" y="{y}" text-anchor="{anchor}" fill="{color}">{text}</text>'


def axes() -> list[str]:
    shapes = [
        label(16, 24, "Cache misses per triangle in a FIFO of 16; lower is better", "start"),
        label((LEFT + RIGHT) // 2, BOTTOM + 42, "time, over meshoptimizer's", "middle"),
    ]
    for acmr in (0.56, 0.6, 0.64, 0.68):
        shapes.append(f'<path d="M{LEFT} {y_of(acmr)}H{RIGHT}" stroke="#dddddd"/>')
        shapes.append(label(LEFT - 8, y_of(acmr) + 4, f"{acmr:.2f}", "end"))
    for time in (0.1, 1, 10, 100, 1000):
        shapes.append(f'<path d="M{x_of(time)} {TOP}V{BOTTOM}" stroke="#dddddd"/>')
        shapes.append(label(x_of(time), BOTTOM + 20, f"{time}", "middle"))
    return shapes


def series(orders: list[Order], color: str) -> list[str]:
    points = [(x_of(order.time), y_of(order.acmr)) for order in orders]
    way = "L".join(f"{x} {y}" for x, y in points)
    shapes = [f'<path d="M{way}" fill="none" stroke="{color}" stroke-width="2"/>']
    for order, (x, y) in zip(orders, points):
        is_named = order.effort in ("", "normal")
        text = f"{order.name} {order.effort}".strip() if is_named else order.effort
        shapes.append(f'<circle cx="{x}" cy="{y}" r="4" fill="{color}"/>')
        shapes.append(label(x + 8, y - 6, text, "start", color))
    return shapes


if __name__ == "__main__":
    print('<svg xmlns="http://www.w3.org/2000/svg" width="730" height="356" font-size="13"')
    print('font-family="sans-serif"><rect width="100%" height="100%" fill="white"/>')
    print(*axes(), sep="\n")
    for name, color in COLORS.items():
        print(*series([order for order in read_orders() if order.name == name], color), sep="\n")
    print("</svg>")
