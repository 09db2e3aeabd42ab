"""The one record of a call that is at fault."""

from typing import NamedTuple

from grader.evidence.model import Diagnosis
from grader.faults.tree import SeenCall
from grader.runner.notes import SourceLine


class CallAtFault(NamedTuple):
    """A call that is wrong, although all that it called was right."""

    call: SeenCall
    diagnosis: Diagnosis | None  # None if there is no more to say than the referee has said
    place: SourceLine | None  # the line that the diagnosis speaks of
    is_in_its_arguments: bool = False


def in_its_arguments(
    call: SeenCall, mistake: str, variant: str = "", **details: object
) -> CallAtFault:
    """A call that should never have been made. That is a mistake with a key of its own."""
    caller = call.logged.caller
    told = {**details, "line": caller.number, "name": call.logged.function}
    return CallAtFault(call, _diagnosis(mistake, variant, told), caller, is_in_its_arguments=True)


def in_its_result(
    call: SeenCall, variant: str, shown_by: SeenCall | None = None, /, **details: object
) -> CallAtFault:
    """A call whose answer is wrong. Its line is that of the call that shows it, or its `return`."""
    place = shown_by.logged.caller if shown_by else call.returned_at
    told = {**details, "line": place.number if place else 0}
    return CallAtFault(call, _diagnosis("wrong_answer", variant, told), place)


def _diagnosis(mistake: str, variant: str, details: dict[str, object]) -> Diagnosis:
    return Diagnosis(mistake, variant, details={gap: str(each) for gap, each in details.items()})
