#!/usr/bin/env python3
"""Compares each kernel with nvcc's twin, with no GPU: registers, stack and spills as ptxas reports
them, and the widths of loads in the PTX. Fails if an entry has a stack frame or a spill that nvcc
avoids. Needs nvcc and ptxas on the path."""

import argparse
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
REPORT = re.compile(
    r"Compiling entry function '(\w+)'.*?(\d+) bytes stack frame, (\d+) bytes spill stores"
    r".*?Used (\d+) registers",
    re.S,
)
LOAD = re.compile(r"\bld\.global(?:\.nc)?(?:\.v(\d))?\.[a-z](\d+)")


@dataclass
class Entry:
    registers: int
    stack: int
    spills: int
    load_widths: list[int]

    def cells(self) -> list[str]:
        widths = ", ".join(map(str, self.load_widths)) or "none"
        return [str(self.registers), str(self.stack), str(self.spills), widths]


def run(*command: str | Path) -> str:
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    if result.returncode:
        sys.exit(f"{command[0]} failed:\n{result.stderr}")
    return result.stderr


def read_entries(ptx: Path, architecture: str, name_pattern: str) -> dict[str, Entry]:
    """The groups of `name_pattern` pick the key out of an entry's symbol."""
    bodies = dict(re.findall(r"\.entry (\w+)(.*?)^}", ptx.read_text(), re.S | re.M))
    report = run("ptxas", "-v", f"-arch={architecture}", ptx, "-o", ptx.with_suffix(".cubin"))
    found = {symbol: numbers for symbol, *numbers in REPORT.findall(report)}
    entries = {}
    for symbol, body in bodies.items():
        stack, spills, registers = map(int, found[symbol])
        widths = {int(count or 1) * int(bits) // 8 for count, bits in LOAD.findall(body)}
        key = re.sub(name_pattern, lambda name: "".join(name.groups("")), symbol)
        entries[key] = Entry(registers, stack, spills, sorted(widths))
    return entries


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("lockstep", help="the lockstep command")
    parser.add_argument("--cc", default="gcc")
    parser.add_argument("--arch", default="sm_90", help="the GPU that ptxas compiles for")
    options = parser.parse_args()

    with tempfile.TemporaryDirectory() as scratch:
        twins, own = Path(scratch, "with_cuda.ptx"), Path(scratch, "with_lockstep.ptx")
        source = HERE / "with_cuda.cu"
        run("nvcc", "-O3", "-arch=compute_75", "-DON_GPU", "-ptx", source, "-o", twins)
        flags = [f"-fplugin-arg-lockstep-{option}" for option in ("isa=host", f"dump={scratch}")]
        flags += ["-O2", "-DON_GPU", "-c", "-o", f"{scratch}/unused.o"]
        run(options.lockstep, options.cc, *flags, HERE / "with_lockstep.c")
        theirs = read_entries(twins, options.arch, r"^_Z\d+([a-z_]+)iP.*")
        ours = read_entries(own, options.arch, r"^(\w+)_kernel\d+(_bundled\d?)?")

    print("| Kernel | Registers | Stack bytes | Spilled bytes | Bytes in a load |")
    print("| --- | --- | --- | --- | --- |")
    worse = []
    for name, twin in theirs.items():
        entries = [ours[key] for key in ours if re.fullmatch(rf"{name}(_bundled\d?)?", key)]
        columns = zip(*(entry.cells() for entry in [twin, *entries]), strict=True)
        print(f"| {name} | " + " | ".join(" / ".join(column) for column in columns) + " |")
        if any(entry.stack > twin.stack or entry.spills > twin.spills for entry in entries):
            worse.append(name)
    if worse:
        sys.exit(f"more stack or spills than nvcc: {', '.join(worse)}")


if __name__ == "__main__":
    main()
