"""Papers that releases 0.1.0, 0.3.0 and 0.4.0 wrote, each with what 0.4.0 made of them."""

import json
import shutil
import tarfile
from contextlib import nullcontext
from pathlib import Path

import pytest

from autograder.course.assignments import papers
from autograder.course.commands.init import create_course
from autograder.course.commands.release import release_assignment
from autograder.course.review_reasons.codes import ReasonCode
from autograder.marking.steps import ChoiceStep
from tests.autograder.course.assignments.rewording import (
    reword_exercises,
    reword_format_instructions,
)

RELEASES = ["0.1.0", "0.3.0", "0.4.0"]
# Its label came to list what its unchanged rubric gives marks for. The others' meanings changed.
ONLY_REWORDED = {"explain-k"}


@pytest.fixture(scope="module")
def courses(tmp_path_factory):
    directory = tmp_path_factory.mktemp("papers")
    with tarfile.open(Path(__file__).with_name("papers-1.tar.xz")) as archive:
        archive.extractall(directory, filter="data")
    return directory


def read_expected(root, name):
    return json.loads((root / "read-by-0.4.0.json").read_bytes())[name]


def list_changed(paper):
    reasons = (
        r
        for r in paper.find_review_reasons({}, paper.owner)
        if r.code == ReasonCode.EXERCISE_CHANGED
    )
    return [id_ for reason in reasons for id_ in reason.questions]


def check_letters(question, expected):
    choices = [step for step in question.steps if isinstance(step, ChoiceStep)]
    assert {step.field.name: step.key for step in choices} == expected["letters"]
    for step in choices:
        slips = (step.find_slip(frozenset([index])) for index in range(len(step.order)))
        assert [slip.id if slip else "" for slip in slips] == expected["slips"][step.field.name]


@pytest.mark.parametrize("is_reworded", [False, True])
@pytest.mark.parametrize("name", ["each", "shared"])
@pytest.mark.parametrize("version", RELEASES)
def test_papers_keep_their_letters_and_only_a_changed_meaning_is_reviewed(
    courses, version, name, is_reworded
):
    root = courses / version
    content = papers.get_papers_path(root, name).read_bytes()
    with reword_exercises(only_built_in=True) if is_reworded else nullcontext():
        loaded = papers.load_release(root, name)
        for owner, by_exercise in read_expected(root, name).items():
            changed = [id_ for id_, expected in by_exercise.items() if expected["is_reworded"]]
            paper = loaded.get_paper(owner)
            assert list_changed(paper) == [id_ for id_ in changed if id_ not in ONLY_REWORDED]
            for id_, expected in by_exercise.items():
                check_letters(paper.get_question(id_), expected)
    assert papers.get_papers_path(root, name).read_bytes() == content


@pytest.mark.parametrize("version", RELEASES)
def test_answer_that_quotes_a_released_option_is_read_after_a_rewording(courses, version):
    answer = "The clusters make the model consistently worse."
    stored = json.loads(papers.get_papers_path(courses / version, "each").read_bytes())["versions"]
    with reword_exercises(only_built_in=True):
        paper = papers.load_release(courses / version, "each").get_paper("s1")
        reading = paper.get_question("repeated-splits").steps[-1].parse_answer(answer)
    assert reading == {stored["repeated-splits"]["s1"]["options"]["conclusion"].index(answer)}


def test_own_exercise_is_reviewed_for_its_own_text_and_not_for_format_instructions(
    courses, tmp_path, monkeypatch
):
    root = shutil.copytree(courses / "0.4.0", tmp_path / "course")
    reword_format_instructions(monkeypatch)
    assert list_changed(papers.load_release(root, "each").get_paper("s1")) == []
    source = root / "exercises" / "own.py"
    source.write_text(source.read_text().replace("Double {x}", "Triple {x}"))
    assert list_changed(papers.load_release(root, "each").get_paper("s1")) == ["own"]


def test_without_the_source_notebook_a_revised_exercise_is_reviewed(courses, tmp_path):
    root = shutil.copytree(courses / "0.4.0", tmp_path / "course")
    (root / "source/shared/shared.ipynb").write_text("{")
    paper = papers.load_release(root, "shared").get_paper("s1")
    revised = ["territory-leak", "center-statements", "predictor-statements", "choose-model"]
    assert list_changed(paper) == revised
    for id_, expected in read_expected(root, "shared")[""].items():
        check_letters(paper.get_question(id_), expected)


@pytest.mark.thorough
def test_release_writes_format_2_with_the_same_edition_and_letters(courses, tmp_path):
    create_course(root := tmp_path / "course")
    shutil.copytree(courses / "0.1.0", root, dirs_exist_ok=True)
    before = json.loads(papers.get_papers_path(root, "shared").read_bytes())
    with reword_exercises(only_built_in=True):
        release_assignment(root, "shared")
    after = json.loads(papers.get_papers_path(root, "shared").read_bytes())
    assert (before["version"], after["version"], after["edition"]) == (1, 2, before["edition"])
    paper = papers.load_release(root, "shared").get_paper("s1")
    assert list_changed(paper) == []
    for id_, expected in read_expected(root, "shared")[""].items():
        check_letters(paper.get_question(id_), expected)
