"""A student's attempts, where their folder in a download holds a git clone."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path

from grader.common.text import brief
from grader.evidence.model import Files
from grader.intake.clones import Commit, History
from grader.intake.git import Unreadable
from grader.intake.handin import FoundFiles, Unread
from grader.intake.inside import code_in, is_unwritten
from grader.lms.system import DownloadedAttempt
from grader.syntax.same_code import code_digest


def with_history(
    sent: DownloadedAttempt, home: Path, folders: Iterable[Path], cutoffs: Sequence[datetime]
) -> list[DownloadedAttempt]:
    """The work as it stood at each of the `cutoffs`, if it has changed since, and then `sent`.

    `folders` are all of the student's, and `home` is the folder that the download is in.
    """
    paths = [home.joinpath(each.came_in, *each.path) for each in sent.found.origins.values()]
    clones = [
        folder
        for folder in folders
        if (folder / ".git").exists() and not (folder / ".git").is_symlink()
        if not paths or any(path.is_relative_to(folder) for path in paths)
    ]
    if not clones:
        return [sent]
    try:
        # Of a clone within a clone, the inner one holds the files.
        history = History(max(clones, key=lambda each: len(each.parts)) if paths else clones[0])
        return [*_earlier(history, sent.found.files, cutoffs), _latest(history, sent)]
    except Unreadable as reason:
        return [replace(sent, trouble=reason.trouble)]


def _latest(history: History, sent: DownloadedAttempt) -> DownloadedAttempt:
    own_code = set(map(code_digest, sent.found.files.values()))
    elsewhere = [
        Unread(brief(f"{branch}/{name}"), data, branch=brief(branch, 120))
        for branch, files in history.other_branches()
        for name, data in files.items()
        if code_digest(data) not in own_code
    ]
    found = replace(sent.found, unread=(*sent.found.unread, *elsewhere))
    unread = {each.name: code_in(each.content) or b"" for each in found.unread if each.content}
    commits = _commits(history, {**unread, **found.files})
    return replace(sent, found=found, head=history.head, commits=commits)


def _earlier(
    history: History, latest: Files, cutoffs: Sequence[datetime]
) -> Iterator[DownloadedAttempt]:
    seen = [_code(latest), {}]
    for commit, files in history.as_it_stood(cutoffs):
        # A starter file that the student has since deleted is no work of theirs.
        files = {n: data for n, data in files.items() if n in latest or not is_unwritten(data)}
        if _code(files) not in seen:
            seen.append(_code(files))
            yield DownloadedAttempt(
                FoundFiles(files), head=commit, commits=_commits(history, files)
            )


def _code(files: Files) -> dict[str, str]:
    return {name: code_digest(data) for name, data in files.items() if not is_unwritten(data)}


def _commits(history: History, files: Files) -> dict[str, Commit]:
    return {name: first for name, data in files.items() if (first := history.first_commit(data))}
