"""The second step: from the inputs and the evidence to everything that a run will write. Pure.

`register` works out who is in the class and what is to be marked. Once that has been graded, `plan`
has `assess` mark each student, and gathers the results.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, groupby

from msgspec.structs import replace

from grader.batch.applied.attribution import attribute
from grader.batch.applied.context import bare_context, context_of
from grader.batch.applied.corrected import Corrected, corrected_by_team
from grader.batch.applied.whole_class import ClassDecisions
from grader.batch.assess import Assessment, assess
from grader.batch.decisions import lost
from grader.batch.folder import GRADES, HISTORY, file_stems
from grader.batch.inputs import Inputs
from grader.batch.ledger import LedgerState
from grader.batch.outputs import history
from grader.batch.record import Change, DecisionContext, HandIn, LastMarking, Record, row_key
from grader.batch.sending import gate, notices, release
from grader.batch.sending.gate import Verdict
from grader.batch.students.enrolment import Enrolment, StudentId, enrol
from grader.batch.students.student import Student, students_of
from grader.batch.students.tutors import share_out
from grader.batch.work import identical
from grader.batch.work.deadlines import ClassDeadlines
from grader.common.digests import sha256, short_hash
from grader.common.text import first_few
from grader.evidence.model import Files
from grader.grading.class_evidence import Graded
from grader.lms.system import who
from grader.lms.upload import Cell
from grader.marking.actions import Mend
from grader.marking.decisions import EVERYONE, Decision
from grader.reports import data
from grader.reports.cohort import Cohort


@dataclass(frozen=True, kw_only=True)
class Register:
    """The class with its decisions and files: all of a plan that needs no evidence."""

    inputs: Inputs
    enrolment: Enrolment
    decisions: Mapping[StudentId, Sequence[Decision]]
    whole_class: ClassDecisions
    missing: lost.ByTeam
    corrected: Corrected
    approved: frozenset[str]  # the ids of those whose changes this run releases
    students: Sequence[Student]
    deadlines: ClassDeadlines
    notices: tuple[str, ...]

    @property
    def files_to_grade(self) -> dict[str, Files]:
        return {n: files for each in self.students for n, files in each.files_to_grade.items()}

    def assess(self, student: Student, graded: Graded) -> Assessment:
        """Mark one student of this class, without regard to the rest of their team."""
        return assess(student, graded, self.whole_class, self.deadlines, self.inputs)

    def judge_team(self, students: Iterable[Student], graded: Graded) -> list[Verdict]:
        """Mark a team and its members who are marked apart, and say what may be sent to them."""
        team = [self.assess(each, graded) for each in students]
        return gate.verdicts(team, self.approved, self.inputs)


@dataclass(frozen=True, kw_only=True)
class Plan:
    """What a run comes to."""

    register: Register
    assessments: Mapping[str, Assessment]
    verdicts: Mapping[str, Verdict]
    cohort: Cohort
    changes: Sequence[Change]
    tables: Mapping[str, bytes]  # grades.csv and history.csv
    record: Record
    remarks: tuple[str, ...]  # for whoever asked for the run, and in no file

    @property
    def going(self) -> dict[str, Verdict]:
        """The students whom a release would send."""
        return {id_: each for id_, each in self.verdicts.items() if each.outcome.goes}

    @property
    def cells(self) -> list[Cell]:
        """What a release would do to each row of the students who have marks."""
        marked = (each for each in self.verdicts.values() if each.assessment.student.is_marked)
        return [cell for each in marked for cell in each.cells]

    @property
    def on_this_release(self) -> list[str]:
        """What whoever releases should know, beyond who goes and who waits."""
        register = self.register
        return list(
            notices.before_a_release(self.verdicts.values(), register.approved, register.inputs)
        )

    @property
    def on_the_class(self) -> list[str]:
        """Where what has been released is at odds with the class as it now stands."""
        return list(notices.on_the_class(self.verdicts.values(), LedgerState(self.record.ledger)))

    @property
    def anyone_waits(self) -> bool:
        return any(verdict.outcome.waits for verdict in self.verdicts.values())

    @property
    def makes_a_release(self) -> bool:
        return self.record.ledger.next_number > self.register.inputs.record.ledger.next_number


def register(inputs: Inputs) -> Register:
    """Who is in the class, and what is to be marked for each. Bad decisions stop it."""
    enrolment = enrol(inputs)
    attribution = attribute(inputs, enrolment)
    stems = file_stems([*inputs.record.students, *enrolment.teams])
    corrected = corrected_by_team(inputs, enrolment, stems)
    missing = lost.missing(inputs)
    whole_class = ClassDecisions(attribution.for_everyone, missing.get(EVERYONE, ()), inputs)
    deadlines = ClassDeadlines(_present(enrolment), whole_class.settled, inputs)
    decisions = dict(attribution.of)
    for id_, mends in corrected.of.items():
        decisions[StudentId(id_)] = [*mends, *decisions.get(StudentId(id_), ())]
    students = []
    for id_, team in enrolment.teams.items():
        students += students_of(team, decisions, missing.get(id_, ()), deadlines, inputs)
    said = (
        *inputs.notices,
        *enrolment.notices,
        *corrected.notices,
        *attribution.notices,
        *deadlines.notices(),
        *filter(None, [inputs.book.why_not_imported if inputs.book else ""]),
    )
    return Register(
        inputs=inputs,
        enrolment=enrolment,
        decisions=decisions,
        whole_class=whole_class,
        missing=missing,
        corrected=corrected,
        approved=release.approved(enrolment, {student.id for student in students}, inputs),
        students=students,
        deadlines=deadlines,
        notices=said,
    )


def _present(enrolment: Enrolment) -> list[HandIn]:
    return [team.hand_in for team in enrolment.teams.values() if team.hand_in]


def plan(register: Register, graded: Graded) -> Plan:
    """The reports, the to-do list, any release, the history and the next record."""
    inputs, old, enrolment = register.inputs, register.inputs.record, register.enrolment
    verdicts = {
        verdict.id: verdict
        for _, team in groupby(register.students, key=lambda student: student.team.id)
        for verdict in register.judge_team(team, graded)
    }
    assessments = {id_: verdict.assessment for id_, verdict in verdicts.items()}
    record = _after_marking(register, assessments, graded)
    changes = record.history[len(old.history) :]
    # A run that was cut short after writing the record must still give that run's notices.
    if record != old:
        said = (*enrolment.announcements, *register.corrected.announcements)
        record = replace(record, announcements=(*said, *_lapses(old, record)))
    going = [verdict for verdict in verdicts.values() if verdict.outcome.goes]
    if inputs.news.release and going and release.can_be_made(inputs):
        record = release.made(record, going, inputs)

    cohort = _cohort(register, verdicts, record)
    texts = {GRADES: data.grades_csv(cohort), HISTORY: history.as_csv(record.history)}
    tables = {name: text.encode("utf-8", "replace") for name, text in texts.items()}
    versions = dict.fromkeys([*old.tables, *map(short_hash, tables.values())])
    return Plan(
        register=register,
        assessments=assessments,
        verdicts=verdicts,
        cohort=cohort,
        changes=changes,
        tables=tables,
        record=replace(record, tables=tuple(versions)),
        remarks=(*_passed_over(inputs, enrolment), *notices.on_the_cap(verdicts.values(), inputs)),
    )


def _passed_over(inputs: Inputs, enrolment: Enrolment) -> Iterator[str]:
    older = [inputs.older_export, inputs.news.download if enrolment.download.is_old else None]
    for path in filter(None, older):
        yield (
            f"{path} is older than one that this folder has already seen, so it is passed over. "
            "If it really is the latest, give it again with --same-assignment."
        )


def _after_marking(
    register: Register, assessments: Mapping[str, Assessment], graded: Graded
) -> Record:
    """The record with this run's class, marks and history."""
    inputs, old, enrolment = register.inputs, register.inputs.record, register.enrolment
    marked = {id_: each for id_, each in assessments.items() if each.student.is_marked}
    reports = {id_: each.report for id_, each in marked.items()}
    entries = {id_: _entry(each, register, graded.engine) for id_, each in marked.items()}
    to_share = [hand_in.id for hand_in in _present(enrolment)]
    return replace(
        old,
        seed=inputs.settings.seed,
        marks={id_: report.total.score for id_, report in reports.items()},
        rubric=inputs.rubric.id,
        rubric_seed=inputs.rubric.seed,
        maxima=inputs.rubric.maxima,
        hand_ins=enrolment.hand_ins,
        last_download=enrolment.download.digest,
        downloads=enrolment.download.fingerprints,
        students={**old.students, **entries},
        decisions=_contexts(register, assessments),
        lost_decisions=_lost(register),
        has_roster=bool(inputs.roster),
        tutors=inputs.rubric.tutors,
        tutor_of=share_out(to_share, inputs.rubric.tutors, old),
        engine=graded.engine,
        evidence=graded.names_of(register.files_to_grade.values()),
        history=(*old.history, *history.changes(inputs, reports, entries, enrolment.team_of)),
    )


