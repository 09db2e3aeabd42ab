"""Getting a token, and keeping it in the system's keyring. It is kept nowhere else."""

import base64
import re
from contextlib import closing, suppress

import keyring
from msgspec import Struct

from grader.common.errors import InputError
from grader.connection.address import Address
from grader.connection.canvas import CanvasConnection
from grader.connection.line import SiteLine, patiently
from grader.connection.moodle import calls
from grader.connection.moodle.connection import MoodleConnection
from grader.connection.service import Connection
from grader.lms.moodle import MOODLE

_IN_THE_KEYRING = "knights-tour-grader"
_SERVICE = "moodle_mobile_app"


class _Issued(Struct):
    token: str


def connect(address: Address, token: str) -> Connection:
    """A connection to an assignment. Nothing is asked of it yet."""
    if not re.fullmatch(r"[!-~]{8,4096}", token):
        raise InputError("That is not a token: one is a long word, with no spaces. Copy it again.")
    line = SiteLine(address, token)
    return MoodleConnection(line) if address.lms is MOODLE else CanvasConnection(line)


def token_page(address: Address) -> str:
    """Where a browser is given a token."""
    if address.lms is MOODLE:
        launch = f"admin/tool/mobile/launch.php?service={_SERVICE}&passport=1&confirmed=1"
        return f"{address.site}/{launch}"
    return f"{address.site}/profile/settings"


def what_to_copy(address: Address) -> str:
    """What to do on that page."""
    if address.lms is MOODLE:
        return (
            "Sign in, and copy the address of the link that would open the mobile app. If there "
            'is no such page, copy your token from "Security keys" in your preferences.'
        )
    return 'Choose "New Access Token", and copy the token.'


def token_in(pasted: str) -> str:
    """A token, given as itself or inside the link that opens Moodle's app.

    >>> token_in("moodlemobile://token=" + base64.b64encode(b"hash:::abc123:::more").decode())
    'abc123'
    """
    if link := re.search(r"://token=([A-Za-z0-9+/]+)", pasted):
        with suppress(ValueError, IndexError):
            return base64.b64decode(f"{link[1]}==").decode("ascii").split(":::")[1]
        raise InputError("That link has no token in it. Copy the whole of it again.")
    return pasted.strip()


def by_password(address: Address, username: str, password: str) -> str:
    """Moodle's token for an account. The password is not kept."""
    fields = {"username": username, "password": password, "service": _SERVICE}
    with closing(SiteLine(address)) as line:
        return patiently(lambda: calls.post(line, "login/token.php", _Issued, data=fields)).token


# A machine may have no keyring, or a locked one, and each backend fails in a way of its own.


def kept(address: Address) -> str:
    """The keyring's token for a site, or nothing."""
    with suppress(Exception):
        return keyring.get_password(_IN_THE_KEYRING, address.site) or ""
    return ""


def keep(address: Address, token: str) -> bool:
    """Gives whether there was a keyring to keep it in."""
    with suppress(Exception):
        keyring.set_password(_IN_THE_KEYRING, address.site, token)
    return kept(address) == token


def forget(address: Address) -> None:
    with suppress(Exception):
        keyring.delete_password(_IN_THE_KEYRING, address.site)
