#!/usr/bin/env python3
"""Measure what the plugin costs a large file that has no annotation.

The file is stb's image, image_write, truetype and vorbis libraries, unless one is named. The exit
status is 1 if an object differs, or if the plugin adds more than 2%.
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ALLOWED_RATIO = 1.02

STB = """#define STB_IMAGE_IMPLEMENTATION
#define STB_IMAGE_WRITE_IMPLEMENTATION
#define STB_TRUETYPE_IMPLEMENTATION
#include <stb/stb_image.h>
#include <stb/stb_image_write.h>
#include <stb/stb_truetype.h>
#include <stb/stb_vorbis.h>
"""


def seconds(command: list[str]) -> float:
    """Processor time, of the compiler and what it starts."""
    _, status, usage = os.wait4(os.spawnvp(os.P_NOWAIT, command[0], command), 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return usage.ru_utime + usage.ru_stime


def instructions(command: list[str]) -> float:
    """Thousands of millions of them. Unlike time, they are the same on a busy machine."""
    valgrind = ["valgrind", "--tool=cachegrind", "--cache-sim=no", "--trace-children=yes"]
    counted = [*valgrind, "--cachegrind-out-file=/dev/null", *command]
    log = subprocess.run(counted, stderr=subprocess.PIPE, text=True, check=True).stderr
    return sum(int(n.replace(",", "")) for n in re.findall(r"I +refs: +([\d,]+)", log)) / 1e9


def compare(args: argparse.Namespace, command: list[str], scratch: Path) -> bool:
    """Print the rest of a row, and say whether it is within bounds."""
    measure, rounds = (instructions, 1) if args.instructions else (seconds, args.rounds)
    plain, loaded = scratch / "plain.o", scratch / "loaded.o"
    commands = (
        [*command, "-o", str(plain)],
        [*command, f"-fplugin={args.plugin}", "-o", str(loaded)],
    )
    # The two take turns, so that both meet the same noise.
    costs = [[measure(each) for each in commands] for _ in range(rounds)]
    before, after = map(min, zip(*costs, strict=True))
    is_same = plain.read_bytes() == loaded.read_bytes()
    verdict = "same" if is_same else "different"
    print(f" {before:.3f} | {after:.3f} | {after / before - 1:+.1%} | {verdict} |", flush=True)
    return is_same and after <= ALLOWED_RATIO * before


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("plugin", type=os.path.abspath, help="the path of lockstep.so")
    option("--source", type=Path, help="a C file, such as SQLite's amalgamation")
    option("--cc", default="gcc,clang-22")
    option("--opt", default="0,2")
    option("--rounds", type=int, default=7, help="the least time of so many counts")
    option("--instructions", action="store_true", help="count them with valgrind, in place of time")
    args = parser.parse_args()

    unit = "10^9 instructions" if args.instructions else "Seconds"
    print(f"| Compiler | {unit} | With the plugin | Cost | Object |\n" + "| --- " * 5 + "|")
    passed = True
    with tempfile.TemporaryDirectory() as folder:
        stb = Path(folder) / "stb.c"
        stb.write_text(STB)
        for cc in args.cc.split(","):
            for level in args.opt.split(","):
                print(f"| `{cc} -O{level}` |", end="", flush=True)
                command = [cc, f"-O{level}", "-w", "-c", str(args.source or stb)]
                passed &= compare(args, command, Path(folder))
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
