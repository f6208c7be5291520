"""An instructor's own topics, and functions that build on one another, through `grade`."""

from contextlib import chdir

from click.testing import CliRunner

from autograder.cli import main
from autograder.course.commands.init import create_course
from autograder.course.commands.release import release_assignment
from tests.autograder.course.grading.helpers import Course, uses_any_sandbox

pytestmark = uses_any_sandbox

CUSTOM_EXERCISE = """
from autograder.marking.exercise import exercise
from autograder.marking.slips import Slip

FLIPPED = Slip("flipped", "Gave the complement", "That is the other weight.")


@exercise("weight", "A weight", "Credibility <theory>", book={})
def weight(ask):
    ask.prompt("What is the weight of 300 claims, if k is 100?")
    ask.numbers("z", 0.75, label="Z", hint="Divide.", working=".", slips={FLIPPED: 0.25})
"""
MEANS = "def centroids(Z, labels):\n    return [Z[labels == k].mean(0) for k in sorted({*labels})]"
SUMS = MEANS.replace("mean", "sum")
WCSS = (
    "def wcss(Z, labels):\n    centers = centroids(Z, labels)\n"
    "    return sum(((z - centers[k]) ** 2).sum() for z, k in zip(Z, labels))"
)


def test_custom_topics_are_rendered_and_functions_follow_through(tmp_path):
    create_course(tmp_path)
    (tmp_path / "exercises/own.py").write_text(CUSTOM_EXERCISE)
    settings = 'title = "Homework"\nexercises = ["weight", "write-centroids", "write-wcss"]'
    (tmp_path / "assignments/hw1.toml").write_text(settings)
    release_assignment(tmp_path, "hw1")
    course = Course(tmp_path)
    papers = {
        "right": (MEANS, WCSS),
        "carried": (SUMS, WCSS),
        "both": (SUMS, WCSS.replace("** 2", "** 4")),
        "spoiled": (MEANS, f"{SUMS}\n\n{WCSS}"),  # the earlier function kept its marks
    }
    for student, (centroids, wcss) in papers.items():
        answers = {"write-centroids-answer": centroids, "write-wcss-answer": wcss}
        course.submit_file(
            student, course.load_released().fill_cells(answers | {"weight-answer": "z = 0.25"})
        )

    scores = {
        s: (row["write-centroids"], row["write-wcss"]) for s, row in course.run_grade().items()
    }
    assert scores == {
        "right": ("2", "2"),
        "carried": ("0", "2"),
        "both": ("0", "0"),
        "spoiled": ("2", "0"),
    }
    assert "Right in itself" in course.read_feedback("carried")
    assert "<b>Credibility &lt;theory&gt;.</b> Gave the complement." in course.read_feedback(
        "right"
    )
    (report,) = tmp_path.glob("grades/*.html")
    assert "Credibility &lt;theory&gt;" in report.read_text(encoding="utf-8")
    with chdir(tmp_path):
        assert "\nCredibility <theory>\n  weight" in CliRunner().invoke(main, ["exercises"]).output
