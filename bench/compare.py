#!/usr/bin/env python3
"""Time each kernel as plain C, auto-vectorised C, ISPC and Lockstep, and check every answer."""

import argparse
import hashlib
import json
import os
import platform
import re
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from functools import cache
from pathlib import Path
from statistics import geometric_mean

HERE = Path(__file__).resolve().parent
HEADERS = HERE.parent / "attrs"
PLAIN, AUTO, USUAL, BEST = "plain C", "auto-vec", "ISPC usual", "ISPC best"
LOCKSTEP = {"gcc": "Lockstep GCC", "clang": "Lockstep Clang"}
EXIT_WRONG = 3  # as in driver.c
BUILD_LIMIT_S, RUN_LIMIT_S = 300, 10

Command = list[str | Path]
Arguments = argparse.Namespace


@dataclass
class Build:
    column: str
    label: str
    command: Command  # compiles the kernel, given "-o FILE"
    linker: Command
    program: Path = Path()
    ns: float = float("inf")
    problem: str = ""  # "WRONG" or "FAILED"
    detail: str = ""


@dataclass
class Cell:
    """The fastest correct build of a column, or what went wrong."""

    ns: float = 0
    build: str = ""
    problem: str = ""


@dataclass
class Speedup:
    column: str
    against: str
    geomean: float
    worst: float
    worst_kernel: str
    kernels: int

    def __str__(self) -> str:
        return (
            f"{self.column} against {self.against}: geometric mean {self.geomean:.2f}x "
            f"over {self.kernels} kernels, worst {self.worst:.2f}x ({self.worst_kernel})"
        )


Table = dict[str, dict[str, Cell]]


