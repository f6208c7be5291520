"""An assignment without functions is marked by parsing, and run only where necessary."""

import io
import json
import subprocess
import zipfile

import pytest
from nbformat.v4 import new_markdown_cell, new_output

from autograder.course.commands.decisions import open_decision_service
from autograder.course.commands.release import release_assignment
from autograder.review.section import render_work
from tests.autograder.course.grading.helpers import (
    CAN_CONFINE,
    Course,
    get_outcome,
    needs_confinement,
)
from tests.autograder.course.helpers import write_file

# The first is worth 3: center (1, 0) and WCSS 2. The second is worth 4, and is always right here.
SETTINGS = 'title = "Homework"\nexercises = ["center-and-wcss", "tie"]'
ANSWER, QUESTION, CHECK = (f"center-and-wcss-{cell}" for cell in ("answer", "question", "check"))
RIGHT = 'center = "(1, 0)"\nwcss = "2"'
TIE = 'z = "(1, -1/2)"\nd2 = "5/4, 5/4"\nnearest = "tie"'

TYPED = {
    "curly": "center = “(1, 0)”\nwcss = “2”",
    "half-curly": 'center = “(1, 0)"\nwcss = ‘2’',
    "capitals": 'center = "(1, 0)"\nwcss = ""\nWCSS = 2',
    "after-the-quotes": 'center = "" (1, 0)\nwcss = "" 2',
    "unclosed": 'center = "(1, 0)\nwcss = 2"',
    "no-quotes": "center = (1, −0)\nwcss = 1^2 + 1^2",
    "python": "center = [1, 0]; wcss = 4 / 2  # two rows",
    "one-line": 'center = (1, 0), WCSS = "2"',
    "as-in-r": "center <- c(1, 0)\n  wcss: 2",
    "next-line": 'center = ""\n1\n0\nwcss =\n2',
    "colab": f"from google.colab import drive\ndrive.mount('/content/drive')\n{RIGHT}",
    "seaborn": f"import seaborn_that_is_absent\n!pip list\n{RIGHT}\nprint(center, wcss)",
    "loop-beside": f"{RIGHT}\nwhile True: pass",
    "compared": f"{RIGHT}\nwcss == 3",
    "double-equals": 'center = ""\ncenter == (1, 0)\nwcss == 2',
}
COMPUTED = {
    "blank-below": 'center = np.mean([[0, 0], [2, 0]], axis=0)\ncenter = ""\nwcss = 2',
    "from-typed": "center = “1, 0”\nrows = 2\nWCSS = rows * 1",
    "bad-import": "import absent\nabsent.go()\ncenter = (1, 0)\nwcss = center[0] + 1",
    "changed-later": "center = [1, 9]\nwcss = 2\nsame = center\nsame[1] = 0",
    "filled-list": "center = []\nfor x in (1, 0):\n    center.append(x)\nwcss = 2",
    "filled-blank": "center = None\nif center is None:\n    center = (1, 0)\nwcss = 5 % 3",
    "below-the-blanks": 'center = ""\nx = 1\ny = 0\ncenter = x, y\nwcss = ""\nn = 2\nwcss = n',
    "shown": "center = (1, 0)\ncenter\n\nwcss = center[0] + 1",
    "chained": "center = (1, 0)\nwcss = n = 1\nwcss = sum(\n  [n, n])",
    "annotated": "center: list[int] = [1, 0]\nwcss: float = float(1)\nwcss = float(wcss) + 1",
    "indented": "  center = (1, 0)\n  n = 0\n  for i in (1, 1):\n    n += i\n  wcss = n",
}
UNCOUNTED = {
    "merged": lambda paper: paper.set_source(
        QUESTION, f"{paper[QUESTION]['source']}\n\n{RIGHT}"
    ).remove_cells(ANSWER),
    "markdown-below": lambda paper: paper.add_cell(ANSWER, "(1, 0) and 2", new_markdown_cell),
    "below-the-check": lambda paper: paper.add_cell(CHECK, "The WCSS is two.", new_markdown_cell),
    "in-a-comment": lambda paper: paper.set_source(ANSWER, 'center = ""  # (1, 0)\nwcss = ""'),
    "bare": lambda paper: paper.set_source(ANSWER, "(1, 0)\n\n2"),
    "carried-over": lambda paper: paper.set_source(ANSWER, 'center = "1, 0"\nwcss = 1\n\n + 1'),
    "at-the-top": lambda paper: paper.add_cell("intro", "WCSS: 2", new_markdown_cell),
    "a-photo": lambda paper: paper.add_cell(ANSWER, "![](attachment:image.png)", new_markdown_cell),
    "in-words": lambda paper: paper.add_cell(ANSWER, "I get two for the last", new_markdown_cell),
    "next-question": lambda paper: paper.set_source("tie-answer", f"{TIE}\nwcss = 2"),
}


