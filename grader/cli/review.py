"""`grader review`."""

from argparse import Namespace

from grader.cli import staff
from grader.cli.arguments import cores
from grader.common.errors import InputError
from grader.marking.rubric import is_staff_name


def run(args: Namespace) -> int:
    staff.require_the_desk_extra("The review desk", "flask", "waitress")
    staff.require_a_connections_libraries()
    from grader.desk.desk import Desk
    from grader.desk.errands import Errands
    from grader.desk.server import serve

    name = staff.login_name() if args.name is None else args.name
    if not is_staff_name(name):
        raise InputError(f"`{name}` cannot name a file of decisions. Give a plain name with --as.")

    def announce(address: str) -> None:
        print(f"The desk is open at {address}")
        print(f"Decisions are saved as {name}'s as they are made. Ctrl-C closes it.", flush=True)

    serve(
        Desk(args.folder, name),
        Errands(args.token, cores()),
        args.port,
        not args.no_browser,
        announce,
    )
    return 0
