"""Asks the oracle about a solution."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support import write_tree


def of(files, first, last="3"):
    """What is wrong with these parts of `files`, if the oracle finds anything."""
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, Path(__file__).with_name("oracle.py"), first, last]
        where = write_tree(Path(folder), files)
        result = subprocess.run(command, cwd=where, capture_output=True, encoding="utf-8")
    return (result.stderr[-300:] or "it never finished") if result.returncode else ""
