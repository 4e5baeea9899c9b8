#!/usr/bin/env python3
"""Draw the speed-ups in the output of compare.py as an SVG chart.

    bench/chart.py < results.txt > docs/performance.svg
"""

import math
import re
import sys

PEERS = {"swipl": ("SWI-Prolog", "#d95f02"), "gplc": ("GNU Prolog", "#1b9e77"),
         "gecode": ("Gecode", "#7570b3")}
TICKS = [0.5, 1, 2, 5, 10, 20, 50, 100, 200, 500]
NAME_WIDTH = 16
LEFT, WIDTH, TOP, ROW = 150, 560, 64, 15

Row = tuple[str, dict[str, float]]


def parse(text: str) -> list[Row]:
    """Each row with its speed-up over each peer. A group's heading is a row with none."""
    rows: list[Row] = []
    ends: dict[int, str] = {}
    for line in text.splitlines():
        if "engine s" in line:
            columns = re.finditer(r"(\w+) s +MB +speed-up", line)
            ends = {column.end(): column[1] for column in columns}
            rows.append((line.split()[0], {}))
        elif ":" not in line:
            # A long name pushes its row's cells to the right.
            shift = max(0, len(line.split(" ")[0]) - NAME_WIDTH)
            cells = re.finditer(r"([\d.]+)x\b", line)
            found = {ends[cell.end() - shift]: float(cell[1]) for cell in cells}
            rows.extend([(line.split()[0], found)] if found else [])
    return rows


def position(ratio: float) -> float:
    bounded = min(max(ratio, TICKS[0]), TICKS[-1])
    return round(LEFT + WIDTH * math.log(bounded / TICKS[0]) / math.log(TICKS[-1] / TICKS[0]), 1)


def draw(rows: list[Row]) -> str:
    height = TOP + ROW * (len(rows) + 1)
    size = f'width="{LEFT + WIDTH + 30}" height="{height}" font-family="sans-serif" font-size="11"'
    parts = [f'<svg xmlns="http://www.w3.org/2000/svg" {size}>',
             '<rect width="100%" height="100%" fill="white"/>',
             '<text x="10" y="22" font-size="13">hornbill\'s speed, as a multiple of</text>']
    for n, (name, colour) in enumerate(PEERS.values()):
        parts.append(f'<circle cx="{250 + 110 * n}" cy="18" r="4" fill="{colour}"/>'
                     f'<text x="{260 + 110 * n}" y="22" font-size="13">{name}</text>')
    for tick in TICKS:
        x, shade = position(tick), "#444" if tick == 1 else "#ddd"
        parts.append(f'<path d="M{x} {TOP - 10}V{height - 8}" stroke="{shade}"/>'
                     f'<text x="{x}" y="{TOP - 16}" text-anchor="middle">{tick}x</text>')
    for n, (name, ratios) in enumerate(rows):
        y = TOP + ROW * n
        style = 'x="24"' if ratios else 'x="10" font-weight="bold"'
        parts.append(f'<text {style} y="{y + 4}">{name}</text>')
        parts.extend(f'<circle cx="{position(ratio)}" cy="{y}" r="4" fill="{PEERS[peer][1]}"/>'
                     for peer, ratio in ratios.items())
    return "\n".join([*parts, "</svg>"])


if __name__ == "__main__":
    print(draw(parse(sys.stdin.read())))
