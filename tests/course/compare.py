"""What a user sees in the real folder, against the model."""

import json
import re

import pytest

from tests.course import seen
from tests.course.decided import Act
from tests.course.gate import Verdict
from tests.course.model import TUTORS_COMMENT
from tests.course.work import TASKS_IN


def holds(text, words):
    return all(each in text for each in words)


def marks(term):
    rows = {row["id"]: row for row in seen.table(term.folder / "grades.csv")}
    assert rows.keys() == term.course.marked.keys(), "who is in the class"
    for id_, student in term.course.marked.items():
        most = term.policy.maxima["total"]
        expected = {"score": student.total, "max_score": most, **student.parts}
        shown = {part: seen.number(rows[id_][part]) for part in expected}
        assert shown == pytest.approx(expected, abs=0.0051), f"the marks of {id_}"
        assert bool(rows[id_]["late"]) == student.late.is_late, f"whether {id_} was late"
        if len(student.team_rows) == 1 and not term.site.has_teams:
            assert rows[id_]["name"] == student.team_rows[0].name, f"the name of {id_}"
        report = json.loads((term.folder / "reports" / f"{id_}.json").read_bytes())
        _adds_up(report, student)
        _timing(report["student"], student)
        _corrections(report["corrections"], student)
        needs_style = any(item.topic == "hand" for item in student.items)
        assert ("mark for style is still" in rows[id_]["review"]) == needs_style
        term.reached |= {each.act for each in student.decisions}
        term.reached |= {item.topic for item in student.items}


def _adds_up(report, student):
    """A student can work their total out from the lines of their report."""
    if student.total is not None and None not in student.parts.values():
        changes = [step["change"] for step in report["steps"]]
        added_up = sum(student.parts.values()) + sum(changes)
        assert added_up == pytest.approx(student.total, abs=0.0051 * (len(changes) + 1))


def _timing(told, student):
    """A student is told which hand-in was marked, when it came and how late that is."""
    assert told["minutes_late"] == student.late.minutes, f"how late {student.id} was"
    if student.hand_in:
        assert (told["attempt"] == "earlier") == student.is_earlier
        assert told["arrived"] == (student.late.time and student.late.time.isoformat())


def _corrections(told, student):
    """A student is told of each file that a person had a hand in."""
    chosen = {each.on for each in student.decisions if each.act == Act.USE}
    changed = {name for name, code in student.files.items() if code != student.kept.get(name)}
    expected = sorted((chosen | changed) & student.files.keys())
    assert [each["file"] for each in told] == expected, f"the corrections of {student.id}"
    for each in (each for each in told if each["file"] in student.kept):
        assert bool(each["difference"]) == (each["file"] in changed)
        is_earlier = student.kept[each["file"]] not in student.attempt.values()
        assert ("earlier attempt" in each["origin"]) == is_earlier


def origins(term, reports):
    """Where a download names each attempt, a student is told which was taken."""
    for id_, student in term.course.marked.items():
        _, page = reports[id_]
        attempts = student.hand_in.attempts if student.hand_in else ()
        is_chosen = any(each.act == Act.USE for each in student.decisions)
        named = sum(attempt.time is not None for attempt in attempts)
        assert ("Took the latest of" in page) == (
            named > 1 and not is_chosen and not student.is_earlier
        ), page
        assert "The download names" not in page and "in commit" not in page


def listed_items(student, to_do_list):
    return to_do_list[student.id if student.is_marked else student.rows[0].name]


def as_listed(item, student, to_do_list):
    """The overview's entry for an item, if its words pick out just one."""
    same = [each for each in listed_items(student, to_do_list) if holds(each.text, item.words)]
    return same[0] if len(same) == 1 and item.words else None


def items(term):
    to_do_list = seen.to_do_list(term.folder)
    for id_, student in term.course.students.items():
        listed = [item.text for item in listed_items(student, to_do_list)]
        expected = [item.words for item in student.items if item.topic != "hand"]
        problem = f"the items of {id_} are {listed}, and should be {expected}"
        assert len(listed) == len(expected), problem
        assert all(any(holds(text, words) for text in listed) for words in expected), problem
        for item in student.items:
            if entry := as_listed(item, student, to_do_list):
                _ways(item, list(entry.ways))


