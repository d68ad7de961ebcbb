"""Every file under tests/ with a RUN line is a lit test; docs/testing.md lists what it may use.

C files run once for each compiler (--param cc=...), and IR files once with none.
"""

import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, os.path.dirname(__file__))
from lit_format import FilesWithRunLines
from processor import runnable_levels

build, llvm = Path(lit_config.params["build"]).resolve(), lit_config.params["llvm"]
cc = lit_config.params.get("cc", "")
family = "clang" if "clang" in os.path.basename(cc) else "gcc" if cc else "ir"

config.name = family
config.suffixes = [".c", ".test"] if cc else [".ll"]
config.test_format = FilesWithRunLines()
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = str(build / "tests" / family)
config.environment["PATH"] = os.pathsep.join([str(build / "bin"), llvm, os.environ["PATH"]])
config.environment["LOCKSTEP_DEVICE"] = "cpu"
config.available_features.update([family, *runnable_levels()])
if Path(cc).parent.name == "sanitized":
    config.available_features.add("sanitized")
ASSEMBLE = """sh -c 'for sm in 75 90; do ptxas -arch=sm_$sm "$0" -o /dev/null || exit; done'"""
ptxas = shutil.which("ptxas")
if ptxas:
    config.available_features.add("cuda-toolkit")
    config.substitutions.append(("%cuda", shlex.quote(str(Path(ptxas).resolve().parents[1]))))
if (build / "lib/lockstep/bind").exists():
    config.available_features.add("bind")
# The system's packages are for its own Python, which may not be first on the path.
for python in filter(shutil.which, ["python3", "/usr/bin/python3"]):
    if (
        subprocess.run([python, "-c", "import numpy"], capture_output=True, check=False).returncode
        == 0
    ):
        config.available_features.add("numpy")
        config.substitutions.append(("%numpy_python", python))
        break
if os.path.exists("/usr/include/hip/hip_runtime_api.h"):
    config.available_features.add("hip-headers")

same_as_plain = os.path.join(config.test_source_root, "same_as_plain.sh")
for suffix, level in (("_on_sse2", "sse2"), ("_on_sse4", "sse4"), ("", "%best_isa")):
    command = f"sh {shlex.quote(same_as_plain)} '%plain' '%compile %isa={level}' %t %s"
    config.substitutions.append((f"%same_as_plain{suffix}", command))
config.substitutions += [
    ("%assemble_ptx", ASSEMBLE if ptxas else "test -s"),
    ("%on_threads", """sh -c 'for n in 1 2 7; do LOCKSTEP_THREADS=$n "$0" || exit; done'"""),
    ("%compile", f"lockstep {shlex.quote(cc)}"),
    ("%plain", f"{shlex.quote(cc)} -I{shlex.quote(str(build / 'include'))}"),
    ("%cc", shlex.quote(cc)),
    ("%option-", "-fplugin-arg-lockstep-"),
    ("%isa", "-fplugin-arg-lockstep-isa"),
    ("%lto_linker", "-fuse-ld=lld" if family == "clang" else ""),
    ("%build", shlex.quote(str(build))),
    ("%examples", shlex.quote(str(Path(config.test_source_root).parent / "examples"))),
    ("%best_isa", runnable_levels()[-1]),
]
