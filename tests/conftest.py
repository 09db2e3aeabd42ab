import pytest
from hypothesis import settings

from grader.assignment.tasks import TASKS
from grader.examine.submission import examine
from grader.model import Settings
from grader.runner.sandbox import Sandbox

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as shared:
        yield shared


@pytest.fixture
def grade(sandbox):
    def run(files, *only, **options):
        return examine(files, Settings(**options), sandbox, only=only or TASKS)

    return run
