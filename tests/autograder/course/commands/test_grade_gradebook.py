"""No score exceeds its maximum, every review can be settled, and corrupt files are reported."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from bs4 import BeautifulSoup
from nbconvert.filters import markdown2html
from nbformat.v4 import new_markdown_cell

from autograder.course.grading.formgrader_copy import sanitize_markdown
from autograder.course.grading.student_grader import StudentGrader
from autograder.review.section import render_work
from tests.autograder.course.grading.typed_course import WRITTEN_CELL


def test_manual_mark_rescales_with_points_through_zero(typed_course):
    typed_course.mark_in_formgrader("007", WRITTEN_CELL, 3)
    typed_course.submit_file("s2", b"{")  # so its earlier result stands, and is not marked again
    for points, current_score, earlier in [
        (4, 2 + 2 + 1.5, 2 + 1),
        (0, 2, 2),
        (8, 2 + 4 + 3, 2 + 2),
    ]:
        typed_course.set_points(points)
        with typed_course.open_formgrader("007") as (notebook, _):
            assert notebook.score <= notebook.max_score == 2 + points
        typed_course.run_grade()
        assert typed_course.read_outcomes("007", "s2") == [
            ("graded", current_score),
            ("review", earlier),
        ]


def test_extra_credit_stops_at_the_maximum(typed_course):
    typed_course.mark_in_formgrader("007", WRITTEN_CELL, 3, extra=5)
    typed_course.mark_in_formgrader("s2", "fleet-center-check", None, extra=1)
    typed_course.mark_in_formgrader("s3", "third-check", 37)
    exported = typed_course.export_scores()
    assert [exported[student] for student in ("007", "s2", "s3")] == [(10, 10), (5, 10), (2, 10)]
    assert "passes its maximum" in typed_course.run_grade()["007"]["reason"]
    assert typed_course.read_outcomes("007", "s2", "s3") == [
        ("review", 10),
        ("graded", 5),
        ("review", 2),
    ]
    with typed_course.open_formgrader("007") as (_, grades):
        assert grades[WRITTEN_CELL].score == 4


def test_every_review_is_settled_by_clearing_its_flag_until_the_work_changes(typed_course):
    def make_duplicated_notebook(**answers):
        paper = typed_course.make_typed_notebook(**answers)
        paper.cells.append(paper["third-answer"] | {"source": 'x = "0.33"'})
        return paper

    typed_course.submit_file("doubled", make_duplicated_notebook())
    typed_course.submit_file("s2", b"{")
    shutil.rmtree(typed_course.root / "submitted/s3")
    typed_course.submit_file("zero", "soon", "timestamp.txt")
    typed_course.submit_file(
        "words", json.dumps({"account": "Canvas 901", "late": True}), ".download.json"
    )
    typed_course.mark_in_formgrader("007", WRITTEN_CELL, 1)
    typed_course.submit_file("007", typed_course.make_typed_notebook(why="Something else."))
    assert typed_course.toggle_flag("late")
    students = ["doubled", "s2", "s3", "zero", "words", "007", "late"]
    scores = [6, 4, 2, 4, 4, 7, 4.8]
    typed_course.run_grade()
    assert typed_course.read_outcomes(*students) == [("review", score) for score in scores]

    assert not any(typed_course.toggle_flag(student) for student in students)
    typed_course.submit_file("doubled", bytes(make_duplicated_notebook()) + b"\n")  # saved again
    for options in ([], ["--force"]):
        typed_course.run_grade(*options)
        assert typed_course.read_outcomes(*students) == [("graded", score) for score in scores]

    typed_course.submit_file("doubled", make_duplicated_notebook(d2="1"))
    typed_course.submit_file("s2", b"{ ")
    typed_course.submit_file("007", typed_course.make_typed_notebook(why="A third try."))
    assert typed_course.toggle_flag("late")
    reopened = [
        student for student, row in typed_course.run_grade().items() if row["status"] == "review"
    ]
    assert reopened == ["007", "doubled", "late", "s2"]


@pytest.mark.thorough
def test_work_that_the_grader_fails_on_can_be_marked_in_the_formgrader(typed_course, monkeypatch):
    typed_course.submit_file("odd", typed_course.make_typed_notebook())
    monkeypatch.setattr(StudentGrader, "_grade_files", lambda *_: 1 / 0)
    typed_course.invoke_grade()
    assert typed_course.read_outcomes("odd") == [("review", None)]
    assert "could not be graded" in typed_course.get_autograded_path("odd").read_text(
        encoding="utf-8"
    )
    for cell in ("third-check", "fleet-center-check", WRITTEN_CELL):
        typed_course.mark_in_formgrader("odd", cell, 2)
    typed_course.invoke_grade()
    assert not typed_course.toggle_flag("odd")
    typed_course.invoke_grade()
    assert typed_course.read_outcomes("odd") == [("graded", 6)]


def test_corrupt_record_is_rebuilt_without_losing_marks(typed_course):
    typed_course.mark_in_formgrader("007", WRITTEN_CELL, 3)
    records = typed_course.root / "grades/records/hw1"
    wrong_type = (records / "zero.json").read_bytes().replace(b'"score": 4.0', b'"score": "x"')
    damage = {"007": b"\xff\0", "s2": b"[]", "s3": b'{"questions": [{}]}', "zero": wrong_type}
    damage["words"] = wrong_type.replace(b'"score": "x"', b'"score": 40')
    for student, content in damage.items():
        (records / f"{student}.json").write_bytes(content)
    shutil.rmtree(typed_course.root / "submitted/s3")
    typed_course.run_grade()
    assert typed_course.read_outcomes(*damage) == [
        ("graded", 9),
        ("graded", 4),
        ("review", 2),
        ("graded", 4),
        ("review", 4),
    ]
    assert all(
        f"{student}.json is damaged" in typed_course.last_result.output for student in damage
    )


@pytest.mark.parametrize(
    ("file", "damage"),
    [
        ("papers/hw1.json", lambda content: content[:200]),
        ("papers/hw1.json", lambda _: b"{}"),
        ("papers/hw1.json", lambda content: content.replace(b'"givens"', b'"given"')),
        ("papers/hw1.json", lambda content: content.replace(b'"third": {""', b'"third": {"x"')),
        ("roster.json", lambda _: b'{"aliases": [1]}'),
        ("gradebook.db", lambda _: b"not a database" * 100),
        ("gradebook.db", lambda content: content[: len(content) // 2]),
        ("gradebook.db", lambda _: b""),
        ("gradebook.db", "UPDATE grade SET manual_score = 'four'"),
        ("gradebook.db", "UPDATE submitted_assignment SET timestamp = 'noon'"),
        ("gradebook.db", "ALTER TABLE grade DROP COLUMN extra_credit"),
    ],
)
def test_error_names_corrupt_file(typed_course, file, damage):
    path = typed_course.root / file
    if callable(damage):
        path.write_bytes(damage(path.read_bytes()))
    else:
        with closing(sqlite3.connect(path)) as database, database:
            database.execute(damage)
    assert path.name in typed_course.run_command("grade", fails=True)


@pytest.mark.thorough
def test_the_gradebook_and_the_decisions_each_restore_the_other(typed_course):
    typed_course.mark_in_formgrader("007", WRITTEN_CELL, 3)
    typed_course.run_grade()
    with closing(sqlite3.connect(typed_course.root / "gradebook.db")) as database, database:
        database.execute("DELETE FROM grade")
    typed_course.run_grade()
    shutil.rmtree(typed_course.root / "decisions")
    typed_course.run_grade()
    assert typed_course.read_outcomes("007") == [("graded", 9)]
    assert '"score": 3.0' in typed_course.read_decision_text()


ACTIVE_MARKDOWN = [
    "[x](java&#115;cript:void(0))",
    "[x][1]\n\n[1]: https://example.com",
    "<https://example.com> and https://example.com",
    "![x](https://example.com/seen.png) ![y](attachment:gone.png)",
    "<img src=x onerror=alert(1)>",
    "$$\n```\n$$ <script>alert(1)</script>\n```",
    "`a\n\n<b onclick=x>`",
    r"$\href{https://example.com}{x}$ $\text{<img src=x>}$ $\frac{<b>$",
    r"\(\href{https://example.com}{x}\)",
    "```mermaid\ngraph TD; click A href x\n```",
    "| a |\n|---|\n| <iframe src=x> |",
]


@pytest.mark.parametrize("markdown", ACTIVE_MARKDOWN)
def test_student_markdown_is_inert_in_formgrader(markdown):
    page = BeautifulSoup(markdown2html(sanitize_markdown(markdown)), "html.parser")
    assert not page.select("a, img, script, iframe, b, [href], [src], .mermaid")
    assert all(
        text.find_parent(class_="tex2jax_ignore") for text in page(string=True) if text.strip()
    )


def test_text_mathematics_and_attachments_survive_sanitizing(typed_course):
    typed = (
        r"At $5 or $10, as $\frac{1}{3} < x$, **so** [see](javascript:x) ![plot](attachment:p.png)"
    )
    paper = typed_course.make_typed_notebook(why=typed, center="[a](https://example.com) <b>")
    paper[WRITTEN_CELL]["attachments"] = {"p.png": {"image/png": "iVBORw0KGgo="}}
    typed_course.submit_file(
        "s2", paper.add_cell("third-answer", "<i>aside</i>", new_markdown_cell)
    )
    typed_course.submit_file("s2", "<script></script>", "page.html")
    typed_course.run_grade()
    cells = json.loads(typed_course.get_autograded_path("s2").read_bytes())["cells"]
    texts = [cell["source"] for cell in cells if cell["cell_type"] == "markdown"]
    texts += [out["data"]["text/markdown"] for cell in cells for out in cell.get("outputs", ())]
    page = BeautifulSoup("".join(map(markdown2html, texts)), "html.parser")
    assert not page.select("a:not(.anchor-link), b, i")
    assert page.select_one("mfrac") and page.select_one("img[src^='data:image/png']")
    assert "so [see](javascript:x)" in page.text and "<i>aside</i>" in page.text
    assert "(2 points a line)" in page.text
    assert not typed_course.get_autograded_path("s2").with_name("page.html").exists()
    html = "".join(
        map(
            render_work,
            typed_course.open_service().sheet.get_manual_answer("s2", f"hw1/{WRITTEN_CELL}").work,
        )
    )
    assert "<mfrac>" in html and "data:image/png" in html
