#!/usr/bin/env python3
"""Checks each AMD code object in a dump folder: nothing in it is undefined, and each entry's
metadata has the arguments where the host's stub stores them. Prints a line for each object."""

import re
import subprocess
import sys
from pathlib import Path

SIZES = {"i1": 1, "half": 2, "float": 4, "double": 8, "ptr": 8}
STORE = r"store (<\d+ x \w+>|\w+) [^,]+, ptr (%[\w.]+)"
COPY = r"llvm\.memcpy\S*\(ptr (?:align \d+ )?(%[\w.]+), [^,]+, i64 (\d+)"


def size_of(kind):
    """With its padding: Clang passes three chars as an i24."""
    if vector := re.fullmatch(r"<(\d+) x (\w+)>", kind):
        return int(vector[1]) * size_of(vector[2])
    return SIZES.get(kind) or 1 << (int(kind[1:]) // 8 - 1).bit_length()


def stored_by(stub):
    offsets = dict(re.findall(r"(%[\w.]+) = getelementptr i8, ptr %[\w.]+, i64 (\d+)", stub))
    stores = [(place, size_of(kind)) for kind, place in re.findall(STORE, stub)]
    copies = [(place, int(size)) for place, size in re.findall(COPY, stub)]
    return sorted((int(offsets[place]), size) for place, size in stores + copies if size)


def host_layouts(ir):
    """The offset and size of each argument, by the name of the entry."""

    def fields_of(name):
        return re.findall(r"@[\w.]+", re.search(rf"^{re.escape(name)} = (.*)", ir, re.M)[1])

    def text_of(name):
        return re.search(rf'^{re.escape(name)} = .* c"(\w+)\\00"', ir, re.M)[1]

    layouts = {}
    for stub in re.findall(r"^define .*?^}", ir, re.M | re.S):
        if not (call := re.search(r"@__lockstep_launch\(ptr (@[\w.]+)", stub)):
            continue
        fields = fields_of(call[1])
        symbol = [field for field in fields if field.startswith("@kernel.text")][-1]
        layout = layouts[text_of(symbol)] = stored_by(stub)
        end = (sum(layout[-1]) + 3) // 4 * 4 if layout else 0
        for entry in (field for field in fields if field.startswith("@kernel.bundled")):
            layouts[text_of(fields_of(entry)[0])] = [*layout, (end, 4), (end + 4, 4)]
    return layouts


def entry_layouts(listing):
    layouts = {}
    argument = r"\.offset: +(\d+)\s+\.size: +(\d+)\s+\.value_kind: +(?!hidden)\w"
    for entry in re.split(r"^  - (?=\.)", listing, flags=re.M)[1:]:
        assert re.search(r"\.max_flat_workgroup_size: 1024$", entry, re.M), entry
        assert "hostcall" not in entry, "that needs AMD's device library, and PCIe atomics"
        name = re.search(r"^    \.name: +(\w+)", entry, re.M)[1]
        layouts[name] = [(int(offset), int(size)) for offset, size in re.findall(argument, entry)]
    return layouts


for path in sorted(Path(sys.argv[1]).glob("*.hsaco")):
    listing = subprocess.check_output(["llvm-readelf", "--notes", "--dyn-syms", path], text=True)
    assert not re.search(r"UND \S", listing), f"{path} has an undefined symbol"
    (ir,) = path.parent.glob(path.name.split(".")[0] + ".[0-9][0-9].kernels.ll")
    wanted, found = host_layouts(ir.read_text()), entry_layouts(listing)
    assert wanted and found == wanted, f"{path} has {found}, and the host {wanted}"
    print(path.name, re.search(r"amdhsa\.target: .*--(\w+)", listing)[1], len(found))
