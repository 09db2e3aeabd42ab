import pytest

from tests.support.services.moodle import MoodleService


@pytest.fixture
def site():
    made = MoodleService(3)
    yield made
    made.close()
