"""Edge cases of the cells in an upload (docs/lms.md)."""

import pytest

from autograder.course.assignments.settings import Assignment
from autograder.course.grading.record import QuestionResult
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.reports.upload import UploadBuilder, UploadContext
from autograder.course.reports.upload_record import UploadRecord
from autograder.course.roster import Roster
from autograder.course.scoring.results import Result, Status
from tests.autograder.course.helpers import parse_export_text

HOMEWORK = Assignment("hw1", "Homework")
CANVAS = """\
Student,ID,SIS Login ID,Section,Homework (12)
    Points Possible,,,,1.00
"One, Student",901,login1,A,-
"Two, Student",902,login2,A
"Three, Student",903,login3,A,
"""


def build_upload(marks, text=CANVAS, record=None, receipts=None):
    """The upload, and its cells by Canvas's id. Each mark is a status, or a score out of 8."""
    results = []
    for student, mark in marks.items():
        status, score = (mark, 8) if isinstance(mark, str) else ("graded", mark)
        questions = [QuestionResult("hw1", "q", "q", "q", 8, score)]
        results.append(Result(student, "", Status(status), 8, questions=questions))
    builder = UploadBuilder(
        parse_export_text(text), HOMEWORK, record or UploadRecord(), UploadContext()
    )
    upload = builder.build_upload(results, Roster(builder.export.students), receipts or {})
    sheet = upload.sheet
    return upload, {row[1]: row[-1] for row in (sheet.rows if sheet else []) if row[1].isdigit()}


def test_a_half_rounds_up_and_a_dash_or_a_short_row_holds_no_mark():
    upload, cells = build_upload({"901": 1, "902": 8, "903": "review"})
    assert (cells, upload.mark_count) == ({"901": "0.13", "902": "1.00"}, 2)


def test_an_export_used_again_warns_only_of_those_who_were_offered_a_mark():
    record = build_upload({"901": 4, "902": "review"})[0].record
    upload, cells = build_upload({"901": "review", "902": "review"}, record=record)
    assert cells == {}
    assert upload.notes[0] == "No mark now, but Canvas may have an earlier one: 901."


@pytest.mark.parametrize(
    ("partner", "uploaded"),
    [
        (4, {"901": "0.50", "902": "0.50"}),
        (2, {}),
        ("review", {}),
        ("excused", {"901": "0.50", "902": "EX"}),
    ],
)
def test_a_canvas_group_is_uploaded_only_when_its_members_have_one_mark(partner, uploaded):
    groups = {"901": "blue", "902": "blue", "903": "red"}
    receipts = {
        s: SubmissionMetadata(account=f"Canvas {s}", group=group) for s, group in groups.items()
    }
    _, cells = build_upload({"901": 4, "902": partner, "903": 8}, receipts=receipts)
    assert cells == uploaded | {"903": "1.00"}


def test_full_marks_are_not_rounded_up_past_the_maximum():
    assert build_upload({"901": 8}, CANVAS.replace("1.00", "7.129"))[1]["901"] == "7.12"


def test_letter_grade_does_not_match_excusal():
    upload, cells = build_upload({"901": "excused"}, CANVAS.replace("A,-", "A,B+"))
    assert cells == {}
    assert "901 (B+ there, EX here)" in upload.notes[0]
