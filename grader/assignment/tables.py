"""The tables of cases that are too rare to find while a student waits. tests/bench makes them."""

import json
from functools import cache
from pathlib import Path
from typing import Any

from grader.common.errors import InputError


@cache
def table(name: str) -> dict[str, Any]:
    """One of the JSON files beside this one."""
    return dict(json.loads(Path(__file__).with_name(name).read_text(encoding="utf-8")))


def for_board(name: str, dim: int) -> Any:
    """A table's entry for one size of board. That of another size is never used instead."""
    if str(dim) not in table(name):
        raise InputError(
            f"The grader's {name} has nothing for a {dim}x{dim} board. "
            "To mend that, run this in the grader's folder: python -m tests.bench.boards"
        )
    return table(name)[str(dim)]
