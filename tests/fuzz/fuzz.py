#!/usr/bin/env python3
"""Generate random programs, and compare what they compute with and without the plugin.

A seed gives one program. A batch of them is built as one file, with a compiler, -O level, ISA and
gang size drawn from the comma lists below by its first seed.
"""

import argparse
import re
import sys
import tempfile
import time
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1]))
from builds import Axes, Builder, BuildError, described, source_of
from processor import runnable_levels
from programs import generate
from tangles import generate_tangle
from tree import Node, reduce

REFUSAL = re.compile("carries a value|must be independent|is a running sum|threads would use")


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("lockstep", type=Path, help="the lockstep command")
    option("--first", type=int, default=0, help="the first seed")
    option("--count", type=int, default=100, help="the number of programs")
    option("--batch", type=int, default=20, help="the number of programs in a file")
    option("--cc", default="gcc,clang-22", help="the first also makes the plain build")
    option("--opt", default="0,1,2,2,3,s")
    option("--isa", default=",".join(runnable_levels()), help="others are built but not run")
    option("--gang", default="auto,auto,auto,auto,auto,auto,1,2,4,4,8,8,16,32,64")
    option("--check", action="store_true", help="build with check=on, which must not stop")
    option("--emulator", default="", help="a command that runs what the plugin builds")
    option("--keep", type=Path, help="a folder for the faulty programs")
    option("--reduce", action="store_true", help="make each faulty program small first")
    option("--tangles", action="store_true", help="make loops that may be refused instead")
    option("--self-check", action="store_true", help="test the generator, with sanitizers")
    return parser.parse_args()


def runs_here(command: list[str]) -> bool:
    isas = [flag.split("=")[1] for flag in command if "-isa=" in flag]
    return all(isa in ("host", *runnable_levels()) for isa in isas)


def shrink(builder: Builder, command: list[str], seed: int, program: Node, fault: str) -> None:
    def is_still_faulty() -> bool:
        runs = not fault.startswith("does not build")
        try:
            return builder.faults(command, {seed: str(program)}, runs).get(seed) == fault
        except BuildError:
            return False

    reduce(program, is_still_faulty)


def run_batch(builder: Builder, command: list[str], seeds: range, args: argparse.Namespace) -> int:
    """Return the number of faulty programs."""
    trees = {seed: (generate_tangle if args.tangles else generate)(seed) for seed in seeds}
    programs = {seed: str(tree) for seed, tree in trees.items()}
    if args.self_check:
        faults = builder.undefined(command, programs)
    else:
        faults = builder.faults(command, programs, bool(args.emulator) or runs_here(command))
    if args.tangles:
        faults = {seed: fault for seed, fault in faults.items() if not REFUSAL.search(fault)}
    for seed, fault in faults.items():
        print(f"FAIL {seed} [{described(command)}]: {fault}", flush=True)
        if args.reduce:
            shrink(builder, command, seed, trees[seed], fault)
        if args.keep:
            args.keep.mkdir(parents=True, exist_ok=True)
            heading = f"// {described(command)}\n// {fault}\n"
            (args.keep / f"{seed}.c").write_text(heading + source_of({seed: str(trees[seed])}))
    return len(faults)


def main() -> int:
    args = parse_arguments()
    axes = Axes(*(text.split(",") for text in (args.cc, args.opt, args.isa, args.gang)))
    started, end, failed = time.monotonic(), args.first + args.count, 0
    with tempfile.TemporaryDirectory() as scratch:
        builder = Builder(args.lockstep, axes.compilers[0], Path(scratch), args.emulator)
        for first in range(args.first, end, args.batch):
            seeds = range(first, min(first + args.batch, end))
            command = axes.command(first) + ["-fplugin-arg-lockstep-check=on"] * args.check
            failed += run_batch(builder, command, seeds, args)
            if (seeds.stop - args.first) % 500 == 0 and seeds.stop < end:
                print(f"{seeds.stop - args.first} programs so far, {failed} failed", flush=True)
    seconds = time.monotonic() - started
    print(f"seeds {args.first} to {end - 1}: {failed} of {args.count} failed, in {seconds:.0f} s")
    return 1 if failed else 0


if __name__ == "__main__":
    sys.exit(main())