def execute(*command: str | Path, limit: int = BUILD_LIMIT_S) -> subprocess.CompletedProcess[str]:
    try:
        return subprocess.run(command, capture_output=True, text=True, timeout=limit, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        reason = str(error) if isinstance(error, OSError) else f"no end after {limit} s"
        return subprocess.CompletedProcess(command, 1, "", reason)


@cache
def version(tool: str | Path) -> str:
    return execute(tool, "--version").stdout.partition("\n")[0]


def host_has(feature: str) -> bool:
    cpuinfo = Path("/proc/cpuinfo")
    return cpuinfo.exists() and feature in cpuinfo.read_text().split()


def host_isas() -> list[str]:
    if platform.machine() in ("aarch64", "arm64"):
        return ["neon"]
    return ["avx512", "avx2"] if host_has("avx512bw") else ["avx2"]


def march(isa: str) -> str:
    avx512 = "icelake-server" if host_has("avx512_vbmi2") else "skylake-avx512"
    return "-march=" + {"avx512": avx512, "avx2": "haswell", "neon": "armv8-a"}[isa]


def ispc_variants(ispc: str, isa: str) -> list[list[str]]:
    """The flags of every ISPC build worth trying, the usual one first."""
    usage = execute(ispc, "--help").stdout
    family = isa
    if isa == "avx512":
        family += "icl" if "avx512icl" in usage and host_has("avx512_vbmi2") else "skx"
    usual = {"avx512": "x16", "avx2": "i32x8", "neon": "i32x4"}[isa]
    found = set(re.findall(rf"\b{family}-(?:i\d+)?x(?:8|16|32|64)\b|\b{family}-{usual}", usage))
    targets = sorted(found, key=lambda target: (not target.endswith(usual), target))
    if not targets:
        sys.exit(f"compare: {ispc} does not run, or has no {family} target")
    gathers: list[list[str]] = [[]]
    if "disable-gathers" in usage and isa != "neon":
        gathers.append(["--opt=disable-gathers"])
    return [[f"--target={target}", *option] for target in targets for option in gathers]


def plan(kernel: Path, args: Arguments, variants: list[list[str]]) -> list[Build]:
    """Every build of one kernel, the reference first."""
    source, arch = ["-c", str(kernel / "kernel.c")], march(args.isa)
    plain = [arch, f"-I{HEADERS}", *source]
    builds = [Build(PLAIN, "gcc", [args.gcc, "-O2", "-fno-tree-vectorize", *plain], [args.gcc])]
    for name, cc in (("gcc", args.gcc), ("clang", args.clang)):
        flags = ["-O3", "-ffast-math"]
        flags += ["-mprefer-vector-width=512"] if args.isa == "avx512" else []
        flags += ["-fveclib=libmvec"] if name == "clang" and args.isa != "neon" else []
        builds.append(Build(AUTO, name, [cc, *flags, *plain], [args.gcc]))
        if args.lockstep:
            launcher = [args.lockstep, cc]
            builds.append(Build(LOCKSTEP[name], name, [*launcher, "-O2", arch, *source], launcher))
    for flags in variants:
        label = flags[0].split("-")[-1] + (" no-gather" if flags[1:] else "")
        command = [args.ispc, "-O2", "--pic", "--woff", *flags, kernel / "kernel.ispc"]
        builds.append(Build(USUAL if flags is variants[0] else BEST, label, command, [args.gcc]))
    return builds


def make(build: Build, kernel: Path, args: Arguments, scratch: Path) -> None:
    """Compile and link. Only peers are cached, under a hash of all that goes into them."""
    inputs = [*sorted(kernel.glob("[!.]*.*")), HERE / "driver.c", HERE / "bench.h"]
    inputs += sorted(HEADERS.rglob("*.h")) if build.column in (PLAIN, AUTO) else []
    key = repr(
        [
            build.command,
            version(build.command[0]),
            version(args.gcc),
            [p.read_bytes() for p in inputs],
        ]
    )
    name = hashlib.sha256(key.encode()).hexdigest()[:24]
    build.program = (scratch if build.column in LOCKSTEP.values() else args.cache) / name
    if build.program.exists():
        return
    work = Path(tempfile.mkdtemp(dir=scratch))
    support = [scratch / "driver.o", scratch / f"{kernel.name}.o"]
    steps: list[Command] = [
        [*build.command, "-o", work / "kernel.o"],
        [*build.linker, *support, work / "kernel.o", "-lm", "-o", work / "program"],
    ]
    for step in steps:
        result = execute(*step)
        if result.returncode:
            build.problem, build.detail = "FAILED", result.stderr.strip()
            return
    shutil.move(work / "program", build.program)


def compile_support(source: Path, target: Path, args: Arguments) -> None:
    result = execute(args.gcc, "-O2", "-ffp-contract=off", f"-I{HERE}", "-c", source, "-o", target)
    if result.returncode:
        sys.exit(f"compare: cannot build {source}:\n{result.stderr}")


def measure(kernel: Path, args: Arguments, variants: list[list[str]], scratch: Path) -> list[Build]:
    """Build one kernel every way, time the builds in interleaved rounds, and keep each minimum."""
    builds = plan(kernel, args, variants)
    compile_support(kernel / "data.c", scratch / f"{kernel.name}.o", args)
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        list(pool.map(lambda build: make(build, kernel, args, scratch), builds))
    # An ISPC option that changes no byte gets no extra chances at a lucky minimum.
    images = [build.problem or build.program.read_bytes() for build in builds]
    builds = [
        b
        for i, b in enumerate(builds)
        if b.column != BEST or b.problem or images[i] not in images[:i]
    ]
    for turn in range(args.rounds):
        for build in (build for build in builds if not build.problem):
            mode = "save" if turn == 0 and build.column == PLAIN else "check"
            result = execute(
                build.program, args.size, mode, scratch / f"{kernel.name}.answer", limit=RUN_LIMIT_S
            )
            if result.returncode:
                build.problem = "WRONG" if result.returncode == EXIT_WRONG else "FAILED"
                build.detail = result.stderr.strip() or f"exit status {result.returncode}"
            else:
                build.ns = min(build.ns, float(result.stdout))
    for build in (build for build in builds if build.problem):
        detail = (
            " ".join(build.detail.split())[:150] if build.column in (USUAL, BEST) else build.detail
        )
        print(
            f"{kernel.name}, {build.column} ({build.label}): {build.problem}: {detail}",
            file=sys.stderr,
        )
    return builds


def summarise(builds: list[Build], column: str) -> Cell:
    rivals = [b for b in builds if b.column == column or (column, b.column) == (BEST, USUAL)]
    correct = [b for b in rivals if not b.problem]
    if not correct:
        return Cell(problem=rivals[0].problem)
    winner = min(correct, key=lambda build: build.ns)
    return Cell(winner.ns, winner.label)


def speedup(table: Table, column: str, baseline: str) -> Speedup | None:
    """How much faster a column is than a baseline, over the kernels that both get right."""
    ratios = {
        name: row[baseline].ns / row[column].ns
        for name, row in table.items()
        if not row[column].problem and not row[baseline].problem
    }
    if not ratios:
        return None
    worst = min(ratios, key=lambda name: ratios[name])
    mean = geometric_mean(ratios.values())
    return Speedup(column, baseline, mean, ratios[worst], worst, len(ratios))


def format_cell(column: str, cell: Cell) -> str:
    if cell.problem:
        return cell.problem
    return f"{cell.ns / 1000:.2f}" + (f" ({cell.build})" if column in (AUTO, BEST) else "")


def print_row(name: str, cells: dict[str, str]) -> None:
    print(
        f"| {name:<14} |",
        *(f"{text:>{26 if c == BEST else 17}} |" for c, text in cells.items()),
        flush=True,
    )


def parse_arguments() -> Arguments:
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "lockstep-bench"
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter
    )
    option = parser.add_argument
    option(
        "--kernels",
        type=Path,
        default=HERE / "kernels",
        metavar="DIR",
        help="one folder for each kernel",
    )
    option("--only", metavar="NAMES", help="kernels to run, with commas between")
    option(
        "--isa", choices=host_isas(), default=host_isas()[0], help="instruction set of every build"
    )
    option("--size", choices=["small", "large"], default="large", help="input size")
    option(
        "--ispc", default=shutil.which("ispc"), metavar="PATH", help="without it, no ISPC columns"
    )
    option(
        "--lockstep", metavar="PATH", help="the lockstep command; without it, no Lockstep columns"
    )
    option("--gcc", default="gcc", metavar="PATH", help="GCC to use")
    option(
        "--clang", default=shutil.which("clang-22") or "clang", metavar="PATH", help="Clang to use"
    )
    option("--rounds", type=int, default=5, metavar="N", help="runs of each build")
    option("--cache", type=Path, default=folder, metavar="DIR", help="where built peers are kept")
    option("--json", type=Path, metavar="FILE", help="also write the results here")
    args = parser.parse_args()
    known = sorted(path.parent.name for path in args.kernels.glob("*/kernel.c"))
    args.only = args.only.split(",") if args.only else known
    if not known or not set(args.only) <= set(known):
        parser.error(f"the kernels in {args.kernels} are: {', '.join(known) or 'none'}")
    if args.rounds < 1:
        parser.error("--rounds must be at least 1")
    args.cache = args.cache.resolve()
    return args


