"""Names the innermost call that is wrong, although all that it called was right.

It foresees no mistake. The referee knows the answer to every call of the nine functions, and
what their arguments must be.
"""

from collections.abc import Sequence

from grader.assignment import tasks
from grader.faults import in_a_search, in_moves
from grader.faults.fault import CallAtFault
from grader.faults.tree import SeenCall

_OF_MOVES = {
    tasks.LEGAL_MOVES.name: in_moves.of_legal_moves,
    tasks.ORDERED_MOVES.name: in_moves.of_ordered_moves,
}


def first_fault(calls: Sequence[SeenCall], function: tasks.Function) -> CallAtFault | None:
    """The fault among the calls of a failing `function`. None where that cannot be known."""
    if not calls or calls[0].function is not function:  # a wrapper of their own came first
        return None
    root = calls[0]
    if root.is_a_search:
        return in_a_search.first_fault(root)
    if not root.logged.ending:
        return None
    plain = CallAtFault(root, None, root.returned_at)
    return next(_OF_MOVES[function.name](root), plain) if function.name in _OF_MOVES else plain
