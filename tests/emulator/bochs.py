#!/usr/bin/env python3
"""Run programs on an emulated processor with AVX-512.

`boot` starts Linux under Bochs 3, once, and runs a command on this machine. Within that command,
`run` runs a program on the emulated one, and passes on its output and exit status.
"""

import argparse
import fcntl
import os
import re
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
FOLDER_VARIABLE = "BOCHS_FOLDER"
USE_OUR_ASSEMBLER = {"COMPILER_PATH": str(HERE), "CCC_OVERRIDE_OPTIONS": "#+-fno-integrated-as"}
# The disk's layout is described in init.c.
HEADER = struct.Struct("<5I")
HOSTS_TURN, GUESTS_TURN = 1, 2
SECTOR, DISK_BYTES = 512, 256 * 16 * 32 * 512
BOOT_FILES = ["/usr/lib/ISOLINUX/isolinux.bin", "/usr/lib/syslinux/modules/bios/ldlinux.c32"]
# The features that are cleared change how Linux saves registers and copies; no program needs them.
KERNEL_FLAGS = (
    "initrd=initrd console=ttyS0,115200 quiet mitigations=off nokaslr acpi=off "
    "cryptomgr.notests init_on_alloc=0 clearcpuid=xsaves,xsavec,pku,fsrm"
)
CONFIGURATION = """
cpu: model={cpu}, ips=10000000, reset_on_triple_fault=0
megs: 512
vgaromimage: file=$BXSHARE/VGABIOS-lgpl-latest
display_library: term
plugin_ctrl: speaker=0
sound: driver=dummy
ata0-master: type=disk, path=disk, mode=flat, cylinders=256, heads=16, spt=32
ata1-master: type=cdrom, path=boot.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console
log: log
panic: action=fatal
error: action=ignore
"""


def make_boot_image(folder: Path, kernel: Path) -> None:
    image = folder / "image"
    image.mkdir()
    for file in BOOT_FILES:
        shutil.copy(file, image)
    shutil.copy(kernel, image / "linux")
    (image / "isolinux.cfg").write_text(f"default linux {KERNEL_FLAGS}\n")
    init = HERE / "init.c"
    subprocess.run(["gcc", "-O2", "-static", "-s", init, "-o", folder / "init"], check=True)
    for command in (
        "echo init | cpio --quiet -o -H newc > image/initrd",
        "genisoimage -quiet -o boot.iso -b isolinux.bin -no-emul-boot -boot-load-size 4 "
        "-boot-info-table image",
    ):
        subprocess.run(command, shell=True, cwd=folder, check=True)


def let_guest_run(folder: Path, bochs: int) -> tuple[int, ...]:
    """Return the header of its reply. Bochs is stopped in between, since it never idles."""
    os.kill(bochs, signal.SIGCONT)
    console = folder / "console"
    with open(folder / "disk", "rb", buffering=0) as disk:
        while (header := HEADER.unpack(os.pread(disk.fileno(), HEADER.size, 0)))[0] != HOSTS_TURN:
            said = console.read_text(errors="replace") if console.exists() else ""
            if "Kernel panic" in said or ") Z " in Path(f"/proc/{bochs}/stat").read_text():
                sys.exit(f"error: the emulator ended\n{said}{(folder / 'output').read_text()}")
            time.sleep(0.02)
    os.kill(bochs, signal.SIGSTOP)
    return header


def boot(args: argparse.Namespace) -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        make_boot_image(folder, args.kernel)
        (folder / "sent").mkdir()
        (folder / "bochsrc").write_text(CONFIGURATION.format(cpu=args.cpu))
        with open(folder / "disk", "wb") as disk, open(folder / "output", "wb") as output:
            disk.truncate(DISK_BYTES)
            bochs = subprocess.Popen(
                ["bochs-bin", "-q", "-f", "bochsrc"],
                cwd=folder,
                env={**os.environ, "TERM": "vt100"},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                # A group with a stopped process is hung up when its parent ends.
                start_new_session=True,
            )
        try:
            (folder / "pid").write_text(str(bochs.pid))
            let_guest_run(folder, bochs.pid)
            environment = {**os.environ, **USE_OUR_ASSEMBLER, FOLDER_VARIABLE: scratch}
            return subprocess.call(args.command, env=environment)
        finally:
            bochs.kill()
            bochs.wait()


def record(kind: str, text: str) -> bytes:
    return os.fsencode(f"{kind}{text}\0")


def file_record(name: str, source: Path) -> bytes:
    data = source.read_bytes()
    return record("F", name) + struct.pack("<I", len(data)) + data


def new_libraries(folder: Path, program: str) -> bytes:
    listing = subprocess.run(["ldd", program], capture_output=True, text=True, check=False).stdout
    records = b""
    for library in map(Path, re.findall(r"(/.*) \(0x", listing)):
        mark = folder / "sent" / library.name
        version = f"{library} {library.stat().st_mtime_ns}"
        if not mark.exists() or mark.read_text() != version:
            records += file_record(f"/lib64/{library.name}", library)
            mark.write_text(version)
    return records


def make_request(folder: Path, command: list[str]) -> bytes:
    request = new_libraries(folder, command[0]) + record("E", "LD_LIBRARY_PATH=/lib64")
    for name, value in os.environ.items():
        if name.startswith(("LOCKSTEP_", "OMP_")):
            request += record("E", f"{name}={value}")
    for number, word in enumerate(command):
        if os.path.isfile(word):
            request += file_record(f"/{number}", Path(word)) + record("A", f"/{number}")
        else:
            request += record("A", word)
    return request


def run(args: argparse.Namespace) -> int:
    if FOLDER_VARIABLE not in os.environ:
        sys.exit("error: `run` works only within the command that is given to `boot`")
    folder = Path(os.environ[FOLDER_VARIABLE])
    with open(folder / "disk", "r+b", buffering=0) as disk:
        fcntl.flock(disk, fcntl.LOCK_EX)
        bochs = int((folder / "pid").read_text())
        # An earlier caller may have been killed while its program ran.
        let_guest_run(folder, bochs)
        request = make_request(folder, [args.program, *args.arguments])
        if len(request) > DISK_BYTES - (1 << 20):
            sys.exit("error: the program and its files do not fit the emulated disk")
        os.pwrite(disk.fileno(), request, SECTOR)
        os.pwrite(disk.fileno(), HEADER.pack(GUESTS_TURN, len(request), 0, 0, args.limit), 0)
        _, size, stdout_size, status, _ = let_guest_run(folder, bochs)
        reply = os.pread(disk.fileno(), size, SECTOR)
    sys.stdout.buffer.write(reply[:stdout_size])
    sys.stderr.buffer.write(reply[stdout_size:])
    return status


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    actions = parser.add_subparsers(dest="action", required=True)
    option = actions.add_parser("boot").add_argument
    option("--cpu", default="corei7_icelake_u", help="corei7_skylake_x has no VBMI or VBMI2")
    option("kernel", type=Path, help="a vmlinuz file")
    option("command", nargs=argparse.REMAINDER)
    option = actions.add_parser("run").add_argument
    option("--limit", type=int, default=150, help="emulated seconds, of 10 million instructions")
    option("program", help="its libraries, and the files that its arguments name, go with it")
    option("arguments", nargs=argparse.REMAINDER)
    args = parser.parse_args()
    return boot(args) if args.action == "boot" else run(args)


if __name__ == "__main__":
    sys.exit(main())
