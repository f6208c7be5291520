"""What every system in the registry must do, on its files in samples/NAME/.

`export.csv` lists Ann Lee, Zoë Müller and Bo Ng, in that order, for the assignment Homework. It is
out of 20 and due on 1 March 2030 at 17:00 UTC, and only Bo has a mark, 7. `cases.toml` has:

- `on_time`, `late` and `unknown`: the download's path for hw.ipynb from Ann, from Zoë, who was two
  hours late, and from someone who is not in the export.
- `feedback`: the path of Ann's file in the feedback zip.
- `late_outcome`: Zoë's status and score, if she earns 8 and a day costs 10%.
- `upload_columns` and `uploaded`: the upload's id and mark columns, and Ann's cells for 8 of 10.
"""

import ast
import csv
import re
import tomllib
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from msgspec.structs import asdict

from autograder.course import lms
from autograder.course.assignments.settings import Assignment
from autograder.course.lms import classlist, registry
from autograder.course.lms.interface import FileMatch, Lms
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.reports.feedback_zip import FeedbackZip
from autograder.course.reports.upload import UploadBuilder, UploadContext
from autograder.course.reports.upload_record import UploadRecord
from autograder.course.roster import Roster, is_placeholder_id
from autograder.course.timestamps import read_submission_time
from riskclust.tables import read_sheet
from tests.autograder.course.helpers import write_zip
from tests.autograder.course.lms.helpers import get_store, store_download, store_statuses
from tests.autograder.course.reports.test_upload import make_result as build_result
from tests.autograder.course.scoring.helpers import DUE, StudentScenario

SAMPLES = Path(__file__).parent / "samples"


def score_submission(root, student_id):
    """Return the status and score of stored work that earns 8."""
    student = StudentScenario(root)
    metadata = SubmissionMetadata.read(get_store(root).get_directory(student_id))
    return student.submit_work(
        submitted_at=read_submission_time(student.paths, student_id), receipt=asdict(metadata)
    ).outcome


class Sample:
    """One system's sample files, and a course to import them into."""

    def __init__(self, system, root):
        self.system, self.root, self.path = system, root, SAMPLES / system.name / "export.csv"
        self.cases = tomllib.loads(self.path.with_name("cases.toml").read_text(encoding="utf-8"))
        self.export = registry.parse_export(read_sheet(self.path))
        self.ann, self.zoe, self.bo = (student.id for student in self.export.students)

    def import_files(self, **contents):
        files = {self.cases[case]: content for case, content in contents.items()}
        path, students = write_zip(self.root / "download.zip", files), self.export.students
        stored = store_download(self.root, path, students, self.export, time_zone=DUE.tzinfo)
        store_statuses(self.root, self.export, DUE)
        return stored

    def read_work(self, student_id):
        return (get_store(self.root).get_directory(student_id) / "hw.ipynb").read_text()

    def read_metadata(self, student_id):
        return SubmissionMetadata.read(get_store(self.root).get_directory(student_id))


@pytest.fixture(params=registry.SYSTEMS, ids=lambda system: system.name)
def sample(request, tmp_path):
    return Sample(request.param, tmp_path)


def test_export_is_recognized_by_one_system_and_gives_the_roster(sample):
    sheet = read_sheet(sample.path)
    assert [s for s in registry.SYSTEMS if s.export_class.recognizes(sheet)] == [sample.system]
    students, _ = classlist.read_class_list(sample.path)
    assert [student.name for student in students] == ["Ann Lee", "Zoë Müller", "Bo Ng"]


def test_files_are_stored_under_their_owners(sample):
    stored = sample.import_files(on_time="Ann's", late="Zoe's")
    assert (stored.students, stored.notes) == ({sample.ann, sample.zoe}, [])
    assert (sample.read_work(sample.ann), sample.read_work(sample.zoe)) == ("Ann's", "Zoe's")
    metadata = sample.read_metadata(sample.ann)
    assert metadata.account == next(iter(sample.export.accounts.values()))
    assert registry.get_system(metadata.account) is sample.system


def test_unknown_submitter_gets_a_placeholder_id_and_a_review(sample):
    (student_id,) = sample.import_files(unknown="work").students
    assert is_placeholder_id(student_id)
    assert sample.read_metadata(student_id).owner_reason


