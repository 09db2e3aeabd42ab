import pytest

from tests.support.services.canvas import CanvasService
from tests.support.services.lecturer import SERVICES, Lecturer
from tests.support.services.moodle import MoodleService


@pytest.fixture
def lecturer_of(tmp_path, monkeypatch):
    """Makes a site, and gives its lecturer."""
    sites = []

    def make(service, count=3, real=False, **options):
        sites.append(service(count, **options))
        return Lecturer(tmp_path / str(len(sites)), monkeypatch, sites[-1], real)

    yield make
    for site in sites:
        site.close()


@pytest.fixture(params=SERVICES)
def either(request, lecturer_of):
    return lecturer_of(request.param)


@pytest.fixture
def on_moodle(lecturer_of):
    return lecturer_of(MoodleService)


@pytest.fixture
def on_canvas(lecturer_of):
    return lecturer_of(CanvasService)
