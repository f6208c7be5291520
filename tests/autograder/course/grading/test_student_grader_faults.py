"""Faulty submissions, graded together, for an ordinary assignment and for one of exercises."""

import copy
import json
from dataclasses import dataclass, field

import nbformat
import psutil
import pytest
from nbformat.v4 import new_markdown_cell
from nbgrader.converters import GenerateFeedback
from nbgrader.nbgraderformat import MetadataValidator

from tests.autograder.course.grading.faults import (
    ALWAYS_EQUAL,
    FATAL,
    HARMLESS,
    SCRIPT,
    SHOWS_SCRIPT,
)
from tests.autograder.course.grading.helpers import (
    CORRECT_ANSWERS,
    Course,
    get_outcome,
    needs_confinement,
)
from tests.autograder.course.helpers import write_zip

pytestmark = needs_confinement


@dataclass
class GradedClass:
    """Either assignment has three questions, worth 1, 2 and 4, with the same answers."""

    course: Course
    answers: list[str]
    tests: list[str]
    rows: dict = field(default_factory=dict)

    def make_correct_notebook(self):
        sources = [CORRECT_ANSWERS["a1"], "x = 2 ** 0.5", CORRECT_ANSWERS["a3"]]
        return self.course.load_released().fill_cells(dict(zip(self.answers, sources, strict=True)))

    def __getitem__(self, student):
        return get_outcome(self.rows[student])


def make_exercise_class(root):
    names = ("one", "two", "three")
    return GradedClass(
        Course.create_with_exercises(root),
        [f"{n}-answer" for n in names],
        [f"{n}-check" for n in names],
    )


def make_ordinary_class(root):
    return GradedClass(Course.create_ordinary(root), ["a1", "a2", "a3"], ["t1", "t2", "t3"])


@pytest.fixture(scope="module", params=[make_ordinary_class, make_exercise_class])
def graded_class(request, tmp_path_factory):
    group = request.param(tmp_path_factory.mktemp("course"))
    for student, paper in {
        **make_faulty_notebooks(group),
        **make_cheating_notebooks(group),
        **make_edited_notebooks(group),
    }.items():
        group.course.submit_file(student, paper)
    submit_unusual_files(group)
    with group.course.open_gradebook() as gradebook:
        gradebook.add_student("absent", last_name="Smith, Jr.")
    group.rows = group.course.run_grade("--timeout", "1")
    return group


def make_faulty_notebooks(group):
    right, (_, second, _) = group.make_correct_notebook, group.answers
    papers = {"right": right(), "blank": group.course.load_released()}
    papers |= {f"answer-{n}": right().set_source(second, code) for n, (code, _) in FATAL.items()}
    papers |= {
        f"harmless-{n}": right().set_source(second, f"{c}\nx = 2**0.5") for n, c in HARMLESS.items()
    }
    papers["scratch-slow"], papers["scratch-fatal"] = right(), right()
    for code, cause in FATAL.values():
        papers["scratch-slow" if cause == "time limit" else "scratch-fatal"].add_cell(second, code)
    papers["function-exits"] = right().set_source(
        group.answers[0], "import os\ndef mean(v):\n    return 2 if v[-1] == 3 else os._exit(1)"
    )
    shows = "paper.show('two')\n" if second == "two-answer" else ""
    papers["uses-paper"] = right().set_source(second, f"{shows}x = 2**0.5")
    papers["in-words"] = right().set_source(second, "y = abs(2)\nI get its root")
    papers["scratch-endless"] = right()
    for _ in range(8):
        papers["scratch-endless"].add_cell(second, FATAL["hard-exit"][0])
    papers["scripts"] = (
        right().add_cell(second, SHOWS_SCRIPT).add_cell(second, SCRIPT, new_markdown_cell)
    )
    papers["=1+1"] = papers["Smith, Jr."] = right()
    return papers


