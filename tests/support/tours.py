"""The tours that a search with one order of ties finds on the smaller boards."""

from grader.assignment import board, cases


def tours_with(order):
    return [
        next(t for s in board.squares(d) if len(t := board.warnsdorff(d, s, order)) == d * d)
        for d in cases.LADDER[:-1]
    ]
