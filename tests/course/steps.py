"""The things that people do in a term. A step that does not apply just now does nothing."""

import hashlib
import json
import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

from tests.course import seen
from tests.course.compare import as_listed, row_items
from tests.course.decided import EVERYONE, ONLY_ONE_STANDS, Act, Decision, in_force
from tests.course.items import PLACEHOLDER, TYPED
from tests.course.marks import WRONG
from tests.course.sites import (
    TUTORS_COMMENT,
    WHO_EMAILED,
    Attempt,
    CanvasSite,
    Download,
    MoodleSite,
)
from tests.course.term import EMAILED, HEADER, SHEETS, Written, zipped
from tests.course.work import DUE, NOTEBOOK, POLICIES, RIVALS, TASKS_IN, saved

# Minutes after the deadline: on each side of it, of the grace period, and of a whole day.
TIMES = (-300, -1, 0, 1, 10, 11, 700, 1440, 1441, 1450, 1451, 1510, 2891, 4400)


# In the LMS


def hand_in(term):
    sender = term.rng.choice(term.senders)
    files = {n: code for n, code in term.site.work.get(sender, {}).items() if n in TASKS_IN}
    changed = term.rng.sample(list(TASKS_IN), term.rng.choice([1, 1, 3]))
    files = {n: files[n] if n in files and n not in changed else term.new_code(n) for n in TASKS_IN}
    _submit(term, sender, files, draft=term.site.has_status and term.chance(0.15))


def hand_in_something_odd(term):
    names = term.rng.choice([[NOTEBOOK, "knight3.py"], [*RIVALS, "knight3.py"], ["knight1.py"]])
    files = {n: term.new_code(n if n in TASKS_IN else "knight1.py") for n in ["knight2.py", *names]}
    _submit(term, term.rng.choice(term.senders), files)


def hand_the_same_code_in_again(term):
    """Unchanged, or with a comment added."""
    sender = term.rng.choice(term.senders)
    if files := dict(term.site.work.get(sender, {})):
        if term.chance(0.5):
            name = term.rng.choice(list(files))
            files[name] = files[name]._replace(comment=f" See {next(term.counter)}.")
        _submit(term, sender, files)


def _submit(term, sender, files, draft=False, runs=True):
    last = term.last_time.get(sender, datetime.min)
    later = [each for minutes in TIMES if (each := DUE + timedelta(minutes=minutes)) > last]
    when = term.rng.choice(later[:5]) if later else last + timedelta(minutes=next(term.counter))
    term.submit(sender, files, when, draft)
    if runs:
        _perhaps_run(term)


def take_a_hand_in_back(term):
    if term.site.has_status:
        term.submit(term.rng.choice(term.senders[1:] or term.senders), {}, None)
        _perhaps_run(term)


def extend_in_the_lms(term):
    _someone(term).extension = term.rng.choice([0, 1, 2])
    _perhaps_run(term)


def type_a_grade(term):
    """Often it is one that the grader has given, or would give."""
    id_ = term.rng.choice(list(term.site.enrolled))
    ours = [each.grade for each in term.course.marked.values() if each.grade is not None]
    sent = [each.cells[id_][0] for each in term.witness.releases if id_ in each.cells]
    term.site.type_in(id_, term.rng.choice([0, 13.5, 7.777, *sent, *ours[:2]]))
    _perhaps_run(term)


def put_an_earlier_grade_back(term):
    """Our grade is changed, that upload is seen to land, and a panel then restores the first."""
    given = [id_ for id_, person in term.site.enrolled.items() if person.grade is not None]
    if given and term.policy == term.course.policy:
        id_ = term.rng.choice(given)
        first, about = term.site.people[id_].grade, term.site.sender_of(id_)
        if about in _subjects(term):
            _decide(term, about, [Decision(Act.CAP, "total", 1)], [{"task": "cap", "mark": 1}])
            _release_whatever_it_takes(term, approve_all=True)
            upload_later(term)
            if term.chance(0.7):
                term.run(export=True)
            term.site.type_in(id_, first)
            _release_whatever_it_takes(term, approve_all=True)


