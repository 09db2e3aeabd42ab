"""What `batch` and `release` share when they speak to the LMS: signing in, and showing progress."""

import getpass
import sys
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from grader.batch.read import record_in
from grader.common.errors import InputError
from grader.connection import address as addresses
from grader.connection import sign_in
from grader.connection.address import Address
from grader.connection.line import BadToken
from grader.connection.service import Connection
from grader.lms.moodle import MOODLE
from grader.reports.console import Console

T = TypeVar("T")


def remembered(folder: Path) -> Address:
    """The address that a results folder was last read from."""
    if address := record_in(folder).address:
        return addresses.parse(address)
    raise InputError(
        f"{folder} has never been read from an LMS. First give `grader batch` the assignment's "
        "address, as your browser shows it."
    )


@contextmanager
def signed_in(
    address: Address, given: str, first: Callable[[Connection], T]
) -> Iterator[tuple[Connection, T]]:
    """A connection, and the result of the first work with it. A token is kept once it has worked.

    `given` is the token from the environment, if there is one.
    """
    if token := given or sign_in.kept(address):
        with closing((connection := sign_in.connect(address, token)).line):
            try:
                result = first(connection)
            except BadToken as error:
                if given:
                    raise
                sign_in.forget(address)
                print(error, file=sys.stderr)
            else:
                yield connection, result
                return
    token = _asked_for(address)
    with closing((connection := sign_in.connect(address, token)).line):
        result = first(connection)
        if sign_in.keep(address, token):
            Console().say("Your token is kept in this machine's keyring.")
        else:
            Console().say("This machine has no keyring, so you will be asked to sign in each time.")
        yield connection, result


def _asked_for(address: Address) -> str:
    if not sys.stdin or not sys.stdin.isatty():
        raise InputError(
            f"The grader needs a token for {address.site}. Run this in a terminal to sign in, or "
            "put the token in the environment variable GRADER_TOKEN."
        )
    console = Console()
    console.say(f"Sign in to {address.site}, as a teacher of the course.")
    try:
        if address.lms is MOODLE:
            console.say("If you sign in through your institution's own page, just press Enter.")
            if username := input("Moodle username: ").strip():
                return sign_in.by_password(address, username, getpass.getpass("Password: "))
        print(f"Open {sign_in.token_page(address)}")
        console.say(sign_in.what_to_copy(address))
        return sign_in.token_in(getpass.getpass("Paste it here. It will not be shown: "))
    except EOFError:
        raise InputError("You did not sign in, so nothing was done.") from None
