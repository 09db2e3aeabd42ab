"""The grader as an installable wheel, without the reference solution. Needs no build tools."""

import base64
import hashlib
import sys
import tomllib
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path

import grader
from grader.common.digests import short_hash
from grader.common.disk import zipped
from grader.common.errors import InputError
from grader.evidence.version import package_files
from grader.marking.rubric import COURSE_RUBRIC, Rubric, as_toml

_NAME = "knights-tour-kit"


def build(rubric: Rubric, also: Sequence[str] = ()) -> tuple[str, bytes]:
    """The wheel's file name and bytes. The public part of `rubric` becomes its default.

    It requires `also`, besides what the grader and the rubric need.
    """
    files = {f"grader/{name}": data for name, data in package_files().items()}
    files[f"grader/{COURSE_RUBRIC.name}"] = as_toml(rubric.public).encode("utf-8")
    # pip reinstalls only if the version differs, so a changed kit needs its own.
    version = f"{grader.__version__}+kit{short_hash(*files.values(), length=6)}"
    stem = f"{_NAME.replace('-', '_')}-{version}"
    python = "{}.{}".format(*rubric.base.python)
    needs = "".join(
        f"Requires-Dist: {need}\n" for need in (*_requirements(), *_extras(rubric), *also)
    )
    info = {
        "METADATA": f"Metadata-Version: 2.1\nName: {_NAME}\nVersion: {version}\n"
        f"Requires-Python: >={python}\n{needs}",
        "WHEEL": "Wheel-Version: 1.0\nGenerator: kit\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        "entry_points.txt": "[console_scripts]\ngrader = grader.cli.main:main\n",
    }
    files |= {f"{stem}.dist-info/{name}": text.encode("utf-8") for name, text in info.items()}
    record = "".join(f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items())
    files[f"{stem}.dist-info/RECORD"] = f"{record}{stem}.dist-info/RECORD,,\n".encode()
    return f"{stem}-py3-none-any.whl", zipped(files)


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode("ascii")


def _requirements() -> list[str]:
    try:
        return [need for need in metadata.requires(_NAME) or () if "extra ==" not in need]
    except metadata.PackageNotFoundError:  # running from a checkout that is not installed
        project = tomllib.loads(
            (Path(__file__).parents[2] / "pyproject.toml").read_text(encoding="utf-8")
        )
        return list(project["project"]["dependencies"])


def _extras(rubric: Rubric) -> list[str]:
    """The packages behind the rubric's extra imports, at the versions that are installed here."""
    modules = {name.partition(".")[0] for name in rubric.base.imports} - sys.stdlib_module_names
    providers = metadata.packages_distributions() if modules else {}
    if unknown := sorted(modules - providers.keys()):
        raise InputError(
            f"`extra_imports` names `{unknown[0]}`, which pip did not install, "
            "so it cannot be installed for students either."
        )
    packages = sorted({package for module in modules for package in providers[module]})
    return [f"{name}=={metadata.version(name).partition('+')[0]}" for name in packages]
