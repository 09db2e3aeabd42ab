"""The `grader` command: errors become messages and exit statuses here."""

import errno
import gc
import io
import json
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from grader.cli.arguments import parse
from grader.common.errors import GraderError, InputError
from grader.common.text import harmless


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command. 0: all well; 1: marks lost; 2: unusable input; 3: a fault of the grader."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # little here is garbage, so seldom look for it
    args = parse(argv)
    args.token = os.environ.pop("GRADER_TOKEN", "").strip()  # so that no other process inherits it
    try:
        status: int = import_module(f"grader.cli.{args.module}").run(args)
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        status, message = 130, "Interrupted."
    except InputError as error:
        status, message = 2, str(error)
    except (GraderError, OSError) as error:
        if _is_a_closed_pipe(error):  # the reader, such as `head`, has had enough
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            return 141
        status, message = 3, f"Could not finish: {error}."
    except Exception as error:
        if sys.flags.dev_mode:
            raise
        status = 3
        message = f"A fault in the grader: {error!r}. `python -X dev -m grader ...` shows where."
    if args.module in ("batch", "release") and status != 2:
        message += " Finished results are kept, and the same command will resume."
    for line in message.split("\n"):
        print(f"grader: {harmless(line)}", file=sys.stderr)
    if getattr(args, "format", None) == "json":
        print(json.dumps({"schema": 1, "error": message}))
    return status


def _is_a_closed_pipe(error: Exception) -> bool:
    """Windows reports one as an invalid argument, with no file name."""
    invalid = isinstance(error, OSError) and error.errno == errno.EINVAL and not error.filename
    return isinstance(error, BrokenPipeError) or (invalid and sys.platform == "win32")
