#!/usr/bin/env python3
"""Measure how compile time and memory grow with the length of an SPMD function.

Each shape is compiled at two lengths. The exit status is 1 if time or memory grows by more than
one and a half times as much as the length does.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

ALLOWED_EXCESS = 1.5

# Each gives line k of a foreach's body, which has the locals a, b, c and d.
SHAPES: dict[str, Callable[[int], str]] = {
    "straight": lambda k: f"{'abcd'[k % 4]} += ({'bcda'[k % 4]} ^ {k}) * {k % 13 + 2} >> {k % 5};",
    "ifs": lambda k: f"if (a % 256 > {k % 251}) b += a ^ {k}; else a = a * 3 + b;",
    "loads": lambda k: f"if (a & {1 << k % 7}) a += in[i + {k}] ^ b; else b += {k};",
    "returns": lambda k: f"if ((a = a * 5 + b) % 4096 == {k % 4093}) return a + {k};",
    "loops": lambda k: (
        f"for (unsigned k = 0; k < (a & 3); k++) b = b * 3 + {k};"
        if k % 5 == 0
        else f"a += b ^ {k};"
    ),
    "stores": lambda k: f"out[{k} * n + i] = a += b ^ {k};",
    "gathers": lambda k: f"a += in[b % 64 + {k}]; out[a % 64 + {k}] = b ^= a;",
    "gotos": lambda k: (
        f"state{k}: if (a % 8 == 0) goto state{k - k % 50 + k * 15 % 50}; a = a * 5 + 1;"
        if k % 5 == 0
        else f"b += a ^ {k};"
    ),
    "cases": lambda k: (
        f"{'switch (a % 64) {' * (k % 50 == 0)} case {k % 50}: b += a * {k}; break;"
        f"{'} a ^= b;' * (k % 50 == 49)}"
    ),
}

TEMPLATE = """#include <lockstep.h>
static unsigned work(int n, int i, const unsigned *in, unsigned *out) {{
unsigned a = in[i], b = i, c = a >> 3, d = n;
{lines}
return a + b + c + d;
}}
__spmd void run(int n, const unsigned *in, unsigned *out, unsigned *result) {{
    foreach (i, 0, n) result[i] = work(n, i, in, out);
}}
"""


def measure(command: list[str], shape: str, length: int) -> tuple[float, float]:
    """Processor seconds and peak megabytes, of the compiler and what it starts."""
    with tempfile.TemporaryDirectory() as scratch:
        source = Path(scratch) / f"{shape}.c"
        source.write_text(TEMPLATE.format(lines="\n".join(map(SHAPES[shape], range(length)))))
        arguments = [*command, "-c", str(source), "-o", f"{scratch}/{shape}.o"]
        _, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, command[0], arguments), 0)
    if status:
        sys.exit(f"'{shape}' does not compile at {length} lines")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("lockstep", help="the lockstep command")
    option("--cc", default="gcc")
    option("--isa", default="avx2")
    option("--shapes", default=",".join(SHAPES))
    option("--lines", type=int, nargs=2, default=[500, 5000], help="multiples of 50")
    args = parser.parse_args()
    command = [args.lockstep, args.cc, "-O2", f"-fplugin-arg-lockstep-isa={args.isa}"]
    short, long = args.lines

    print(f"| Shape | {short} lines | {long} lines | Time | Memory |\n" + "| --- " * 5 + "|")
    worst = 0.0
    for shape in args.shapes.split(","):
        small, large = measure(command, shape, short), measure(command, shape, long)
        ratios = [b / a for a, b in zip(small, large, strict=True)]
        cells = [f"{seconds:.1f} s, {megabytes:.0f} MB" for seconds, megabytes in (small, large)]
        cells += [f"{ratio:.1f}x" for ratio in ratios]
        print(f"| {shape} | {' | '.join(cells)} |", flush=True)
        worst = max(worst, *ratios)
    return int(worst > ALLOWED_EXCESS * long / short)


if __name__ == "__main__":
    sys.exit(main())