def overrule_the_lms_and_think_again(term):
    """Our grade is released in place of a tutor's. The mark then changes, with no new export."""
    id_ = term.rng.choice(list(term.site.enrolled))
    about = term.site.sender_of(id_)
    if about not in _subjects(term) or term.policy != term.course.policy:
        return
    term.site.type_in(id_, 13.5)
    term.run(export=True)
    settle(term, only="The grader is right", with_news=False)
    term.release(None, approve_all=True)
    _decide(
        term, about, [Decision(Act.CAP, "total", 2)], [{"task": "cap", "mark": 2}], with_news=False
    )
    term.release(None, approve_all=True)


def clear_a_grade(term):
    graded = [id_ for id_, person in term.site.enrolled.items() if person.grade is not None]
    if graded:
        term.site.type_in(term.rng.choice(graded), None)
        _perhaps_run(term)


def type_a_comment(term):
    if term.site.has_comments:
        term.site.lms.type_in(
            int(term.rng.choice(list(term.site.enrolled))), comment=TUTORS_COMMENT
        )
        _perhaps_run(term)


def lock_or_unlock(term):
    person = _someone(term)
    person.locked = not person.locked
    _perhaps_run(term)


def join(term):
    """A newcomer, or someone who had left."""
    left = [id_ for id_ in term.site.people if id_ not in term.site.enrolled]
    if left:
        for id_ in term.site.members(term.site.sender_of(left[0])):
            term.site.enrol(id_)
    elif "21" not in term.site.people:
        for id_ in ("21", "22") if term.site.has_teams else ("21",):
            term.site.enrol(id_, "Team3" if term.site.has_teams else "")
        _submit(term, term.site.sender_of("21"), {n: term.new_code(n) for n in TASKS_IN})
    _perhaps_run(term)


def leave(term):
    if len(term.senders) > 2 or (term.site.has_teams and len(term.senders) > 1):
        for id_ in term.site.members(term.rng.choice(term.senders[1:])):
            term.site.unenrol(id_)
        term.run(term.rng.choice([term.senders, []]), export=True, add=term.chance(0.3))


def upload_later(term):
    if term.witness.to_upload:
        term.upload(term.witness.to_upload)


def _someone(term):
    return term.rng.choice(list(term.site.enrolled.values()))


def _perhaps_run(term):
    if term.chance(0.7):
        term.run_with_any_news()


# In the results folder


def run(term):
    term.run_with_any_news()


def release(term):
    if term.policy != term.course.policy:
        term.run()
    changed = [i for i, s in term.course.marked.items() if s.needs_approval]
    # A member is marked apart only for as long as their row says so.
    named = [id_ for id_ in changed if id_ == term.course.marked[id_].team and term.chance(0.5)]
    named = [id_ for id_ in named if term.course.marked[id_].hand_in]
    approvals = {"approve": named, "approve_all": term.chance(0.3)}
    if term.chance(0.8):
        _release_whatever_it_takes(term, **approvals)
    else:
        term.release(None, **approvals)


def _release_whatever_it_takes(term, **approvals):
    """If the last release is in the way, it is uploaded or else cancelled. That always does it."""
    if term.policy != term.course.policy:
        term.run()
    if term.release(term.fresh_export(), **approvals):
        return
    if term.chance(0.5):
        upload_later(term)
        if term.release(term.fresh_export(), **approvals):
            return
    term.cancel()
    assert term.release(term.fresh_export(), **approvals), "no release can be made"


def cancel(term):
    """Now and then, it is uploaded all the same."""
    release = term.witness.to_upload
    if term.policy == term.course.policy and (release or term.chance(0.3)):
        term.cancel()
        if release and term.chance(0.4):
            term.upload(release)
            term.run(export=True)


def give_an_old_download(term):
    export = term.fresh_export() if term.chance(0.6) else None
    term.give(term.rng.choice(term.downloads), export, add=term.chance(0.2))


def miss_a_hand_in(term):
    """The last download is given again, with an export that lists later work."""
    sender = term.rng.choice(term.senders)
    _submit(term, sender, {name: term.new_code(name) for name in TASKS_IN}, runs=False)
    term.give(term.downloads[-1], term.fresh_export())


