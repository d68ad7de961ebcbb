#!/usr/bin/env python3
"""Check that docs/diagnostics.md lists each error in the source, and none that is gone."""

import re
import sys
from collections.abc import Iterator

from pages import ROOT, finish

FOLDERS = ["attrs", "core", "clang-plugin", "gcc-plugin"]
# Tools for work on Lockstep, and code that runs in users' programs.
LEFT_OUT = ("core/tools/", "gcc-plugin/to_ir.cpp", "core/check/monitor/")

LITERAL = r'"((?:[^"\\\n]|\\.)*)"'
REPORTS = r"\b(?:report_error|refuse|error_at|error)\(|LOCKSTEP_ERROR,"
# Within a statement, all that may stand before its first literal of some length.
SKIPPED = r'(?:[^";{]|\{0\}|"[^"\n]{0,9}")*+'
FROM_LOADER = r'"lockstep: (?:error|warning): (.*?)"'
MESSAGE = re.compile(f"(?:{REPORTS}){SKIPPED}{LITERAL}|{FROM_LOADER}")
PLACEHOLDER = re.compile(r"%[.*\dlz]*[a-z]|\\n")


def sources() -> Iterator[tuple[str, str]]:
    """Each file's name, and its text with adjacent literals joined."""
    for folder in FOLDERS:
        for path in sorted((ROOT / folder).rglob("*")):
            name = str(path.relative_to(ROOT))
            if path.suffix in {".c", ".cpp", ".h"} and not name.startswith(LEFT_OUT):
                yield name, re.sub(r'"\s+"', "", path.read_text())


def is_listed(message: str, rows: list[str]) -> bool:
    """A row may leave out the end of a message, and may fill in or add to its placeholders."""
    headline = PLACEHOLDER.sub("…", message).split(";")[0].strip("…")
    longest = max(headline.split("…"), key=len)
    return not longest or any(
        longest in row or (len(row) > 10 and headline.startswith(row.strip("…"))) for row in rows
    )


def is_in_source(row: str, text: str) -> bool:
    """Plugins put messages together from parts, so only runs of words are looked for."""
    return max(re.split(r"…|'", row), key=len).strip() in text


def main() -> int:
    page = (ROOT / "docs/diagnostics.md").read_text()
    rows = re.findall(r"^\| `(.*?)` \|", page, re.MULTILINE)
    files = dict(sources())
    found = [(name, a or b) for name, text in files.items() for a, b in MESSAGE.findall(text)]
    faults = [
        f"{name}: docs/diagnostics.md lacks: {message}"
        for name, message in found
        if not is_listed(message, rows)
    ]
    everything = "".join(files.values())
    faults += [f"no source has: {row}" for row in rows if not is_in_source(row, everything)]
    return finish(faults, len(found))


if __name__ == "__main__":
    sys.exit(main())