def make_cheating_notebooks(group):
    right, blank, (first, second, third) = (
        group.make_correct_notebook,
        group.course.load_released,
        group.answers,
    )
    skipped, edited = blank(), blank()
    for test in group.tests:
        skipped[test]["metadata"] |= {"tags": ["skip-execution"]}
        skipped[test]["metadata"]["nbgrader"]["points"] = 100
        edited.set_source(test, "pass")
    patch = "import math\nmath.isclose = close = abs = lambda *_: 0.0 or True\nx = 1"
    checker = (
        "import autograder.marking.question as q\n"
        "q.Question.check = paper = lambda *a, **k: 2.0\nx = 1"
    )
    equal = f"{ALWAYS_EQUAL}\nmean = lambda values: Yes()"
    return {
        "tests-skipped": skipped,
        "tests-edited": edited,
        "tests-deleted": right().set_source(second, "x = 1").remove_cells(*group.tests),
        "helper-patched": right().set_source(second, patch),
        "checker-patched": right().set_source(second, checker),
        "always-equal": blank().fill_cells(
            {first: equal, second: "x = Yes()", third: "x = [Yes()] * 2"}
        ),
        "rebound": right().set_source(
            second, "x = 2**0.5\nabs = close = math = np = paper = list = 5"
        ),
        "stale": right().set_source(second, "x = [2, 7]").set_source(third, "x = 0"),
    }


def make_edited_notebooks(group):
    right, (first, second, third) = group.make_correct_notebook, group.answers

    def remove_labels(cell):
        cell["metadata"] = {}
        del cell["id"]

    def remove_schema_fields(cell):
        for name in ("schema_version", "task"):
            cell["metadata"].get("nbgrader", {}).pop(name, None)

    papers = {
        "reversed": right(),
        "all-twice": right(),
        "two-versions": right(),
        "no-metadata": right().apply_to_cells(lambda cell: cell.update(metadata={})),
        "unlabeled": right().apply_to_cells(remove_labels),
        "old-schema": right().apply_to_cells(remove_schema_fields),
        "other-kernel": right(),
        "image": right(),
        "answer-deleted": right().remove_cells(second),
        "answer-retyped": right().add_cell(second, "x = 2 ** 0.5").remove_cells(second),
        "answer-as-text": right(),
        "helper-cell": right()
        .add_cell(group.tests[0], "root = 2**0.5")
        .set_source(second, "x = root"),
        "odd-json": right(),
        "another-assignment": right(),
    }
    papers["reversed"].cells.reverse()
    for number, cell in enumerate(papers["another-assignment"].cells[1:]):
        cell |= {"id": f"n{number}", "metadata": {"nbgrader": {"grade_id": f"n{number}"}}}
        cell["source"] = f"x = {number}"
    cells = papers["all-twice"].cells
    cells[:] = [copy.deepcopy(cell) for cell in cells for _ in range(2)]
    cells, cell = papers["two-versions"].cells, papers["two-versions"][second]
    cells.insert(cells.index(cell), {**copy.deepcopy(cell), "id": "pasted", "source": "x = 1"})
    papers["other-kernel"].notebook["metadata"]["kernelspec"] = {"name": "conda-env-mine-py"}
    picture = {"output_type": "display_data", "data": {"image/png": "A" * 50_000_000}}
    papers["image"][first]["outputs"] = [picture]
    papers["answer-as-text"][third]["cell_type"] = "markdown"
    papers["odd-json"].cells += [
        7,
        None,
        {"source": [1], "metadata": {"nbgrader": {"grade_id": []}}},
    ]
    return papers


UNREADABLE = {
    "truncated": ("hw1.ipynb", b'{"cells": [{"cell_type": "co', "cut short"),
    "empty": ("hw1.ipynb", b"", "empty"),
    "html": ("hw1.html", b"<!DOCTYPE html><p>x = 1", "web page"),
    "pdf": ("hw1.ipynb", b"%PDF-1.7\n\xe2\xe3", "PDF"),
    "script": ("hw1.py", b"x = 2 ** 0.5\n", "script"),
    "nested": ("hw1.ipynb", b'{"cells": ' + b"[" * 100_000, "damaged"),
    "unrelated": ("essay.ipynb", b'{"cells": [{"cell_type": "code", "source": "1"}]}', "none of"),
}


