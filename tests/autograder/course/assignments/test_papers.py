import json
import shutil
from dataclasses import replace

import pytest

from autograder.bank import BANK
from autograder.course.assignments import answer_code, papers
from autograder.course.assignments.parts import build_parts
from autograder.course.assignments.settings import Assignment
from autograder.course.commands.release import release_assignment
from autograder.course.commands.roster import update_roster
from autograder.in_notebook.notebook_format import unpack_paper
from autograder.parser.fields import FunctionField
from tests.autograder.course.assignments.rewording import (
    reword,
    reword_exercises,
    reword_format_instructions,
)
from tests.autograder.course.helpers import (
    VERSION_1,
    get_cell_sources,
    read_released_notebook,
    run_riskclust,
    submit_notebook,
    write_file,
)

CUSTOM_EXERCISE = """\
from autograder.marking.ask import Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic

@exercise("own", "Own", Topic.MEAN, book={"x": 21}, draw=lambda rng: {"x": rng.randint(100, 999)})
def own(ask, x):
    ask.prompt(f"Double {x}.")
    ask.numbers("y", 2 * x, label="Twice", hint="Add.", working="")
    options = [Option(f"It is {word}", "So.", right=word == "even") for word in WORDS]
    ask.choice("kind", options, label="Kind", hint="Halve it.")

WORDS = ["even", "odd", "prime", "negative", "a fraction"]
"""
PER_STUDENT = 'title = "Homework"\nexercises = ["own", "new-profile"]\nper_student = true\n'


@pytest.fixture(scope="module")
def released_course(new_course, tmp_path_factory):
    root = shutil.copytree(new_course, tmp_path_factory.mktemp("papers") / "course")
    write_file(root / "exercises" / "own.py", CUSTOM_EXERCISE)
    write_file(root / "assignments" / "hw.toml", PER_STUDENT)
    release_assignment(root, "hw")
    return root


@pytest.fixture
def root(released_course, tmp_path):
    return shutil.copytree(released_course, tmp_path / "course")


def load_paper(root, student):
    return papers.load_release(root, "hw").get_paper(student)


def load_keys(root, student):
    student_paper = load_paper(root, student)
    return {id_: student_paper.get_question(id_).key for id_ in ("own", "new-profile")}


def test_givens_are_distinct_and_derived_from_the_secret(root):
    before = [load_keys(root, student)["new-profile"] for student in ("007", "s2", "s3")]
    public = BANK["new-profile"].question().key
    assert len({str(key) for key in [*before, public]}) == 4
    release_assignment(root, "hw", redraw=True)
    assert load_keys(root, "007")["new-profile"] == before[0]
    write_file(root / "course.toml", 'secret = "another"')
    release_assignment(root, "hw", redraw=True)
    assert load_keys(root, "007")["new-profile"] != before[0]


def test_papers_survive_a_changed_draw_a_second_release_and_a_new_student(root):
    before = load_keys(root, "007")
    write_file(root / "exercises" / "own.py", CUSTOM_EXERCISE.replace("100, 999", "5000, 6000"))
    assert load_keys(root, "007") == before

    write_file(root / "late.csv", "id\n000\n")
    assert "riskclust release hw" in run_riskclust(root, "roster", "late.csv")
    assert "no paper yet" in run_riskclust(root, "solve", "hw", "--student", "000", fails=True)
    assert "Had no paper" in str(load_paper(root, "000").find_review_reasons({}, "000")[0])
    assert "New papers: 000." in run_riskclust(root, "release", "hw")
    assert load_keys(root, "007") == before
    assert load_keys(root, "000")["own"]["y"] >= 10_000


def test_a_corrected_key_applies_to_the_same_numbers(root):
    x = load_paper(root, "007").get_question("own").givens["x"]
    write_file(root / "exercises" / "own.py", CUSTOM_EXERCISE.replace("2 * x", "3 * x"))
    assert [load_paper(root, "007").mark_exercise("own", {"y": n * x}).score for n in (2, 3)] == [
        0,
        1,
    ]
    earlier_key = load_keys(root, "007") | {"own": {"y": 2 * x}}
    assert load_paper(root, "007").find_review_reasons(earlier_key, "007") == []


def test_answers_to_a_withdrawn_paper_are_detected(root):
    withdrawn = load_keys(root, "007")
    write_file(root / "assignments" / "hw.toml", PER_STUDENT.replace("true", "false"))
    release_assignment(root, "hw")
    assert "match the paper of 007" in str(
        load_paper(root, "007").find_review_reasons(withdrawn, None)[0]
    )


