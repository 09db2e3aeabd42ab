"""Who gets a report, with the decisions and the files that it rests on. Pure."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from grader.batch.decisions.lost import still_lost
from grader.batch.decisions.standing import Standing, standing
from grader.batch.inputs import Inputs
from grader.batch.record import DecisionContext, LastMarking
from grader.batch.students.enrolment import StudentId, Team
from grader.batch.work import candidates, marked_files
from grader.batch.work.candidates import Candidate
from grader.batch.work.deadlines import ClassDeadlines
from grader.batch.work.marked_files import Work
from grader.batch.work.timing import Timing, digest_of_sources, timing
from grader.common.text import brief
from grader.evidence.model import Files
from grader.lms.system import Row
from grader.marking.actions import SetMark
from grader.marking.decisions import Decision
from grader.marking.lateness import Lateness, Uncertainty, days_begun
from grader.marking.report import MarkedAttempt, StudentDetails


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
    timing: Timing
    sources_of_lateness: str  # a digest of what they say, which no decision can change
    last_marking: LastMarking | None
    # Where several attempts must be compared: the same student with each, and the latest last.
    with_each_attempt: tuple["Student", ...] = ()

    @property
    def id(self) -> str:
        return self.details.id

    @property
    def is_marked_apart(self) -> bool:
        return bool(self.student_id.member)

    @property
    def is_marked(self) -> bool:
        """Whether they have a report: there is work, or a tutor gave them a mark."""
        has_a_mark = any(isinstance(each.action, SetMark) for each in self.standing.decisions)
        return bool(self.team.hand_in or self.work.files or has_a_mark or self.standing.clashes)

    @property
    def files_to_grade(self) -> dict[str, Files]:
        """The files of each attempt that needs evidence, under a name for people to read."""
        *earlier, latest = self.with_each_attempt or (self,)
        named = {f"{self.id} (attempt {n})": each.work.files for n, each in enumerate(earlier, 1)}
        return {self.id: latest.work.files, **named} if self.is_marked else {}


def students_of(
    team: Team,
    decisions: Mapping[StudentId, Sequence[Decision]],
    missing: Sequence[DecisionContext],
    deadlines: ClassDeadlines,
    inputs: Inputs,
) -> list[Student]:
    """The team as a whole, then each member who has decisions, or lateness, of their own."""
    rows, shared = team.match.rows, decisions.get(StudentId(team.id), ())
    by_member = {"": shared}

    def student(member: str, row: Row | None) -> Student:
        decided = [shared, by_member[member]] if member else [shared]
        return _student(team, member, row, decided, deadlines, inputs=inputs)

    with_row = {row: student("", row) for row in rows or [None]}
    counts = Counter(map(_minutes_late, with_row.values()))
    whole_team = max(with_row.values(), key=lambda each: counts[_minutes_late(each)])
    apart = []
    if len(rows) > 1:
        for row in rows:
            own = by_member[row.id.text] = decisions.get(StudentId(team.id, row.id.text), ())
            differs = _minutes_late(with_row[row]) != _minutes_late(whole_team)
            if standing(own) != Standing() or (inputs.rubric.late and differs):
                apart.append(student(row.id.text, row))
    taken = {member.rows[0] for member in apart}
    students = [replace(whole_team, rows=tuple(row for row in rows if row not in taken)), *apart]
    lost = tuple(still_lost(missing, by_member, inputs))
    return [replace(each, lost_decisions=lost) for each in students] if lost else students


def _minutes_late(student: Student) -> tuple[float | None, float | None]:
    """What tells apart the members of a team whose deadlines give them different penalties."""
    return student.timing.by_sources.minutes, student.timing.but_for_a_late_row.minutes


def _student(
    team: Team,
    member: str,
    row: Row | None,
    decided: Sequence[Sequence[Decision]],
    deadlines: ClassDeadlines,
    *,
    inputs: Inputs,
) -> Student:
    """`decided` has the team's rows, and then the member's own. `row` gives their deadline."""
    student_id, hand_in = StudentId(team.id, member), team.hand_in
    stands = sum(map(standing, decided), Standing())
    name = brief(f"{row.name or row.label} ({team.name})") if row and member else team.name
    last_marking = _last_marking(student_id, team, inputs)
    latest = Candidate(marked_files.assemble(hand_in, stands.decisions, inputs), stands.decisions)
    sources = digest_of_sources(hand_in, team.match.rows, deadlines, inputs)

    def marked_on(candidate: Candidate) -> Student:
        work = candidate.work
        timed = timing(hand_in, work, row, candidate.decisions, deadlines, inputs)
        details = StudentDetails(
            id=student_id.text,
            name=name,
            notes=tuple(_notes(team, work, timed.decided)),
            attempt=_which(work) if hand_in else None,
            lateness=timed.decided,
        )
        return Student(
            student_id=student_id,
            details=details,
            team=team,
            rows=(row,) if row and member else (),
            history=tuple(each for rows in decided for each in rows),
            standing=replace(stands, decisions=candidate.decisions),
            work=work,
            timing=timed,
            sources_of_lateness=sources,
            last_marking=last_marking,
        )

    student = marked_on(latest)
    if not hand_in or not _must_compare(student, inputs):
        return student
    every = candidates.every_attempt(hand_in, latest, last_marking, inputs)
    return replace(student, with_each_attempt=tuple(map(marked_on, every)) if every[1:] else ())


def _must_compare(student: Student, inputs: Inputs) -> bool:
    """Whether an earlier attempt could be marked, or could call for a question."""
    lateness = student.timing.decided
    is_late = bool(days_begun(lateness.minutes, inputs.rubric.late))
    if inputs.rubric.due and not inputs.rubric.late:
        is_late = lateness.is_late  # which costs nothing, but may have broken the work
    may_be_late = bool(inputs.rubric.late) and lateness.uncertainty == Uncertainty.NO_AMOUNT
    return inputs.rubric.best_counts or ((is_late or may_be_late) and not student.work.chosen)


def _last_marking(student_id: StudentId, team: Team, inputs: Inputs) -> LastMarking | None:
    """Their own, or else their team's, under its present id or an earlier one."""
    former_ids = team.hand_in.former_ids if team.hand_in else ()
    # A member who was marked apart once, but not last time, has since shared the team's work.
    own = [student_id.text] if student_id.text in inputs.record.marks else []
    for id_ in (*own, team.id, *reversed(former_ids)):
        if id_ in inputs.record.students:
            return inputs.record.students[id_]
    return None


def _which(work: Work) -> MarkedAttempt:
    if work.chosen:
        return MarkedAttempt.CHOSEN
    return MarkedAttempt.EARLIER if work.is_earlier else MarkedAttempt.LATEST


def _notes(team: Team, work: Work, lateness: Lateness) -> Iterator[str]:
    """What the report says of where the marked files came from."""
    hand_in = team.hand_in
    labelled = [each for each in hand_in.attempts if each.label] if hand_in else []
    if work.is_earlier:
        when = f", from {work.attempt.label}" if work.attempt.label else ""
        yield f"Took an earlier attempt{when}, as it scores most."
    elif len(labelled) > 1 and not work.chosen:
        yield f"Took the latest of {len(labelled)} attempts, from {work.latest.label}."
    yield from work.attempt.notes
    if hand_in and team.match.may_be_a_team:
        yield f"The download names this hand-in `{hand_in.sender.name}`."
    if lateness.commit:
        yield f"The marked code was first complete in commit {lateness.commit[:10]}."