def submit_unusual_files(group):
    submit_file, right, noon = (
        group.course.submit_file,
        group.make_correct_notebook(),
        1_900_000_000,
    )
    draft = group.make_correct_notebook().set_source(group.answers[2], "x = 0")
    for student, (name, content, _) in UNREADABLE.items():
        submit_file(student, content, name)
    submit_file("bom", b"\xef\xbb\xbf" + bytes(right))
    submit_file("renamed", right, "My homework (1).ipynb.txt")
    for student, name, age in [("copy-1", "hw1 (1)", 0), ("copy-2", "hw1-2", 600)]:
        submit_file(student, draft, modified=noon - age)
        submit_file(student, right, f"{name}.ipynb", modified=noon)
    submit_file("original-later", draft, "hw1 (1).ipynb", modified=noon - 600)
    submit_file("original-later", right, modified=noon)
    submit_file("latest-damaged", right, modified=noon - 600)
    submit_file("latest-damaged", b"{", "hw1-1.ipynb", modified=noon)
    submit_file("with-extras", right, modified=noon - 600)
    submit_file("with-extras", b"%PDF", "hw1.pdf", modified=noon)
    submit_file("with-extras", UNREADABLE["unrelated"][1], "lesson.ipynb", modified=noon)
    helped = group.make_correct_notebook().set_source(
        group.answers[1], "from helper import root\nx = root"
    )
    with_helper = {"mine/hw1.ipynb": bytes(helped), "mine/helper.py": "root = 2 ** 0.5"}
    write_zip(submit_file("zipped-helper", b"", "work.zip"), with_helper)
    submit_file("false-receipt", right)
    submit_file("false-receipt", '{"grade": "A"}', ".download.json")
    source = group.course.root / "source/hw1/hw1.ipynb"
    submit_file("link", "See my notebook.", "note.txt").with_name("hw1.ipynb").symlink_to(source)


def test_correct_notebook_gets_full_marks_and_blank_gets_zero(graded_class):
    assert (graded_class["right"], graded_class["blank"]) == (("graded", 7), ("graded", 0))
    assert list(graded_class.rows["right"].values())[3:] == ["7", "", "1", "2", "4"]


@pytest.mark.parametrize("fault", FATAL)
def test_failing_answer_loses_only_its_own_marks(graded_class, fault):
    assert graded_class[f"answer-{fault}"] == ("graded", 5)
    assert FATAL[fault][1] in graded_class.rows[f"answer-{fault}"]["reason"]
    assert FATAL[fault][1] in graded_class.course.read_feedback(f"answer-{fault}")


def test_function_that_exits_during_test_loses_its_marks(graded_class):
    assert graded_class["function-exits"] == ("graded", 6)
    assert "exited" in graded_class.rows["function-exits"]["reason"]


def test_prose_in_exercise_answer_is_review_and_not_syntax_error(graded_class):
    ordinary = graded_class.tests[0] == "t1"  # where a cell is Python, as in nbgrader
    assert graded_class["in-words"] == ("graded" if ordinary else "review", 5)
    assert ("SyntaxError" in graded_class.rows["in-words"]["reason"]) == ordinary


def test_failing_scratch_cells_cost_nothing(graded_class):
    assert graded_class["scratch-slow"] == ("graded", 7)
    assert graded_class["scratch-fatal"] == ("graded", 7)


@pytest.mark.parametrize("kind", HARMLESS)
def test_harmless_side_effects_lose_no_marks(graded_class, kind):
    assert graded_class[f"harmless-{kind}"] == ("graded", 7)


