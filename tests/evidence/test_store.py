"""What is stored is reused exactly when it can be trusted."""

import importlib
import json
import os
import stat
from dataclasses import replace

import pytest

from grader.cli.main import main
from grader.evidence import store as stores
from grader.evidence import version
from grader.evidence.model import Settings
from grader.evidence.store import Store
from grader.examine import caller
from tests.support import GOOD, appended, doing, edited, failed, stub, write_tree


@pytest.fixture
def ran(monkeypatch):
    """The tasks whose code has been run."""
    tasks, run = [], caller.run
    monkeypatch.setattr(
        caller, "run", lambda task, *rest: tasks.append(task.id) or run(task, *rest)
    )
    return tasks


def test_an_edit_reruns_only_the_tasks_that_import_the_file(grade, tmp_path, ran):
    def rerun(files, **options):
        ran.clear()
        assert failed(grade(files, store=Store(tmp_path), **options)) == []
        return " ".join(ran)

    assert rerun(GOOD) == "1a 1b 1c 2a 2b 3a 3b 3c"
    assert rerun(GOOD, follow_through=False) == ""
    assert rerun(edited("knight1.py", "def is_legal(", "# A comment.\n\ndef is_legal(\n")) == ""
    assert rerun(appended("knight3.py", "EDITED = 1")) == "3a 3b 3c"
    assert rerun(appended("knight2.py", "EDITED = 1")) == "2a 2b 3a 3b 3c"
    assert rerun(GOOD, seed=1, tasks=("1a",)) == "1a"


def test_a_page_is_no_part_of_the_key_and_the_referee_is(monkeypatch):
    def digest(name):
        files = dict(version.package_files())
        with monkeypatch.context() as patch:
            patch.setattr(version, "package_files", lambda: files | {name: files[name] + b"\n"})
            return version._engine_code.__wrapped__()

    assert digest("reports/templates/class.html") == version._engine_code()
    assert digest("assignment/referee.py") != version._engine_code()


@pytest.fixture
def check(tmp_path, monkeypatch, capsys, ran):
    monkeypatch.setattr(stores, "cache_folder", lambda name: tmp_path / "store")

    def run(files, *options):
        ran.clear()
        main(["check", str(write_tree(tmp_path / "work", files)), "--format", "json", *options])
        return json.loads(capsys.readouterr().out)

    return run


def test_an_unchanged_check_runs_nothing_unless_it_is_fresh(check, ran):
    first = check(stub(1))
    assert check(stub(1)) == first
    assert ran == []
    assert check(stub(1), "--fresh") == first
    assert len(ran) == 8


@pytest.mark.parametrize(
    "damage",
    [
        lambda text: text[: len(text) // 2],
        lambda text: "[]",
        lambda text: text.replace('"tasks":[{', '"tasks":[],"was":[{').replace("null", "1"),
        lambda text: text.replace('"failed"', '"passed"').replace("false", "true"),
    ],
)
def test_a_damaged_entry_is_run_again(check, tmp_path, ran, damage):
    first = check(stub(1), "--task", "1a", "--task", "1b")
    for entry in (tmp_path / "store").iterdir():
        entry.write_text(damage(entry.read_text(encoding="utf-8")), encoding="utf-8")
    assert check(stub(1), "--task", "1a", "--task", "1b") == first
    assert ran == ["1a", "1b"]


def test_check_does_not_keep_what_a_clock_decided(check, tmp_path, ran):
    (tmp_path / "r.toml").write_text("[limits]\ntime_factor = 0.2", encoding="utf-8")
    options = ("--task", "1a", "--task", "2b", "--rubric", str(tmp_path / "r.toml"))
    for _ in range(2):
        assert check(doing("sum(iter(int, 1))"), *options)["score"] == 1
    assert ran == ["2b"]


def test_evidence_with_too_little_isolation_is_not_reused(grade, tmp_path):
    store, evidence = Store(tmp_path), replace(grade(GOOD, "1a"), isolation="basic")
    store.keep(GOOD, Settings(), evidence)
    assert store.evidence(GOOD, Settings(), ["1a"]) == evidence
    assert store.evidence(GOOD, Settings(require_isolation=True), ["1a"]) is None


def test_the_personal_store_is_private_and_bounded(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(stores, "MOST_BYTES", 3 * 5000)
    store = stores.personal(fresh=False)
    assert os.name != "posix" or stat.S_IMODE(store.folder.stat().st_mode) == 0o700
    for n in range(6):
        (store.folder / str(n)).write_bytes(bytes(5000))
        os.utime(store.folder / str(n), (n, n))
    store.prune()
    assert sorted(path.name for path in store.folder.iterdir()) == ["3", "4", "5"]


def test_a_repaired_course_module_changes_what_evidence_is_stored_under(tmp_path, monkeypatch):
    monkeypatch.syspath_prepend(tmp_path)

    def digest(text):
        write_tree(tmp_path, {"course/__init__.py": b"", "course/helpers.py": text})
        importlib.invalidate_caches()
        version._contents.cache_clear()
        return stores.key(GOOD, Settings(imports=("course",)))

    assert digest(b"SIZE = 7") != digest(b"SIZE = 8") == digest(b"SIZE = 8")
