"""How one export stands to another: who is in both, and what has changed."""

from datetime import datetime, timedelta

import pytest

from grader.lms.comparison import change_of_zone, has_begun_again
from grader.lms.system import Id, IdKind
from grader.lms.view import FORMAT, Marking, Person, View, as_gradebook
from tests.support import under
from tests.support.classroom import worth
from tests.support.exports import INDIVIDUAL, ONE


def test_a_later_export_without_addresses_is_known_by_its_ids(room):
    room.batch(under(ONE, worth(5)), gradebook=INDIVIDUAL)
    assert room.again(gradebook=INDIVIDUAL.replace("example.edu", "new.example.edu")) == 1


def test_a_later_export_with_other_names_and_ids_is_known_by_its_logins(room):
    room.batch(under(ONE, worth(5)), gradebook=INDIVIDUAL)
    renamed = INDIVIDUAL.replace("Sample ", "Example ").replace("Participant 13", "Participant 14")
    assert room.again(gradebook=renamed) == 1


@pytest.mark.parametrize(("minutes", "is_a_zone"), [(60, True), (-345, True), (7, False)])
def test_times_that_all_move_alike_are_a_new_zone_only_by_quarter_hours(minutes, is_a_zone):
    move, times = timedelta(minutes=minutes), [datetime(2026, 3, 9, hour) for hour in (9, 15)]
    found = change_of_zone([(time, time + move) for time in times])
    assert found == (move if is_a_zone else timedelta())


@pytest.mark.parametrize("attempt", [0, 1])
def test_a_blank_grade_under_a_new_attempts_number_was_not_cleared(attempt):
    def view(marking):
        id_ = Id(IdKind.PARTICIPANT, "11")
        person = Person(id=id_, user=1, label="Participant 11", name="Sample", marking=marking)
        place = {"lms": "Moodle", "address": "", "assignment": "77", "title": "Tours"}
        return as_gradebook(View(format=FORMAT, maximum=10, due=None, people=(person,), **place))

    last, (row,) = view(Marking(grade=5, attempt=0)), view(Marking(attempt=attempt)).rows
    assert has_begun_again(row, last) == (attempt == 1)
