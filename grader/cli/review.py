"""`grader review`."""

from argparse import Namespace
from importlib.util import find_spec

from grader.cli import staff
from grader.common.errors import InputError
from grader.marking.rubric import is_staff_name


def run(args: Namespace) -> int:
    if not (find_spec("flask") and find_spec("waitress")):
        advice = 'In the grader\'s folder, run: pip install ".[desk]"'
        raise InputError(
            f"The review desk is for instructors, and needs Flask and waitress. {advice}"
        )
    from grader.desk.server import serve

    name = staff.login_name() if args.name is None else args.name
    if not is_staff_name(name):
        raise InputError(f"`{name}` cannot name a file of decisions. Give a plain name with --as.")

    def announce(address: str) -> None:
        print(f"The desk is open at {address}")
        print(f"Decisions are saved as {name}'s as they are made. Ctrl-C closes it.", flush=True)

    serve(args.folder, name, args.port, not args.no_browser, announce)
    return 0