def give_an_old_export(term):
    export = term.rng.choice(term.exports)
    if term.policy == term.course.policy and term.chance(0.5):
        term.release(export)
    else:
        term.give(None, export)


def give_an_export_out_of_turn(term):
    """Of two that Moodle made, the later is given first. Only its times can show that."""
    earlier, person = term.site.export(), term.rng.choice(list(term.site.enrolled))
    if term.site.has_status and not earlier.rows[person].draft:
        term.site.type_in(person, 3)
        term.run(export=True)
        term.give(None, replace(earlier, saved=time.time(), is_out_of_date=True))


def give_another_courses_news(term):
    other = term.rng.choice([MoodleSite, CanvasSite])()
    for id_ in ("71", "72", "73"):
        other.enrol(id_)
        other.people[id_].name = f"Stranger{'ABC'[int(id_) - 71]}"
        other.submit(id_, {name: term.new_code(name) for name in TASKS_IN}, DUE)
    export = ["--gradebook", term.put("other.csv", other.export().text.encode())]
    download = [term.put("other.zip", zipped(other.download(other.people).entries))]
    files = seen.files(term.folder)
    status, said = term.batch(*term.rng.choice([export, download, export + download]))
    assert status == 2, f"the run went on, with another course's news: {said}"
    assert seen.files(term.folder) == files


def change_the_rubric(term):
    key = term.rng.choice(list(POLICIES))
    term.policy = replace(term.policy, **{key: term.rng.choice(POLICIES[key])})
    _perhaps_run(term)


def receive_work_by_email(term):
    if term.course.named_folders:
        return
    if not term.site.has_teams and EMAILED not in term.course.hand_ins:
        term.emailed = {name: term.new_code(name) for name in TASKS_IN}
        term.run(term.senders, export=term.chance(0.5))
    elif EMAILED in term.course.marked and term.course.marked[EMAILED].is_unplaced:
        owner = Decision(Act.OWNER, value=WHO_EMAILED)
        _decide(term, EMAILED, [owner], [{"task": f"owner {WHO_EMAILED}"}])


def add_a_folder_named_after_its_student(term):
    """Their next work may come under another of their names, and is still theirs."""
    if not term.site.has_teams and EMAILED not in term.course.hand_ins:
        name = term.site.people[WHO_EMAILED].name
        folder = term.rng.choice([name, f"{name}@example.edu"])
        files = {each: term.new_code(each) for each in TASKS_IN}
        entries = {f"{folder}/{each}": saved(each, code) for each, code in files.items()}
        term.course.name_a_folder(folder, WHO_EMAILED)
        term.give(Download(entries, {folder: Attempt(files)}), None, add=True)


def give_a_mark(term):
    parts = _maxima(term)
    part = term.rng.choice([*parts, *["total", "1a"] * 2, *["style"] * 20 * ("style" in parts)])
    mark = term.rng.choice([0, 0.5, 1, parts[part]])
    _decide(term, _about(term), [Decision(Act.MARK, part, mark)], [{"task": part, "mark": mark}])


def raise_a_maximum_and_use_it(term):
    """The mark comes with the rubric that makes it possible, so it needs no second look."""
    if term.course.policy.marks_for_1a < 3:
        term.policy = replace(term.policy, marks_for_1a=3)
        decision = Decision(Act.MARK, "1a", 2.5, maximum=3)
        _decide(term, _about(term), [decision], [{"task": "1a", "mark": 2.5}])


def mark_what_is_in_question(term):
    """An item is settled once a person has set every mark that it is about."""
    if found := [each for each in _marks_in_question(term) if len(each[1]) <= 3]:
        about, in_question = term.rng.choice(found)
        marks = [Decision(Act.MARK, part, 0.5) for part in in_question]
        _decide(term, about, marks, [{"task": part, "mark": 0.5} for part in in_question])


def _marks_in_question(term):
    subjects, parts = _subjects(term), _maxima(term)
    return [
        (student.id, item.parts)
        for student in term.course.students.values()
        for item in student.items
        if student.id in subjects and item.parts and set(item.parts) <= parts.keys()
    ]


