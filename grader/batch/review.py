"""What a person must decide about a student, and the step that settles it."""

import csv
import io
from collections.abc import Iterator, Sequence

from grader.batch import decisions, overrides
from grader.batch.folder import Record
from grader.batch.roster import Entrant
from grader.model import Concern, Files, Kind, Override, Report
from grader.reports import summary
from grader.rubric import Rubric
from grader.text import listing, number


def _row(
    id_: str, task: str, reason: str, mark: str = "", adjustment: str = "", days: str = ""
) -> str:
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(
        [id_, task, mark, adjustment, days, "", "", reason]
    )
    return text.getvalue()


def _is_decided(part: str, made: Sequence[Override]) -> bool:
    """Whether a row speaks of this part, or fixes or confirms the whole total."""
    on_total = any(o.task == "total" and not o.adjustment for o in made)
    return on_total or (part != "total" and any(override.task == part for override in made))


def about_the_files(
    entrant: Entrant, corrected: Files, record: Record, stem: str
) -> Iterator[Concern]:
    """Concerns that the student's own report mentions too."""
    submission, id_ = entrant.hand_in.submission, entrant.student.id
    place = f"corrections/{stem}/"
    if unsure := sorted(submission.unsure - corrected.keys()):
        step = f"Decide what was meant, and put {listing(unsure)} in {place}. Or set a total:"
        for problem in submission.problems:
            yield Concern(problem, step, _row(id_, "total", "Marked by hand", mark="MARK"), "total")
    else:
        missing = [name for name in submission.missing if name not in corrected]
        said = [*submission.problems * (not submission.unsure)]
        said += [f"Not handed in: {listing(missing)}."] if missing else []
        for text in said:
            yield _confirm(
                text, f"If there is more of their work, put it in {place}.", id_, "total"
            )
    for name, own in record.corrected_from.items():
        if own != record.files.get(name, ""):
            text = f"The student's own {name} has changed since it was corrected."
            yield Concern(
                text, f"Delete {place}{name} to mark the new file, or edit it to keep it."
            )


def _confirm(text: str, step: str, id_: str, part: str) -> Concern:
    row = _row(id_, part, "Checked by hand", adjustment="0")
    return Concern(text, f"{step} If the mark is right, confirm it:", row, part)


def about_the_mark(
    entrant: Entrant, report: Report, record: Record, rubric: Rubric, lateness_is_known: bool
) -> Iterator[Concern]:
    """Concerns for the instructor alone. `lateness_is_known` is false if it is for nobody."""
    student, id_ = entrant.student, entrant.student.id
    if entrant.doubt:
        step = "Enter this mark in the LMS by hand, or mend the download and run again."
        yield Concern(f"No row of the gradebook is filled, because {entrant.doubt}.", step)
    if any(row.draft for row in entrant.rows):
        yield _confirm(
            "This is a draft that was not submitted.", "Decide whether it counts.", id_, "total"
        )
    yield from _about_the_runs(report, id_)
    for name, mark in report.by_hand.items():
        if mark.score is None:
            step = f"Give a mark from 0 to {number(mark.max_score)}:"
            row = _row(id_, name, "REASON", mark="MARK")
            yield Concern(f"The mark for {name} is still to be given.", step, row, name)
    if rubric.late and student.minutes_late is None and (student.late or lateness_is_known):
        text = "It is late, but not known by how much." if student.late else "It may be late."
        step = "No penalty is applied yet. Say how many days late it was, or 0:"
        yield Concern(text, step, _row(id_, "late", "From the LMS", days="DAYS"), "late")
    for override in report.overrides:
        if decisions.is_outdated(
            override, record.decisions[overrides.digest(override)], record.files
        ):
            text = (
                f"The work has changed since this override was made: {summary.decision(override)}"
            )
            yield Concern(text, "Remove its row, or reword its reason to confirm it.")
    for warning in report.warnings:
        yield Concern(warning, "Change or remove that row of the overrides.")


def _about_the_runs(report: Report, id_: str) -> Iterator[Concern]:
    evidence = report.evidence
    again = "Run the same command again, which tries it afresh."
    for task in evidence.tasks if evidence.hashes else ():
        failure = task.failure
        if task.near_limit:
            text = f"{task.id} passed close to its time limit."
            yield _confirm(text, "A slower run might have failed it.", id_, task.id)
        if not failure:
            continue
        if failure.kind == Kind.UNGRADED:
            yield Concern(failure.message, again, about=task.id)
        elif failure.kind == Kind.STALL:
            text = f"{task.id} passed the small cases, then ran out of time on a large one"
            step = "If only its ties or its speed are to blame, set this mark:"
            row = _row(
                id_, task.id, "Correct, but unlucky", mark=number(report.marks[task.id].max_score)
            )
            yield Concern(f"{text} ({summary.mistake(failure)}).", step, row, task.id)
        elif failure.kind == Kind.CHANNEL:
            text = f"{task.id} wrote to the grader's result channel."
            yield _confirm(text, "Read the code: this is no accident.", id_, task.id)
        elif failure.kind == Kind.FILE and not failure.message.endswith("is missing."):
            step = "To forgive a slip, put a mended copy in the student's folder in corrections/."
            yield _confirm(failure.message, step, id_, "total")
    if evidence.types.status == "ungraded" and evidence.isolation != "none":
        yield Concern("The type check could not be run.", again, about="types")


def still_open(concerns: Iterator[Concern], made: Sequence[Override]) -> tuple[Concern, ...]:
    """The concerns that no override settles, each once."""

    def is_settled(concern: Concern) -> bool:
        if concern.about == "late":  # confirming a total says nothing of how late it was
            return any(o.task == "late" or (o.task == "total" and o.mark is not None) for o in made)
        return bool(concern.about) and _is_decided(concern.about, made)

    return tuple({c.text: c for c in concerns if not is_settled(c)}.values())
