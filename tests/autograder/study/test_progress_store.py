import contextlib
import shutil
import sqlite3
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from autograder import drill, mock_exam, practice, progress
from autograder.study.exam_attempt import list_exam_attempts
from autograder.study.form import Form
from autograder.study.progress_store import ProgressStore, get_default_store
from tests.autograder.study.helpers import build_answer, render_html


def run_sql(path, script):
    with contextlib.closing(sqlite3.connect(path)) as database:
        database.executescript(script)


def test_default_store_is_in_the_user_data_directory(monkeypatch, tmp_path):
    monkeypatch.delenv("RISKCLUST_HOME")
    monkeypatch.setattr("platformdirs.user_data_dir", lambda name, **_: tmp_path / name)
    assert get_default_store().path == tmp_path / "riskclust" / "progress.sqlite"


def test_concurrent_writers_lose_no_rows(tmp_path):
    def write_answers(name):
        store = ProgressStore(tmp_path / "progress.sqlite")
        for version in range(10):
            store.run_statements(build_answer(name, 1, version))
            store.list_attempts()
        return store.error_message

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(write_answers, "abcd")) == [""] * 4
    assert len(ProgressStore(tmp_path / "progress.sqlite").list_attempts()) == 40


def test_crash_during_a_write_is_rolled_back(tmp_path):
    path = tmp_path / "progress.sqlite"
    ProgressStore(path).run_statements(build_answer("tie", 1))
    crash = """import os, sqlite3, sys
file = sqlite3.connect(sys.argv[1])
file.execute("PRAGMA cache_size = 1")
file.execute("UPDATE answers SET credit = 0, slip = zeroblob(500000)")
os._exit(1)"""
    before = path.read_bytes()
    subprocess.run([sys.executable, "-c", crash, path], check=False)
    assert path.read_bytes() != before
    store = ProgressStore(path)
    assert [attempt.credit for attempt in store.list_attempts()] == [1]
    assert not store.error_message


def write_truncated_store(path):
    ProgressStore(path).run_statements(build_answer("rmse", 1))
    path.write_bytes(path.read_bytes()[:6000])


@pytest.mark.parametrize(
    ("corrupt", "cause"),
    [
        (lambda path: path.write_bytes(b"my notes" * 100), "not a database"),
        (write_truncated_store, "malformed"),
        (lambda path: run_sql(path, "PRAGMA user_version = 3"), "newer riskclust"),
        (lambda path: run_sql(path, "CREATE TABLE other (x)"), "not a progress record"),
    ],
)
def test_unusable_file_is_left_unchanged_and_practice_continues_in_memory(corrupt, cause):
    path = get_default_store().path
    corrupt(path)
    before = path.read_bytes()
    form = Form(practice("tie"))
    form.dispatch_action("check", fields={"z": ["1", "-0.5"]})
    assert "1 of 4 marks" in render_html(form)
    assert cause in form.render_view()["trouble"]
    assert [attempt.exercise for attempt in get_default_store().list_attempts()] == ["tie"]
    assert path.read_bytes() == before


def test_work_done_while_the_file_is_locked_is_saved_once_it_is_free(monkeypatch):
    monkeypatch.setattr("autograder.study.progress_store._LOCK_TIMEOUT_SECONDS", 0)
    store = get_default_store()
    store.run_statements(build_answer("rmse", 1))
    with contextlib.closing(sqlite3.connect(store.path)) as other_program:
        other_program.execute("BEGIN EXCLUSIVE")
        Form(practice("tie")).dispatch_action("check", fields={"z": ["1", "-0.5"]})
        assert "locked" in store.error_message
    store.run_statements(build_answer("centroid", 1))
    on_disk = ProgressStore(store.path)
    assert [attempt.exercise for attempt in on_disk.list_attempts()] == ["rmse", "tie", "centroid"]
    assert (Form(practice("tie"), on_disk).get_field_values(), store.error_message) == (
        {"z": ["1", "-0.5"]},
        "",
    )