def convert_to_format_3(paper):
    for cell in paper.cells:
        del cell["id"]
        if cell["cell_type"] == "code":
            cell["input"] = cell.pop("source")
    return json.dumps({"nbformat": 3, "metadata": {}, "worksheets": [{"cells": paper.cells}]})


def convert_to_zip(paper):
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("work/hw1.ipynb", bytes(paper))
        archive.writestr("work/.ipynb_checkpoints/hw1-checkpoint.ipynb", "{")
    return content.getvalue()


@pytest.fixture(scope="module")
def released_course(new_course, tmp_path_factory):
    course = Course(new_course).copy_to(tmp_path_factory.mktemp("typed"))
    write_file(course.root / "assignments/hw1.toml", SETTINGS)
    release_assignment(course.root, "hw1")
    return course


def make_notebook(course, answer=None):
    return course.load_released().fill_cells(
        {"tie-answer": TIE} | ({ANSWER: answer} if answer else {})
    )


@pytest.fixture(scope="module")
def rows(released_course, tmp_path_factory):
    """Graded where any attempt to start a process would fail."""
    course = released_course.copy_to(tmp_path_factory.mktemp("class"))
    for student, answer in TYPED.items():
        course.submit_file(student, make_notebook(course, answer))
    for student, change in UNCOUNTED.items():
        course.submit_file(student, change(make_notebook(course)))
    course.submit_file("blank", make_notebook(course))
    course.submit_file(
        "corrected", make_notebook(course, "center = 1, 0\nwcss = 3").add_cell(CHECK, "wcss = 2")
    )
    for student, answer in {"scan": None, "printout": RIGHT}.items():
        course.submit_file(student, make_notebook(course, answer))
        course.submit_file(student, "%PDF", "work.pdf")
    course.submit_file(
        "scratch", make_notebook(course, RIGHT).add_cell(ANSWER, "x = np.ones(3)\nx.sum()")
    )
    course.submit_file("format-3", convert_to_format_3(make_notebook(course, RIGHT)))
    course.submit_file("zipped", convert_to_zip(make_notebook(course, RIGHT)), "hw1.zip")
    with pytest.MonkeyPatch.context() as patch:
        patch.delattr(subprocess.Popen, "_execute_child")
        patch.delattr("os.fork", raising=False)
        return course.run_grade()


@pytest.mark.parametrize("student", [*TYPED, "scratch", "format-3", "zipped"])
def test_correct_literal_earns_marks_in_any_notation(rows, student):
    assert get_outcome(rows[student]) == ("graded", 7), rows[student]["reason"]


@pytest.mark.parametrize("student", UNCOUNTED)
def test_work_that_was_not_counted_is_never_a_silent_zero(rows, student):
    assert rows[student]["status"] == "review"
    assert "looks like an answer, but was not counted" in rows[student]["reason"]


def test_a_correction_below_the_check_is_for_review(rows):
    assert get_outcome(rows["corrected"]) == ("review", 5)
    assert "changed wcss, and that was not marked" in rows["corrected"]["reason"]


def test_a_document_is_for_review_only_beside_a_blank(rows):
    assert (get_outcome(rows["scan"]), get_outcome(rows["printout"])) == (
        ("review", 4),
        ("graded", 7),
    )
    assert "work.pdf" in rows["scan"]["reason"]


def test_blank_answer_scores_zero_without_review(rows):
    assert get_outcome(rows["blank"]) == ("graded", 4)


