"""Which items of one student's to-do list their decisions have settled. Pure."""

from collections.abc import Iterable, Mapping, Sequence

from grader.batch.record import DecisionContext
from grader.marking.actions import TOTAL, Adjust, Confirm, SetMark, Settle
from grader.marking.decisions import Decision
from grader.marking.todo import Todo, Topic

# Confirming a mark says nothing of the decisions behind it, or of what the LMS holds instead.
_CONFIRMED_WITH_A_MARK = frozenset(
    {
        Topic.UNREAD_WORK,
        Topic.MISSING_FILE,
        Topic.SYNTAX_ERROR,
        Topic.NEAR_LIMIT,
        Topic.STALL,
        Topic.CHANNEL,
        Topic.DRAFT,
        Topic.WITHDRAWN,
        Topic.CLOSED_ROW,
    }
)


def still_open(todos: Iterable[Todo], contexts: Mapping[Decision, DecisionContext]) -> list[Todo]:
    """The items that none of these decisions settles, each once."""
    distinct = {todo.id: todo for todo in todos}
    marks = {decision.action.part for decision in contexts if isinstance(decision.action, SetMark)}
    settled = {decision.action.item for decision in contexts if isinstance(decision.action, Settle)}
    for decision, context in contexts.items():
        settled.update(settled_by(decision, context, list(distinct.values())))

    def is_open(todo: Todo) -> bool:
        is_moot = bool(todo.parts) and (TOTAL in marks or marks.issuperset(todo.parts))
        return not is_moot and not (todo.if_right and todo.id in settled)

    return list(filter(is_open, distinct.values()))


def settled_by(
    decision: Decision, context: DecisionContext, todos: Sequence[Todo]
) -> tuple[str, ...]:
    """Confirming or adjusting a mark settles the items about it then, and no later one."""
    action = decision.action
    if context.settles is not None or not isinstance(action, Confirm | Adjust):
        return context.settles or ()

    def is_covered(todo: Todo) -> bool:
        if action == Confirm(TOTAL):
            return True
        is_about_it = action.part != TOTAL and action.part in todo.parts
        return is_about_it and not todo.withholds_mark

    return tuple(t.id for t in todos if t.topic in _CONFIRMED_WITH_A_MARK and is_covered(t))