def test_unsaved_work_is_written_once_the_corrupt_file_is_removed():
    store = get_default_store()
    write_truncated_store(store.path)
    store.run_statements(build_answer("tie", 1))
    store.path.unlink()
    store.run_statements(build_answer("centroid", 1))
    assert [attempt.exercise for attempt in ProgressStore(store.path).list_attempts()] == [
        "tie",
        "centroid",
    ]


def test_exam_works_when_the_directory_cannot_be_created(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("RISKCLUST_HOME", str(tmp_path / "file" / "home"))
    exam = mock_exam()
    exam.dispatch_action("start", fields={"length": ["Short"], "seed": ["1"]})
    assert "Question 1 of 5" in render_html(exam)
    assert "not being saved" in exam.store.error_message


def test_read_only_file_is_still_read(tmp_path, monkeypatch):
    path = tmp_path / "progress.sqlite"
    ProgressStore(path).run_statements(build_answer("rmse", 1))
    content, connect = path.read_bytes(), sqlite3.connect

    def connect_read_only(file, *args, **options):  # permissions would not stop root
        file = f"{path.as_uri()}?mode=ro" if file == path else file
        return connect(file, *args, **options | {"uri": True})

    monkeypatch.setattr(sqlite3, "connect", connect_read_only)
    store = ProgressStore(path)
    store.run_statements(build_answer("tie", 1))
    assert "readonly" in store.error_message
    assert [attempt.exercise for attempt in store.list_attempts()] == ["rmse", "tie"]
    assert path.read_bytes() == content


def test_version_1_file_loads_completely():
    store = get_default_store()
    run_sql(store.path, Path(__file__).with_name("progress-1.sql").read_text(encoding="utf-8"))
    assert [(a.exercise, a.credit) for a in store.list_attempts()] == [
        ("tie", 0.75),
        ("retired", 0),
    ]
    assert store.list_frequent_slips(0)[0] == ("Took the total", "02_kmeans_by_hand", 1)
    assert list_exam_attempts(store)[0].choices == {0: 1}
    exam = mock_exam()
    exam.dispatch_action("review", list_exam_attempts(store)[0].page)
    for text in ("0 of 1 right", "That is the total.", 'alt="Two points"', "Halve the total."):
        assert text in render_html(exam)
    assert "paper 7" in render_html(progress())
    assert not store.error_message


def test_version_2_file_loads_completely(monkeypatch):
    shutil.copyfile(
        Path(__file__).parents[2] / "stored" / "progress-2.sqlite", get_default_store().path
    )
    monkeypatch.setattr(time, "time", lambda: 1799067709 + 60)
    credits = [attempt.credit for attempt in get_default_store().list_attempts()]
    assert credits == pytest.approx([0.25, 0.6, 0.4, 0])
    tie, written = Form(practice("tie")), Form(practice("explain-cluster"))
    assert tie.get_field_values() == {"z": ["1", "-1/2"], "d2": ["5/", ""]}
    assert ("Correct." in render_html(tie), "Hints" in render_html(tie)) == (True, True)
    assert written.get_field_values()["description"] == ["They drive far — and brake hard."]
    assert written.self_scores == {"description": 2}
    assert (drill().page, drill().topic.name) == ("best-center/d69b8f02c4f9c4ad", "MEAN")

    exam = mock_exam()
    assert (exam.attempt.syllabus, exam.current_index) == ("SRM", 2)
    assert (exam.attempt.choices, exam.attempt.flagged_indices) == ({0: 1}, [2])
    exam.dispatch_action("hand_in")
    assert "1 of 5 right" in render_html(exam)
    exam.dispatch_action("review", list_exam_attempts(get_default_store())[1].page)
    assert ("Use k-means." in render_html(exam), "2 of 10 marks" in render_html(exam)) == (
        True,
        True,
    )
    assert not get_default_store().error_message
