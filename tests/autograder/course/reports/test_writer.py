"""The files that `grade` writes for the LMS. The answers are literals, so no code is run."""

import csv
import io
import json
import re
import shutil
import zipfile
from pathlib import Path

import nbformat
import pytest
from click.testing import CliRunner

from autograder.cli import main
from autograder.course.commands.release import release_assignment
from autograder.markup import to_html
from tests.autograder.course.helpers import (
    CANVAS,
    build_worksheet,
    fill_cells,
    read_released_notebook,
    run_riskclust,
    write_file,
    write_zip,
)

EXERCISE = """
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic


def draw(rng):
    return {"n": rng.randrange(10**4, 10**5)}


@exercise("sum", "A sum", Topic.MEAN, book={"n": 40000}, draw=draw)
def sum_(ask, n):
    ask.prompt(f"Add 111111 to {n}.")
    ask.numbers("x", n + 111111, label="The sum", hint="Add.", working="Carry the one.")


@exercise("why", "A reason", Topic.MEAN, book={})
def why(ask):
    ask.prompt("Explain.")
    ask.written("why", label="Why", hint="Think.", rubric=["Secret rubric"], model="Secret model.")
"""
SETTINGS = {
    "hw": 'exercises = ["sum"]\ndue = 2030-03-01 17:00:00Z\nlate = { percent_per_day = 10 }',
    "own": 'exercises = ["sum", "why"]\nper_student = true',
}
UNMARKED = CANVAS.replace(",EX,", ",,").replace("7.00,70", ",70")
ON_TIME = ("Submitted for grading", "Friday, 1 March 2030, 9:00 AM")
MONDAY = "Monday, 4 March 2030, 9:30 AM"


@pytest.fixture(scope="module")
def released_root(new_course, tmp_path_factory):
    root = shutil.copytree(new_course, tmp_path_factory.mktemp("return") / "course")
    write_file(root / "exercises/sum.py", EXERCISE)
    for name, text in SETTINGS.items():
        write_file(root / f"assignments/{name}.toml", f'title = "Risk profiles"\n{text}')
        release_assignment(root, name)
    return root


@pytest.fixture
def root(released_root, tmp_path):
    return shutil.copytree(released_root, tmp_path / "course")


def make_submission(root, answer="151111"):
    return json.dumps(
        fill_cells(read_released_notebook(root, "hw"), {"sum-answer": f"x = {answer!r}"})
    )


def run_grade(root, files=None, sheet=None, *options, name="hw"):
    arguments = [write_zip(root.parent / "download.zip", files)] if files else []
    arguments += ["--fill", write_file(root.parent / "export.csv", sheet)] if sheet else []
    return run_riskclust(root, "grade", name, *arguments, *options, "--unconfined")


def read_feedback_zip(root, name="hw"):
    with zipfile.ZipFile(root / f"grades/{name}-feedback.zip") as archive:
        return {entry: archive.read(entry) for entry in archive.namelist()}


def extract_markdown(content):
    notebook = nbformat.reads(content.decode(), 4)
    nbformat.validate(notebook)
    assert {cell.cell_type for cell in notebook.cells} == {"markdown"}
    return "\n\n".join(cell.source for cell in notebook.cells)


def read_column(path, heading):
    with path.open(encoding="utf-8-sig") as file:
        return [row[heading] for row in csv.DictReader(file)]


def test_canvas_gets_marks_and_then_a_notebook_for_each_final_mark(root):
    files = {
        "onestudent_901_5001_hw.ipynb": make_submission(root, "7"),
        "onestudent_901_5009_notes.txt": "notes",
        "twostudent_LATE_902_5002_hw.ipynb": make_submission(root),
        "threestudent_903_5003_hw.ipynb": "cut short",
    }
    *_, held, _, first, second = run_grade(root, files, UNMARKED).splitlines()
    assert "held back for 2 students" in held
    assert re.fullmatch(r"Upload 1\. .*Import: grades/hw-upload.csv \(1 mark\)\.", first)
    assert re.fullmatch(r"Upload 2\. .*Submissions: grades/hw-feedback.zip \(1 file\)\.", second)
    assert list(read_feedback_zip(root)) == ["student_901_5001_feedback.ipynb"]
    text = extract_markdown(*read_feedback_zip(root).values())
    for part in ("Your mark: 0 / 1", "**The sum** (0 / 1)", "You gave ` 7 `", "What to reread"):
        assert part in text
    assert "Carry the one" not in text
    run_grade(root, None, None, "--show-solutions")
    assert "Carry the one" in extract_markdown(*read_feedback_zip(root).values())
    run_grade(root)
    assert "Carry the one" not in extract_markdown(*read_feedback_zip(root).values())


