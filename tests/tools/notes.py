"""Prints a JSON report in the source's order, and checks what holds for each of its notes."""

import json
import sys
from pathlib import Path

notes = [json.loads(line) for line in Path(sys.argv[1]).read_text().splitlines()]
for note in sorted(notes, key=lambda note: (note["line"], note["kind"], note["message"])):
    assert note["line"] > 0 and note["column"] > 0 and note["isa"] == "avx2", note
    assert "advice" in note or note["kind"] in ("gang", "uniform", "test"), note
    facts = "".join(f" {key}={note[key]}" for key in ("lanes", "variable") if key in note)
    advice = f" -> {note['advice']}" if "advice" in note else ""
    print(f"{note['line']} {note['function']} {note['kind']}{facts}: {note['message']}{advice}")
