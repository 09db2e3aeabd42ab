"""Uses a kit and `batch` with real Windows Python, under Wine. Run it on demand, and not in CI:

    python -m tests.wine FOLDER

It needs x86-64 Linux with wine, wine64, binutils and micromamba, and puts about 1.6 GB in FOLDER.
Wine reports the caller's own CPU time for every process, so this cannot test the CPU limits.
"""

import os
import subprocess
import sys
import tomllib
from pathlib import Path
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from tests.support import GOOD, ROOT, SAMPLES, WRONG, cli, write_tree

PYTHON = "3.12"
HOME = Path(sys.argv[1]).resolve()
WINE = {
    "WINEPREFIX": str(HOME / "prefix"),
    "WINEDEBUG": "-all",
    "WINEDLLOVERRIDES": "mscoree,mshtml,winedbg.exe=",
    "LC_ALL": "C.UTF-8",
}
WORK = HOME / "Sample, Zoë"  # a comma and an accent, as in a real home folder
LOCKED_OUT = """
import subprocess, sys
with open("results/grades.csv"):  # as Excel holds it
    subprocess.run([sys.executable, "-m", "grader", "batch", "class", "--out", "results"])
"""
CLOSED_PIPE = """
import subprocess, sys
tour = [sys.executable, "-m", "grader", "tour", "30", "--solution", "."]
check = subprocess.Popen(tour, stdout=subprocess.PIPE)
check.stdout.close()
print("status", check.wait())
"""


def host(*command):
    subprocess.run(list(map(str, command)), check=True, stdout=subprocess.DEVNULL)


def windows(program, *args):
    path = program if isinstance(program, Path) else WORK / ".venv" / "Scripts" / f"{program}.exe"
    streams = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = ["wine", path, *args]
    return subprocess.Popen(command, cwd=WORK, env=os.environ | WINE, errors="replace", **streams)


def said(program, *args):
    return " ".join(windows(program, *args).communicate()[0].split())


def install_python():
    """conda-forge's build for Windows, less the three things that Wine 8 cannot do."""
    python = HOME / "python"
    if not python.exists():
        options = ["-y", "-q", "-c", "conda-forge", "--platform", "win-64"]
        host("micromamba", "create", *options, "-p", python, f"python={PYTHON}")
        (python / "DLLs" / "_wmi.pyd").unlink(missing_ok=True)
        shutil_py = python / "Lib" / "shutil.py"
        shutil_py.write_bytes(shutil_py.read_bytes().replace(b'"CopyFile2")', b'"absent")'))
        for command in (["wineboot", "--init"], ["winecfg", "-v", "win10"]):
            said(Path(command[0]), *command[1:])
        # mypy's parser wants random bytes from a library that Wine lacks, so forward the call.
        exports = b"LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng=advapi32.SystemFunction036\n"
        library = HOME / "prefix/drive_c/windows/system32/bcryptprimitives.dll"
        definition = write_tree(HOME, {"random.def": exports}) / "random.def"
        host("ld", "-m", "i386pep", "--shared", "-e", "0", definition, "-o", library)
    return python / "python.exe"


def install_kit():
    """Windows' pip cannot use this machine's index, so the wheels are fetched for it."""
    assert cli("kit", WORK).returncode == 0, f"remove {WORK} first"
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = [need.partition(";")[0] for need in project["dependencies"] if "== 'linux'" not in need]
    target = ["--platform=win_amd64", f"--python-version={PYTHON}", "--only-binary=:all:"]
    host(
        sys.executable,
        "-m",
        "pip",
        "download",
        "-q",
        "-d",
        HOME / "wheels",
        *target,
        *needs,
        *project["optional-dependencies"]["desk"],
        "pytest",
        "colorama",
        "pywin32-ctypes",
    )
    said(install_python(), "-m", "venv", ".venv")
    wheel = next(WORK.glob("*.whl")).name
    print(
        said(
            "python",
            "-m",
            "pip",
            "install",
            "-q",
            "--no-index",
            "-f",
            r"..\wheels",
            wheel,
            *project["optional-dependencies"]["desk"],
        )
    )


def watching():
    with windows("grader", "check", "--watch", "--task", "1b") as watch:
        first = next(line for line in watch.stdout if "Mark:" in line)
        write_tree(WORK, GOOD)
        second = next(line for line in watch.stdout if "Mark:" in line)
        subprocess.run(["wineserver", "--kill"], env=os.environ | WINE)  # this prefix's alone
    return " ".join([*first.split(), *second.split()])


def at_the_desk():
    """The first page of the desk, as a browser on this machine gets it."""
    browser = build_opener(ProxyHandler({}), HTTPCookieProcessor())
    with windows("grader", "review", "results", "--no-browser", "--as", "sample") as desk:
        try:
            address = desk.stdout.readline().split()[-1]
            return browser.open(address, timeout=60).read().decode("utf-8")
        finally:
            subprocess.run(["wineserver", "--kill"], env=os.environ | WINE)  # this prefix's alone


def scenes():
    yield "the starter", said("grader", "check"), "mypy --strict passed Mark: 0/10"
    yield "plain mypy", said("mypy", "--strict"), "Success"
    write_tree(WORK, WRONG)
    yield "a wrong answer", said("grader", "check"), "mypy --strict passed Mark: 9/10"
    yield "debug", said("grader", "debug", "1b"), "got: plist([(3, 2), (2, 1), (0, 1)])"
    yield "hint", said("grader", "hint"), "1b passes."
    yield "the player", said("grader", "debug", "--out", "play.html"), "Wrote play.html"
    yield "lines", said("grader", "check", "--format", "lines"), "error: 1b fails."
    yield "plain pytest", said("pytest"), "1 failed, 8 passed"
    yield "--watch", watching(), "Mark: 0/1 Mark: 1/1"
    yield "a closed pipe", said("python", "-c", CLOSED_PIPE), "status 141"
    write_tree(
        WORK / "class", {p.relative_to(SAMPLES): p.read_bytes() for p in SAMPLES.glob("*/*.py")}
    )
    yield "batch", said("grader", "batch", "class", "--out", "results"), "Mean 9.33"
    yield "release", said("grader", "release", "results"), "Release 1 is for"
    yield "totals", said("grader", "totals", "results", "--out", "board.csv"), "board.csv"
    yield "the desk", at_the_desk(), "<h1"
    write_tree(WORK / "class" / "sample-full-marks", WRONG)
    yield (
        "an open grades.csv",
        said("python", "-c", LOCKED_OUT),
        r"Cannot replace results\grades.csv",
    )


if __name__ == "__main__":
    install_kit()
    wrong = 0
    for name, output, expected in scenes():
        print(f"{name}: {'as expected' if expected in output else output}", flush=True)
        wrong += expected not in output
    sys.exit(wrong)
