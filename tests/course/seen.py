"""What a user reads in a real results folder."""

import csv
import html
import io
import re
import zipfile
from collections import defaultdict
from typing import NamedTuple
from urllib.parse import unquote


class ListedItem(NamedTuple):
    """An item of the overview's to-do list."""

    text: str
    ways: dict  # the rows that it offers, by each way's label


def table(path):
    return list(csv.DictReader(io.StringIO(path.read_text(encoding="utf-8-sig"))))


def totals(folder):
    return {row["id"]: number(row["score"]) for row in table(folder / "grades.csv")}


def number(text):
    return float(text) if text else None


def _plain(markup):
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


def to_do_list(folder):
    """Each student's items, by their id. Someone who has no report is there by name."""
    found = defaultdict(list)
    page = (folder / "index.html").read_text(encoding="utf-8")
    for block in re.findall(r'(?s)<div class="todo">\n(.*?)</div>', page):
        heading, *paragraphs = re.findall(r"<p>(.*)</p>", block)
        link = re.search(r"reports/(.*?)\.html", heading)
        own = found[unquote(link[1]) if link else heading.partition(":")[0]]
        for paragraph in paragraphs:
            label, *rows = paragraph.split("<br>")
            if rows:
                own[-1].ways[_plain(label)] = list(csv.reader(map(_plain, rows)))
            else:
                own.append(ListedItem(_plain(paragraph), {}))
    return found


def paragraphs(said):
    """What a command printed, with each wrapped line joined up again."""
    return re.sub(r"\n +", " ", said).splitlines()


def uploads(folder):
    paths = sorted(folder.glob("upload*.csv"))
    assert not paths or paths[-1].name == "upload.csv"
    return [path.read_bytes() for path in paths]


def feedback(folder):
    """The entries of feedback.zip, as text."""
    if not (folder / "feedback.zip").exists():
        return {}
    with zipfile.ZipFile(folder / "feedback.zip") as archive:
        return {name: archive.read(name).decode() for name in archive.namelist()}


def mark_in(report):
    """The total that a report or a comment states, if it states one."""
    found = re.search(r'(?:class="mark">|Mark: )([\d.]+)/', report)
    return found and float(found[1])


def report(folder, id_):
    """What a student's page says of their work: all but their name, and the rubric's."""
    page = (folder / "reports" / f"{id_}.html").read_text(encoding="utf-8")
    said = _plain(page[page.index('<p class="mark">') :])
    return "handed in late" in page, re.sub(r"Under rubric .*", "", said).strip()


def files(folder):
    """Every file but the cache and the lock."""
    found = {path.relative_to(folder).as_posix(): path for path in folder.rglob("*")}
    kept = (name for name in found if not name.startswith(("evidence", ".lock")))
    return {name: found[name].read_bytes() for name in kept if found[name].is_file()}