def adjust_or_confirm(term):
    about, parts = _about(term), list(_maxima(term))
    in_question = [each for each in _marks_in_question(term) if each[1] != ("style",)]
    if in_question and term.chance(0.7):
        about, parts = term.rng.choice(in_question)
    part = term.rng.choice(["total", term.rng.choice(parts)])
    amount = term.rng.choice([0, 0, 0.5, -1])
    decision = Decision(Act.ADJUST if amount else Act.CONFIRM, part, amount)
    _decide(term, about, [decision], [{"task": part, "adjustment": amount}])


def cap(term):
    most = term.rng.choice([0, 3, 5.5])
    _decide(term, _about(term), [Decision(Act.CAP, "total", most)], [{"task": "cap", "mark": most}])


def decide_on_lateness(term):
    act, task = term.rng.choice([(Act.EXTEND, "extension"), (Act.LATE, "late")])
    days = term.rng.choice([0, 0.5, 1, 3])
    _decide(term, _about(term), [Decision(act, value=days)], [{"task": task, "days": days}])


def extend_twice(term):
    """The LMS and a row each give a student a day, and they then take more than both."""
    id_ = term.rng.choice(list(term.site.enrolled))
    about = term.site.sender_of(id_)
    last = term.last_time.get(about, datetime.min)
    if about in _subjects(term) and about in term.senders:
        term.site.people[id_].extension = 1
        when = max(last + timedelta(minutes=1), DUE + timedelta(minutes=2891))
        term.submit(about, {name: term.new_code(name) for name in TASKS_IN}, when)
        term.run(term.senders, export=True)
        _decide(term, about, [Decision(Act.EXTEND, value=1)], [{"task": "extension", "days": 1}])


def comment(term):
    file, line = term.rng.choice(
        [(None, None), ("knight1.py", 2), ("knight3.py", 1), ("knight2.py", 3)]
    )
    row = {"task": "comment", "file": file, "line": line}
    _decide(term, _about(term), [Decision(Act.COMMENT, file, line)], [row])


def leave_the_placeholder(term):
    """A row is copied from the overview, and its reason is not filled in."""
    row = {"task": "comment"}
    _decide(term, _about(term), [Decision(Act.COMMENT)], [row], reason=PLACEHOLDER)


def note(term):
    _decide(
        term, _about(term), [Decision(Act.NOTE)], [{"task": "note", "note": next(term.counter)}]
    )


def hold(term):
    _decide(term, _about(term), [Decision(Act.HOLD)], [{"task": "hold"}])


def mend(term):
    if student := _with_a_hand_in(term):
        file = term.rng.choice(term.policy.files)
        code = term.new_code(file)
        row = {"task": "mend", "file": file, "source": json.dumps(code.text)}
        if file not in term.course.corrections[student.id]:  # or the two would clash
            _decide(term, student.id, [Decision(Act.MEND, file, code)], [row])


def decide_again(term):
    """Another number for something that is already decided, with a time or without."""
    earlier = [
        each for each in term.written if each.decisions[0].act in (Act.MARK, Act.CAP, Act.EXTEND)
    ]
    if not earlier:
        return
    first = term.rng.choice(earlier)
    decision, row = first.decisions[0], dict(zip(HEADER, first.rows[0], strict=True))
    if decision.about in _subjects(term) and decision.on in (None, *_maxima(term)):
        value = term.rng.choice([0, 0.25, 1])
        again = {"task": row["task"], "days" if decision.act == Act.EXTEND else "mark": value}
        made, is_timed = Decision(decision.act, decision.on, value), term.chance(0.7)
        if is_timed and term.chance(0.7):  # at a desk, which may not have had every row
            own = in_force([each for each in term.course.decisions if each.about == decision.about])
            made.replaces = [each for each in own if each.thing == made.thing and term.chance(0.7)]
            again["replaces"] = " ".join(map(_id_of, made.replaces)) or "nothing"
        _decide(term, decision.about, [made], [again], is_timed)


