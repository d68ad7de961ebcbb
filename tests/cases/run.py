#!/usr/bin/env python3
"""Build and run the test programs, in every combination of the comma lists below.

FOLDER/NAME.c must print NAME.out. refuse/NAME.c must fail to compile, with an error at a line
marked "refused here". A program for a level that this processor lacks is built but not run.
"""

import argparse
import itertools
import os
import re
import shlex
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parents[1]))
from processor import runnable_levels

LIMIT_S = 300
CRASH = re.compile(r"internal (compiler )?error|PLEASE submit a bug|LLVM ERROR|Assertion .* failed")
NOT_PARSED = re.compile(r"error: .*(undeclared|implicit declaration|unknown type name)")

Result = subprocess.CompletedProcess[str]


@dataclass(frozen=True)
class Job:
    source: Path
    cc: str
    opt: str
    isa: str
    gang: str

    def __str__(self) -> str:
        return f"{name_of(self.source)} [{self.cc} -O{self.opt} isa={self.isa} gang={self.gang}]"


def name_of(source: Path) -> str:
    return f"{source.parent.name}/{source.stem}"


def call(command: list[str]) -> Result:
    try:
        return subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=LIMIT_S, check=False
        )
    except subprocess.TimeoutExpired:
        return subprocess.CompletedProcess(command, 124, "", f"error: no end in {LIMIT_S} s")


def first_error(text: str) -> str:
    lines = text.strip().splitlines() or ["no message"]
    return next((line for line in lines if "error" in line), lines[0])[-200:]


def judge_refusal(source: Path, built: Result) -> str | None:
    if built.returncode == 0:
        return "accepted"
    if NOT_PARSED.search(built.stderr):
        return "does not parse: " + first_error(built.stderr)
    lines = enumerate(source.read_text().splitlines(), 1)
    marked = {str(number) for number, line in lines if "refused here" in line}
    blamed = re.findall(rf"{re.escape(source.name)}:(\d+):\d+: error", built.stderr)
    if marked.intersection(blamed):
        return None
    return "no error at a marked line: " + first_error(built.stderr)


def judge_output(source: Path, ran: Result) -> str | None:
    if ran.returncode:
        return f"exit status {ran.returncode}: " + first_error(ran.stderr + ran.stdout)
    expected = source.with_suffix(".out").read_text()
    for got, want in itertools.zip_longest(ran.stdout.splitlines(), expected.splitlines()):
        if got != want:
            return f"printed {got!r}, not {want!r}"
    return None


def can_run(job: Job, args: argparse.Namespace) -> bool:
    return bool(args.emulator) or job.isa in {"auto", "host", *runnable_levels()}


def compiler(job: Job, args: argparse.Namespace) -> list[str]:
    if args.plain:
        return [job.cc, f"-I{args.lockstep.resolve().parents[1] / 'include'}"]
    options = {"isa": job.isa, "gang": job.gang}
    flags = [
        f"-fplugin-arg-lockstep-{k}={value}" for k, value in options.items() if value != "auto"
    ]
    return [str(args.lockstep), job.cc, *flags]


def judge(job: Job, args: argparse.Namespace) -> str | None:
    """Return what went wrong, or None."""
    with tempfile.TemporaryDirectory() as scratch:
        program = f"{scratch}/case"
        flags = [f"-O{job.opt}", "-ffp-contract=off", *shlex.split(args.cflags)]
        libraries = ["-lm"]
        if args.plain:
            libraries += shlex.split(call([str(args.lockstep), "libs", job.cc]).stdout)
        built = call([*compiler(job, args), *flags, str(job.source), "-o", program, *libraries])
        if CRASH.search(built.stderr):
            return "the compiler crashed: " + first_error(built.stderr)
        if job.source.parent.name == "refuse":
            return judge_refusal(job.source, built)
        if built.returncode:
            return "does not build: " + first_error(built.stderr)
        if not can_run(job, args):
            return None
        return judge_output(job.source, call([*shlex.split(args.emulator), program]))


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    option = parser.add_argument
    option("lockstep", type=Path, help="the lockstep command")
    option("--cases", type=Path, default=Path(__file__).parent, help="the folder of folders")
    option("--only", default="", help="a pattern searched for in FOLDER/NAME")
    option("--skip", action="append", default=[], help="the same, for cases to leave out")
    option("--cc", default="gcc,clang-22")
    option("--opt", default="2", help="such as 0,2,3")
    option("--isa", default="auto", help="such as sse2,avx2,avx512")
    option("--gang", default="auto", help="such as auto,4,64")
    option("--cflags", default="", help="further flags, as --cflags='-g -flto'")
    option("--emulator", default="", help="a command that runs the programs")
    option("--plain", action="store_true", help="build with the header, but without the plugin")
    return parser.parse_args()


def main() -> int:
    args = parse_arguments()
    sources = [
        source
        for source in sorted(args.cases.glob("*/*.c"))
        if re.search(args.only, name_of(source))
        and not any(re.search(pattern, name_of(source)) for pattern in args.skip)
    ]
    axes = (getattr(args, name).split(",") for name in ("cc", "opt", "isa", "gang"))
    jobs = [Job(*choice) for choice in itertools.product(sources, *axes)]
    failed = unrun = 0
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        for job, fault in zip(jobs, pool.map(lambda job: judge(job, args), jobs), strict=True):
            if fault:
                failed += 1
                print(f"FAIL {job}: {fault}", flush=True)
            elif not can_run(job, args) and job.source.parent.name != "refuse":
                unrun += 1
    print(f"{len(jobs) - failed - unrun} passed, {failed} failed, {unrun} built but not run")
    return 1 if failed or not jobs else 0


if __name__ == "__main__":
    sys.exit(main())