def _ways(item, offered):
    """The overview offers each way to settle an item, and no other."""
    ways = [*item.ways, *["This is right"] * item.can_be_right]
    problem = f"{item.topic} offers {offered}, and should offer {ways}"
    assert all(any(way in label for label in offered) for way in ways), problem
    assert all(any(way in label for way in ways) for label in offered), problem


def history(term, before):
    after, rows = term.course.marked, seen.table(term.folder / "history.csv")
    assert rows[: len(term.history)] == term.history, "the history was rewritten"
    approvals = [row for row in rows[len(term.history) :] if row["why"].startswith("approved")]
    expected = [
        (id_, pytest.approx(each.total, abs=0.0051), "tutor1")
        for id_, each in after.items()
        if each.verdict == Verdict.APPROVED
    ]
    approved = [(row["who"], seen.number(row["to"]), row["by"]) for row in approvals]
    assert sorted(approved) == sorted(expected), "whose change was approved"
    new_rows = {row["who"]: row for row in rows[len(term.history) :] if row not in approvals}
    causes = {id_: _causes(term, student) for id_, student in after.items()}
    both = before.keys() & after.keys()
    changed = {id_ for id_ in both if before[id_].total != after[id_].total}
    assert new_rows.keys() == changed | (before.keys() ^ after.keys()), "whose total changed"
    for id_, row in new_rows.items():
        totals = [each[id_].total if id_ in each else None for each in (before, after)]
        assert [seen.number(row["from"]), seen.number(row["to"])] == pytest.approx(
            totals, abs=0.0051
        )
        if id_ in changed:
            why = [why for why, now in causes[id_].items() if now != term.causes[id_][why]]
            assert row["why"] == "; ".join(why) or not why, f"why the total of {id_} changed"
    term.history, term.causes = rows, causes


def _causes(term, student):
    decisions = [d for d in term.course.decisions if d.about in (student.id, student.team)]
    corrected = term.course.corrections[student.team].items()
    return {
        "new files": [student.latest.get(name) for name in TASKS_IN],
        "correction": {code for name, (code, _) in corrected if name in term.policy.files},
        "decision": {each for each in decisions if each.act not in (Act.NOTE, Act.HOLD)}
        | student.class_rows,
        "rubric": term.policy,
        "lateness": (student.late_by_sources.minutes or 0) if term.policy.late else 0,
    }


def upload(term, files, is_new):
    """Gives each row's grade. An upload that is left from an earlier run must still be right."""
    sent = {id_: cell for data in files for id_, cell in term.site.sent_in(data).items()}
    students = term.course.marked.values()
    due = {id_: (each, due) for each in students for id_, due in each.grades.items()}
    assert all(map(term.site.sent_in, files)) or len(files) == 1, "a needless file is left"
    assert sent.keys() <= due.keys(), "a row that should be left alone is in the upload"
    for id_, (student, (grade, could_be)) in due.items():
        row = term.course.rows[id_]
        is_theirs = row.comment == TUTORS_COMMENT and not term.course.replaces_grades
        may_comment = term.site.has_comments and not is_theirs
        if id_ in sent:
            assert sent[id_][0] == grade, f"the grade for row {id_}"
            term.grades_sent[id_].append(grade)
            comment = sent[id_][1]
            assert (comment is not None) == may_comment, f"the comment for row {id_}"
            assert not comment or seen.mark_in(comment) == pytest.approx(student.total, abs=0.0051)
            is_needless = could_be == {grade} and comment in (None, row.comment)
            assert not is_needless, f"row {id_} is sent what it already has"
        elif is_new or files:
            assert grade in could_be, f"row {id_} is not sent its grade"
            assert not may_comment or row.comment.startswith("Mark: ")
    return {id_: grade for id_, (grade, _) in sent.items()}


