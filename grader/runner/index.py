"""An index that answers `len(path)` and `x in path` on a long PList without walking it.

It keeps the nodes of one list in a stack, and counts their squares. A search moves by a node or two
at a time, so moving the index to the next list that is asked about costs about O(1). The answers
are those of a plain PList: anything but a long list of pairs of ints is walked as usual.

It also counts the squares that it has saved a search from walking. That tells, far sooner than a
clock, that the search would have run out of time without it.
"""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pyrsistent import PList

SHORT = 12  # a list of moves is shorter than this, and must not move the index
_walked_length = PList.__len__


class TooMuchWalking(BaseException):
    """Without the index, the call would by now have walked more squares than it may."""


def _is_square(value: object) -> bool:
    return type(value) is tuple and len(value) == 2 and type(value[0]) is type(value[1]) is int


class Index:
    """The squares of one PList, and of each of its tails."""

    def __init__(self, most_walking: float) -> None:
        self._walking_left = most_walking
        self._nodes: list[Any] = []  # from the oldest to the head
        self._depth: dict[int, int] = {}  # by each node's id, which lasts as the stack holds it
        self._times: dict[object, int] = {}  # how often each square occurs

    def length(self, node: Any) -> int:
        """`len(node)`."""
        if depth := self._depth.get(id(node)):
            return self._not_walked(depth)
        return self._not_walked(len(self._nodes)) if self._move_to(node) else _walked_length(node)

    def contains(self, node: Any, value: object) -> bool:
        """`value in node`."""
        is_at_the_top = bool(self._nodes) and node is self._nodes[-1]
        if _is_square(value) and (is_at_the_top or self._move_to(node)):
            if self._times.get(value, 0) > 0:
                return True  # a walk might have found it at once
            self._not_walked(len(self._nodes))
            return False
        return value in iter(node)

    def _not_walked(self, squares: int) -> int:
        self._walking_left -= squares
        if self._walking_left < 0:
            raise TooMuchWalking
        return squares

    def _move_to(self, node: Any) -> bool:
        """Make `node` the top of the stack, unless its list is one to walk instead."""
        new = []
        while type(node) is PList and id(node) not in self._depth:
            if not _is_square(node.first):
                return False
            new.append(node)
            node = node.rest
        shared = self._depth.get(id(node), 0)
        if shared + len(new) < SHORT or (not shared and node):
            return False
        while len(self._nodes) > shared:
            old = self._nodes.pop()
            del self._depth[id(old)]
            self._times[old.first] -= 1
        for each in reversed(new):
            self._nodes.append(each)
            self._depth[id(each)] = len(self._nodes)
            self._times[each.first] = self._times.get(each.first, 0) + 1
        return True


@contextmanager
def indexed(most_walking: float = math.inf) -> Iterator[None]:
    """Have every PList use one index, for as long as this lasts."""
    index = Index(most_walking)
    methods = {
        "__len__": lambda node: index.length(node),
        "__contains__": lambda node, value: index.contains(node, value),
    }
    for name, method in methods.items():
        setattr(PList, name, method)
    try:
        yield
    finally:
        for name in methods:
            delattr(PList, name)
