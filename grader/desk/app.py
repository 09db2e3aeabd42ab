"""The web app, and who may use it: this machine's browser, with the address that was printed."""

import secrets
from pathlib import Path

from flask import Flask, abort, jsonify, redirect, request
from flask.typing import ResponseReturnValue
from werkzeug import Response
from werkzeug.exceptions import HTTPException

from grader.common import table
from grader.common.errors import GraderError, InputError
from grader.desk import (
    comments_page,
    connected,
    extensions,
    items,
    mistakes,
    overview,
    release,
    students,
    totals,
)
from grader.desk.desk import Desk
from grader.desk.errands import Errands
from grader.desk.fields import BadField
from grader.desk.meanwhile import ChangedMeanwhile
from grader.reports import pages

HOST = "127.0.0.1"
MOST_REQUEST_BYTES = table.MAX_BYTES + (1 << 20)
_SCRIPTS = Path(__file__).with_name("scripts")
_PAGES = (
    overview,
    students,
    items,
    comments_page,
    mistakes,
    extensions,
    release,
    connected,
    totals,
)
_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'unsafe-inline'; connect-src 'self'; "
        "img-src data:; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


def make_app(desk: Desk, token: str, errands: Errands | None = None) -> Flask:
    """The desk's pages, for whoever shows `token`."""
    app = Flask(__name__, static_folder=None)
    app.config.update(
        MAX_CONTENT_LENGTH=MOST_REQUEST_BYTES, MAX_FORM_MEMORY_SIZE=4 << 20, MAX_FORM_PARTS=20_000
    )
    app.extensions["desk"] = desk
    app.extensions["errands"] = errands or Errands()
    for module in _PAGES:
        app.register_blueprint(module.routes)
    app.add_url_rule("/scripts/<name>", "script", _script)
    app.before_request(lambda: _admit(token))
    app.after_request(_with_headers)
    app.register_error_handler(Exception, _explain)
    return app


def _script(name: str) -> Response:
    paths = {path.name: path for path in (*_SCRIPTS.glob("*.js"), pages.TEMPLATES / "table.js")}
    if name not in paths:
        abort(404)
    return Response(paths[name].read_bytes(), mimetype="text/javascript")


def _admit(token: str) -> Response | None:
    """Refuse other sites, and anyone without the token. A token in the address becomes a cookie."""
    port = request.environ["SERVER_PORT"]
    address, cookie = f"{HOST}:{port}", f"desk-{port}"
    if request.headers.get("Host") != address:
        abort(403, f"The desk answers only at http://{address}.")
    if request.headers.get("Origin", f"http://{address}") != f"http://{address}":
        abort(403, "The desk takes no requests from other sites.")

    def is_the_token(text: str) -> bool:
        return secrets.compare_digest(text.encode("utf-8", "replace"), token.encode("ascii"))

    if request.method == "GET" and is_the_token(request.args.get("token", "")):
        response = redirect("/", 303)
        response.set_cookie(cookie, token, httponly=True, samesite="Strict")
        return response
    if not is_the_token(request.cookies.get(cookie, "")):
        abort(403, "Open the whole address that `grader review` printed. It is new each time.")
    return None


def _with_headers(response: Response) -> Response:
    response.headers.update(_HEADERS)
    return response


def _explain(error: Exception) -> ResponseReturnValue:
    """A form gets its message as JSON, to show in place. Anything else gets a page."""
    field = ""
    match error:
        case BadField():
            status, field, message = 400, error.field, error.message
        case HTTPException():
            status, message = error.code or 500, error.description or error.name
        case InputError() | ChangedMeanwhile():
            status, message = 409, str(error)
        case OSError() | GraderError():
            status, message = 500, f"The results folder could not be used: {error}."
        case _:
            status, message = 500, f"A fault in the grader: {error!r}."
    if request.method == "POST":
        is_stale = isinstance(error, ChangedMeanwhile)
        return jsonify(field=field, message=message, is_stale=is_stale), status
    return pages.render("desk/problem.html", lines=message.split("\n")), status
