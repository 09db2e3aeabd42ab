"""The folder that an instructor gives to students."""

from pathlib import Path

from grader.disk import write_output
from grader.errors import InputError
from grader.handouts import wheel
from grader.handouts.start import starter_files
from grader.rubric import Rubric

_README = """\
# The Knight's Tour

Open `handout.html` in a browser: it says what to do. You write `knight1.py`, `knight2.py`
and `knight3.py`, and hand in those three files.

You need Python {python} or later. In this folder, install the grader with one command:

```sh
python3 -m venv .venv && .venv/bin/python -m pip install ./{wheel}
```

Then mark your work as often as you like:

```sh
.venv/bin/grader check
```

On Windows, write `py` for `python3`, and `.venv\\Scripts\\` for `.venv/bin/`.
To type just `grader`, first run `source .venv/bin/activate` (Windows: `.venv\\Scripts\\activate`).

`rubric.toml` shows how the course is marked. The grader has its own copy.
"""


def write_kit(folder: Path, rubric: Rubric) -> list[str]:
    """Write a kit into a new or empty folder. Gives the names of its files."""
    if folder.is_dir() and any(folder.iterdir()):
        raise InputError(
            f"{folder} is not empty, and students would get all of it. Name a new one."
        )
    name, package = wheel.build(rubric)
    files: dict[str, str | bytes] = {
        "README.md": _README.format(wheel=name, python="{}.{}".format(*rubric.base.python)),
        **starter_files(rubric),
        "rubric.toml": wheel.public_toml(rubric),
        name: package,
    }
    for file, content in files.items():
        write_output(folder / file, content)
    return list(files)
