"""Reading users' files within a limit, and writing files whole or not at all."""

import io
import os
import re
import sys
from collections.abc import Mapping
from pathlib import Path

from grader.common.errors import InputError


def is_windows_device(name: str) -> bool:
    """Whether Windows would take a file of this name for a device."""
    return bool(re.match(r"(?i)(con|prn|aux|nul|com\d|lpt\d)(\.|$)", name))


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
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        with partial.open("wb") as file:
            file.write(data)
            if durable:
                file.flush()
                os.fsync(file.fileno())
        _replace(partial, path)
    finally:
        partial.unlink(missing_ok=True)
    return True


def _replace(new: Path, path: Path) -> None:
    try:
        os.replace(new, path)
    except PermissionError:
        if not path.is_file():
            raise
        advice = "If it is open in another program, such as Excel, close it and try again"
        raise InputError(f"Cannot replace {path}. {advice}.") from None


def zipped(files: Mapping[str, bytes], executable: tuple[str, ...] = ()) -> bytes:
    """A zip of `files`, the same for the same files."""
    import zipfile

    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            info = zipfile.ZipInfo(name)
            info.create_system = 3  # Unix, so that the mode counts
            info.external_attr = (0o100755 if name in executable else 0o100644) << 16
            archive.writestr(info, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    return buffer.getvalue()


def cache_folder(name: str) -> Path | None:
    """A folder in the user's cache that nobody else can use, or None if there cannot be one."""
    try:
        home = os.environ.get("XDG_CACHE_HOME") or os.environ.get("LOCALAPPDATA")
        folder = Path(home or Path.home() / ".cache", "knights-tour-kit", name).absolute()
        folder.mkdir(0o700, parents=True, exist_ok=True)
        if sys.platform != "win32":
            if folder.stat().st_uid != os.getuid():
                return None
            folder.chmod(0o700)
    except (OSError, RuntimeError):
        return None
    return folder if os.access(folder, os.W_OK) else None