def _cohort(register: Register, verdicts: Mapping[str, Verdict], record: Record) -> Cohort:
    assessments = {id_: verdict.assessment for id_, verdict in verdicts.items()}
    marked = {id_: each for id_, each in assessments.items() if each.student.is_marked}
    alike = {i: a.report.evidence for i, a in marked.items() if not a.student.is_marked_apart}
    return Cohort(
        rubric=register.inputs.rubric,
        reports={id_: each.report for id_, each in marked.items()},
        absent={id_: each.report for id_, each in assessments.items() if id_ not in marked},
        stems=file_stems(record.students),
        logins={
            id_: [login for row in each.student.rows for login in row.logins]
            for id_, each in assessments.items()
        },
        notices=(
            *record.announcements,
            *register.notices,
            *_class_notices(assessments),
            *notices.on_the_class(verdicts.values(), LedgerState(record.ledger)),
        ),
        identical=identical.groups(alike),
    )


def _entry(assessment: Assessment, register: Register, engine: str) -> LastMarking:
    student, inputs = assessment.student, register.inputs
    work, by_sources, student_id = student.work, student.timing.by_sources, student.student_id
    rows = [
        row for row in (*student.history, *assessment.effects.causes) if not row.is_a_correction
    ]
    own_entry = inputs.record.students.get(student.id, LastMarking())
    shown = [*work.own.values(), *inputs.edits.get(student.id, {}).values()]
    entry = LastMarking(
        handed_in=work.handed_in,
        work=work.fingerprint,
        copies=tuple(
            dict.fromkeys([*own_entry.copies, *map(sha256, () if student_id.member else shown)])
        ),
        late=by_sources.is_late,
        minutes_late=by_sources.minutes,
        timing=student.sources_of_lateness,
        row=None if student.team.hand_in else student.rows[0].id,
        decided_by={row.id: row.by for row in rows if not row.action.is_private},
    )
    mends = (each.action for each in student.standing.decisions if each.is_a_correction)
    corrected = [sha256(mend.content) for mend in mends if isinstance(mend, Mend)]
    minutes = (by_sources.minutes or 0) if inputs.rubric.late else 0
    grader = f"{engine} {inputs.settings.seed}"
    return replace(
        entry, causes=history.causes(entry, corrected, inputs.rubric.id, minutes, grader)
    )


