"""lit's workers must be able to import the format, so it cannot stand in lit.cfg.py."""

from pathlib import Path

import lit.formats


class FilesWithRunLines(lit.formats.ShTest):
    """Leaves other files to the tests that use them."""

    def getTestsInDirectory(self, *arguments):
        for test in super().getTestsInDirectory(*arguments):
            if b"RUN:" in Path(test.getSourcePath()).read_bytes():
                yield test
