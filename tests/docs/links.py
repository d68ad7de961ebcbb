#!/usr/bin/env python3
"""Check that each link in the manual leads to a file and a heading, and the README to each page."""

import re
import sys
from pathlib import Path

from pages import FENCED, PAGES, ROOT, finish


def anchors_of(page: Path) -> set[str]:
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links_of(page: Path) -> list[tuple[Path, str]]:
    prose = re.sub(r"`[^`\n]*`", "", FENCED.sub("", page.read_text()))
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose)
    return [((page.parent / name).resolve() if name else page, anchor) for name, anchor in links]


def main() -> int:
    links = [(page, *link) for page in PAGES for link in links_of(page)]
    faults = [
        f"{page}: there is no {target}#{anchor}"
        for page, target, anchor in links
        if not target.exists() or (anchor and anchor not in anchors_of(target))
    ]
    readme = ROOT / "README.md"
    listed = {readme, *(target for target, _ in links_of(readme))}
    faults += [f"README.md has no link to {page}" for page in PAGES if page not in listed]
    return finish(faults, len(links))


if __name__ == "__main__":
    sys.exit(main())
