"""Who gets a report, with the decisions and the files that it rests on. Pure."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from grader.batch.decisions.standing import Standing, standing
from grader.batch.inputs import Inputs
from grader.batch.record import Entry
from grader.batch.students.enrolment import Entrant, Whom
from grader.batch.work import lateness, marked_files
from grader.batch.work.marked_files import Work
from grader.common.text import brief
from grader.evidence.model import Files
from grader.lms.system import Row
from grader.marking.decisions import Decision, SetMark
from grader.marking.report import Student


@dataclass(frozen=True)
class Candidate:
    """An entrant, or one member of a team who is marked apart."""

    whom: Whom
    student: Student
    entrant: Entrant
    rows: tuple[Row, ...]  # where the mark goes
    standing: Standing
    work: Work
    before: Entry | None  # what their last total rested on

    @property
    def id(self) -> str:
        return self.student.id

    @property
    def is_marked(self) -> bool:
        """Whether they are in the tables. With no hand-in, only a person puts them there."""
        has_a_mark = any(isinstance(each.action, SetMark) for each in self.standing.decisions)
        return bool(
            self.entrant.hand_in or self.work.files or has_a_mark or self.standing.conflicts
        )


def candidates_of(
    entrant: Entrant, decisions: Mapping[Whom, Sequence[Decision]], corrected: Files, inputs: Inputs
) -> list[Candidate]:
    """The entrant, then each of its members who has decisions, or lateness, of their own."""
    rows = entrant.match.rows
    shared = standing(decisions.get(Whom(entrant.id), ()))
    team = _candidate(entrant, None, _typical(rows), shared, corrected, inputs)
    apart = []
    for row in rows if len(rows) > 1 else ():
        own = standing(decisions.get(Whom(entrant.id, row.id.text), ()))
        member = _candidate(entrant, row, row, shared + own, corrected, inputs)
        has_other_lateness = member.student.minutes_late != team.student.minutes_late
        if own != Standing() or (inputs.rubric.late and has_other_lateness):
            apart.append(member)
    taken = {member.rows[0] for member in apart}
    return [replace(team, rows=tuple(row for row in rows if row not in taken)), *apart]


def _typical(rows: Sequence[Row]) -> Row | None:
    """The row whose lateness most of a team share."""
    counts = Counter(row.minutes_late for row in rows)
    return max(rows, key=lambda row: counts[row.minutes_late], default=None)


def _candidate(
    entrant: Entrant,
    member: Row | None,
    row: Row | None,
    stands: Standing,
    corrected: Files,
    inputs: Inputs,
) -> Candidate:
    hand_in = entrant.hand_in
    id_, name = entrant.id, entrant.name
    if member:
        id_, name = entrant.member_id(member), brief(f"{member.name or member.label} ({name})")
    ids = (id_, entrant.id, *(reversed(hand_in.former_ids) if hand_in else ()))
    before = next(filter(None, map(inputs.record.students.get, ids)), None)
    marked = marked_files.assemble(hand_in, stands.decisions, corrected, inputs)
    late = lateness.lateness(hand_in, marked, row, before, inputs)
    commit = lateness.last_commit(marked)
    notes = list(marked.latest.notes)
    if hand_in and entrant.match.may_be_a_team:
        notes.append(f"The download names this hand-in `{hand_in.sender.name}`.")
    labelled = [each for each in (hand_in.attempts if hand_in else ()) if each.label]
    if len(labelled) > 1 and not marked.chosen:
        notes.insert(0, f"Took the latest of {len(labelled)} attempts, from {marked.latest.label}.")
    if commit:
        notes.append(f"Last committed in {commit.id[:10]}, at {commit.time:%Y-%m-%d %H:%M %z}.")
    student = Student(
        id_, name, late.is_late, tuple(notes), (), late.minutes, commit.id if commit else None
    )
    whom = Whom(entrant.id, member.id.text if member else "")
    return Candidate(whom, student, entrant, (member,) if member else (), stands, marked, before)