def _contexts(
    register: Register, assessments: Mapping[str, Assessment]
) -> dict[str, DecisionContext]:
    """What the record keeps of every row, whether or not it stands."""
    assessed: dict[Decision, DecisionContext] = {}
    for assessment in reversed(list(assessments.values())):  # a team's own outranks its members'
        assessed |= assessment.contexts
    whose = {
        row_key(row): student_id for student_id, rows in register.decisions.items() for row in rows
    }
    contexts = {
        row_key(row): replace(bare_context(row), student=EVERYONE)
        for row in register.whole_class.rows
    }
    contexts |= {  # someone who has left the class may come back
        key: context
        for key, context in register.inputs.record.decisions.items()
        if context.is_a_correction and context.student not in register.enrolment.teams
    }
    for row in chain(register.inputs.decisions, *register.corrected.of.values()):
        key = row_key(row)
        if key not in contexts:
            context = register.inputs.record.decisions.get(key) or bare_context(row)
            student_id = whose.get(key, StudentId(context.student, context.member))
            if key in whose:  # one that does not stand yet may do so later, on other work
                student = assessments.get(student_id.text, assessments[student_id.team]).student
                context = assessed.get(row) or context_of(row, student, register.inputs)
            contexts[key] = replace(
                context, sheet=row.sheet, student=student_id.team, member=student_id.member
            )
    return contexts


def _lost(register: Register) -> tuple[DecisionContext, ...]:
    """A loss is remembered even when it is settled, or its student has left the class."""
    present = {EVERYONE, *register.enrolment.teams}
    found = [
        *register.whole_class.lost,
        *(context for student in register.students for context in student.lost_decisions),
        *(
            context
            for id_, own in register.missing.items()
            if id_ not in present
            for context in own
        ),
    ]
    return tuple(dict.fromkeys(found))


def _lapses(old: Record, new: Record) -> Iterator[str]:
    """A notice of each decision that has gone since the last run."""
    remaining = {(context.student, context.decision) for context in new.decisions.values()}
    for key, context in old.decisions.items():
        is_gone = key not in new.decisions and (context.student, context.decision) not in remaining
        if is_gone and context.summary:
            student = context.student or key.partition(" ")[2]
            yield f"This decision lapses: {student}, {context.summary}"


def _class_notices(assessments: Mapping[str, Assessment]) -> Iterator[str]:
    students = [each.student for each in assessments.values()]
    unplaced = [f"{c.team.name} ({c.id})" for c in students if c.team.is_unplaced]
    absent = [student for student in students if not student.is_marked]
    lists = {
        "Matched no row of the gradebook": unplaced,
        "Did not submit, or could not be matched" if unplaced else "Did not submit": [
            who(student.rows[0]) for student in absent if not student.rows[0].submitted
        ],
        "Have handed nothing in, so their decisions wait": [
            who(student.rows[0]) for student in absent if assessments[student.id].report.decisions
        ],
    }
    if teams := [each.id for each in students if each.team.match.may_be_a_team]:
        yield (
            f"These hand-ins may be groups', and only one member's row is filled: "
            f"{first_few(teams)}. Canvas may give that grade to the whole group. To mark and "
            "check each member's row, give the export of groups with --roster."
        )
    for title, names in lists.items():
        if names:
            yield f"{title} ({len(names)}): {first_few(names, 30)}."
