"""Which grader this is, exactly."""

import hashlib
from functools import cache
from pathlib import Path

from grader import __version__


@cache
def version() -> str:
    """The release and a digest of the code, so that stored evidence never outlasts an edit."""
    root = Path(__file__).parent
    digest = hashlib.sha256()
    for name in sorted(path.relative_to(root).as_posix() for path in root.rglob("*.py")):
        digest.update((root / name).read_bytes().replace(b"\r\n", b"\n"))
    return f"{__version__}+{digest.hexdigest()[:8]}"
