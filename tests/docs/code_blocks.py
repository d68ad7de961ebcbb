#!/usr/bin/env python3
"""code_blocks.py COMPILER...: build each block of C in the manual, and run those that have a main.

A `text` block that comes next is what the program prints. A block with a comment
/* error: MESSAGE */ must be refused, with that message at that line.
"""

import re
import subprocess
import sys
import tempfile

from pages import PAGES, Block, blocks_of, finish

WARNINGS = ["-Wall", "-Werror", "-Wno-unused-function"]


def judge_refusal(block: Block, expected: re.Match[str], messages: str) -> str | None:
    line = block.line + block.text.count("\n", 0, expected.start())
    if re.search(rf":{line}:\d+: error: .*{re.escape(expected[1])}", messages):
        return None
    return f"is not refused as it says\n{messages}"


def judge(block: Block, output: str | None, program: str) -> str | None:
    is_program = "main(" in block.text
    header = "" if "#include" in block.text else "#include <lockstep.h>\n"
    source = f'{header}#line {block.line} "{block.page.name}"\n{block.text}'
    command = [*sys.argv[1:], "-O2", "-fopenmp-simd", *WARNINGS, "-xc", "-", "-o", program]
    command.append("-lm" if is_program else "-c")
    built = subprocess.run(command, input=source, capture_output=True, text=True, check=False)
    if expected := re.search(r"/\* error: (.*) \*/", block.text):
        return judge_refusal(block, expected, built.stderr)
    if built.returncode:
        return f"does not build\n{built.stderr}"
    if not is_program:
        return None
    ran = subprocess.run([program], capture_output=True, text=True, check=False)
    if ran.returncode or output not in {None, ran.stdout}:
        return f"ends with status {ran.returncode}, and prints\n{ran.stdout}{ran.stderr}"
    return None


def main() -> int:
    faults, checked = [], 0
    with tempfile.TemporaryDirectory() as scratch:
        for blocks in map(blocks_of, PAGES):
            for block, after in zip(blocks, [*blocks[1:], None], strict=False):
                if block.language != "c":
                    continue
                checked += 1
                output = after.text if after and after.language == "text" else None
                if fault := judge(block, output, f"{scratch}/program"):
                    faults.append(f"{block.page}:{block.line}: this block {fault}")
    return finish(faults, checked)


if __name__ == "__main__":
    sys.exit(main())
