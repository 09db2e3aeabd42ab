"""Which decisions are in force, and whose each one is."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from grader.assignment.tasks import TASKS
from grader.batch import overrides
from grader.batch.folder import Folder, Hashes
from grader.batch.overrides import Decision
from grader.batch.roster import Named, Roster
from grader.errors import InputError
from grader.lms.system import who
from grader.model import Override
from grader.reports import summary
from grader.rubric import Rubric

KEPT = "overrides.csv"


@dataclass
class InForce:
    """The overrides by student id, and what the instructor should hear about them."""

    of: dict[str, list[Override]] = field(default_factory=dict)
    notices: list[str] = field(default_factory=list)


def in_force(given: Sequence[Path], folder: Folder, roster: Roster, rubric: Rubric) -> InForce:
    """The given overrides, or else the kept ones. New ones are kept, for every later run.

    It adds to `roster` each member of a team, or of the gradebook alone, who now needs a mark.
    """
    kept = folder.path / KEPT
    decisions = overrides.read(given or [kept] * kept.exists(), rubric)
    found = InForce()
    by_name = _by_student(decisions, roster, found.notices, strict=bool(given))
    if given:
        lapsed = list(_lapsed(kept, by_name, roster, rubric))
        merged = overrides.as_csv([decision.override for decision in decisions])
        if copy := folder.keep(KEPT, merged if given[1:] else given[0].read_bytes()):
            found.notices += [f"The earlier overrides are kept in {copy}.", *lapsed]
    for team_id, team in list(roster.entrants.items()) if rubric.late else ():
        for member in team.rows:  # one may have an extension in the LMS
            if team.rows[1:] and member.minutes_late != team.student.minutes_late:
                by_name.setdefault(Named(team_id, member), [])
    for (id_, row), own in by_name.items():
        if id_ and row:
            found.of[roster.mark_apart(id_, row)] = [*by_name.get(Named(id_), ()), *own]
        elif id_:
            found.of[id_] = own
        elif row and any(override.mark is not None and override.task != "cap" for override in own):
            found.of[roster.admit(row)] = own
        elif row:
            found.notices.append(f"{who(row)} has handed nothing in, so their overrides wait.")
    return found


def _by_student(
    decisions: Sequence[Decision], roster: Roster, notices: list[str], strict: bool
) -> dict[Named, list[Override]]:
    found: dict[Named, list[Override]] = defaultdict(list)
    for override, place in decisions:
        name = override.student
        try:
            named = roster.find(name)
        except ValueError as error:
            raise InputError(f"{place}: {error}") from None
        if not named:
            notices.append(f"{place}: no student is known as `{name}`.{roster.hint(name)}")
            if strict:
                raise InputError(notices[-1])
        elif overrides.clashes(override, found[named]):
            raise InputError(
                f"{place}: an earlier row already overrides {override.task} for `{name}`."
            )
        else:
            found[named].append(override)
            for row in roster.others_called(name):
                meant = roster.entrants[name].student.name
                notices.append(f"{place}: `{name}` is taken as {meant}, and not as {who(row)}.")
    return dict(found)


def _lapsed(
    kept: Path, new: Mapping[Named, Sequence[Override]], roster: Roster, rubric: Rubric
) -> Iterator[str]:
    try:
        old = overrides.read([kept] * kept.exists(), rubric)
    except InputError as error:
        yield f"They no longer apply, and cannot be listed: {error}"
        return
    for override, _ in old:
        try:
            named = roster.find(override.student)
        except ValueError:
            named = None
        still = map(overrides.digest, new.get(named, ()) if named else ())
        if overrides.digest(override) not in still:
            yield f"This decision lapses: {override.student}, {summary.decision(override)}"


def is_outdated(override: Override, then: Hashes, now: Hashes) -> bool:
    """Whether the work that an override was made on has changed since."""
    if override.task in ("extension", "cap"):
        return False
    file = TASKS[override.task].file if override.task in TASKS else override.file
    return then.get(file) != now.get(file) if file else then != now
