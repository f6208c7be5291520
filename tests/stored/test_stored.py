"""Files that an earlier release wrote, which must open whole. They are never made again."""

import csv
import shutil
import sqlite3
import time
import zipfile
from contextlib import chdir, closing
from pathlib import Path

import pytest
from click.testing import CliRunner
from nbgrader.api import Gradebook

from autograder import drill, mock_exam, practice
from autograder.cli import main
from autograder.review.drafts import DraftStore
from autograder.study.exam_attempt import list_exam_attempts
from autograder.study.form import Form
from autograder.study.progress_store import get_default_store

HERE = Path(__file__).parent
WRITTEN = "fleet-center-written-caution"
SECOND_EXAM_STARTED = 1799065374.27
PA_EXAM_STARTED = 1799402713.9


def run_riskclust(*arguments):
    result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.output


@pytest.fixture
def course(tmp_path):
    """Per-student papers. 007 is all right, with 1 of 2 given by hand; 012 has a wrong WCSS."""
    with zipfile.ZipFile(HERE / "course-1.zip") as archive:
        archive.extractall(tmp_path / "course")
    with chdir(tmp_path / "course"):
        yield tmp_path / "course"


@pytest.mark.parametrize("release_again", [False, True])
def test_a_course_keeps_its_papers_marks_and_comments(course, release_again):
    if release_again:
        run_riskclust("release", "hw")
    run_riskclust("grade", "hw")
    with (course / "grades/hw.csv").open(encoding="utf-8-sig") as table:
        rows = [(r["student"], r["status"], r["score"], r[WRITTEN]) for r in csv.DictReader(table)]
    assert rows == [
        ("007", "graded", "11", "1"),
        ("012", "review", "8", ""),
        ("020", "missing", "", ""),
    ]
    assert "Name the units." in (course / "feedback/007/hw/hw.html").read_text(encoding="utf-8")
    with Gradebook(f"sqlite:///{course}/gradebook.db", "course") as gradebook:
        assert gradebook.find_submission("hw", "007").score == 11


def test_progress_keeps_its_answers_and_the_exam_under_way(tmp_path, monkeypatch):
    shutil.copyfile(HERE / "progress-1.sqlite", tmp_path / "progress.sqlite")
    with closing(sqlite3.connect(tmp_path / "progress.sqlite")) as file:
        assert file.execute("PRAGMA user_version").fetchone() == (1,)
    monkeypatch.setenv("RISKCLUST_HOME", str(tmp_path))
    monkeypatch.setattr(time, "time", lambda: SECOND_EXAM_STARTED + 60)

    active_attempt = mock_exam().attempt
    assert (active_attempt.choices, active_attempt.submitted_at) == ({0: 1, 2: 4}, None)
    assert [item.correct_index for item in active_attempt.items] == [4, 4, 1, 2, 4]
    assert active_attempt.deadline == pytest.approx(SECOND_EXAM_STARTED + 25 * 60, abs=1)
    record = get_default_store()
    assert list_exam_attempts(record)[1].score == 3
    attempts = [(attempt.exercise, attempt.credit) for attempt in record.list_attempts()]
    assert attempts[:2] == [("tie", 1), ("center-and-wcss", 0)]
    assert (len(attempts), record.error_message) == (7, "")


def test_a_study_folder_keeps_the_learners_note_and_gains_the_other_lessons(tmp_path):
    with zipfile.ZipFile(HERE / "study-1.zip") as archive:
        archive.extractall(tmp_path)
        edited_lesson = archive.read("00_start_here.ipynb")
    run_riskclust("study", tmp_path, "--no-launch")
    assert (tmp_path / "00_start_here.ipynb").read_bytes() == edited_lesson
    for lesson in ("02_kmeans_by_hand.ipynb", "10_practice.ipynb"):
        shipped = HERE.parent.parent / "notebooks" / lesson
        assert (tmp_path / lesson).read_bytes() == shipped.read_bytes()


def test_version_2_progress_keeps_attempts_drafts_and_exams(tmp_path, monkeypatch):
    shutil.copyfile(HERE / "progress-2-with-exams.sqlite", tmp_path / "progress.sqlite")
    monkeypatch.setenv("RISKCLUST_HOME", str(tmp_path))
    monkeypatch.setattr(time, "time", lambda: PA_EXAM_STARTED + 60)

    record = get_default_store()
    credits = [attempt.credit for attempt in record.list_attempts()]
    assert credits == pytest.approx([1, 2 / 3, 0, 1, 0, 1, 0, 1, 0])
    assert Form(practice("center-and-wcss")).get_field_values()["wcss"] == ["14.000000"]
    assert drill().question.givens == {"z": [-1, "1/2"], "centers": [[1, 1], [-2, 1]]}
    assert mock_exam().attempt.get_text(0, 0) == "Standardize first: it costs $5 or $6."
    finished = list_exam_attempts(record)[1]
    assert (finished.syllabus, finished.score, finished.max_score) == ("SRM", 2, 5)
    assert not record.error_message


def test_version_1_marking_draft_opens_and_newer_one_is_left(tmp_path):
    stored = '{"window_id":"w","place":["written","a1"],"boxes":{"comment":"Name"},"restored":[]'
    (tmp_path / "old.json").write_text(stored + ',"version":1}')
    (tmp_path / "new.json").write_text(stored.replace("a1", "b2") + ',"version":2}')
    assert [draft.inputs for draft in DraftStore(tmp_path).list_drafts("w")] == [
        {"comment": "Name"}
    ]
    assert (tmp_path / "new.json").exists()