@pytest.mark.parametrize(
    "pattern",
    ["{name}student_90{n}_500{n}_a.ipynb", "Student {name}_4{n}_assignsubmission_file/a.ipynb"],
)
def test_feedback_contains_no_classmate_data_or_key(root, pattern):
    papers = json.loads((root / "papers/own.json").read_bytes())["versions"]["sum"]
    students = {"007": "One", "s2": "Two", "s3": "Three"}
    files, private_texts = {}, {}
    for n, (id_, name) in enumerate(students.items(), 1):
        answers = {"student-id": f'student_id = "{id_}"', "sum-answer": f'x = "{n}0203"'}
        answers["why-written-why"] = f"Opinion{n} <script>alert(1)</script> ```"
        files[pattern.format(name=name, n=n)] = json.dumps(
            fill_cells(read_released_notebook(root, "own"), answers)
        )
        private_texts[n] = [f"{n}0203", f"Opinion{n}", f"to {papers[id_]['givens']['n']}."]
    run_grade(root, files, name="own")
    assert not (root / "grades/own-feedback.zip").exists()  # the written answers await their marks
    for id_ in students:
        run_riskclust(root, "mark", "own", "why", 1, "--student", id_)

    keys = [papers[id_]["givens"]["n"] + 111111 for id_ in students]
    assert len(read_feedback_zip(root, "own")) == 3
    for entry, content in read_feedback_zip(root, "own").items():
        n = int(entry.split("_")[1][-1])
        text = to_html(extract_markdown(content)) if entry.endswith("ipynb") else content.decode()
        assert all(part in text for part in private_texts[n])
        others = [part for other in private_texts if other != n for part in private_texts[other]]
        others += [f"Student {name}" for m, name in enumerate(students.values(), 1) if m != n]
        secrets = [*map(str, keys), *(f"{key:,}" for key in keys), "Secret", "Carry", "<script"]
        assert [part for part in others + secrets if part in text] == []


def test_a_moodle_group_gets_one_file_only_while_its_results_agree(root):
    files = {"Blue_43_assignsubmission_file/hw.ipynb": make_submission(root)}
    rows = [(*ON_TIME, "Blue"), (*ON_TIME, "Blue"), ("No submission", "-", "Red")]
    run_grade(root, files, build_worksheet(*rows, extra_columns="Group,"))
    assert read_column(root / "grades/hw-upload.csv", "Grade") == ["10.00", "10.00"]
    page = read_feedback_zip(root)["student_43_assignsubmission_file_/feedback.html"].decode()
    assert "Blue" in page
    assert "Student" not in page
    assert "members' results differ: 007" in run_riskclust(root, "excuse", "hw", "--student", "s2")
    assert not (root / "grades/hw-feedback.zip").exists()


def test_a_canvas_group_graded_one_by_one_gets_one_file(root):
    run_grade(
        root,
        {f"{m}_5001_hw.ipynb": make_submission(root) for m in ("onestudent_901", "twostudent_902")},
    )
    assert len(read_feedback_zip(root)) == 1


def test_feedback_for_zipped_notebook_is_zipped(root, tmp_path):
    packed = write_zip(tmp_path / "hw.zip", {"hw.ipynb": make_submission(root)}).read_bytes()
    run_grade(root, {"onestudent_901_5001_hw.zip": packed})
    inner = zipfile.ZipFile(io.BytesIO(read_feedback_zip(root)["student_901_5001_feedback.zip"]))
    assert "Your mark: 1 / 1" in extract_markdown(inner.read("feedback.ipynb"))


def test_anonymous_work_gets_feedback_and_joins_no_roster(root):
    before = run_riskclust(root, "roster")
    assert "anonymous grading" in run_grade(
        root, {"anon_aB3xZ_5001_hw.ipynb": make_submission(root)}
    )
    assert list(read_feedback_zip(root)) == ["anon_aB3xZ_5001_feedback.ipynb"]
    assert run_riskclust(root, "roster") == before
    run_grade(root, {"onestudent_901_5001_hw.ipynb": make_submission(root)}, UNMARKED)
    assert read_column(root / "grades/hw.csv", "status") == ["graded", "missing", "missing"]