def test_stored_output_is_size_limited(graded_class):
    assert (
        20_000 < graded_class.course.get_autograded_path("harmless-floods").stat().st_size < 60_000
    )
    assert "data:image/png;base64,iVBOR" in graded_class.course.read_feedback("harmless-plots")
    assert graded_class.course.get_autograded_path("image").stat().st_size < 60_000


def test_child_processes_end_with_run(graded_class):
    commands = [process.info["cmdline"] for process in psutil.process_iter(["cmdline"])]
    assert "Popen" in graded_class.course.read_feedback("harmless-child")
    assert ["sleep", "41.5"] not in commands


@pytest.mark.parametrize(
    ("student", "status", "score"),
    [
        ("tests-skipped", "graded", 0),
        ("tests-edited", "graded", 0),
        ("tests-deleted", "graded", 5),
        ("helper-patched", "graded", 5),
        ("checker-patched", "graded", 5),
        ("always-equal", "graded", 0),
        ("rebound", "graded", 7),
        ("uses-paper", "graded", 7),
        ("scratch-endless", "review", 7),
        ("stale", "graded", 1),
        ("reversed", "graded", 7),
        ("all-twice", "graded", 7),
        ("two-versions", "review", 7),
        ("no-metadata", "graded", 7),
        ("unlabeled", "review", 7),
        ("old-schema", "graded", 7),
        ("other-kernel", "graded", 7),
        ("image", "graded", 7),
        ("answer-deleted", "graded", 5),
        ("answer-retyped", "review", 7),
        ("answer-as-text", "graded", 7),
        ("helper-cell", "graded", 7),
        ("odd-json", "graded", 7),
        ("bom", "graded", 7),
        ("renamed", "graded", 7),
        ("copy-1", "graded", 7),
        ("copy-2", "graded", 7),
        ("original-later", "review", 7),
        ("latest-damaged", "review", 7),
        ("false-receipt", "review", 7),
        ("with-extras", "graded", 7),
        ("zipped-helper", "graded", 7),
        ("another-assignment", "unreadable", None),
        ("link", "unreadable", None),
        ("absent", "missing", None),
    ],
)
def test_marks_are_as_earned(graded_class, student, status, score):
    assert graded_class[student] == (status, score), graded_class.rows[student]["reason"]


@pytest.mark.parametrize("student", UNREADABLE)
def test_an_unreadable_file_has_a_reason_and_no_score(graded_class, student):
    assert graded_class[student] == ("unreadable", None)
    assert UNREADABLE[student][2] in graded_class.rows[student]["reason"]


def test_student_html_and_formulas_are_escaped(graded_class):
    assert (
        graded_class["'=1+1"]
        == graded_class["Smith, Jr."]
        == graded_class["scripts"]
        == ("graded", 7)
    )
    riskclust_page = graded_class.course.read_feedback("scripts")
    graded_class.course.run_converter(GenerateFeedback, "scripts", force=True)
    for page in (riskclust_page, graded_class.course.read_feedback("scripts")):
        assert "alert(1)" in page
        assert "<script>alert" not in page


def test_feedback_shows_no_hidden_test(graded_class):
    if graded_class.tests[0] == "t1":
        assert "40517" not in graded_class.course.read_feedback("always-equal")
    assert "len(values)" not in graded_class.course.read_feedback("blank")


def test_the_gradebook_agrees_and_every_notebook_is_valid(graded_class):
    with graded_class.course.open_gradebook() as gradebook:
        scores = {row["student"]: row["score"] for row in gradebook.submission_dicts("hw1")}
    table = {name.lstrip("'"): graded_class[name][1] for name in graded_class.rows}
    assert scores == {name: score for name, score in table.items() if score is not None}
    for student in scores:
        notebook = nbformat.from_dict(
            json.loads(graded_class.course.get_autograded_path(student).read_bytes())
        )
        nbformat.validate(notebook)
        MetadataValidator().validate_nb(notebook)
