"""Exactly which grader, and which files, a mark came from."""

import hashlib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

from grader import __version__
from grader.model import Files

_SUFFIXES = (".py", ".pyi", ".typed", ".json", ".html", ".js")


@cache
def package_files() -> Mapping[str, bytes]:
    """The grader's code and data, by path within its package."""
    root = Path(__file__).parent
    paths = (path for path in root.rglob("*") if path.suffix in _SUFFIXES)
    named = sorted((path.relative_to(root).as_posix(), path) for path in paths)
    return {name: path.read_bytes().replace(b"\r\n", b"\n") for name, path in named}


@cache
def version() -> str:
    """The release and a digest of the code, so that stored evidence never outlasts an edit."""
    return f"{__version__}+{hashlib.sha256(b''.join(package_files().values())).hexdigest()[:8]}"


def hashes(files: Files) -> dict[str, str]:
    """The SHA-256 of each file."""
    return {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