def test_an_extension_granted_in_moodle_takes_the_penalty_away(root):
    files = {
        f"Student {name}_{n}_assignsubmission_file/hw.ipynb": make_submission(root)
        for n, name in enumerate(("One", "Two", "Three"), 41)
    }
    late = ("Submitted for grading - 2 days 16 hours late", MONDAY)
    run_grade(root, files)
    assert read_column(root / "grades/hw.csv", "status") == ["review"] * 3
    run_grade(root, None, build_worksheet(late, late, ("Draft (not submitted)", ON_TIME[1])))
    assert read_column(root / "grades/hw-upload.csv", "Grade") == ["7.00", "7.00"]
    until = "Submitted for grading - Extension granted until:"
    rows = [(f"{until} Friday, 8 March 2030, 5:00 PM", MONDAY), (f"{until} soon", MONDAY), ON_TIME]
    run_grade(root, None, build_worksheet(*rows))
    assert read_column(root / "grades/hw.csv", "status") == ["graded", "review", "graded"]
    assert read_column(root / "grades/hw-upload.csv", "Grade") == ["10.00", "10.00"]


def test_rerun_writes_current_upload_or_reports_none(root):
    upload = root / "grades/hw-upload.csv"
    run_grade(root, {"onestudent_901_5001_hw.ipynb": make_submission(root, "7")}, UNMARKED)
    assert "no upload yet" in run_grade(
        root, {"onestudent_901_5002_hw.ipynb": make_submission(root)}
    )
    assert not upload.exists()
    run_grade(root, None, None, "--lms-unchanged")
    assert read_column(upload, "Risk profiles (12)") == ["Manual Posting", "20.00", "20.00"]
    write_file(root / "grades/lms/hw.json", "damaged")
    assert "There is no upload" in run_grade(root)
    assert not upload.exists()


def test_locked_outputs_are_written_to_fallback_paths(root, monkeypatch):
    run_grade(root, {"onestudent_901_5001_hw.ipynb": make_submission(root, "7")}, UNMARKED)
    locked = {root / "grades/hw.csv", root / "grades/hw-upload.csv"}

    def wrap_with_lock(method):
        def call_unless_locked(path, *others, **options):
            if locked & {path, *others}:
                raise PermissionError(13, "in use by another process")
            return method(path, *others, **options)

        return call_unless_locked

    for name in ("replace", "unlink"):
        monkeypatch.setattr(Path, name, wrap_with_lock(getattr(Path, name)))
    output = run_grade(
        root, {"onestudent_901_5002_hw.ipynb": make_submission(root)}, None, "--lms-unchanged"
    )
    assert all(f"grades/{path.name} is OUT OF DATE" in output for path in locked)
    assert "Import: grades/hw-upload (new 1).csv" in output
    assert read_column(root / "grades/hw (new 1).csv", "score")[0] == "1"
    assert read_column(root / "grades/hw-upload (new 1).csv", "Risk profiles (12)")[-1] == "20.00"
    locked.clear()
    run_grade(root, None, None, "--lms-unchanged")
    assert sorted(path.name for path in root.glob("grades/*.csv")) == ["hw-upload.csv", "hw.csv"]


GROUPS = """\
name,canvas_user_id,user_id,login_id,sections,group_name,canvas_group_id,group_id
"One, Student",901,007,login1,A,Team Blue,7,
"Two, Student",902,s2,login2,A,Team Blue,7,
"Three, Student",903,s3,login3,A,,,
"""


def test_a_canvas_group_list_gives_every_member_the_work_and_is_remembered(root, tmp_path):
    files = {"teamblue_901_5001_hw.ipynb": make_submission(root, "7")}
    assert "--groups" in run_grade(root, files, UNMARKED)
    assert "--groups" not in run_grade(
        root, files, None, "--groups", write_file(tmp_path / "g.csv", GROUPS)
    )
    assert read_column(root / "grades/hw.csv", "status") == ["graded", "graded", "missing"]
    run_grade(root, {"teamblue_902_5002_hw.ipynb": make_submission(root)}, None, "--lms-unchanged")
    assert read_column(root / "grades/hw-upload.csv", "Risk profiles (12)")[2:] == [
        "20.00",
        "20.00",
    ]
    assert len(read_feedback_zip(root)) == 1

    # Canvas would give both whichever mark came last.
    assert "marks differ: 007, s2" in run_riskclust(root, "mark", "hw", "sum", 0, "--student", "s2")
    assert not (root / "grades/hw-upload.csv").exists()
    assert "not their group" in run_grade(
        root, {"teamred_903_5003_hw.ipynb": make_submission(root)}
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (CANVAS, "has the columns canvas_user_id"),
        (GROUPS.replace("902,s2,login2", "77,,"), "line 3"),
    ],
    ids=["an export", "a stranger"],
)
def test_a_wrong_group_list_is_refused(root, tmp_path, text, cause):
    download = write_zip(
        tmp_path / "download.zip", {"teamblue_901_5001_hw.ipynb": make_submission(root)}
    )
    groups = write_file(tmp_path / "groups.csv", text)
    assert cause in run_riskclust(root, "grade", "hw", download, "--groups", groups, fails=True)