def main() -> int:
    args = parse_arguments()
    args.cache.mkdir(parents=True, exist_ok=True)
    variants = ispc_variants(args.ispc, args.isa) if args.ispc else []
    peers = [USUAL, BEST] if args.ispc else []
    ours = list(LOCKSTEP.values()) if args.lockstep else []
    columns = [PLAIN, AUTO, *peers, *ours]
    tools = [version(tool) for tool in (args.gcc, args.clang, args.ispc) if tool]
    print(
        *tools,
        f"{args.isa} ({march(args.isa)}), {args.size} inputs, microseconds a call\n",
        sep="\n",
    )
    print_row("kernel", {column: column for column in columns})
    print_row("---", dict.fromkeys(columns, "---:"))
    table: Table = {}
    with tempfile.TemporaryDirectory(dir=args.cache) as scratch:
        compile_support(HERE / "driver.c", Path(scratch, "driver.o"), args)
        for name in args.only:
            builds = measure(args.kernels.resolve() / name, args, variants, Path(scratch))
            table[name] = {column: summarise(builds, column) for column in columns}
            print_row(
                name, {column: format_cell(column, cell) for column, cell in table[name].items()}
            )
    pairs = [(column, PLAIN) for column in columns[1:]] + [
        (column, peer) for column in ours for peer in peers
    ]
    summary = list(filter(None, (speedup(table, *pair) for pair in pairs)))
    print()
    for line in summary:
        print(line)
    if args.json:
        report = {
            "isa": args.isa,
            "size": args.size,
            "tools": tools,
            "kernels": table,
            "summary": summary,
        }
        args.json.write_text(json.dumps(report, indent=2, default=asdict) + "\n")
    return int(any(row[column].problem for row in table.values() for column in (PLAIN, *ours)))


if __name__ == "__main__":
    sys.exit(main())