def test_reworded_options_retain_letters_and_are_reviewed_until_released(root):
    letters = [load_keys(root, student)["own"]["kind"] for student in ("007", "s2", "s3")]
    write_file(
        root / "exercises" / "own.py", CUSTOM_EXERCISE.replace("It is {word}", "It's {word}.")
    )
    assert "wording of own has changed" in str(
        load_paper(root, "007").find_review_reasons({}, "007")[0]
    )
    release_assignment(root, "hw")
    assert [load_keys(root, student)["own"]["kind"] for student in ("007", "s2", "s3")] == letters
    assert load_paper(root, "007").find_review_reasons({}, "007") == []


def test_rewording_by_riskclust_changes_no_review_letter_or_parse(root):
    """Rewording the course's own exercise from outside its file is what a shared helper does."""
    expected = load_keys(root, "007")
    columns = load_paper(root, "007").get_field("new-profile", "z").columns
    named = [f"{name} = {z}" for name, z in zip(columns, expected["new-profile"]["z"], strict=True)]
    answers = {
        "own": {"kind": "It is even"},
        "new-profile": {"z": ", ".join(reversed(named))},
    }

    def check_paper():
        student_paper = load_paper(root, "007")
        assert student_paper.find_review_reasons({}, "007") == []
        assert load_keys(root, "007") == expected
        for id_, given in answers.items():
            steps = student_paper.mark_exercise(id_, given).verdict.steps
            assert [steps[name].outcome for name in given] == ["correct"]

    check_paper()
    edition = papers.read_papers(root, "hw").edition
    with reword_exercises():
        check_paper()
        release_assignment(root, "hw")
        check_paper()
        verdict = (
            load_paper(root, "007").mark_exercise("own", {"kind": reword("It is even")}).verdict
        )
        assert verdict.steps["kind"].outcome == "correct"
    assert papers.read_papers(root, "hw").edition == edition


def test_raised_revision_is_reviewed_until_released(root, monkeypatch):
    monkeypatch.setitem(BANK, "new-profile", replace(BANK["new-profile"], revision=99))
    assert [list(r.questions) for r in load_paper(root, "007").find_review_reasons({}, "007")] == [
        ["new-profile"]
    ]
    release_assignment(root, "hw")
    assert load_paper(root, "007").find_review_reasons({}, "007") == []


@pytest.mark.parametrize(
    ("old", "new", "is_reviewed"),
    [
        ("Double {x}", "Halve {x}", True),
        ('label="Twice"', 'label="Half"', True),
        ('label="Twice"', 'label="Twice", places=4', True),
        ("Topic.MEAN,", "Topic.MEAN, revision=2,", True),
        ('"even", "odd", "prime"', '"prime", "even", "odd"', False),
        ('hint="Add."', 'hint="Multiply."', False),
    ],
)
def test_own_exercise_is_reviewed_if_its_question_is_edited(
    root, monkeypatch, old, new, is_reviewed
):
    expected = load_keys(root, "007")
    reword_format_instructions(monkeypatch)
    write_file(root / "exercises" / "own.py", CUSTOM_EXERCISE.replace(old, new))
    assert bool(load_paper(root, "007").find_review_reasons({}, "007")) == is_reviewed
    assert load_keys(root, "007") == expected


def test_own_exercise_is_reviewed_if_a_data_file_changes_its_prompt(root):
    data_file = write_file(root / "exercises" / "verb.txt", "Double")
    read_verb = "{Path(__file__).with_name('verb.txt').read_text()}"
    write_file(
        root / "exercises" / "own.py",
        "from pathlib import Path\n" + CUSTOM_EXERCISE.replace("Double", read_verb),
    )
    release_assignment(root, "hw")
    assert load_paper(root, "007").find_review_reasons({}, "007") == []
    write_file(data_file, "Halve")
    assert [list(r.questions) for r in load_paper(root, "007").find_review_reasons({}, "007")] == [
        ["own"]
    ]


@pytest.mark.thorough
def test_rewording_changes_no_letter_of_a_built_in_exercises_seed():
    def list_orders():
        steps = (step for e in BANK.values() for step in e.question(seed=3).steps)
        return [step.order for step in steps if step.field.kind == "choice"]

    expected = list_orders()
    with reword_exercises():
        assert list_orders() == expected


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        (', "a fraction"', "", "offered the option 'It is a fraction'"),
        ("(ask, x)", "(ask, x, more)", "no longer works on the numbers that were released"),
        ('numbers("y"', 'numbers("z"', "have changed since it was released"),
        ("2 * x", "2 * nothing", "own.py, line 8: NameError"),
        ("WORDS = [", "WORDS = [[", "exercises/own.py failed"),
        ('exercise("own"', 'exercise("tie"', "no exercise 'own'"),
    ],
)
def test_incompatible_exercise_change_fails_to_load(root, old, new, cause):
    write_file(root / "exercises" / "own.py", CUSTOM_EXERCISE.replace(old, new))
    with pytest.raises(ValueError, match=cause):
        papers.load_release(root, "hw")