def withdraw(term):
    """A decision, or the withdrawal of one."""
    subjects = _subjects(term)
    earlier = [
        each for each in term.course.decisions if each.about in subjects and each.act != Act.OWNER
    ]
    if earlier:
        decision = term.rng.choice(earlier[-5:])
        row = {"task": f"withdraw {_id_of(decision)}"}
        _decide(term, decision.about, [Decision(Act.WITHDRAW, decision)], [row])


def _id_of(decision):
    """A row's id is stored in other rows, so the way that it is made must never change."""
    row = dict(zip(HEADER, decision.cells, strict=True))
    numbers = [None if row[title] in ("", None) else float(row[title]) for title in HEADER[2:5]]
    place = row["file"] or None, int(row["line"]) if row["line"] else None
    words = json.loads(row["source"]) if row["source"] else str(row["note"] or row["reason"])
    when = row["when"].astimezone(UTC).isoformat() if row["when"] else ""
    stated = row["task"], *numbers, *place, words, when
    return hashlib.sha256(ascii(stated).encode()).hexdigest()[:8]


def share_a_comment(term):
    """It is new or edited, and is then given to someone."""
    key, cost = term.rng.choice(["aa", "bb"]), term.rng.choice([0, 0.5, 3])
    row = {"task": f"share {key} style", "adjustment": -cost} if cost else {"task": f"share {key}"}
    _decide_for_everyone(term, Decision(Act.SHARE, key, cost), row)
    _decide(term, _about(term), [Decision(Act.COMMENT, shared=key)], [{"task": f"comment {key}"}])


def credit_a_mistake(term):
    name = term.rng.choice([WRONG, WRONG, "breaks the loop rule"])
    percent, exceptions = term.rng.choice([25, 60, 100]), [_about(term)] * term.chance(0.3)
    row = {"task": f"credit {name}", "mark": percent, "except": json.dumps(exceptions)}
    _decide_for_everyone(term, Decision(Act.CREDIT, name, percent, exceptions=exceptions), row)


def _decide_for_everyone(term, decision, row):
    earlier = [each for each in term.course.decisions if each.thing == decision.thing]
    row["replaces"] = " ".join(map(_id_of, earlier)) or "nothing"
    _decide(term, EVERYONE, [decision], [row])


def settle(term, only=None, with_news=True):
    """Take one of the ways that the overview offers, or `only` that one."""
    to_do_list, choices = seen.to_do_list(term.folder), []
    for student in term.course.students.values():
        own = [*student.items, *row_items(student, term.policy)]
        for item in own if student.id in _subjects(term) else ():
            listed = as_listed(item, student, to_do_list)
            if listed and _is_theirs_to_settle(item, student):
                choices.append((student, item, listed))
    choices = [each for each in choices if not only or only in each[1].ways]
    if not choices or term.policy != term.course.policy:
        return
    # The rarer topics come up as often as the common ones.
    topic = term.rng.choice(sorted({item.topic for _, item, _ in choices}))
    student, item, listed = term.rng.choice([c for c in choices if c[1].topic == topic])
    ways = {label: made for label, made in item.ways.items() if made}
    if item.can_be_right:
        ways["This is right"] = [Decision(Act.SETTLE, item.key)]
    offered = {w: [rows for said, rows in listed.ways.items() if w in said] for w in ways}
    labels = [way for way in ways for _ in range(1 if "Set a total" in way else 3)]
    label = only or term.rng.choice(labels)
    typed = {"MARK": TYPED, "DAYS": TYPED, "owner STUDENT": f"owner {WHO_EMAILED}"}
    rows = [
        dict(zip(HEADER[1:7], (typed.get(c, c) for c in row[1:7]), strict=True))
        for row in offered[label][0]
    ]
    term.log.append(f"{item.topic}: {label}")
    _decide(term, student.id, ways[label], rows, with_news=with_news)


def _is_theirs_to_settle(item, student):
    """What concerns a whole team is settled under the team's id."""
    if item.topic == "owner":
        return student.id == EMAILED
    is_their_own = item.decision.about == student.id if item.decision else item.topic == "row"
    return student.id == student.team or is_their_own