def test_settling_after_an_import_uploads_only_the_settled_mark(root, tmp_path):
    upload = root / "grades/hw-upload.csv"
    files = {
        "onestudent_901_5001_hw.ipynb": make_submission(root),
        "twostudent_LATE_902_5002_hw.ipynb": make_submission(root),
    }
    run_grade(root, files, UNMARKED)
    first_upload = upload.read_bytes()
    run_grade(root, None, None, "--force")
    assert upload.read_bytes() == first_upload

    assert "no upload yet" in run_riskclust(root, "settle", "hw", "--student", "s2")
    assert not upload.exists()
    assert "no upload yet" in run_grade(
        root, None, None, "--fill", write_file(tmp_path / "copy.csv", UNMARKED)
    )
    assert not upload.exists()
    output = run_grade(root, None, UNMARKED.replace("4.00,,", "4.00,18.00,"))
    assert "007 (18.00 there, 20.00 here)" in output
    assert read_column(upload, "ID")[2:] == ["902"]


@pytest.mark.parametrize(("answer", "is_written"), [("y\n", True), ("\n", False), ("", False)])
def test_terminal_asks_before_writing_a_withheld_upload(root, monkeypatch, answer, is_written):
    run_grade(root, {"onestudent_901_5001_hw.ipynb": make_submission(root)}, UNMARKED)
    run_riskclust(root, "excuse", "hw", "--student", "s2")
    monkeypatch.setattr("autograder.cli.terminal._is_interactive", lambda: True)
    monkeypatch.chdir(root)
    result = CliRunner().invoke(main, ["grade", "hw"], input=answer)
    assert result.exit_code == 0
    assert "still exactly as in export.csv? [y/N]" in result.output
    assert (root / "grades/hw-upload.csv").exists() == is_written


@pytest.mark.parametrize("first_used", ["2020-01-31", "2020-01-31T09:00:00+00:00"])
def test_version_1_upload_record_needs_a_new_export(root, first_used):
    record = {"version": 1, "name": "export.csv", "text": UNMARKED, "encoding": "utf-8"}
    record |= {"seen": {"0123456789abcdef": first_used}, "offered": {"Canvas 901": ["0.00"]}}
    write_file(root / "grades/lms/hw.json", json.dumps(record))
    assert "no upload yet" in run_grade(
        root, {"onestudent_901_5001_hw.ipynb": make_submission(root)}, UNMARKED
    )
    run_grade(root, None, UNMARKED.replace("4.00,,", "4.00,0.00,"))
    assert read_column(root / "grades/hw-upload.csv", "Risk profiles (12)")[-1] == "20.00"


def test_canvas_test_student_is_not_graded(root):
    files = {
        "onestudent_901_5001_hw.ipynb": make_submission(root),
        "studenttest_999_5_hw.ipynb": make_submission(root, "7"),
    }
    output = run_grade(root, files, UNMARKED)
    assert "Test Student was left out" in output
    assert "Mean score 1.0 of 1" in output
    assert read_column(root / "grades/hw.csv", "student") == ["007", "s2", "s3"]


def test_moodles_worksheet_tells_a_return_to_earlier_work_from_an_old_download(root):
    def submit_version(answer, hour):
        files = {"Student One_41_assignsubmission_file/hw.ipynb": versions[answer]}
        run_grade(root, files, build_worksheet((ON_TIME[0], f"Friday, 1 March 2030, {hour}:00 AM")))
        return read_column(root / "grades/hw.csv", "score")[0]

    versions = {"right": make_submission(root), "wrong": make_submission(root, "7")}
    assert (submit_version("right", 7), submit_version("wrong", 8)) == ("1", "0")
    assert submit_version("right", 7) == "0"
    assert submit_version("right", 9) == "1"


def test_moodle_work_that_is_newer_than_the_last_worksheet_is_not_uploaded(root):
    one, two = (
        "Student One_41_assignsubmission_file/a.ipynb",
        "Student Two_42_assignsubmission_file/a.ipynb",
    )
    run_grade(
        root, {one: make_submission(root, "7")}, build_worksheet(ON_TIME, ("No submission", "-"))
    )
    output = run_grade(
        root, {one: make_submission(root), two: make_submission(root)}
    )  # either may be a draft
    assert output.count("worksheet is older than this work") == 2


def test_a_group_list_of_format_1_is_read(root):
    stored_text = '{"version": 1, "groups": {"007": "Team Blue", "s3": "Team Blue"}}'
    write_file(root / "grades/lms/groups/hw.json", stored_text)
    run_grade(root, {"teamblue_901_5001_hw.ipynb": make_submission(root)}, UNMARKED)
    assert read_column(root / "grades/hw.csv", "status") == ["graded", "missing", "graded"]
