"""Deciding marks, from the terminal and through `DecisionService`."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import msgspec
import pytest

from autograder.course.commands.decisions import open_decision_service
from autograder.course.commands.release import release_assignment
from autograder.course.decision_log import DecisionLog
from autograder.course.grading.answer_values import normalize_answer
from autograder.course.grading.record import RECORD_FORMAT
from autograder.course.pipeline import gradebook_edits, outputs
from autograder.course.reports.decision_list import describe_transaction
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import make_reason
from autograder.course.scoring.decisions import Decision, DecisionKind
from autograder.course.scoring.results import PendingReview
from autograder.parser.fields import ChoiceField, NearestField, NumbersField, PartitionField
from riskclust.errors import UserError
from tests.autograder.course.grading.helpers import (
    Course,
    get_outcome,
    make_essay_cell,
    make_homework_cells,
    make_prose_cell,
    needs_confinement,
)
from tests.autograder.course.grading.typed_course import WRITTEN_CELL
from tests.autograder.course.helpers import run_riskclust, write_file

HERE = Path(__file__).parent
FIELD_NAMES = {"name": "x", "label": "X"}


def find_decision_id(output):
    return re.search(r"riskclust undo hw1 (\w+)", output)[1]


@pytest.mark.parametrize(
    ("field", "alike", "other"),
    [
        (NumbersField(**FIELD_NAMES), ["8/3", "16/6", "2.67", 2.6667, "x = 2.666..."], "2.7"),
        (NumbersField(**FIELD_NAMES), ["0", "-0.001", "0.00"], "-0.01"),
        (NumbersField(**FIELD_NAMES), ["100", "1e2"], "1"),
        (NumbersField(**FIELD_NAMES, places=0), ["2", "2.0"], "2.4"),
        (
            NumbersField(**FIELD_NAMES, shape=(2,), columns=("a", "b")),
            ["(1/2, -1)", "b=−1, a=0.5"],
            "-1, .5",
        ),
        (NumbersField(**FIELD_NAMES), ["No idea", " no  IDEA"], "no clue"),
        (NearestField(**FIELD_NAMES, count=3), ["2", "center 2"], "tie"),
        (
            ChoiceField(**FIELD_NAMES, options=("p", "q", "r"), several=True),
            ["A, C", "c and a"],
            "A",
        ),
        (
            PartitionField(**FIELD_NAMES, rows=(*"ABC",), count=2, numbered=False),
            ["1,1,2", "2,2,1"],
            "1,2,2",
        ),
    ],
)
def test_equal_values_are_one_group_however_typed(field, alike, other):
    (value,) = {normalize_answer(field, answer) for answer in alike}
    assert value != normalize_answer(field, other)


def test_acceptance_applies_to_equal_values_and_survives_release(typed_course):
    typed_course.submit_file(
        "zero", typed_course.make_typed_notebook(x="0", twice="0")
    )  # nothing is left to work out
    typed_course.run_grade()
    commonest = typed_course.run_command("accept").splitlines()[0]
    assert "2  fleet-center.center  7.5  (Divided by the wrong count; 0 of 2)" in commonest
    output = typed_course.run_command(
        "accept", "fleet-center.center", "30/4", "--why", "The range's half."
    )
    assert typed_course.read_outcomes("s2", "s3") == [("graded", 6), ("graded", 4)]
    assert "changes the result of s2, s3" in output
    assert "Accepted by your instructor" in typed_course.read_feedback("s2")
    assert "earlier answer" not in typed_course.read_feedback("s2")

    service = typed_course.open_service()
    assert (
        service.resolve_answer_group("fleet-center.center", "“nine or so”")
        in service.sheet.all_groups
    )
    service.accept_group(service.resolve_answer_group("third.x", "0.0"))
    service.accept_group(
        service.resolve_answer_group("fleet-center.center", "nine or so"), 0.5, "Give <one> number."
    )
    assert [service.sheet.get_result(student).score for student in ("zero", "words")] == [6, 4.5]

    service.accept_group(
        service.resolve_answer_group("third.x", "0.3")
    )  # which nobody has given yet
    typed_course.set_points(16)
    typed_course.submit_file(
        "newcomer", typed_course.make_typed_notebook(x="3/10", center="7.5", d2="552.25")
    )
    typed_course.run_grade()
    assert typed_course.read_outcomes("newcomer", "words") == [("graded", 10), ("graded", 7)]
    assert "Give &lt;one&gt; number." in typed_course.read_feedback("words")
    with typed_course.open_formgrader("words") as (notebook, _):
        assert notebook.score == 7
        assert any("given 1 of 4. Give <one>" in (c.comment or "") for c in notebook.comments)

    assert "Why: The range's half." in typed_course.run_command("decisions")
    typed_course.run_command("undo", find_decision_id(output))
    assert typed_course.read_outcomes("newcomer") == [("graded", 6)]
    assert "range's half" not in typed_course.run_command("decisions")
    assert "half. [undone]" in typed_course.run_command("decisions", "--all")


@pytest.mark.thorough
def test_on_per_student_papers_a_value_is_accepted_only_for_the_same_numbers(typed_course):
    course = type(typed_course)(typed_course.root, "own")
    settings = 'title = "Own"\nexercises = ["fleet-center"]\nper_student = true'
    write_file(course.root / "assignments/own.toml", settings)
    release_assignment(course.root, "own")
    papers = json.loads((course.root / "papers/own.json").read_bytes())["versions"]["fleet-center"]
    for student in ("007", "s2", "s3"):
        total = sum(papers[student]["givens"]["claims"])
        answers = f'center = "{-1 if student == "s3" else total}"\nd2 = "-5"'
        course.submit_file(
            student, course.load_released().set_source("fleet-center-answer", answers)
        )
    course.run_grade()
    service = course.open_service()
    groups = service.sheet.list_groups()
    assert (list(groups[0].answers), groups[0].key.slip) == (["007", "s2"], "sum-for-mean")
    assert [len(group.answers) for group in groups] == [2, 1, 1, 1, 1]
    with pytest.raises(UserError, match="different numbers: 007, s2, s3"):
        service.resolve_answer_group("fleet-center.d2", "-5")
    service.accept_group(service.resolve_slip_group("fleet-center.center", "sum-for-mean"), 0.25)
    service.accept_group(service.resolve_answer_group("fleet-center.center", "-1"), 0.5)
    course.run_command("accept", "fleet-center.d2", "-5", "--student", "two@example.edu")
    assert course.read_outcomes("007", "s2", "s3") == [("graded", n) for n in (0.25, 1.25, 0.5)]


def test_an_answer_that_cannot_be_read_is_for_review_until_it_is_decided(typed_course):
    typed = {"same": "nine or SO", "hedge": "8 or 9", "hand": "maybe 9", "dash": "-"}
    for student, center in typed.items():
        typed_course.submit_file(student, typed_course.make_typed_notebook(center=center))
    typed_course.submit_file("other", typed_course.make_typed_notebook(twice="two thirds of one"))
    typed_course.submit_file(
        "pair", typed_course.make_typed_notebook().set_source("third-answer", "x = [1, 3]")
    )
    typed_course.submit_file(
        "comma", typed_course.make_typed_notebook().set_source("third-answer", "x = 2,667")
    )
    row = typed_course.run_grade()["words"]
    assert "In fleet-center (step center), an answer could not be read: `Nine or" in row["reason"]
    assert typed_course.read_outcomes("words", "dash", "pair") == [
        ("review", 4),
        *[("graded", 4)] * 2,
    ]

    service = typed_course.open_service()

    def list_pending_students():
        reviews = [review for review in service.sheet.list_reviews() if review.pending]
        assert len({review.reason.code for review in reviews}) <= 1  # so one key settles them all
        return {review.student for review in reviews}

    assert list_pending_students() == {"words", "same", "hedge", "hand", "other", "comma"}
    service.accept_group(service.resolve_answer_group("fleet-center.center", "nine or so"))
    service.accept_group(service.resolve_answer_group("fleet-center.center", "8 or 9"), 0)
    service.set_mark("hand", "fleet-center", 3)
    assert list_pending_students() == {"other", "comma"}
    dropped = service.drop_question("third")
    assert list_pending_students() == set()
    service.undo_decision(dropped)
    typed_course.run_command("settle", "--reason", "could not be read")
    assert typed_course.read_outcomes("same", "hedge", "hand", "other") == [
        ("graded", n) for n in (6, 4, 5, 5)
    ]
    typed_course.submit_file("other", typed_course.make_typed_notebook(twice="two thirds of 1"))
    assert typed_course.run_grade()["other"]["status"] == "review"


def test_rubric_marks_and_shared_comments_can_be_edited_and_undone(typed_course):
    typed_course.submit_file("s2", typed_course.make_typed_notebook(why="They differ in size."))
    typed_course.run_grade()
    service = typed_course.open_service()
    sheet = service.sheet
    (key,) = filter(sheet.list_manual_students, sheet.cells)
    assert [
        s for s in sheet.list_manual_students(key) if sheet.get_manual_answer(s, key).needs_marking
    ] == ["007", "s2"]
    assert sheet.get_task("007", key).rubric[0] == "Notes that counts ignore exposure."
    service.mark_by_rubric("007", key, [1])
    both = service.mark_by_rubric("007", key, [1, 2])
    service.mark_by_rubric("s2", key, [])
    comment = service.save_comment("Say what to use insted.")
    for student in ("007", "s2", "s3"):
        service.attach_comment(student, key, comment)
    service.attach_comment("s3", key, comment, attached=False)
    service.save_comment("Say what to use instead.", comment)
    assert sheet.get_result("s2").questions[1].comment == "Say what to use instead."
    assert [(c.id, c.uses[key]) for c in sheet.list_comments()] == [(comment, 2)]
    assert sheet.get_result("007").score == 10
    service.undo_decision(both)
    assert (sheet.get_manual_answer("007", key).ticks, sheet.get_result("007").score) == ((1,), 8)

    typed_course.submit_file(
        "007", typed_course.make_typed_notebook(why="Counts ignore *exposure*.", d2="1")
    )
    typed_course.submit_file("s2", typed_course.make_typed_notebook(why="Use rates."))
    service.publish_outputs()
    assert typed_course.read_outcomes("007", "s2") == [("graded", 6), ("review", 6)]
    assert ["use instead" in typed_course.read_feedback(s) for s in ("007", "s2", "s3")] == [
        True,
        True,
        False,
    ]
    assert "exposure" not in typed_course.read_decision_text()
    with typed_course.open_formgrader("007") as (_, grades):
        assert (grades[WRITTEN_CELL].manual_score, grades[WRITTEN_CELL].max_score) == (2, 4)
    typed_course.mark_in_formgrader("007", WRITTEN_CELL, 3)
    typed_course.run_command("settle", "--reason", "has changed since")
    assert typed_course.read_outcomes("007", "s2") == [("graded", 7), ("graded", 6)]


def test_dropping_giving_extending_and_excusing(typed_course):
    assert typed_course.read_outcomes("007", "late") == [("review", 6), ("graded", 4.8)]
    service = typed_course.open_service()
    service.set_mark("s3", "fleet-center", 1)
    dropped = service.drop_question("fleet-center")
    service.set_full_marks("third")
    service.extend_due_date("late", "2030-03-02 17:00 -05:00")
    service.excuse_student("s2")
    expected = {"007": 2, "s2": "", "s3": 2, "zero": 2, "words": 2, "late": 1.8}
    assert typed_course.export_scores() == {
        student: (score, 2) for student, score in expected.items()
    }

    typed_course.run_command("extend", "--student", "late", "--until", "2030-03-04")
    assert typed_course.read_outcomes("007", "late", "s2") == [("graded", 2)] * 2 + [
        ("excused", None)
    ]
    assert typed_course.read_table()["007"]["max_score"] == "2"
    assert "Extension until 2030-03-04 23:59" in typed_course.read_feedback("late")
    assert "Excused" in typed_course.read_feedback("s2")
    assert "was dropped" in typed_course.read_feedback("s3")
    typed_course.run_command("undo", dropped)
    assert typed_course.read_outcomes("007", "s3") == [("review", 6), ("graded", 3)]


@pytest.mark.thorough
def test_reviews_are_listed_by_reason_and_an_unreadable_file_can_be_marked(typed_course):
    typed_course.submit_file("s2", b"{", "hw1 (2).ipynb")
    typed_course.submit_file("s3", b"{", "hw1 (3).ipynb")
    typed_course.submit_file("scan", b"%PDF", "hw1.pdf")
    typed_course.run_grade()
    service = typed_course.open_service()
    reviews = {review.student: review for review in service.sheet.list_reviews()}
    assert reviews["s2"].reason.code == reviews["s3"].reason.code != reviews["007"].reason.code
    assert (reviews["007"].pending, reviews["007"].questions) == (None, [f"hw1/{WRITTEN_CELL}"])
    assert reviews["scan"].files == [typed_course.root / "submitted/scan/hw1/hw1.pdf"]
    for question in ("third", "fleet-center", "fleet-center.caution"):
        service.set_mark("scan", question, 1)
    settled = service.settle_reviews(service.sheet.list_reviews())
    assert [review.student for review in service.sheet.list_reviews()] == ["007"]
    output = describe_transaction(service.sheet, service.log.transactions[settled])
    assert "Settled for s2: “Another file" in output and "s2, " not in output
    service.publish_outputs()
    assert typed_course.read_outcomes("s2", "scan") == [("graded", 4), ("graded", 3)]
    service.undo_decision(settled)
    assert len(service.sheet.list_reviews()) == 5


INVALID_COMMANDS = {
    "excuse --student 070": "Did you mean '007' (Student One)?",
    "extend --student tow@example.edu --until 2030-04-01": "Did you mean 's2'",
    "extend --student s2 --until 03/04/2030": "not a clear time",
    "extend --student s2 --until 2030-02-01": "is due at 2030-03-01",
    "drop thrid": "Did you mean 'third'?",
    "accept fleet-center.centre 7.5": "Did you mean 'fleet-center.center'?",
    "accept fleet-center.center nine_or_so": "Did you mean '“nine or so”'?",
    "accept fleet-center.center 18/2": "earns the marks of fleet-center.center already",
    "accept fleet-center.center 7.5 --points 3 --comment No": "from 0 to 2",
    "mark third nan --student s2": "from 0 to 2",
    "settle --student 007": "riskclust mark",
    "undo 1234": "no decision",
}


def test_invalid_command_suggests_nearest_match_and_changes_nothing(typed_course):
    for command, message in INVALID_COMMANDS.items():
        assert message in typed_course.run_command(*command.split(), fails=True)
    assert not (typed_course.root / "decisions").exists()


@pytest.mark.thorough
def test_a_command_that_is_killed_loses_nothing(typed_course, monkeypatch):
    typed_course.mark_in_formgrader("007", WRITTEN_CELL, 3)

    for step in ((gradebook_edits, "build_snapshot"), (outputs, "write_marks")):
        with monkeypatch.context() as patch:
            patch.setattr(*step, lambda *_, **__: sys.exit(9))
            typed_course.run_command("excuse", "--student", "s2", fails=True)
    assert "decided already" in typed_course.run_command("excuse", "--student", "s2")
    assert typed_course.read_outcomes("007", "s2") == [("graded", 9), ("excused", None)]
    assert typed_course.read_decision_text().count('"kind"') == 2


@pytest.mark.skipif(not shutil.which("git"), reason="needs git")
def test_two_markers_merge_with_git_and_a_contradiction_is_a_review(typed_course, tmp_path):
    def run_git(course, *arguments):
        identity = [
            "-c",
            "user.name=A",
            "-c",
            "user.email=a@example.edu",
            "-c",
            "commit.gpgsign=false",
        ]
        subprocess.run(
            ["git", *identity, *arguments], cwd=course.root, check=True, capture_output=True
        )

    typed_course.open_service().mark_by_rubric("007", WRITTEN_CELL, [])
    run_git(typed_course, "init")
    run_git(typed_course, "add", "decisions")
    run_git(typed_course, "commit", "-m", "Begin")
    other = typed_course.copy_to(tmp_path / "other")
    ana, ben = typed_course.open_service("ana"), other.open_service("ben")
    ana_mark_id = ana.mark_by_rubric("007", WRITTEN_CELL, [1])
    ben.mark_by_rubric("007", WRITTEN_CELL, [1, 2])
    excused = ana.excuse_student("s3")
    ben.excuse_student("s3")
    other.mark_in_formgrader("s2", "third-check", 1)
    ben.sync_state()
    for course in (typed_course, other):
        run_git(course, "add", "decisions")
        run_git(course, "commit", "-m", "Mark")
    run_git(typed_course, "pull", "--no-rebase", "--no-edit", str(other.root))

    row = typed_course.run_grade()["007"]
    assert row["status"] == "review"
    assert "(by ana)" in row["reason"] and "(by ben)" in row["reason"]
    assert typed_course.read_outcomes("s2", "s3") == [("graded", 3), ("excused", None)]
    ana.sync_state()
    ana.undo_decision(ana_mark_id)
    ana.undo_decision(excused)
    assert [(r.status, r.score) for r in map(ana.sheet.get_result, ("007", "s3"))] == [
        ("graded", 10),
        ("graded", 2),
    ]


def test_undoing_a_decision_between_two_others_leaves_the_last(tmp_path):
    log = DecisionLog(tmp_path)
    ids = [
        log.record([Decision(kind=DecisionKind.MARK, student="s", score=n)])[0] for n in range(250)
    ]
    log.undo(ids[-2])
    assert [mark.score for mark in DecisionLog(tmp_path).list_in_force(DecisionKind.MARK, "s")] == [
        249
    ]
    log.undo(ids[-1])
    assert [mark.score for mark in DecisionLog(tmp_path).list_in_force(DecisionKind.MARK, "s")] == [
        247
    ]


def test_decisions_follow_misfiled_work_to_its_owner(tmp_path):
    log = DecisionLog(tmp_path)
    log.record(
        [Decision(kind=DecisionKind.MARK, student="wrong", question="q", score=2, max_score=3)]
    )
    log.record([Decision(kind=DecisionKind.EXCUSE, student="wrong")])
    log.reassign("wrong", "right", same_person=False)
    assert [
        log.find_latest(DecisionKind.MARK, student, "q").score for student in ("wrong", "right")
    ] == [
        None,
        2,
    ]
    assert not log.find_latest(DecisionKind.EXCUSE, "right")


def test_settlement_stores_no_student_text():
    reason = make_reason(ReasonCode.UNCOUNTED_ANSWER, questions=["mean"], line="`x = 3. Or 4`")
    settled = PendingReview(reason, "digest").make_settlement("s1").reason
    assert msgspec.json.encode(settled) == b'{"code":"uncounted-answer","questions":["mean"]}'
    assert str(settled) == "In mean, this looks like an answer, but was not counted: …."


def test_version_1_decisions_load_and_corrupt_or_newer_are_rejected(typed_course):
    stored = (HERE / "decisions-v1.jsonl").read_text(encoding="utf-8")
    path = write_file(
        typed_course.root / "decisions/hw1/stored.jsonl", stored.replace("\n", "\r\n")
    )
    typed_course.run_grade()
    assert typed_course.read_outcomes("007", "s2", "s3", "zero", "words", "late") == [
        ("graded", 8),
        ("graded", 5),
        ("excused", None),
        ("graded", 6),
        ("review", 4),
        ("graded", 6),
    ]
    assert "Flagged" not in typed_course.read_table()["words"]["reason"]  # that was settled
    assert "Say what to use instead." in typed_course.read_feedback("007")
    assert "Well tried." in typed_course.read_feedback("words")
    assert (
        len(typed_course.run_command("decisions", "--all").splitlines())
        == len(stored.splitlines()) - 1
    )
    for text, message in [
        (stored[:250], "stored.jsonl is damaged (line 3"),
        ('{"version": 3}', "Upgrade"),
    ]:
        write_file(path, text)
        assert message in typed_course.run_command("grade", fails=True)


def test_a_version_2_record_opens():
    step = RECORD_FORMAT.read(HERE / "record-v2.json").questions[2].steps[0]
    assert (step.answer, step.value) == ("15/2", "7.5")


@needs_confinement
@pytest.mark.thorough
def test_an_ordinary_assignment_takes_decisions_where_nothing_can_be_run(tmp_path, monkeypatch):
    cells = [
        *make_homework_cells(),
        make_prose_cell("ask", "Why is that?"),
        make_essay_cell("why", 3),
    ]
    course = Course.create_ordinary(tmp_path, {"hw1": cells})
    course.submit_file(
        "s1", course.make_correct_notebook().set_source("why", "Because.").set_source("a2", "x = 0")
    )
    course.run_grade()
    monkeypatch.setenv("RISKCLUST_CANNOT_CONFINE", "that needs Linux")
    sheet = open_decision_service(tmp_path, "hw1").sheet
    task = sheet.get_task("s1", *filter(sheet.list_manual_students, sheet.cells))
    assert (task.prompt, task.model) == ("Why is that?", "A model answer.")
    run_riskclust(tmp_path, "mark", "hw1", "why", 2.5, "--student", "s1", "--comment", "Say more.")
    run_riskclust(tmp_path, "give", "hw1", "t2")
    run_riskclust(tmp_path, "drop", "hw1", "t3")
    assert get_outcome(row := course.read_table()["s1"]) == ("graded", 5.5)
    assert row["max_score"] == "6"
    assert "Say more." in course.read_feedback("s1")
    assert "no typed answers" in run_riskclust(tmp_path, "accept", "hw1", "t1", "2", fails=True)
