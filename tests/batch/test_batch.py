import csv
import errno
import json
import os
import shutil
import subprocess
import time
import zipfile

import pytest

from grader.batch import folder
from grader.cli.main import main
from grader.grading import class_evidence
from tests.support import GRADER, ROOT, SAMPLES, cli, doing, stub, under, write_tree, zip_of
from tests.support.exports import INDIVIDUAL as MOODLE


def grades(out):
    with (out / "grades.csv").open(encoding="utf-8", newline="") as file:
        return {row["id"]: row for row in csv.DictReader(file)}


def scores(out):
    return {id_: row["score"] for id_, row in grades(out).items()}


def stubs(home, count):
    for n in range(count):
        write_tree(home, under(f"s{n}/", stub(n)))
    return home


def test_the_sample_class_with_real_grading(tmp_path):
    source, out = shutil.copytree(SAMPLES, tmp_path / "class"), tmp_path / "out"

    def batch(*args):
        result = cli("batch", source, "--out", out, *args)
        assert result.returncode == 0, result.stderr
        return result.stdout

    assert "Isolation:" in batch("--jobs", 2)
    assert list(scores(out).values()) == ["10", "9", "9"]
    report = json.loads((out / "reports" / "sample-rule-violation.json").read_bytes())
    assert report["tasks"][3]["status"] == "passed"
    assert report["tasks"][3]["score"] == 0
    assert report["seed"] == json.loads((out / "batch.json").read_bytes())["seed"] != 0

    again = cli(
        "check",
        out / "submissions" / "sample-rule-violation",
        "--seed",
        report["seed"],
        "--format",
        "json",
    )
    assert {**json.loads(again.stdout), "student": report["student"]} == report

    policy = {"r.toml": b'[rules]\nloop = "warning"', "o.csv": b"student,task,adjustment,reason\n"}
    policy["o.csv"] += b"sample-full-marks,total,-2,Two days late"
    write_tree(tmp_path, policy)
    said = batch("--rubric", tmp_path / "r.toml", "--overrides", tmp_path / "o.csv")
    assert "Grading 0;" in said
    assert "sample-full-marks: 10 -> 8" in said
    assert "sample-rule-violation: 9 -> 10" in said

    write_tree(source, under("sample-wrong-answer/", stub("new")))
    assert "Grading 1;" in batch()
    assert list(scores(out).values()) == ["8", "10", "1"]
    assert b"Two days late" in (out / "reports" / "sample-full-marks.html").read_bytes()


def test_from_a_moodle_download_to_its_upload(tmp_path):
    files = under("Sample One_11_assignsubmission_file/", stub(1))
    files |= {"Sample Three_13_assignsubmission_file/w.zip": b"not a zip"}
    files |= under("=Sample()_99_assignsubmission_file/", stub(2))
    write_tree(tmp_path, {"d.zip": zip_of(files), "g.csv": MOODLE.encode()})
    out = tmp_path / "out"
    result = cli("batch", tmp_path / "d.zip", "--gradebook", tmp_path / "g.csv", "--out", out)
    assert result.returncode == 1
    assert "matched (1): Sample Two (12)" in result.stdout
    assert "Matched no row of the gradebook (1)" in result.stdout
    rows = [(r["name"], r["score"], r["late"]) for r in grades(out).values()]
    assert rows == [("Sample One", "1", "yes"), ("Sample Three", "", ""), ("'=Sample()", "1", "")]
    assert not (out / "upload.csv").exists()
    assert cli("release", out).returncode == 1
    release = out / "releases" / "1"
    upload = csv.DictReader((release / "upload.csv").read_text(encoding="utf-8").splitlines())
    assert [row["Grade"] for row in upload] == ["5.00"]
    with zipfile.ZipFile(release / "feedback.zip") as feedback:
        assert feedback.namelist() == ["Sample One_11_assignsubmission_file_/feedback.html"]


def test_a_killed_run_resumes_and_a_second_run_is_kept_out(tmp_path):
    out = tmp_path / "out"
    args = ["batch", str(stubs(tmp_path / "class", 8)), "--out", str(out), "--jobs", "2"]
    with subprocess.Popen([*GRADER, *args], cwd=ROOT) as first:
        while not list(out.glob("evidence/*.json")):
            assert first.poll() is None
            time.sleep(0.02)
        first.kill()
    with folder.locked(out):
        assert "Another run" in cli(*args).stderr
    next(out.glob("evidence/*.json")).write_bytes(b'{"format": 1, "evi')
    assert cli(*args).returncode == 0
    assert list(scores(out).values()) == ["1"] * 8


