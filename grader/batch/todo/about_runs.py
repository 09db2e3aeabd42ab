"""What a person must decide about how a student's code ran. Pure."""

from collections.abc import Iterator

from grader.common.digests import digest_of
from grader.evidence.model import Evidence, Kind
from grader.marking.actions import SetMark
from grader.marking.rubric import Rubric
from grader.marking.todo import AskMark, Choice, GradeAgain, Todo, Topic
from grader.reports import summary

_AGAIN = GradeAgain("Grade it again")
_RUN_AGAIN = "The next `grader batch` tries it afresh."


def todos(evidence: Evidence, rubric: Rubric) -> Iterator[Todo]:
    """The faults of the grader, and the results that luck may have had a part in."""
    yield from _faults(evidence, rubric)
    for task in evidence.tasks:
        failure, about = task.failure, digest_of(task.id, evidence.hashes)
        by_hand = AskMark(f"Set the mark for {task.id}", task.id)
        if task.near_limit:
            text = (
                f"{task.id} passed close to its time limit, so a slower run might have failed it."
            )
            yield Todo(
                Topic.NEAR_LIMIT,
                about,
                text,
                ways=(by_hand,),
                if_right="This is right",
                parts=(task.id,),
            )
        elif failure and failure.kind == Kind.STALL:
            text = f"{task.id} passed the small cases, then ran out of time on a large one"
            full_marks = (SetMark(task.id, rubric.marks[task.id]),)
            forgive = Choice(
                "Only its ties or speed are to blame", full_marks, "Correct, but unlucky"
            )
            yield Todo(
                Topic.STALL,
                about,
                f"{text} ({summary.mistake(failure)}).",
                ways=(forgive, by_hand),
                if_right="This is right: it loses that mark",
                parts=(task.id,),
            )
        elif failure and failure.kind == Kind.CHANNEL:
            text = f"{task.id} wrote to the grader's result channel, which is no accident."
            yield Todo(
                Topic.CHANNEL,
                about,
                text,
                ways=(by_hand,),
                if_right="This is right",
                parts=(task.id,),
            )


def _faults(evidence: Evidence, rubric: Rubric) -> Iterator[Todo]:
    ungraded = [task for task in evidence.tasks if task.status == "ungraded"]
    texts = dict.fromkeys(task.failure.message for task in ungraded if task.failure)
    parts = [task.id for task in ungraded]
    if evidence.types.status == "ungraded":
        texts = texts or {"The type check could not be run.": None}
        parts += ["types"] if "types" in rubric.parts else []
    if texts:
        yield Todo(
            Topic.GRADER_FAULT,
            digest_of(evidence.hashes, parts),
            " ".join(texts),
            ways=(_AGAIN, *(AskMark(f"Set the mark for {part}", part) for part in parts[:1])),
            if_right="" if parts else "This is right: types carry no marks",
            step=_RUN_AGAIN,
            parts=tuple(parts),
            withholds_mark=bool(parts),
        )
