"""check50, in an environment of its own, with eight trivial checks."""

import subprocess
import sys

from tests.support import write_tree

_CHECK50 = "import check50\n" + "".join(
    f'@check50.check()\ndef c{n}():\n    """{n}"""\n    check50.exists("work.py")\n'
    for n in range(8)
)


def _install(folder, *packages):
    if not (folder / "bin").exists():
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        install = [folder / "bin" / "pip", "install", "-q", *packages]
        subprocess.run(install, check=True, capture_output=True)
    return folder / "bin"


def check50(environments, work):
    """The command to run in `work`. Without --dev, check50 would upload."""
    tools = _install(environments / "check50", "check50")
    checks = {"checks/.cs50.yml": b"check50: true", "checks/__init__.py": _CHECK50.encode()}
    write_tree(work, checks | {"work.py": b"x = 1"})
    return [tools / "check50", "--dev", work / "checks", "-o", "json"]