def test_a_full_disk_loses_nothing(tmp_path, monkeypatch, capsys):
    args = [
        "batch",
        str(stubs(tmp_path / "class", 3)),
        "--out",
        str(tmp_path / "out"),
        "--jobs",
        "1",
    ]
    room = iter(range(2))

    def fsync(fd):
        if next(room, None) is None:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(os, "fsync", fsync)
    assert main(args) == 3
    assert "No space left" in capsys.readouterr().err
    assert "Grading 1; 2 unchanged" in cli(*args).stdout


def test_a_folder_of_other_things_is_not_written_over(tmp_path):
    source = stubs(tmp_path / "submissions", 2)
    assert cli("batch", source, "--out", tmp_path).returncode == 2
    write_tree(tmp_path, {"site/index.html": b"mine", "later/batch.json": b'{"format": 5}'})
    assert "no batch.json" in cli("batch", source, "--out", tmp_path / "site").stderr
    assert "later grader" in cli("batch", source, "--out", tmp_path / "later").stderr


def test_ids_become_distinct_safe_file_names():
    stems = folder.file_stems(["ann", "Ann", "a/b", "..", "CON", "Zoë 1"])
    assert stems["ann"] == "ann"
    assert stems["Zoë 1"] == "Zoë 1"
    assert len({stem.casefold() for stem in stems.values()}) == 6
    assert not {"a/b", "..", "CON"} & set(stems.values())


def test_a_cluster_loses_nobody_when_a_worker_is_killed(tmp_path):
    distributed = pytest.importorskip("distributed")
    out = tmp_path / "out"
    options = {"threads_per_worker": 1, "host": "127.0.0.1", "dashboard_address": None}
    with distributed.LocalCluster(n_workers=2, **options) as cluster:
        args = ["batch", stubs(tmp_path / "class", 8), "--out", out]
        command = [*GRADER, *args, "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command, cwd=ROOT) as run:
            while not list(out.glob("evidence/*.json")):
                assert run.poll() is None
                time.sleep(0.02)
            os.kill(cluster.workers[0].pid, 9)
    assert run.returncode == 0
    assert list(scores(out).values()) == ["1"] * 8


def test_a_cluster_with_no_workers_says_so(tmp_path):
    distributed = pytest.importorskip("distributed")
    with distributed.LocalCluster(n_workers=0, host="127.0.0.1", dashboard_address=None) as cluster:
        args = ["batch", stubs(tmp_path / "class", 1), "--out", tmp_path / "out"]
        command = [*GRADER, *args, "--scheduler", cluster.scheduler_address]
        with subprocess.Popen(command, cwd=ROOT, stdout=subprocess.PIPE) as run:
            assert any(b"has no workers" in line for line in run.stdout)
            run.kill()


def test_progress_names_who_is_taking_long(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(class_evidence, "SLOW_SECONDS", 0.1)
    write_tree(tmp_path, under("class/slowcoach/", doing("sum(iter(int, 1))")))
    write_tree(tmp_path, {"r.toml": b'[course]\ntasks = ["2b"]'})
    main(
        ["batch", f"{tmp_path}/class", "--out", f"{tmp_path}/out", "--rubric", f"{tmp_path}/r.toml"]
    )
    assert capsys.readouterr().err.count("Taking long: slowcoach.") in (1, 2)


def test_a_file_that_is_open_elsewhere_is_named(tmp_path, monkeypatch, capsys):
    write_tree(
        tmp_path, {"out/grades.csv": b"", "out/batch.json": b'{"format":1,"seed":1,"marks":{}}'}
    )
    replace = os.replace

    def as_on_windows(new, path):
        if path.name == "grades.csv":
            raise PermissionError(13, "Access is denied")
        replace(new, path)

    monkeypatch.setattr(os, "replace", as_on_windows)
    assert main(["batch", str(stubs(tmp_path / "class", 1)), "--out", str(tmp_path / "out")]) == 2
    assert "grades.csv. If it is open in another program" in capsys.readouterr().err
