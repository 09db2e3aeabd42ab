"""What a person must know to give Moodle the upload and the feedback."""

from grader.lms.moodle.worksheet import has_a_workflow, is_foreign
from grader.lms.system import Gradebook, Regrade

_BOX = (
    '"Allow updating records that have been modified more recently in Moodle than in the '
    'spreadsheet"'
)


def upload(book: Gradebook, regrade: Regrade) -> str:
    """What to do with upload.csv."""
    sentences = [
        'Choose "All participants" if the page has groups. Then give it to "Upload grading '
        'worksheet", and read the preview. If anyone may have marked in Moodle since your export, '
        "first cancel this release, export afresh and release again: only that protects what "
        "they entered."
    ]
    # Moodle reads a row's time as English, in the site's own zone, and skips it if that looks old.
    if regrade == Regrade.DID_NOT_LAND or (regrade == Regrade.YES and is_foreign(book)):
        sentences.append(
            "If your language or time zone is not the site's, Moodle skips rows that were marked "
            f"before. Then, with an export that you have only just made, tick the box {_BOX}."
        )
    if has_a_workflow(book):
        sentences.append('Students see nothing until you set the workflow state to "Released".')
    if book.hides_grades:
        sentences.append("It has no comments, as under blind marking students see those at once.")
    return " ".join(sentences)


def feedback(book: Gradebook | None) -> str:
    """What to do with feedback.zip."""
    step = (
        'Give it to "Upload multiple feedback files in a zip". Do this last: it makes every '
        "worksheet that was exported before it out of date, so that no grade lands."
    )
    if book and book.hides_grades:
        return (
            "Keep it until you have revealed the students' identities. Blind marking hides the "
            f"grade, but students see these files at once, and they state the mark. {step}"
        )
    return step
