"""Serves the desk on this machine alone, until Ctrl-C."""

import logging
import secrets
import socket
import webbrowser
from collections.abc import Callable
from threading import Thread

from waitress.server import create_server

from grader.common.errors import InputError
from grader.desk.app import HOST, MOST_REQUEST_BYTES, make_app
from grader.desk.desk import Desk
from grader.desk.errands import Errands


def serve(
    desk: Desk, errands: Errands, port: int, opens: bool, announce: Callable[[str], None]
) -> None:
    """Open the desk. `announce` is given the address, once it can be used."""
    token = secrets.token_urlsafe(24)
    try:
        listener = socket.create_server((HOST, port))
    except OSError as error:
        raise InputError(f"Cannot use port {port}: {error.strerror}. Try --port 0.") from None
    logging.getLogger("waitress.queue").setLevel(logging.ERROR)  # a queue is no news to one person
    server = create_server(
        make_app(desk, token, errands), sockets=[listener], max_request_body_size=MOST_REQUEST_BYTES
    )
    address = f"http://{HOST}:{listener.getsockname()[1]}/?token={token}"
    announce(address)
    if opens:  # a browser in the terminal would not return until it was closed
        Thread(target=webbrowser.open, args=[address], daemon=True).start()
    server.run()