def delete_rows(term):
    if own := _about_students(term):
        term.written.remove(gone := term.rng.choice(own))
        term.log.append(f"delete {gone.rows}")
        term.save_sheet(gone.sheet)
        term.course.lost_rows += [
            each
            for each in gone.decisions
            if each not in term.course.decisions and each.act not in (Act.SETTLE, Act.REPLACE_GRADE)
        ]
        term.run_with_any_news()


def copy_rows(term):
    """A row that is copied into a second file counts once."""
    if own := _about_students(term):
        first = term.rng.choice(own)
        if not any(each.rows is first.rows and each.sheet == SHEETS[1] for each in term.written):
            term.written.append(Written(SHEETS[1], first.rows, first.decisions))
            term.save_sheet(SHEETS[1])
            term.run_with_any_news()


def correct(term):
    """By a file in corrections/, or by an edit of the copy in submissions/."""
    if student := _with_a_hand_in(term):
        file = term.rng.choice(term.course.policy.files)
        if any(
            (d.act, d.about, d.on) == (Act.MEND, student.id, file) for d in term.course.decisions
        ):
            return
        code = term.new_code(file)
        home = "submissions" if file in student.own and term.chance(0.3) else "corrections"
        term.put(f"results/{home}/{student.id}/{file}", saved(file, code))
        term.log.append(f"{home}/{student.id}/{file}")
        term.course.corrections[student.id][file] = code, student.own
        _run_after_deciding(term, student.id)


def remove_a_correction(term):
    made = [(id_, file) for id_, files in term.course.corrections.items() for file in files]
    if made:
        id_, file = term.rng.choice(made)
        (term.folder / "corrections" / id_ / file).unlink()
        del term.course.corrections[id_][file]
        term.run_with_any_news()


def lose_a_file(term):
    student = _with_a_hand_in(term)
    if (
        student
        and not student.earlier
        and student.files.get("knight2.py") == student.latest["knight2.py"]
    ):
        code = student.latest["knight2.py"]
        (term.folder / "record" / hashlib.sha256(code.text.encode()).hexdigest()).unlink()
        (term.folder / "submissions" / student.id / "knight2.py").unlink()
        term.course.lost.add(code)
        term.run(export=term.chance(0.5))


def slip(term):
    """A bad row, or a lost file of policy, stops the run. Nothing is written."""
    about, most = _about(term), term.course.policy.maxima["1a"]
    bad_rows = ["nobody-at-all,1a,1,Why", f"{about},1a,{most + 0.5},Why", f"{about},1z,1,Why"]
    needed = [
        path for path in term.folder.glob("decisions/*.csv") if _holds_the_only_copy(term, path)
    ]
    if term.chance(0.5):
        text = f"student,task,mark,reason\n{term.rng.choice(bad_rows)}"
        path, data = term.put("results/decisions/tutor3.csv", text.encode()), None
    else:
        path = term.rng.choice([term.folder / "rubric.toml", *needed])
        data = path.read_bytes()
        path.unlink()
    files = seen.files(term.folder)
    assert term.batch()[0] == 2, f"the run went on, after a slip with {path.name}"
    assert seen.files(term.folder) == files
    path.unlink() if data is None else path.write_bytes(data)


def _holds_the_only_copy(term, path):
    rows = [each.rows for each in term.written]
    return any(
        each.sheet.endswith(path.name) and rows.count(each.rows) == 1 for each in term.written
    )


def _about_students(term):
    return [each for each in term.written if each.decisions[0].about != EVERYONE]


def _maxima(term):
    """Of the parts that both the folder's rubric and the next one have."""
    old, new = term.course.policy.maxima, term.policy.maxima
    return {part: min(old[part], new[part]) for part in old if part in new}


def _subjects(term):
    """The ids that a decision may be about."""
    students = term.course.students.values()
    if not term.site.has_teams:
        others = (WHO_EMAILED, *term.course.named_folders)
        return [each.id for each in students if each.id not in others]
    teams = [each for each in students if each.hand_in and each.id == each.team]
    return [*(t.id for t in teams * 3), *(f"{t.id}-{row.id}" for t in teams for row in t.team_rows)]


def _about(term):
    """Most decisions are about a few students, so that they meet."""
    subjects = _subjects(term)
    return term.rng.choice([*subjects, *subjects[:1] * 3])


