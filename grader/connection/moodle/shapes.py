"""The parts of Moodle's answers that the grader reads. The names are Moodle's own."""

from msgspec import Struct


class AdvancedGrading(Struct):
    method: str | None = None


class CourseModule(Struct):
    course: int
    modname: str
    instance: int
    advancedgrading: list[AdvancedGrading] = []


class ModuleAnswer(Struct):
    cm: CourseModule


class PluginSetting(Struct):
    plugin: str
    subtype: str
    name: str
    value: str | None


class Assign(Struct):
    id: int
    course: int
    name: str
    duedate: int
    grade: float  # the maximum. Below 0 for a scale
    teamsubmission: bool
    blindmarking: bool
    revealidentities: bool
    markingworkflow: bool
    sendstudentnotifications: bool
    configs: list[PluginSetting]
    gradepenalty: bool = False

    @property
    def is_blind(self) -> bool:
        return self.blindmarking and not self.revealidentities

    def has_feedback(self, plugin: str) -> bool:
        return PluginSetting(plugin, "assignfeedback", "enabled", "1") in self.configs


class CourseAssigns(Struct):
    assignments: list[Assign]


class AssignsAnswer(Struct):
    courses: list[CourseAssigns]


class Participant(Struct):
    id: int
    fullname: str
    email: str = ""
    idnumber: str = ""
    username: str = ""
    groupname: str = ""


class OwnDates(Struct):
    duedate: int


class UserMapping(Struct):
    id: int  # their number as a participant
    userid: int


class AssignGrade(Struct):
    userid: int
    attemptnumber: int
    timemodified: int
    grader: int
    grade: str | None = None

    @property
    def points(self) -> float | None:
        """Merely opening the form makes a grade of -1."""
        return float(self.grade) if self.grade and float(self.grade) >= 0 else None


class AssignLists(Struct):
    mappings: list[UserMapping] = []
    grades: list[AssignGrade] = []


class Caution(Struct):
    warningcode: str
    message: str = ""


class ListsAnswer(Struct):
    assignments: list[AssignLists]
    warnings: list[Caution] = []


class StoredFile(Struct):
    filename: str
    filepath: str
    filesize: int
    fileurl: str
    timemodified: int


class FileArea(Struct):
    files: list[StoredFile] = []


class EditorField(Struct):
    text: str | None = None
    format: int = 1


class Plugin(Struct):
    type: str
    fileareas: list[FileArea] = []
    editorfields: list[EditorField] = []


class AssignSubmission(Struct):
    attemptnumber: int
    timemodified: int
    status: str
    plugins: list[Plugin] = []


class LastAttempt(Struct):
    submission: AssignSubmission | None = None
    teamsubmission: AssignSubmission | None = None
    submissiongroup: int = 0
    extensionduedate: int | None = None
    gradingstatus: str = ""  # under a marking workflow, its state


class GivenFeedback(Struct):
    grade: AssignGrade | None = None
    plugins: list[Plugin] = []


class PreviousAttempt(Struct):
    submission: AssignSubmission | None = None
    grade: AssignGrade | None = None
    feedbackplugins: list[Plugin] = []


class SubmissionStatus(Struct):
    lastattempt: LastAttempt | None = None
    feedback: GivenFeedback | None = None
    previousattempts: list[PreviousAttempt] = []  # the latest first


class GradeItem(Struct):
    cmid: int | None = None
    graderaw: float | None = None
    locked: bool | None = None
    gradeislocked: bool | None = None
    gradeisoverridden: bool | None = None


class UserGrades(Struct):
    gradeitems: list[GradeItem]


class GradeItemsAnswer(Struct):
    usergrades: list[UserGrades]


class DraftFile(Struct):
    itemid: int = 0
    filename: str = ""
    error: str = ""
