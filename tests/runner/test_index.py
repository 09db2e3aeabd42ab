"""The index on PList changes no answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyrsistent import PList, plist

from grader.runner.index import SHORT, TooMuchWalking, indexed

SQUARES = st.tuples(st.integers(0, 3), st.integers(0, 3))
LOOK_ALIKES = st.sampled_from([(1.0, 1), (True, 0), [1, 1], (1, 1, 1), None, "a"])
RUNS = st.lists(SQUARES, max_size=2 * SHORT) | st.lists(SQUARES | LOOK_ALIKES, max_size=3)
PICKS = st.integers(0, 1000)


@given(
    st.lists(st.tuples(PICKS, RUNS), min_size=1, max_size=12),
    st.lists(st.tuples(PICKS, SQUARES | LOOK_ALIKES), min_size=20, max_size=80),
)
def test_it_agrees_with_plain_lists_on_a_tree_of_shared_tails(branches, questions):
    lists = [plist(), plist([(0, 0)] * SHORT)]
    for pick, values in branches:
        grown = lists[pick % len(lists)]
        for value in values:
            lists.append(grown := grown.cons(value))

    def answers():
        asked = [(lists[pick % len(lists)], value) for pick, value in questions]
        return [(len(each), value in each, bool(each)) for each, value in asked]

    plain = answers()
    with indexed():
        assert "__contains__" in vars(PList)
        assert answers() == plain
    assert "__contains__" not in vars(PList)


def test_a_list_that_is_thrown_away_is_not_mistaken_for_a_new_one():
    with indexed():
        for size in range(SHORT, 200):
            squares = plist((size, y) for y in range(size))
            assert len(squares) == size
            assert (size - 1, 0) not in squares


@given(st.lists(st.tuples(PICKS, SQUARES | st.none()), max_size=40))
def test_it_never_counts_more_walking_than_plain_lists_would_do(questions):
    lists = [plist([(0, 0)] * SHORT)]
    for n in range(30):
        lists.append(lists[-1].cons((n % 3, n % 2)))
    asked = [(lists[pick % len(lists)], value) for pick, value in questions]
    walks = [
        list(each).index(value) + 1 if value in list(each) else len(each) for each, value in asked
    ]
    with indexed(most_walking=sum(walks)):
        answers = [value in each if value else len(each) for each, value in asked]
    assert answers == [value in each if value else len(each) for each, value in asked]


def test_it_ends_a_call_at_the_first_square_too_many():
    squares = plist((0, y) for y in range(100))
    with indexed(most_walking=200):
        assert len(squares) == 100 and (1, 1) not in squares
        with pytest.raises(TooMuchWalking):
            len(squares)