def feedback(term, home):
    reports = seen.feedback(home)
    sent = {term.site.reached_by(name): seen.mark_in(text) for name, text in reports.items()}
    expected = {}
    for student in term.course.marked.values():
        if student.gets_a_report and student.id == student.team:
            expected |= dict.fromkeys(term.site.reports_go_to(student), student)
    assert sent.keys() == expected.keys(), "whose reports are sent"
    for id_, student in expected.items():
        team = [each for each in term.course.marked.values() if each.team == student.id]
        is_everyones = all(each.total == student.total and each.is_agreed for each in team)
        if sent[id_] is not None or (is_everyones and len(team) == 1):
            assert is_everyones, f"a member of {id_} is sent another's mark"
            assert sent[id_] == pytest.approx(student.total, abs=0.0051)


def other_peoples_entries(term, sent, notices):
    """The notices list each grade and comment of someone else's that is kept or replaced."""
    kept, replaced = (
        " ".join(each for each in notices if each.startswith(title))
        for title in ("Kept, as someone", "To be replaced")
    )
    for student in term.course.marked.values():
        for row in student.rows:
            grade, comment = (f"{row.name} ({row.id}): the {what}" for what in ("grade", "comment"))
            if row.id in sent and row.comment == TUTORS_COMMENT:
                assert comment in (replaced if term.course.replaces_grades else kept)
            if row.id in sent and row.grade and not term.course.is_ours(row):
                assert grade in replaced
            if row.id not in sent:
                assert grade not in replaced and comment not in replaced
            if row not in student.agreeing:
                assert grade not in kept and comment not in kept


def changes_listed(term, said):
    """`release` lists each change, with the old mark and the new, under the right heading."""
    for title, verdict in (
        ("Approved", Verdict.APPROVED),
        ("Needs approval", Verdict.NEEDS_APPROVAL),
    ):
        groups = re.findall(rf"(?m)^{title} \(.*\n((?:  .*\n)+)", said)
        listed = re.findall(
            r"(?m)^  (\S+?):? .*?(?:(\S+) -> |still )([\d.]+/[\d.]+)", "".join(groups)
        )
        for cause, group in re.findall(rf"(?m)^{title} .*Cause: (.*)\n((?:  .*\n)+)", said):
            assert "gradebook" not in cause or "->" not in group, "no export changes a mark"
        expected = {i: s for i, s in term.course.marked.items() if s.verdict == verdict}
        assert {id_ for id_, _, _ in listed} == expected.keys()
        for id_, old, new in listed:
            given = term.course.gate.given_to(expected[id_])
            assert _is_mark(new, expected[id_].mark), f"the new mark of {id_}"
            assert any(_is_mark(old or new, each.mark) for each in given), f"the old mark of {id_}"
            assert old != new


def _is_mark(text, mark):
    return tuple(map(float, text.split("/"))) == pytest.approx(mark, abs=0.0051)


def releases(term, made):
    """`made` is where this run's release should be, if anyone is ready for one."""
    going = term.course.going if made else {}
    files = seen.files(term.folder / "releases")
    assert files.items() >= term.releases.items(), "a release was rewritten"
    new = [data for name, data in files.items() if name not in term.releases]
    term.releases = files
    assert bool(new) == bool(going), f"a release should hold {list(going)}"
    if not going:
        return
    totals = {row["id"]: seen.number(row["score"]) for row in seen.table(made / "grades.csv")}
    assert totals == pytest.approx({id_: each.total for id_, each in going.items()}, abs=0.0051)
    reports = {path.stem: seen.report(made, path.stem) for path in made.glob("reports/*.html")}
    assert reports == {id_: each.report for id_, each in going.items()}, "the released reports"
    seed = json.loads((term.folder / "batch.json").read_bytes())["seed"]
    reasons = [each.reason for each in term.course.decisions if each.act == Act.HOLD]
    assert not any(str(secret).encode() in data for secret in (seed, *reasons) for data in new)
