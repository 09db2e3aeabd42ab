"""A small model of one Canvas group assignment, after `grade_student` and its re-upload."""

import csv
import io
import zipfile
from collections import defaultdict

COLUMN = "Knights (2)"


class Canvas:
    def __init__(self, groups, grades_individually=False):
        """`groups` has each group's user ids, by a name of plain letters."""
        self.groups, self.grades_individually = groups, grades_individually
        self.grades = dict.fromkeys(id_ for members in groups.values() for id_ in members)
        self.comments = defaultdict(list)  # the files that each student has been sent
        self.work = {}  # by group

    def _group_of(self, id_):
        return next(members for members in self.groups.values() if id_ in members)

    def download(self):
        """A group's files are named after it, with the id of one member."""
        return {
            f"{group}_{self.groups[group][0]}_{self.groups[group][0]}0{n}_{name}": data
            for group, files in self.work.items()
            for n, (name, data) in enumerate(files.items())
        }

    def gradebook(self):
        lines = [f"Student,ID,SIS Login ID,Section,{COLUMN}", "Points Possible,,,,10"]
        for id_, grade in self.grades.items():
            lines.append(
                f'"{id_}, Sample",{id_},s{id_},A,{"" if grade is None else f"{grade:.2f}"}'
            )
        return "\n".join(lines)

    def roster(self):
        rows = (f"{id_},{group}" for group, members in self.groups.items() for id_ in members)
        return "\n".join(["canvas_user_id,group_name", *rows])

    def import_grades(self, data):
        """Each row goes to every member, unless grading is individual. So the last row wins."""
        for row in csv.DictReader(io.StringIO(data.decode("utf-8-sig"))):
            if row["ID"]:
                id_ = int(row["ID"])
                for member in [id_] if self.grades_individually else self._group_of(id_):
                    self.grades[member] = float(row[COLUMN])

    def re_upload(self, data):
        """Each file becomes one more comment, which the whole group reads in any case."""
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            for name in archive.namelist():
                for member in self._group_of(int(name.split("_")[1])):
                    self.comments[member].append(archive.read(name).decode())
