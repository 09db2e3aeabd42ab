"""What a user sees in the real folder, against the model."""

import json
import re

import pytest

from tests.course import seen
from tests.course.decided import Act
from tests.course.items import about_a_row
from tests.course.sites import TUTORS_COMMENT
from tests.course.work import TASKS_IN

APPROVAL = "awaits approval"


def holds(text, words):
    return all(each in text for each in words)


def marks(term):
    rows = {row["id"]: row for row in seen.table(term.folder / "grades.csv")}
    assert rows.keys() >= term.course.marked.keys() | term.course.not_downloaded, "who is listed"
    for id_ in rows.keys() - term.course.marked.keys():
        assert term.course.students[id_].items and not rows[id_]["score"], f"why {id_} is listed"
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


def row_items(student, policy):
    return [about_a_row(row, student.grade, policy) for row in student.disputed]


def items(term):
    """Whether a row or a change should be asked about is for the witness to say."""
    to_do_list = seen.to_do_list(term.folder)
    reviews = {row["id"]: row["review"] for row in seen.table(term.folder / "grades.csv")}
    for id_, student in term.course.students.items():
        listed = [item.text for item in listed_items(student, to_do_list)]
        student.needs_approval = any(APPROVAL in text for text in listed)
        student.disputed = [
            row
            for row in student.rows
            if student.total is not None
            and any(holds(t, about_a_row(row, student.grade, term.policy).words) for t in listed)
        ]
        own = [*student.items, *row_items(student, term.policy)]
        expected = [item.words for item in own if item.topic != "hand"]
        expected += [(APPROVAL,)] * student.needs_approval
        problem = f"the items of {id_} are {listed}, and should be {expected}"
        assert len(listed) == len(expected), problem
        assert all(any(holds(text, words) for text in listed) for words in expected), problem
        if student.is_marked:
            assert bool(reviews[id_]) == student.is_waiting, f"grades.csv's account of {id_}"
        for item in own:
            if entry := as_listed(item, student, to_do_list):
                _ways(item, list(entry.ways))


def _ways(item, offered):
    """The overview offers each way to settle an item, and no other."""
    ways = [*item.ways, *["This is right"] * item.can_be_right]
    problem = f"{item.topic} offers {offered}, and should offer {ways}"
    assert all(any(way in label for label in offered) for way in ways), problem
    assert all(any(way in label for way in ways) for label in offered), problem


def history(term, before, approved):
    """`approved` has those whose changes the command says that it has released."""
    after, rows = term.course.marked, seen.table(term.folder / "history.csv")
    assert rows[: len(term.history)] == term.history, "the history was rewritten"
    approvals = [row for row in rows[len(term.history) :] if row["why"].startswith("approved")]
    expected = [(id_, pytest.approx(after[id_].total, abs=0.0051), "tutor1") for id_ in approved]
    kept = [(row["who"], seen.number(row["to"]), row["by"]) for row in approvals]
    assert sorted(kept) == sorted(expected), "whose change was approved"
    new_rows = {row["who"]: row for row in rows[len(term.history) :] if row not in approvals}
    causes = {id_: _causes(term, student) for id_, student in after.items()}
    teams = {
        f"{each.team}-{row.id}": each.team for each in after.values() for row in each.team_rows
    }
    was, now = (
        {id_: marked[team].total for id_, team in teams.items() if team in marked}
        | {id_: student.total for id_, student in marked.items()}
        for marked in (before, after)
    )
    listed = before.keys() | after.keys()
    changed = {id_ for id_ in listed if was.get(id_, "absent") != now.get(id_, "absent")}
    assert new_rows.keys() == changed, "whose total changed"
    for id_, row in new_rows.items():
        assert [seen.number(row["from"]), seen.number(row["to"])] == pytest.approx(
            [was.get(id_), now.get(id_)], abs=0.0051
        )
        if id_ in before and id_ in after:
            why = [why for why, cause in causes[id_].items() if cause != term.causes[id_][why]]
            assert row["why"] == "; ".join(why) or not why, f"why the total of {id_} changed"
    term.history, term.causes = rows, causes


def _causes(term, student):
    decisions = [d for d in term.course.decisions if d.about in (student.id, student.team)]
    corrected = term.course.corrections[student.team].items()
    return {
        "new files": [student.latest.get(name) for name in TASKS_IN],
        "correction": {code for _, (code, _) in corrected},
        "decision": {each for each in decisions if each.act not in (Act.NOTE, Act.HOLD)}
        | student.class_rows,
        "rubric": term.policy,
        "lateness": (student.late_by_sources.minutes or 0) if term.policy.late else 0,
    }


def other_peoples_entries(term, release, notices):
    """The notices list each grade and comment of someone else's that is kept or replaced."""
    kept, replaced = (
        " ".join(each for each in notices if each.startswith(title))
        for title in ("Kept, as someone", "To be replaced")
    )
    for id_, row in release.export.rows.items():
        grade, comment = (f"{row.name} ({id_}): the {what}" for what in ("grade", "comment"))
        if id_ not in release.cells:
            assert grade not in replaced and comment not in replaced
            continue
        if row.comment == TUTORS_COMMENT:
            assert comment in (kept if release.cells[id_][1] is None else replaced)
        ever_ours = [each.cells[id_][0] for each in term.witness.releases[:-1] if id_ in each.cells]
        if row.grade and row.grade not in map(term.site.lms.shown, ever_ours):
            assert grade in replaced


def changes_listed(term, said, title):
    """The ids that `release` lists under a heading. Each has a mark once released, and the new."""
    groups = re.findall(rf"(?m)^{title} \([^:]*:\n((?:  .*\n)+)", said)
    listed = re.findall(
        r"(?m)^  (\S+?):? .*?(?:(\S+) -> |the total stays )([\d.]+/[\d.]*\d)", "".join(groups)
    )
    for cause, group in re.findall(rf"(?m)^{title} .*because ([^:]*):\n((?:  .*\n)+)", said):
        assert "maximum" not in cause or "->" not in group, "no export changes a mark"
    released = [told for each in term.witness.releases for told in each.told.values()]
    for id_, old, new in listed:
        assert _is_mark(new, term.course.students[id_].mark), f"the new mark of {id_}"
        assert any(_is_mark(old or new, each.substance[0]) for each in released)
        assert old != new
    return [id_ for id_, _, _ in listed]


def _is_mark(text, mark):
    return tuple(map(float, text.split("/"))) == pytest.approx(mark, abs=0.0051)


def releases(term, may_be_new):
    """What a release holds is never rewritten, and has no secret."""
    files = seen.files(term.folder / "releases")
    files = {name: data for name, data in files.items() if not name.endswith("CANCELLED.txt")}
    assert files.items() >= term.releases.items(), "a release was rewritten"
    new = [data for name, data in files.items() if name not in term.releases]
    term.releases = files
    assert may_be_new or not new, "something other than `release` made one"
    assert not seen.uploads(term.folder) and not seen.feedback(term.folder), "a loose upload"
    seed = json.loads((term.folder / "batch.json").read_bytes())["seed"]
    reasons = [each.reason for each in term.course.decisions if each.act == Act.HOLD]
    assert not any(str(secret).encode() in data for secret in (seed, *reasons) for data in new)
