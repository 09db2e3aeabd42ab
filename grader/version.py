"""Exactly which grader, and which files, a mark came from."""

import hashlib
from functools import cache
from pathlib import Path

from grader import __version__
from grader.model import Files


@cache
def version() -> str:
    """The release and a digest of the code, so that stored evidence never outlasts an edit."""
    root = Path(__file__).parent
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py")):
        digest.update((root / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__}+{digest.hexdigest()[:8]}"


def hashes(files: Files) -> dict[str, str]:
    """The SHA-256 of each file."""
    return {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
