"""Two exports are of one course if they share students, who may be known by a login or by an id."""

from tests.support import under
from tests.support.classroom import worth
from tests.support.exports import INDIVIDUAL, ONE


def test_a_later_export_without_addresses_is_known_by_its_ids(room):
    room.batch(under(ONE, worth(5)), gradebook=INDIVIDUAL)
    assert room.again(gradebook=INDIVIDUAL.replace("example.edu", "new.example.edu")) != 2


def test_a_later_export_with_other_names_and_ids_is_known_by_its_logins(room):
    room.batch(under(ONE, worth(5)), gradebook=INDIVIDUAL)
    renamed = INDIVIDUAL.replace("Sample ", "Example ").replace("Participant 13", "Participant 14")
    assert room.again(gradebook=renamed) != 2
