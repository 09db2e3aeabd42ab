import os

import pytest
from hypothesis import settings
from playwright.sync_api import expect, sync_playwright

from grader.assignment import cases
from grader.evidence.model import Settings, Types
from grader.examine import submission
from grader.runner.sandbox import Sandbox
from tests.support import THOROUGH
from tests.support.browser import CHROMIUM, QUIET
from tests.support.classroom import Classroom

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=200 if THOROUGH else 30
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def cache(tmp_path_factory):
    """One cache for all of this run's workers, in place of the user's own."""
    base = tmp_path_factory.getbasetemp()
    folder = (base.parent if "PYTEST_XDIST_WORKER" in os.environ else base) / "cache"
    with pytest.MonkeyPatch.context() as patch:
        patch.delenv("PYTHONDONTWRITEBYTECODE", raising=False)  # or each command starts slowly
        patch.setenv("XDG_CACHE_HOME", str(folder))
        patch.setenv("PYTHONWARNINGS", "error:a fault in the grader")  # in commands too
        yield folder


@pytest.fixture(scope="session")
def sandbox():
    with Sandbox() as shared:
        yield shared


@pytest.fixture(scope="module")
def browser():
    expect.set_options(timeout=30_000)  # the machine may be busy with other tests
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)


@pytest.fixture
def room(tmp_path, monkeypatch):
    return Classroom(tmp_path, monkeypatch)


@pytest.fixture
def grade(sandbox):
    """Examines files. Unless `in_full`, it leaves out mypy and the tour of the largest board."""

    def run(files, *only, in_full=False, store=None, announce=lambda text: None, **options):
        with pytest.MonkeyPatch.context() as patch:
            if not in_full:
                patch.setattr(submission, "check_types", lambda *args: Types("passed"))
                patch.setattr(cases, "LADDER", cases.LADDER[:-1])
            given = {"only": only, "store": store, "announce": announce}
            return submission.examine(files, Settings(**options), sandbox, **given)

    return run
