import itertools
import random
import sqlite3
import time
from base64 import b64decode, b64encode
from contextlib import closing
from pathlib import Path

import pytest

from autograder import practice, progress
from autograder.study import transfer
from autograder.study.exam_attempt import (
    find_open_attempt,
    list_exam_attempts,
    save_choice,
    submit_exam,
)
from autograder.study.form import Form
from autograder.study.progress_store import (
    WHOLE_QUESTION,
    ProgressStore,
    build_answer_insert,
    build_answer_update,
    get_default_store,
)
from autograder.study.transfer import merge_progress
from riskclust.errors import UserError
from tests.autograder.study.helpers import build_answer, render_html, start_trivial_exam

VERSION_1 = (Path(__file__).parents[2] / "stored" / "progress-1.sqlite").read_bytes()
export_bytes = ProgressStore.to_bytes


@pytest.fixture(autouse=True)
def ticking_clock(monkeypatch):
    ticks = itertools.count(1_800_000_000)
    monkeypatch.setattr(time, "time", lambda: float(next(ticks)))


def merge_files(*contents):
    store = ProgressStore(None)
    for content in contents:
        merge_progress(store, content)
    return store


def read_rows(store):
    tables = ("answers", "exams", "choices", "drafts")
    return {table: set(store.run_query(f"SELECT * FROM {table}")) for table in tables}


def apply_random_change(store, rng):
    givens, step = {"n": rng.randrange(3)}, rng.choice(["a", "b", WHOLE_QUESTION])
    attempt = find_open_attempt(store)
    match rng.randrange(6):
        case 0:
            store.run_statements(
                build_answer_insert("tie", givens, step, rng.choice([0, 0.5]), worth=0.5)
            )
        case 1:
            store.run_statements(build_answer_update("tie", givens, step, rng.random() / 2))
        case 2:
            store.update_draft(rng.choice("pq"), {step: [str(rng.random())]})
        case 3 if attempt:
            submit_exam(store, attempt)
        case _ if attempt:
            save_choice(store, attempt, rng.randrange(2), rng.randrange(2))
        case _:
            start_trivial_exam(store, 2, seed=rng.randrange(3))


@pytest.mark.parametrize("seed", range(8))
def test_merge_is_commutative_associative_and_idempotent(seed):
    rng, devices = random.Random(seed), [ProgressStore(None) for _ in range(3)]
    for _ in range(80):
        one, other = rng.sample(devices, 2)
        merge_progress(one, export_bytes(other)) if rng.random() < 0.1 else apply_random_change(
            one, rng
        )
    files = list(map(export_bytes, devices))
    expected = read_rows(merge_files(*files))
    assert all(expected.values())
    for order in itertools.permutations(files):
        assert read_rows(merge_files(*order, order[0])) == expected
    assert read_rows(merge_files(files[2], export_bytes(merge_files(*files[:2])))) == expected


def test_a_merge_keeps_the_first_answer_the_latest_text_and_both_devices_work():
    phone, laptop = ProgressStore(None), ProgressStore(None)
    Form(practice("tie"), phone).dispatch_action("solution")
    Form(practice("tie"), phone).dispatch_action("type", fields={"z": ["9", "9"], "nearest": ["2"]})
    Form(practice("tie"), laptop).dispatch_action("check", fields={"z": ["1", "-0.5"]})
    laptop.run_statements(build_answer("rmse", 1))
    merge_progress(laptop, export_bytes(phone))
    assert [(a.exercise, a.credit) for a in laptop.list_attempts()] == [("tie", 0), ("rmse", 1)]
    assert Form(practice("tie"), laptop).get_field_values() == {
        "z": ["1", "-0.5"],
        "nearest": ["2"],
    }


def test_exam_continues_on_another_device_and_the_first_submission_wins():
    phone = ProgressStore(None)
    start_trivial_exam(phone, 2)
    save_choice(phone, find_open_attempt(phone), 0, 1)
    laptop = merge_files(export_bytes(phone))
    save_choice(laptop, find_open_attempt(laptop), 1, 0)
    submit_exam(laptop, find_open_attempt(laptop))
    save_choice(phone, find_open_attempt(phone), 0, 0)  # after seeing the review on the laptop
    (attempt,) = list_exam_attempts(merge_files(export_bytes(phone), export_bytes(laptop)))
    assert (attempt.choices, attempt.score) == ({0: 1, 1: 0}, 1)


def test_a_version_1_file_merges_with_its_own_migrated_copy():
    get_default_store().path.write_bytes(VERSION_1)
    before = read_rows(get_default_store())
    merge_progress(get_default_store(), VERSION_1)
    assert read_rows(get_default_store()) == before == read_rows(merge_files(VERSION_1))
    assert [len(before[table]) for table in ("answers", "exams", "choices")] == [10, 2, 7]


def build_modified_file(script):
    with closing(sqlite3.connect(":memory:")) as database:
        database.deserialize(export_bytes(merge_files(VERSION_1)))
        database.executescript(script)
        return database.serialize()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (lambda: b"", "not a progress file"),
        (lambda: b"my notes" * 100, "not a progress file"),
        (lambda: VERSION_1[:-3000], "damaged"),
        (lambda: VERSION_1[:4096] + bytes(4096) + VERSION_1[8192:], "damaged"),
        (lambda: VERSION_1.replace(b'"options"', b'"opti0ns"'), "damaged"),
        (lambda: VERSION_1 + bytes(transfer.MAX_BYTES), "too large"),
        (lambda: build_modified_file("PRAGMA user_version = 3"), "newer riskclust"),
        (lambda: build_modified_file("PRAGMA user_version = 0"), "not a progress record"),
        (lambda: build_modified_file("DROP TABLE drafts"), "damaged"),
        (lambda: build_modified_file("UPDATE answers SET time = 'noon'"), "damaged"),
        (lambda: build_modified_file("UPDATE answers SET credit = 7"), "damaged"),
        (lambda: build_modified_file("UPDATE choices SET option = 5"), "damaged"),
        (lambda: build_modified_file("UPDATE exams SET paper = '[]'"), "damaged"),
        (lambda: build_modified_file("INSERT INTO drafts VALUES ('p', 'n', 0, '{}')"), "damaged"),
    ],
)
def test_a_bad_file_is_refused_with_nothing_changed(content, cause):
    store = get_default_store()
    store.run_statements(build_answer("rmse", 1))
    before = store.path.read_bytes()
    with pytest.raises(UserError, match=cause):
        merge_progress(store, content())
    assert (store.path.read_bytes(), store.error_message) == (before, "")


def test_the_report_saves_and_loads_a_file(tmp_path):
    screen = progress()
    assert "not a progress file" in screen.handle_message({"action": "load"})["parts"]["news"]
    screen.dispatch_action("load", b64encode(VERSION_1).decode())
    assert "3 of 5" in render_html(screen)
    saved = screen.handle_message({"action": "save"})["file"]
    (tmp_path / saved["name"]).write_bytes(b64decode(saved["base64"]))
    assert read_rows(ProgressStore(tmp_path / "progress.sqlite")) == read_rows(get_default_store())


def test_html_in_a_loaded_file_is_escaped():
    incoming, form = ProgressStore(None), Form(practice("tie"))
    incoming.update_draft(form.page, {".hints": [r"<img src=x> $\text{<img/src=x>} \href{x}{y}$"]})
    merge_progress(get_default_store(), export_bytes(incoming))
    hints = form.handle_message({"action": "refresh"})["parts"]["hints"]
    assert ("img/src" in hints, "<img" in hints, "href" in hints) == (True, False, False)
