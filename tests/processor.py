"""What this machine's processor can run."""

import platform
from functools import cache
from pathlib import Path

# The flag of /proc/cpuinfo that marks each level.
X86_LEVELS = {"sse2": "sse2", "sse4": "sse4_2", "avx2": "avx2", "avx512": "avx512bw"}


@cache
def runnable_levels() -> list[str]:
    """The values of the `isa` option that run here, the lowest first."""
    if platform.machine() == "aarch64":
        return ["neon"]
    flags = Path("/proc/cpuinfo").read_text().split()
    return [level for level, flag in X86_LEVELS.items() if flag in flags]
