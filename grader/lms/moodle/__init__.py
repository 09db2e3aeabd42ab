"""Moodle: "Download all submissions", the offline grading worksheet and the feedback files zip."""

from grader.lms.moodle import download, worksheet
from grader.lms.system import Lms

MOODLE: Lms = Lms(
    download.NAME,
    download.claims,
    download.matches,
    is_header=lambda headings: "identifier" in headings,
    gradebook=lambda table, wanted: worksheet.read(MOODLE, table, wanted),
    sign_of_another=worksheet.sign_of_another,
    feedback=download.feedback,
    upload_step='Give it to "Upload grading worksheet", and read the preview.',
    regrade_step=(
        "Some of its rows have been marked before. If the preview skips them, tick the box "
        '"Allow updating records that have been modified more recently in Moodle than in the '
        'spreadsheet". That also overwrites whatever was typed in those rows since your export.'
    ),
    feedback_step=(
        'Give it to "Upload multiple feedback files in a zip". Do this last: it makes every '
        "worksheet that was exported before it out of date, so that no grade lands."
    ),
)
