"""Calling Moodle's functions, and what its errors mean. They come with status 200."""

import json
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple, TypeVar

import msgspec
from msgspec import Struct

from grader.common.errors import InputError
from grader.connection.line import BadToken, Hiccup, HttpReply, SiteLine

T = TypeVar("T")
_USE_FILES = "Ask the site's administrator to enable the mobile service, or use files."
_IS_OFF = f"This Moodle's web services are switched off. {_USE_FILES}"
_NOT_A_TEACHER = (
    "Moodle does not let this account mark the assignment. The token may be a student's. Sign in "
    "as an editing teacher of the course."
)
_NO_SUCH_ASSIGNMENT = "Moodle has no such assignment. Copy its address afresh from your browser."
_FOR_EVERYONE = {
    "enablewsdescription": _IS_OFF,
    "servicenotavailable": _IS_OFF,
    "invalidlogin": (
        "Moodle did not accept that username and password. If you sign in through your "
        "institution's own page, sign in with the browser instead."
    ),
    "invalidrecord": _NO_SUCH_ASSIGNMENT,
    "invalidrecordunknown": _NO_SUCH_ASSIGNMENT,
    "invalidcoursemodule": _NO_SUCH_ASSIGNMENT,
    "nopermissions": _NOT_A_TEACHER,
    "nopermission": _NOT_A_TEACHER,
    "requireloginerror": _NOT_A_TEACHER,
    "userisfilteredout": (
        "Moodle is hiding some students' deadlines, as you have a filter on its Submissions page. "
        "Open that page, clear its filters and initials, and try again."
    ),
}


class Call(NamedTuple):
    """One of Moodle's functions, with its arguments."""

    function: str
    arguments: Mapping[str, Any]


class Fault(InputError):
    """An error that Moodle gave for one call."""

    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


class _Error(Struct):
    errorcode: str
    message: str = ""
    error: str = ""  # as its other scripts call the message


class _Response(Struct):
    data: str | None = None
    exception: str = ""


class _Responses(Struct):
    responses: list[_Response]


def not_a_teacher() -> InputError:
    return InputError(_NOT_A_TEACHER)


def _explained(error: _Error, line: SiteLine) -> InputError:
    code = error.errorcode
    if code == "invalidtoken":
        return BadToken("Moodle does not know this token. It may have expired. Sign in again.")
    if code == "accessexception":
        return BadToken(
            "Moodle refused this token: it has expired, or the mobile service is switched off. "
            f"Sign in again. If that fails, the service is off. {_USE_FILES}"
        )
    if code in ("sitemaintenance", "dbconnectionfailed"):
        return Hiccup("Moodle is down for now.")
    said = f"Moodle answered {line.quoted(error.message or error.error or code)}."
    return Fault(code, _FOR_EVERYONE.get(code, said))


def raise_any_error(reply: HttpReply, line: SiteLine) -> None:
    """Raise the error that a reply holds, if it holds one."""
    if reply.status == 403:
        raise InputError(_IS_OFF)
    if reply.status == 404:
        raise InputError("There is no Moodle at that address. Copy it afresh from your browser.")
    with suppress(msgspec.DecodeError):
        raise _explained(msgspec.json.decode(reply.content, type=_Error), line)


def post(line: SiteLine, script: str, kind: type[T], **options: Any) -> T:
    """The answer of one of Moodle's scripts."""
    reply = line.request("POST", f"{line.address.site}/{script}", **options)
    raise_any_error(reply, line)
    return line.decoded(reply, kind)


def answers(line: SiteLine, calls: Sequence[Call]) -> Iterator[str | Fault]:
    """The JSON of each call's answer, from one request. Moodle stops at the first that fails.

    Text comes raw, exactly as it is stored, so that a comment can be written back unchanged.
    """
    fields = {
        "wstoken": line.token_for(line.address.site),
        "wsfunction": "tool_mobile_call_external_functions",
        "moodlewsrestformat": "json",
    }
    for n, call in enumerate(calls):
        fields[f"requests[{n}][function]"] = call.function
        fields[f"requests[{n}][arguments]"] = json.dumps(call.arguments)
        fields[f"requests[{n}][settingraw]"] = "1"
        fields[f"requests[{n}][settingfileurl]"] = "0"
    responses = post(line, "webservice/rest/server.php", _Responses, data=fields).responses
    if len(responses) != len(calls) and not (responses and responses[-1].exception):
        raise Hiccup("An answer from Moodle was cut short.")
    for response in responses:
        if not response.exception:
            yield response.data or "null"
        elif isinstance(error := _explained(line.parsed(response.exception, _Error), line), Fault):
            yield error
        else:
            raise error


def every_answer(line: SiteLine, calls: Sequence[Call]) -> list[str]:
    """The same, where any failure is an error."""
    found = []
    for answer in answers(line, calls):
        if isinstance(answer, Fault):
            raise answer
        found.append(answer)
    return found
