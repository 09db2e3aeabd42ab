"""Exactly which grader a mark came from."""

import hashlib
import os
import sys
from collections.abc import Iterable, Mapping
from functools import cache
from importlib.machinery import PathFinder

from grader import __version__
from grader.common.digests import short_hash

_SUFFIXES = (".py", ".pyi", ".typed", ".json", ".html", ".js", ".css", ".ini")
# The folders that make evidence. They import no other, so nothing else can change what a
# submission is seen to do.
ENGINE = (
    "assignment",
    "common",
    "evidence",
    "examine",
    "faults",
    "hints",
    "rules",
    "runner",
    "syntax",
    "tutor",
    "typecheck",
)


@cache
def package_files() -> Mapping[str, bytes]:
    """The grader's code and data, by path within its package."""
    root, files = os.path.dirname(os.path.dirname(__file__)), {}
    for folder, inner, names in os.walk(root):
        inner[:] = [name for name in inner if name != "__pycache__"]
        for path in (os.path.join(folder, name) for name in names if name.endswith(_SUFFIXES)):
            with open(path, "rb") as file:
                files[path[len(root) + 1 :].replace("\\", "/")] = file.read().replace(
                    b"\r\n", b"\n"
                )
    return dict(sorted(files.items()))


@cache
def version() -> str:
    """The release, and a digest of all its code."""
    return f"{__version__}+{short_hash(*package_files().values())}"


def engine(imports: Iterable[str] = ()) -> str:
    """What stored evidence depends on: the code that makes it, Python and the libraries."""
    libraries = [*map(installed, ("mypy", "pyrsistent", "toolz")), *map(_contents, imports)]
    return " ".join([_engine_code(), "{}.{}".format(*sys.version_info), *libraries])


@cache
def _engine_code() -> str:
    files = package_files().items()
    parts = (data for name, data in files if name.partition("/")[0] in ENGINE)
    return short_hash(*parts)


@cache
def installed(module: str) -> str:
    """A library's name and version, read off its folder, as importlib.metadata is slow to load."""
    name = module.partition(".")[0]
    spec = PathFinder.find_spec(name)
    if not spec or not spec.origin:
        return name
    beside = os.path.dirname(spec.origin)
    beside = os.path.dirname(beside) if spec.submodule_search_locations else beside
    return max((item for item in os.listdir(beside) if item.startswith(f"{name}-")), default=name)


@cache
def _contents(module: str) -> str:
    """A digest of an extra import's files. A course's own module changes with no new version."""
    from importlib.util import find_spec
    from pathlib import Path

    name = module.partition(".")[0]
    spec = None if name in sys.stdlib_module_names else find_spec(name)
    if not spec:
        return name
    folders = spec.submodule_search_locations or ()
    paths = [path for folder in folders for path in Path(folder).rglob("*")]
    digest = hashlib.sha256()
    for path in sorted(paths) or [Path(spec.origin or "")]:
        if path.is_file() and "__pycache__" not in path.parts:
            digest.update(path.read_bytes())
    return f"{name}+{digest.hexdigest()[:8]}"
