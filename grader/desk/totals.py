"""The exam board's table, over this results folder and others."""

import io
from contextlib import suppress
from enum import StrEnum, auto
from pathlib import Path

from flask import Blueprint, request, send_file
from werkzeug import Response

from grader.batch.folder import RECORD
from grader.common.errors import InputError
from grader.desk.page import current_desk, page
from grader.exam_board import table

routes = Blueprint("totals", __name__)


class Role(StrEnum):
    """What a folder is to the table."""

    PART = auto()
    RESIT = auto()
    LEFT_OUT = auto()


def _roles() -> dict[Path, Role]:
    """The folders that are offered: this one, those beside it, and any whose path was typed."""
    own = current_desk().folder.resolve()
    roles = {own: Role.PART}
    with suppress(OSError):
        beside = (record.parent for record in own.parent.glob(f"*/{RECORD}"))
        roles = dict.fromkeys(beside, Role.LEFT_OUT) | roles
    asked = zip(request.args.getlist("folder"), request.args.getlist("role", Role), strict=False)
    for text, role in asked:
        if path := text.strip().strip('"'):
            roles[(own.parent / Path(path).expanduser()).resolve()] = role
    return dict(sorted(roles.items()))


def _table(roles: dict[Path, Role]) -> table.BoardTable:
    parts = [folder for folder, role in roles.items() if role == Role.PART]
    if not parts:
        raise InputError("Choose at least one folder as a part.")
    return table.of_folders(parts, [folder for folder, role in roles.items() if role == Role.RESIT])


@routes.get("/totals")
def show() -> str:
    roles, made, problem = _roles(), None, ""
    try:
        made = _table(roles)
    except InputError as error:
        problem = str(error)
    with current_desk().state() as state:
        query = request.query_string.decode("ascii", "replace")
        return page(
            "totals", state, shows_names=True, roles=roles, table=made, problem=problem, query=query
        )


@routes.get("/totals.csv")
def download() -> Response:
    data = io.BytesIO(_table(_roles()).as_csv())
    return send_file(data, "text/csv", as_attachment=True, download_name="totals.csv")
