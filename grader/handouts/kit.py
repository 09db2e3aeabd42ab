"""The folder that an instructor gives to students."""

from pathlib import Path

from grader.assignment.tasks import covered, files_for, to_hand_in
from grader.common.disk import write_output
from grader.common.errors import InputError
from grader.common.text import listing
from grader.handouts import wheel
from grader.handouts.handout import Install
from grader.handouts.start import starter_files
from grader.marking.rubric import Rubric, as_toml

_README = """\
# The Knight's Tour

Open `handout.html` in a browser: it says what to do. You write {files}.{earlier}

You need Python {python} or later. In this folder, install the grader, with pytest and mypy.
On Linux or macOS:

```sh
python3 -m venv .venv && .venv/bin/python -m pip install ./{wheel}
```

Then mark your work as often as you like:

```sh
.venv/bin/grader check
```

To type just `grader`, `pytest` and `mypy`, first run `source .venv/bin/activate`.

In PowerShell on Windows, these lines install and activate it, and mark your work:

```powershell
{windows}
grader check
```

`rubric.toml` shows how the course is marked. The grader has its own copy.
"""


def _install(name: str) -> Install:
    """PowerShell 5.1 has no `&&`, and by default runs no script, such as the one that activates."""
    return Install(
        (
            "python3 -m venv .venv",
            f".venv/bin/python -m pip install ./{name}",
            "source .venv/bin/activate",
        ),
        (
            "py -m venv .venv",
            rf".venv\Scripts\python -m pip install .\{name}",
            r"Set-ExecutionPolicy -Scope Process Bypass -Force; .venv\Scripts\Activate.ps1",
        ),
    )


def write_kit(folder: Path, rubric: Rubric) -> list[str]:
    """Write a kit into a new or empty folder. Gives the names of its files."""
    if folder.is_dir() and any(folder.iterdir()):
        raise InputError(
            f"{folder} is not empty, and students would get all of it. Name a new one."
        )
    name, package = wheel.build(rubric, also=["pytest>=8"])
    install = _install(name)
    marked = files_for(covered(rubric.base))
    earlier = [f"`{file}`" for file in to_hand_in(marked) if file not in marked]
    readme = _README.format(
        files=listing([f"`{file}`" for file in marked]),
        earlier=f"\nCopy your own {listing(earlier)} here, to import from." if earlier else "",
        python="{}.{}".format(*rubric.base.python),
        wheel=name,
        windows="\n".join(install.windows),
    )
    files: dict[str, str | bytes] = {
        "README.md": readme,
        **starter_files(rubric, install),
        "rubric.toml": as_toml(rubric.public),
        name: package,
    }
    for file, content in files.items():
        write_output(folder / file, content)
    return list(files)
