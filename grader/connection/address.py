"""An assignment's address, as it is copied from a browser."""

import re
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple
from urllib.parse import parse_qs, urlsplit

from grader.common.errors import InputError
from grader.lms.canvas import CANVAS
from grader.lms.moodle import MOODLE
from grader.lms.system import Lms

_IN_MOODLE = re.compile(r"(.*)/mod/assign/view\.php")
_IN_CANVAS = re.compile(r"/courses/(\d+)/assignments/(\d+)(/.*)?")
_EXPECTED = (
    "Open the assignment in your browser, and copy its address. In Moodle that ends like "
    "/mod/assign/view.php?id=77, and in Canvas like /courses/12/assignments/34."
)


class Address(NamedTuple):
    """Which assignment, on which site."""

    lms: Lms
    site: str  # with no slash at its end
    assignment: int
    course: int = 0  # only Canvas has it in an address

    def __str__(self) -> str:
        if self.lms is MOODLE:
            return f"{self.site}/mod/assign/view.php?id={self.assignment}"
        return f"{self.site}/courses/{self.course}/assignments/{self.assignment}"


def is_loopback(host: str) -> bool:
    """Whether a host is this machine."""
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host == "localhost"


def parse(text: str) -> Address:
    """The assignment that an address is of. No message repeats it, as it may hold a secret.

    >>> str(parse("https://Example.edu/vle/mod/assign/view.php?id=77&action=grading#top"))
    'https://example.edu/vle/mod/assign/view.php?id=77'
    """
    try:
        parts = urlsplit(text.strip())
        host, _ = parts.hostname or "", parts.port
    except ValueError:
        raise InputError(f"That address cannot be read. {_EXPECTED}") from None
    if not host or "@" in parts.netloc:
        raise InputError(f"An address begins with https:// and the site's name. {_EXPECTED}")
    if parts.scheme != "https" and not (parts.scheme == "http" and is_loopback(host)):
        raise InputError("The address must begin with https://, or others could read your token.")
    origin = f"{parts.scheme}://{parts.netloc.lower()}"
    module = parse_qs(parts.query).get("id", [""])[0]
    if (found := _IN_MOODLE.fullmatch(parts.path)) and re.fullmatch(r"[0-9]{1,18}", module):
        return Address(MOODLE, origin + found[1], int(module))
    if found := _IN_CANVAS.fullmatch(parts.path):
        return Address(CANVAS, origin, int(found[2]), int(found[1]))
    raise InputError(f"That is not the address of an assignment. {_EXPECTED}")
