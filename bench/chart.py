#!/usr/bin/env python3
"""Turn the JSON of compare.py into the table and the chart of docs/performance.md."""

import argparse
import json
from html import escape
from math import log2
from pathlib import Path
from statistics import geometric_mean

from compare import AUTO, BEST, LOCKSTEP, PLAIN, USUAL

Times = dict[str, dict[str, float]]

LEFT, TOP, ROW, OCTAVE, LOWEST, HIGHEST = 110, 34, 22, 110, -1, 4
COLOURS = {USUAL: "#9db7d9", BEST: "#1f4e8c"}


def read_times(path: Path) -> Times:
    kernels = json.loads(path.read_text())["kernels"]
    return {
        name: {column: cell["ns"] for column, cell in row.items()} for name, row in kernels.items()
    }


def speedup(row: dict[str, float], peer: str) -> float:
    """The slower compiler counts."""
    return row[peer] / max(row[column] for column in LOCKSTEP.values())


def print_table(large: Times, small: Times) -> None:
    ratios = [(large, peer) for peer in (PLAIN, AUTO, USUAL, BEST)] + [
        (small, USUAL),
        (small, BEST),
    ]
    print("| Kernel | GCC µs | Clang µs | Plain C | Auto-vec | Usual | Best |", end="")
    print(" Small: usual | Small: best |\n| --- |" + " --: |" * 8)
    for name, row in large.items():
        cells = [f"{row[column] / 1000:.0f}" for column in LOCKSTEP.values()]
        cells += [f"{speedup(times[name], peer):.2f}" for times, peer in ratios]
        print("|", " | ".join([name, *cells]), "|")
    means = [geometric_mean(speedup(row, peer) for row in times.values()) for times, peer in ratios]
    print("| **Geometric mean** | | |", " | ".join(f"**{mean:.2f}**" for mean in means), "|")


def position(ratio: float) -> float:
    return LEFT + OCTAVE * (min(max(log2(ratio), LOWEST), HIGHEST) - LOWEST)


def chart(times: Times) -> str:
    bottom, width = TOP + ROW * len(times), position(2**HIGHEST) + 20
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{bottom + 24}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
    ]
    for number, (peer, colour) in enumerate(COLOURS.items()):
        x = LEFT + 200 * number
        parts.append(f'<rect x="{x}" y="10" width="20" height="9" fill="{colour}"/>')
        parts.append(f'<text x="{x + 26}" y="19">Speed against {peer}</text>')
    for octave in range(LOWEST, HIGHEST + 1):
        at = f"{position(2**octave):.0f}"
        parts.append(f'<path d="M{at} {TOP}V{bottom}" stroke="{"#ddd" if octave else "#333"}"/>')
        parts.append(f'<text x="{at}" y="{bottom + 16}" text-anchor="middle">{2**octave}x</text>')
    for line, name in enumerate(sorted(times, key=lambda name: -speedup(times[name], BEST))):
        y = TOP + ROW * line
        parts.append(f'<text x="{LEFT - 8}" y="{y + 15}" text-anchor="end">{escape(name)}</text>')
        for number, (peer, colour) in enumerate(COLOURS.items()):
            start, end = position(1), position(speedup(times[name], peer))
            parts.append(
                f'<path d="M{start:.0f} {y + 7 + 8 * number}H{end:.1f}" stroke="{colour}" '
                'stroke-width="8"/>'
            )
    return "\n".join([*parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("large", type=Path, help="results for large inputs")
    parser.add_argument("small", type=Path, help="results for small inputs")
    parser.add_argument("chart", type=Path, help="the SVG file to write")
    args = parser.parse_args()
    large = read_times(args.large)
    print_table(large, read_times(args.small))
    args.chart.write_text(chart(large))


if __name__ == "__main__":
    main()
