"""The release that a desk is preparing. Each plan of it is made afresh, and writes nothing."""

from dataclasses import dataclass, field, replace

from flask import current_app

from grader.batch.inputs import News, ReleaseOrder
from grader.batch.plan import Plan
from grader.batch.sending.gate import Outcome, Verdict
from grader.batch.stored import with_every_mark
from grader.common.digests import digest_of
from grader.common.errors import InputError
from grader.desk.page import current_desk


@dataclass(frozen=True)
class Preparation:
    """It is forgotten when the desk closes."""

    news: News = field(default_factory=News)  # with the export that was chosen, if one was
    refusal: str = ""  # why that export cannot be used
    remarks: tuple[str, ...] = ()  # on the last writing of the folder


def current() -> Preparation:
    preparation: Preparation = current_app.extensions.get("release", Preparation())
    return preparation


def keep(preparation: Preparation) -> None:
    current_app.extensions["release"] = preparation


def plan_of(news: News) -> Plan:
    with current_desk().state() as state:
        return with_every_mark(state.folder, news, state.seen())


def planned(approved: tuple[str, ...] = ()) -> Plan:
    """The plan of the release."""
    if current().refusal:
        raise InputError(current().refusal)
    order = ReleaseOrder(by=current_desk().name, approve=approved)
    return plan_of(replace(current().news, release=order))


def what_is_approved(verdict: Verdict) -> str:
    """What a tick beside this student agrees to. It stays ticked for as long as this holds."""
    return digest_of(verdict.now, verdict.difference)


def agreed_to(plan: Plan) -> str:
    """All that a person agrees to by pressing the button."""
    shown = [
        (id_, each.outcome.name, what_is_approved(each), [cell.fate.name for cell in each.cells])
        for id_, each in plan.verdicts.items()
        if each.outcome.goes or each.outcome == Outcome.NEEDS_APPROVAL
    ]
    inputs = plan.register.inputs
    export = inputs.book.fingerprint if inputs.book and inputs.book.spreadsheet else ""
    return digest_of(shown, export, inputs.record.ledger.next_number)


def why_this_desk_cannot() -> str:
    """Why it may not release, or nothing if it may."""
    if tutor := current_desk().tutor:
        return (
            f"This desk is open as {tutor}, who is one of the tutors, so it does not release "
            "marks. A tutor's copy of the folder cannot know of a hold that was made since. If you "
            "lead the course, open the main folder with another name after `--as`."
        )
    return ""


def require_the_right_to_release() -> None:
    if why := why_this_desk_cannot():
        raise InputError(why)