def test_resubmission_supersedes_the_earlier_work(sample):
    sample.import_files(on_time="first")
    sample.import_files(on_time="second")
    assert sample.read_work(sample.ann) == "second"
    assert [path.read_text() for path in sample.root.glob("superseded/**/hw.ipynb")] == ["first"]


def test_repeated_import_does_not_rewrite_metadata(sample, monkeypatch):
    sample.import_files(on_time="work")
    monkeypatch.setattr(
        SubmissionMetadata, "write", lambda *_: pytest.fail("the metadata was written again")
    )
    assert sample.import_files(on_time="work").notes == []


def test_late_work_is_penalized_or_reviewed(sample):
    sample.import_files(late="work")
    assert list(score_submission(sample.root, sample.zoe)) == sample.cases["late_outcome"]


def test_work_on_time_has_no_penalty(sample):
    sample.import_files(on_time="work")
    assert score_submission(sample.root, sample.ann) == ("graded", 8)


def test_upload_has_only_new_final_marks_and_leaves_its_record_unmodified(sample):
    scores = [(sample.ann, 9.6, "graded"), (sample.zoe, 12, "review"), (sample.bo, 12, "graded")]
    record, results = UploadRecord(), [build_result(*score) for score in scores]  # out of 12
    builder = UploadBuilder(sample.export, Assignment("hw", "Homework"), record, UploadContext())
    upload = builder.build_upload(results, Roster(sample.export.students), {})
    upload.sheet.write(path := sample.root / "upload.csv")
    id_column, mark_column = sample.cases["upload_columns"]
    rows = csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines())
    marks = {row[id_column]: row[mark_column] for row in rows if row[id_column]}
    assert marks == sample.cases["uploaded"]
    assert f"{sample.bo} (7.00 there, 20.00 here)" in upload.notes[0]
    assert sample.system.name in upload.instructions
    assert record == UploadRecord()
    assert upload.record.parse_export().students == sample.export.students


def test_feedback_is_named_for_the_submission(sample):
    sample.import_files(on_time="work")
    metadata_by_student = {sample.ann: sample.read_metadata(sample.ann)}
    with FeedbackZip(
        metadata_by_student, lambda *_: "group page", lambda _: "notebook"
    ) as feedback:
        feedback.add_feedback(build_result(sample.ann, 12), "page")
        assert feedback.finish_archive() == []
        feedback.write_archive(sample.root / "feedback.zip")
    with zipfile.ZipFile(sample.root / "feedback.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    name = sample.cases["feedback"]
    assert files == {name: b"notebook" if name.endswith(".ipynb") else b"page"}
    assert sample.system.name in feedback.upload_instructions


def test_time_in_a_file_name_gives_the_late_penalty(tmp_path, monkeypatch):
    class Example(Lms):
        name = "Example"

        def match_path(self, part, rest, context):
            student_id, time, file_name = part.split("_")
            time = datetime.fromisoformat(time).replace(tzinfo=context.time_zone)
            return [FileMatch(student_id, (file_name,), f"Example {student_id}", submitted_at=time)]

    monkeypatch.setattr("autograder.course.lms.matching.SYSTEMS", [Example()])
    files = {"s1_20300301T1600_notes.txt": "", "s1_20300302T1800_hw.ipynb": ""}
    store_download(tmp_path, write_zip(tmp_path / "download.zip", files), [], time_zone=DUE.tzinfo)
    assert score_submission(tmp_path, "s1") == ("graded", 6.4)


def test_shared_code_names_no_system():
    """Comments and docstrings may. Imports are checked by the contracts in pyproject.toml."""
    course = Path(lms.__file__).parents[1]
    patterns = ("lms/*.py", "pipeline/*.py", "scoring/*.py", "reports/*.py")
    names = re.compile("|".join(system.name for system in registry.SYSTEMS), re.IGNORECASE)
    paths = set()
    for path in (path for pattern in patterns for path in course.glob(pattern)):
        tree = ast.parse(path.read_bytes())
        for node in ast.walk(tree):
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant):
                node.value.value = ""
        if names.search(ast.unparse(tree)):
            paths.add(path.name)
    assert paths == {"registry.py", "submission_metadata.py"}  # the latter has version 1 text