def test_only_points_and_wording_can_change_after_a_submission(root):
    submit_notebook(root, "007", "hw", read_released_notebook(root, "hw"))
    assert "numbers must stay" in run_riskclust(root, "release", "hw", "--redraw", fails=True)
    for old, new in [("true", "false"), ('"own", ', "")]:
        write_file(root / "assignments" / "hw.toml", PER_STUDENT.replace(old, new))
        assert "must stay as they were" in run_riskclust(root, "release", "hw", fails=True)
    write_file(root / "assignments" / "hw.toml", PER_STUDENT + "points = { own = 7 }")
    run_riskclust(root, "release", "hw")
    mark = load_paper(root, "007").mark_exercise("own", {"y": load_keys(root, "007")["own"]["y"]})
    assert (mark.score, mark.max_score) == (3.5, 7)


def test_manually_edited_source_notebook_is_backed_up(root):
    source = root / "source" / "hw" / "hw.ipynb"
    assert "edited by hand" not in run_riskclust(root, "release", "hw")
    source.write_bytes(source.read_bytes().replace(b"# Homework", b"# My own words"))
    assert "edited by hand" in run_riskclust(root, "release", "hw")
    assert b"My own words" in (root / "superseded" / "hw-source-1.ipynb").read_bytes()


def test_another_papers_answers_or_id_are_detected(released_course):
    student_paper, other_keys = load_paper(released_course, "007"), load_keys(released_course, "s2")
    assert "own, new-profile match the paper of s2" in str(
        student_paper.find_review_reasons(other_keys, "007")[0]
    )
    assert [*map(str, student_paper.find_review_reasons({}, "TWO@example.edu"))] == [
        "The id typed in the notebook opens the paper of s2."
    ]
    assert (
        student_paper.mark_exercise("own", other_keys["own"]).verdict.steps["y"].outcome == "wrong"
    )
    public = {"new-profile": BANK["new-profile"].question().key}
    assert "the example paper" in str(student_paper.find_review_reasons(public, "007")[0])


def test_known_slips_cause_no_review_in_a_large_class(root):
    ids = [f"t{number}" for number in range(40)]
    update_roster(root, write_file(root / "more.csv", "\n".join(["id", *ids])))
    write_file(root / "assignments" / "hw.toml", PER_STUDENT.replace('"own"', '"z-score"'))
    built = release_assignment(root, "hw")[1].release
    for id_ in ids:
        student_paper = built.get_paper(id_)
        for answers in student_paper.get_question("new-profile").build_slip_answers().values():
            submitted = {"z-score": {"z": 1.5}, "new-profile": answers}
            assert student_paper.find_review_reasons(submitted, "mistyped") == []


def test_format_1_papers_give_the_same_marks():
    student_paper = papers.load_release(VERSION_1, "hw").get_paper("007")
    answers = {
        "new-profile": {"z": "0.5, 0.5", "d2": "4.5, 8.5", "nearest": 1},
        "cluster-codes": {"concern": "A", "cure": "E"},
    }
    marks = [student_paper.mark_exercise(id_, given) for id_, given in answers.items()]
    assert [mark.score for mark in marks] == [mark.max_score for mark in marks] == [4, 2]


def test_newer_format_is_rejected(root):
    write_file(root / "papers" / "hw.json", '{"version": 3}')
    with pytest.raises(ValueError, match=r"hw\.json is in format 3"):
        papers.load_release(root, "hw")


def test_total_is_allocated_in_hundredths_that_sum_to_it():
    questions = [BANK[id_].question() for id_ in ("z-score", "centroid", "standardize-profile")]
    parts = build_parts(Assignment("hw", "Homework", (), total=10), questions)
    assert [part.points for part in parts] == [3.33, 3.34, 3.33]


@pytest.mark.parametrize("id_", BANK)
def test_every_key_earns_full_marks_when_typed_into_a_cell(id_):
    question = BANK[id_].question(seed=1)
    fields = tuple(step.field for step in question.steps if step.max_score)
    namespace = {}
    exec(answer_code.format_cell(fields, question.key), namespace)
    answers = {field.name: namespace[field.name] for field in fields}
    assert all(isinstance(answers[f.name], str) != isinstance(f, FunctionField) for f in fields)
    assert question.check(**answers).score == question.max_score


def test_released_notebook_contains_no_secret_id_or_key(released_course):
    notebook = read_released_notebook(released_course, "hw")
    packed = unpack_paper(get_cell_sources(notebook)["paper"].split('"')[1])
    everything = json.dumps([notebook, packed])
    secret = (released_course / "course.toml").read_text().split('"')[1]
    assert not any(text in everything for text in (secret, "example.edu", '"s2"', "SOLUTION"))
    assert {key for versions in packed["exercises"].values() for v in versions for key in v} == {
        "text",
        "fields",
    }
    assert (
        get_cell_sources(notebook)["own-answer"]
        == '# Question 1 (keep this line)\n\n# Twice\ny = ""\n\n# Kind\nkind = ""'
    )
