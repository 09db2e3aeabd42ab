"""Who gets a report, with the decisions and the files that it rests on. Pure."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.batch.decisions.lost import still_lost
from grader.batch.decisions.standing import Standing, standing
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext, LastMarking
from grader.batch.students.enrolment import StudentId, Team
from grader.batch.work import lateness, marked_files
from grader.batch.work.marked_files import Work
from grader.common.text import brief
from grader.evidence.model import Files
from grader.lms.system import Row
from grader.marking.decisions import Decision, SetMark
from grader.marking.report import StudentDetails


@dataclass(frozen=True, kw_only=True)
class Student:
    """Whoever gets one report: a team as a whole, or one of its members who is marked apart."""

    student_id: StudentId
    details: StudentDetails
    team: Team
    rows: tuple[Row, ...]  # where the mark goes
    history: tuple[Decision, ...]  # every row about them, whether or not it stands
    standing: Standing
    lost_decisions: tuple[DecisionContext, ...] = ()
    work: Work
    last_marking: LastMarking | None

    @property
    def id(self) -> str:
        return self.details.id

    @property
    def is_marked_apart(self) -> bool:
        return bool(self.student_id.member)

    @property
    def is_marked(self) -> bool:
        """Whether they have a row in grades.csv: there is work, or a tutor gave them a mark."""
        has_a_mark = any(isinstance(each.action, SetMark) for each in self.standing.decisions)
        return bool(self.team.hand_in or self.work.files or has_a_mark or self.standing.clashes)


def students_of(
    team: Team,
    decisions: Mapping[StudentId, Sequence[Decision]],
    missing: Sequence[DecisionContext],
    corrected: Files,
    inputs: Inputs,
) -> list[Student]:
    """The team as a whole, then each member who has decisions, or lateness, of their own."""
    rows = team.match.rows
    shared = decisions.get(StudentId(team.id), ())
    whole_team = _student(team, None, [shared], corrected, inputs)
    by_member = {"": shared}
    apart = []
    if len(rows) > 1:
        for row in rows:
            own = decisions.get(StudentId(team.id, row.id.text), ())
            by_member[row.id.text] = own
            member = _student(team, row, [shared, own], corrected, inputs)
            has_other_lateness = member.details.minutes_late != whole_team.details.minutes_late
            if standing(own) != Standing() or (inputs.rubric.late and has_other_lateness):
                apart.append(member)
    taken = {member.rows[0] for member in apart}
    students = [replace(whole_team, rows=tuple(row for row in rows if row not in taken)), *apart]
    lost = tuple(still_lost(missing, by_member, inputs))
    return [replace(student, lost_decisions=lost) for student in students] if lost else students


def _student(
    team: Team,
    member: Row | None,
    decided: Sequence[Sequence[Decision]],
    corrected: Files,
    inputs: Inputs,
) -> Student:
    """`decided` has the team's rows, and then the member's own."""
    stands = sum(map(standing, decided), Standing())
    student_id = StudentId(team.id, member.id.text if member else "")
    name = brief(f"{member.name or member.label} ({team.name})") if member else team.name
    last_marking = _last_marking(student_id, team, inputs)
    work = marked_files.assemble(team.hand_in, stands.decisions, corrected, inputs)
    row = member or _typical(team.match.rows)
    late = lateness.lateness(team.hand_in, work, row, last_marking, inputs)
    commit = lateness.last_commit(work)
    details = StudentDetails(
        id=student_id.text,
        name=name,
        late=late.is_late,
        notes=tuple(_notes(team, work)),
        minutes_late=late.minutes,
        commit=commit.id if commit else None,
    )
    return Student(
        student_id=student_id,
        details=details,
        team=team,
        rows=(member,) if member else (),
        history=tuple(row for rows in decided for row in rows),
        standing=stands,
        work=work,
        last_marking=last_marking,
    )


def _last_marking(student_id: StudentId, team: Team, inputs: Inputs) -> LastMarking | None:
    """Their own, or else their team's, under its present id or an earlier one."""
    former_ids = team.hand_in.former_ids if team.hand_in else ()
    # A member who was marked apart once, but not last time, has since shared the team's work.
    own = [student_id.text] if student_id.text in inputs.record.marks else []
    for id_ in (*own, team.id, *reversed(former_ids)):
        if id_ in inputs.record.students:
            return inputs.record.students[id_]
    return None


def _typical(rows: Sequence[Row]) -> Row | None:
    """The row whose lateness most of a team share."""
    counts = Counter(row.minutes_late for row in rows)
    return max(rows, key=lambda row: counts[row.minutes_late], default=None)


def _notes(team: Team, work: Work) -> Iterator[str]:
    """What the report says of where the marked files came from."""
    hand_in = team.hand_in
    labelled = [each for each in hand_in.attempts if each.label] if hand_in else []
    if len(labelled) > 1 and not work.chosen:
        yield f"Took the latest of {len(labelled)} attempts, from {work.latest.label}."
    yield from work.latest.notes
    if hand_in and team.match.may_be_a_team:
        yield f"The download names this hand-in `{hand_in.sender.name}`."
    if commit := lateness.last_commit(work):
        yield f"Last committed in {commit.id[:10]}, at {commit.time:%Y-%m-%d %H:%M %z}."