@needs_confinement
def test_a_computed_answer_is_for_review_until_it_can_be_run(
    released_course, tmp_path, monkeypatch
):
    course = released_course.copy_to(tmp_path)
    for student, answer in (COMPUTED | {"typed": RIGHT}).items():
        notebook = make_notebook(course, answer)
        notebook[CHECK]["outputs"] = [
            new_output("display_data", {"text/markdown": "center: (1, 0)"})
        ]
        course.submit_file(student, notebook)
    with monkeypatch.context() as patch:
        patch.setenv("RISKCLUST_CANNOT_CONFINE", "this is a laptop")
        rows = course.run_grade()
    assert get_outcome(rows["typed"]) == ("graded", 7)
    for student in COMPUTED:
        assert (*get_outcome(rows[student]), rows[student]["center-and-wcss"]) == ("review", 4, "")
        assert "saved check read: center: (1, 0)" in rows[student]["reason"]
    assert "np.mean" in course.get_autograded_path("blank-below").read_text(encoding="utf-8")

    rows = course.run_grade()
    assert {student: get_outcome(rows[student]) for student in COMPUTED} == dict.fromkeys(
        COMPUTED, ("graded", 7)
    )
    assert f"{len(COMPUTED)} new or changed" in course.last_result.output


def test_a_line_that_fails_hides_no_uncounted_answer(released_course, tmp_path):
    course = released_course.copy_to(tmp_path)
    course.submit_file(
        "a", make_notebook(course, "import absent").add_cell(ANSWER, "(1, 0), 2", new_markdown_cell)
    )
    course.submit_file("b", make_notebook(course, "center = (1, 0)\nWCSS is 2"))
    course.submit_file("c", make_notebook(course, "center = (1, 0)\nwcss = np.summ([1, 1])"))
    rows = course.run_grade(*[] if CAN_CONFINE else ["--unconfined"])
    assert [get_outcome(rows[s]) for s in "abc"] == [("review", 4), ("review", 5), ("graded", 5)]


def test_functions_are_not_graded_where_nothing_can_confine_them(
    released_course, tmp_path, monkeypatch
):
    course = released_course.copy_to(tmp_path)
    release_assignment(course.root, "write-kmeans")
    course = Course(course.root, "write-kmeans")
    course.submit_file("007", course.load_released())
    monkeypatch.setenv("RISKCLUST_CANNOT_CONFINE", "this is a laptop")
    assert "--unconfined" in course.invoke_grade().output
    assert not (course.root / "autograded").exists()


def test_words_typed_into_a_task_or_beside_the_id_reach_the_marker(released_course, tmp_path):
    course = released_course.copy_to(tmp_path)
    settings = 'title = "Fleets"\nexercises = ["fleet-center"]\nper_student = true'
    write_file(course.root / "assignments/hw1.toml", settings)
    release_assignment(course.root, "hw1")
    written = "fleet-center-written-caution"
    notebook = course.load_released().set_source(
        "student-id", 'student_id = "007"  # I was ill on Monday'
    )
    notebook[f"{written}-task"]["source"] += " Larger fleets claim more."
    course.submit_file("007", notebook)
    course.submit_file("s2", course.load_released().set_source("student-id", "student_id = s2"))
    in_code = 'caution = "A larger fleet has more claims"'
    course.submit_file("s3", course.load_released().set_source("fleet-center-answer", in_code))
    rows = course.run_grade()
    assert (rows["007"]["status"], rows["007"][written], rows["s2"][written]) == ("review", "", "0")
    assert "I was ill on Monday" in rows["007"]["reason"]
    assert "Larger fleets claim more." in course.get_autograded_path("007").read_text(
        encoding="utf-8"
    )
    assert (rows["s2"]["status"], "beside" in rows["s2"]["reason"]) == ("graded", False)

    service = open_decision_service(course.root, "hw1")
    answers = [
        service.sheet.get_manual_answer(student, f"hw1/{written}") for student in ("007", "s3")
    ]
    rendered = {a.student: "".join(map(render_work, a.work)) for a in answers if a.needs_marking}
    assert "Larger fleets claim more." in rendered["007"]
    assert "has more claims" in rendered["s3"]
    service.set_mark("007", written, 1)
    notebook[f"{written}-task"]["source"] += " Or they claim less."
    course.submit_file("007", notebook)
    assert "has changed since it was marked" in course.run_grade()["007"]["reason"]
