"""Reading users' files within a limit, and writing files whole or not at all."""

import os
from pathlib import Path

from grader.errors import InputError


def read_input(path: Path, limit: int) -> bytes:
    """The bytes of a file that the user named."""
    try:
        with path.open("rb") as file:
            data = file.read(limit + 1)
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None
    if len(data) > limit:
        raise InputError(f"{path} is too large: the limit is {limit // 1024:,} KB.")
    return data


def write_output(path: Path, content: str | bytes) -> None:
    """Write a file that the user named."""
    try:
        write(path, content)
    except (
        FileNotFoundError,
        NotADirectoryError,
        IsADirectoryError,
        FileExistsError,
        PermissionError,
    ) as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def write(path: Path, content: str | bytes, durable: bool = False) -> bool:
    """Replace a file in one step, unless it already holds `content`. Gives whether it changed."""
    data = content.encode("utf-8", "replace") if isinstance(content, str) else content
    if path.is_file() and path.stat().st_size == len(data) and path.read_bytes() == data:
        return False
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        os.replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
    return True
