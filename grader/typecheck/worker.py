"""The child that runs mypy, in a folder that holds nothing but the texts it is sent."""

import gc
import io
import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import mypy.main

_CONFIG = """\
[mypy]
strict = True
python_version = {python}
mypy_path = stubs
cache_dir = cache
ignore_missing_imports = True
"""


def _mypy(texts: Mapping[str, str]) -> str:
    for name, text in texts.items():
        Path(name).write_text(text, encoding="utf-8", newline="\n")
    output = io.StringIO()
    with suppress(SystemExit):
        arguments = ["--config-file=mypy.ini", "--output=json", *texts]
        mypy.main.main(args=arguments, stdout=output, stderr=output, clean_exit=True)
    return output.getvalue()


def _enter(scratch: str, python: str) -> None:
    os.chdir(scratch)
    # A copy, because mypy splits a path at any comma or colon, such as that of a Windows drive.
    shutil.copytree(Path(__file__).with_name("stubs"), "stubs")
    Path("mypy.ini").write_text(_CONFIG.format(python=python), encoding="utf-8")


def warm(scratch: str, python: str, cache: str, imports: str) -> None:
    """Fill `cache` with mypy's reading of the libraries. It appears whole or not at all."""
    _enter(scratch, python)
    _mypy({"libraries.py": imports})
    partial = f"{cache}.{os.getpid()}"
    try:
        shutil.copytree("cache", partial)
        os.rename(partial, cache)
    except OSError:  # another grader got there first, or the disk is full
        shutil.rmtree(partial, ignore_errors=True)


def check(scratch: str, python: str, cache: str, texts: Mapping[str, str]) -> str:
    """mypy's messages, one JSON object a line. It works on its own copy of the cache."""
    gc.disable()
    _enter(scratch, python)
    with suppress(OSError):
        shutil.copytree(cache, "cache")
    return "\n".join(_mypy(texts).split("\n")[:1000])


VERBS = {"warm": warm, "check": check}
