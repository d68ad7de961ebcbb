"""Builds programs with and without the plugin, and tells how the two differ."""

import random
import re
import shlex
import subprocess
from dataclasses import dataclass
from pathlib import Path

HERE = Path(__file__).resolve().parent
LIMIT_S = 600
COMMON_FLAGS = ["-w", "-ffp-contract=off", f"-I{HERE}"]
OPTIONAL_FLAGS = ["-g", "-fPIC", "-fwrapv", "-fno-strict-aliasing", "-fno-math-errno"]
SANITIZERS = ["-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]

Programs = dict[int, str]


@dataclass(frozen=True)
class Axes:
    compilers: list[str]
    levels: list[str]
    isas: list[str]
    gangs: list[str]

    def command(self, seed: int) -> list[str]:
        """The compiler and flags for the batch that starts with this seed."""
        choose = random.Random(f"flags {seed}")
        options = {"isa": choose.choice(self.isas), "gang": choose.choice(self.gangs)}
        return [
            choose.choice(self.compilers),
            f"-O{choose.choice(self.levels)}",
            *(f"-fplugin-arg-lockstep-{key}={it}" for key, it in options.items() if it != "auto"),
            *(flag for flag in OPTIONAL_FLAGS if choose.random() < 0.15),
        ]


class BuildError(Exception):
    """Its text is the telling line of the compiler's output, without the place and the names."""

    def __init__(self, output: str) -> None:
        lines = output.strip().splitlines() or ["no message"]
        telling = re.compile(r"Assertion|ERROR|runtime error|error:|undefined reference")
        line = next(filter(telling.search, lines), lines[0])
        super().__init__(re.sub(r"^.*?error: |\d+", "", line)[:200])
        blamed = re.search(r"program_(\d+)\.c:", line)
        self.seed = int(blamed[1]) if blamed else None


def source_of(programs: Programs) -> str:
    texts = (f'#line 5 "program_{seed}.c"\n{text}' for seed, text in programs.items())
    return '#include "harness.h"\n' + "".join(texts)


def call(command: list[str]) -> str:
    try:
        done = subprocess.run(
            command, capture_output=True, text=True, errors="replace", timeout=LIMIT_S, check=False
        )
    except subprocess.TimeoutExpired:
        raise BuildError(f"{command[0]} did not end") from None
    if done.returncode:
        raise BuildError(done.stderr)
    return done.stdout


class Builder:
    def __init__(self, lockstep: Path, plain_compiler: str, scratch: Path, emulator: str) -> None:
        self.lockstep, self.scratch, self.emulator = str(lockstep), scratch, shlex.split(emulator)
        self.plain = [plain_compiler, "-O0", f"-I{lockstep.resolve().parents[1] / 'include'}"]
        self.harness = str(scratch / "harness.o")
        call([*self.plain, "-O2", "-c", str(HERE / "harness.c"), "-o", self.harness])

    def results(self, command: list[str], programs: Programs, runs: bool = True) -> dict[int, str]:
        source, binary = self.scratch / "batch.c", str(self.scratch / "batch")
        source.write_text(source_of(programs))
        rest = [self.harness, "-lm"] if runs else ["-S"]
        call([*command, *COMMON_FLAGS, str(source), "-o", binary, *rest])
        emulator = self.emulator if command[0] == self.lockstep else []
        lines = call([*emulator, binary]).splitlines() if runs else []
        return {int(seed): result for seed, result in (line.split(" ", 1) for line in lines)}

    def faults(self, command: list[str], programs: Programs, runs: bool) -> dict[int, str]:
        """What is wrong with each faulty program. Splits a batch that does not build."""
        try:
            got = self.results([self.lockstep, *command], programs, runs)
        except BuildError as error:
            if len(programs) == 1:
                return dict.fromkeys(programs, f"does not build: {error}")
            items, half = list(programs.items()), len(programs) // 2
            if error.seed in programs:
                items.insert(0, items.pop(list(programs).index(error.seed)))
                half = 1
            found = self.faults(command, dict(items[:half]), runs)
            found |= self.faults(command, dict(items[half:]), runs)
            return found or {items[0][0]: f"builds only apart from its batch: {error}"}
        return compared(self.results(self.plain, programs), got, programs) if runs else {}

    def undefined(self, command: list[str], programs: Programs) -> dict[int, str]:
        """The programs whose plain build trips a sanitizer, or depends on the compiler."""
        checked = [*command[:2], *self.plain[2:], *SANITIZERS]
        return compared(
            self.results(self.plain, programs), self.results(checked, programs), programs
        )


def compared(want: dict[int, str], got: dict[int, str], programs: Programs) -> dict[int, str]:
    def is_hash(result: str) -> bool:
        return bool(re.fullmatch("[0-9a-f]{16}", result))

    def fault(expected: str, result: str) -> str | None:
        if not is_hash(expected):
            return f"the plain build ends with: {expected}"
        if not is_hash(result):
            return f"ends with: {result}"
        return None if result == expected else "gives another result"

    found = {seed: fault(want.get(seed, "nothing"), got.get(seed, "nothing")) for seed in programs}
    return {seed: text for seed, text in found.items() if text}


def described(command: list[str]) -> str:
    return shlex.join([*command, "-ffp-contract=off"])
