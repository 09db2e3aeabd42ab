"""Moodle: "Download all submissions", the offline grading worksheet and the feedback files zip."""

from grader.lms.moodle import download, steps, worksheet
from grader.lms.system import Lms

MOODLE: Lms = Lms(
    download.NAME,
    download.claims,
    download.matches,
    is_header=lambda headings: "identifier" in headings,
    gradebook=lambda table, wanted: worksheet.read(MOODLE, table, wanted),
    how_to_export='In the assignment, choose "Download grading worksheet" again.',
    dates_its_downloads=True,
    sign_of_another=worksheet.sign_of_another,
    feedback=download.feedback,
    upload_step=steps.upload,
    feedback_step=steps.feedback,
)