def _with_a_hand_in(term):
    students = [
        each for each in term.course.marked.values() if each.hand_in and each.id == each.team
    ]
    students = [each for each in students if each.id not in term.course.named_folders]
    return term.rng.choice(students) if students else None


def _decide(term, about, decisions, rows, is_timed=True, reason=None, with_news=True):
    """Write rows in someone's file, as a person would by hand, and then run."""
    number = next(term.counter)
    when = datetime(2026, 4, 1) + timedelta(minutes=number) if is_timed else ""
    sheet = term.rng.choice(SHEETS if is_timed and about != EVERYONE else SHEETS[:2])
    by = term.rng.choice(["tutor1", "tutor1", "tutor2"])
    common = {
        "student": _a_name_for(term, about),
        "reason": reason or f"Reason {number}.",
        "when": when,
        "by": by,
    }
    cells = [[(row | common).get(title, "") for title in HEADER] for row in rows]
    for decision in decisions:
        decision.about, decision.reason = about, common["reason"]
        decision.when = number if is_timed else None
        decision.maximum = decision.maximum or term.course.policy.maxima.get(
            decision.on if isinstance(decision.on, str) else ""
        )
    for decision, row in zip(decisions, cells, strict=False):
        decision.by, decision.cells = by, row
        if decision.act in ONLY_ONE_STANDS:
            term.course.lost_rows = [
                each
                for each in term.course.lost_rows
                if (each.about, each.thing) != (about, decision.thing)
            ]
    term.log.append(f"{sheet}: {cells}")
    term.written.append(Written(sheet, cells, decisions))
    term.save_sheet(sheet)
    term.reached |= {each.act for each in decisions}
    if with_news:
        _run_after_deciding(term, about)
    else:
        term.run()


def _a_name_for(term, id_):
    """Their id in grades.csv, or else something from their row of the gradebook."""
    row = term.course.rows.get(id_.partition("-")[2] or id_)
    return term.rng.choice([id_, row.name, f"{row.name}@Example.edu"]) if row else id_


def _run_after_deciding(term, about):
    """The next download could take someone who has no row out of the class."""
    if about == EVERYONE or term.course.students[about.partition("-")[0]].team_rows:
        term.run_with_any_news()
    else:
        term.run()


# How often each step is taken, beside the others.
WEIGHTS = {
    hand_in: 8,
    hand_in_something_odd: 3,
    hand_the_same_code_in_again: 3,
    take_a_hand_in_back: 2,
    extend_in_the_lms: 2,
    type_a_grade: 4,
    put_an_earlier_grade_back: 1,
    overrule_the_lms_and_think_again: 1,
    clear_a_grade: 2,
    type_a_comment: 1,
    lock_or_unlock: 2,
    join: 2,
    leave: 2,
    upload_later: 1,
    run: 2,
    release: 18,
    cancel: 5,
    give_an_old_download: 2,
    miss_a_hand_in: 1,
    give_an_old_export: 2,
    give_an_export_out_of_turn: 1,
    give_another_courses_news: 1,
    change_the_rubric: 5,
    receive_work_by_email: 2,
    add_a_folder_named_after_its_student: 2,
    give_a_mark: 6,
    raise_a_maximum_and_use_it: 1,
    mark_what_is_in_question: 2,
    adjust_or_confirm: 5,
    cap: 1,
    decide_on_lateness: 3,
    extend_twice: 1,
    comment: 2,
    leave_the_placeholder: 1,
    note: 1,
    hold: 2,
    mend: 1,
    decide_again: 6,
    withdraw: 3,
    share_a_comment: 2,
    credit_a_mistake: 2,
    settle: 16,
    delete_rows: 3,
    copy_rows: 1,
    correct: 2,
    remove_a_correction: 1,
    lose_a_file: 1,
    slip: 1,
}


def take_steps(term, count):
    """Each term leaves some kinds of step out, so that the others meet more often."""
    steps = [step for step in WEIGHTS if step in (hand_in, settle) or term.chance(0.65)]
    for step in term.rng.choices(steps, [WEIGHTS[step] for step in steps], k=count):
        term.log.append(step.__name__)
        step(term)
