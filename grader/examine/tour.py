"""Asks a solution for one tour, and has the referee verify it."""

from grader import source
from grader.assignment import limits, referee
from grader.assignment.board import Route
from grader.assignment.case import Case
from grader.assignment.tasks import FILES
from grader.examine.loader import Loader
from grader.examine.trouble import explain
from grader.model import Failure, Files, Settings
from grader.runner.meter import slowness
from grader.runner.sandbox import RUNNER, Sandbox
from grader.values import is_path


def find_tour(files: Files, case: Case, settings: Settings) -> Route | Failure:
    """The verified tour, in the order travelled, or why there is not one to show."""
    sources = {name: source.read(name, files.get(name), settings.python) for name in FILES}
    with Sandbox(RUNNER) as sandbox:
        loader = Loader(sandbox, sources, settings, slowness() * settings.time_factor)
        session = loader.open("knight3.py", (), mute=True)
        if isinstance(session, Failure):
            return session
        with session:
            limit = limits.tour_seconds(case.dim) * loader.scale
            outcome = session.call("knight3", case.function, case.args, limit)
    if outcome.trouble:
        return explain(outcome.trouble, sources, limit, settings.memory_mb)
    if fault := referee.judge(case, outcome.value):
        return Failure(fault.kind, fault.message, picture=fault.picture)
    assert is_path(outcome.value)
    return tuple(reversed(outcome.value))
