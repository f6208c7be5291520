import time

import pytest

from autograder import mock_exam, progress
from autograder.study.exam import MockExam
from autograder.study.exam_attempt import list_exam_attempts
from autograder.study.progress_store import ProgressStore, get_default_store
from autograder.study.transfer import merge_progress
from tests.autograder.study.helpers import render_html


def start_mock_exam(syllabus="SRM"):
    exam = mock_exam()
    exam.dispatch_action(
        "start", fields={"syllabus": [syllabus], "length": ["Short"], "seed": ["7"]}
    )
    return exam


def select_option(exam, index, *, is_correct):
    option = (exam.attempt.items[index].correct_index + (not is_correct)) % 5
    exam.dispatch_action("type", fields={f"option-{index}": [str(option)]})


def test_nothing_is_revealed_or_recorded_before_submission():
    exam = start_mock_exam()
    select_option(exam, 0, is_correct=False)
    html_after_wrong_choice = render_html(exam)
    select_option(exam, 0, is_correct=True)
    assert html_after_wrong_choice == render_html(exam)
    assert "Worked solution" not in html_after_wrong_choice
    assert get_default_store().list_attempts() == []

    select_option(exam, 1, is_correct=False)
    exam.dispatch_action("hand_in")
    assert "1 of 5 right" in render_html(exam)
    assert all(item.topic in render_html(exam) for item in exam.attempt.items)
    assert sorted(attempt.credit for attempt in get_default_store().list_attempts()) == [
        0,
        0,
        0,
        0,
        1,
    ]


def test_exam_resumes_after_a_kernel_restart():
    before = start_mock_exam()
    select_option(before, 0, is_correct=True)
    before.dispatch_action("go", "1")
    after = MockExam(ProgressStore(before.store.path))
    assert "Question 2 of 5" in render_html(after)
    assert (after.attempt.score, after.attempt.deadline) == (1, before.attempt.deadline)


def test_a_late_choice_does_not_count(monkeypatch):
    exam = start_mock_exam()
    select_option(exam, 0, is_correct=True)
    late = time.time() + 30 * 60 + 1
    monkeypatch.setattr(time, "time", lambda: late)
    select_option(exam, 1, is_correct=True)
    assert "1 of 5 right" in render_html(exam)
    assert "Time ran out" in render_html(exam)


def test_the_report_counts_a_paper_whose_time_ran_out_while_it_was_closed(monkeypatch):
    select_option(start_mock_exam(), 0, is_correct=True)
    late = time.time() + 30 * 60 + 1
    monkeypatch.setattr(time, "time", lambda: late)
    assert "1 of 5" in progress().handle_message({"action": "refresh"})["parts"]["report"]
    assert list_credits() == [0, 0, 0, 0, 1]


def test_two_notebooks_share_one_exam():
    other, exam = mock_exam(), start_mock_exam()
    other.dispatch_action("start", fields={"length": ["Short"], "seed": ["8"]})
    assert [attempt.seed for attempt in list_exam_attempts(get_default_store())] == [7]
    other.dispatch_action("hand_in")
    select_option(exam, 0, is_correct=True)
    assert "0 of 5 right" in render_html(exam)


def test_repeated_paper_adds_no_mastery():
    start_mock_exam().dispatch_action("hand_in")
    mock_exam().dispatch_action("cover")
    again = start_mock_exam()
    select_option(again, 0, is_correct=True)
    again.dispatch_action("hand_in")
    assert "met this paper before" in render_html(again)
    assert [attempt.credit for attempt in get_default_store().list_attempts()] == [0] * 5


def list_credits():
    return sorted(attempt.credit for attempt in get_default_store().list_attempts())


@pytest.mark.parametrize(("syllabus", "minutes"), [("SRM", 6), ("MAS-II", 5), ("PA", 3)])
def test_time_limit_and_report_depend_on_the_syllabus(syllabus, minutes):
    attempt = start_mock_exam(syllabus).attempt
    marks = sum(len(task.rubric) for item in attempt.items for task in item.tasks) or 5
    assert attempt.deadline - attempt.started_at == pytest.approx(60 * minutes * marks)
    assert f"Not ready yet for {syllabus}" in render_html(progress())


def test_flag_survives_a_reload_and_keep_working_returns_to_it():
    start_mock_exam().dispatch_action("type", fields={"flag-3": ["yes"]})
    exam = mock_exam()
    assert "Question 4, blank, flagged" in render_html(exam)
    exam.dispatch_action("finish")
    assert "and flagged 1 to come back to" in render_html(exam)
    assert 'value="3">Keep working' in render_html(exam)
    exam.dispatch_action("type", fields={"flag-3": []})
    assert "flagged" not in render_html(exam)


def test_answering_does_not_advance_and_a_repeated_go_advances_once():
    exam = start_mock_exam()
    select_option(exam, 0, is_correct=True)
    assert "Question 1 of 5" in render_html(mock_exam())
    exam.dispatch_action("go", "1")
    exam.dispatch_action("go", "1")
    assert "Question 2 of 5" in render_html(mock_exam())


def test_written_tasks_are_kept_and_count_as_the_candidate_marks_them():
    exam = start_mock_exam("PA")
    first = exam.attempt.items[0]
    last = len(first.tasks) - 1
    exam.dispatch_action("type", fields={f"text-0-{last}": ["<b>My advice"]})
    assert mock_exam().get_field_values()[f"text-0-{last}"] == ["<b>My advice"]
    assert "model answer" not in render_html(exam)
    assert 'name="ticks' not in render_html(exam)

    exam.dispatch_action("hand_in")
    assert "&lt;b&gt;My advice" in render_html(exam)
    assert "to be marked" in render_html(progress())
    assert list_credits() == [0]  # the blank one alone
    for ticks, marks in [(["1", "2"], 2), (["2"], 1), (["0"], 0)]:
        exam.dispatch_action("type", fields={f"ticks-0-{last}": ticks, "ticks-1-0": ["1"]})
        assert f"{marks} of {exam.attempt.max_score} marks" in render_html(mock_exam())
        assert list_credits() == [0, marks / first.max_score]
        assert "to be marked" not in render_html(progress())


def test_any_earlier_exam_can_be_reviewed():
    for syllabus in ("SRM", "MAS-II"):
        exam = start_mock_exam(syllabus)
        exam.dispatch_action("hand_in")
        exam.dispatch_action("cover")
    oldest = list_exam_attempts(get_default_store())[-1]
    assert f'value="{oldest.page}"' in render_html(exam)
    exam.dispatch_action("review", oldest.page)
    assert "SRM paper 7 · review" in render_html(exam)
    assert "met this paper before" not in render_html(exam)


def test_a_bad_paper_number_is_explained():
    exam = mock_exam()
    exam.dispatch_action("start", fields={"length": ["Short"], "seed": ["seven"]})
    assert "up to nine digits" in render_html(exam)
    assert exam.attempt is None


def start_written_exam(text="In time"):
    exam = start_mock_exam("PA")
    exam.dispatch_action("type", fields={"text-0-0": [text]})
    return exam


def copy_to_device(exam):
    return MockExam(ProgressStore.from_bytes(exam.store.to_bytes()))


def advance_clock(monkeypatch, seconds):
    read_clock = time.time
    monkeypatch.setattr(time, "time", lambda: read_clock() + seconds)


def read_first_texts(store):
    (attempt,) = list_exam_attempts(store)
    return attempt.get_text(0, 0), attempt.get_text(1, 0)


LATE_TEXTS = {"text-0-0": ["Copied from the model"], "text-1-0": ["No longer blank"]}


@pytest.mark.parametrize("ending", ["hand_in", "deadline", "older release"])
def test_second_tab_cannot_change_a_written_answer_after_the_exam_ends(ending, monkeypatch):
    exam, second_tab = start_written_exam(), mock_exam()
    page = second_tab.page
    if ending == "deadline":
        advance_clock(monkeypatch, 86_400)
    else:
        exam.dispatch_action("hand_in")
    if ending == "older release":
        exam.store.run_statements(("DELETE FROM drafts WHERE name LIKE '%@%'", ()))
    advance_clock(monkeypatch, 1)
    for _ in range(2):
        second_tab.dispatch_action("type", fields=LATE_TEXTS, page=page)
        assert read_first_texts(exam.store) == ("In time", "")
    assert "Copied from the model" in render_html(second_tab).partition("does not count")[2]


@pytest.mark.parametrize("is_submitted_twice", [False, True])
def test_merge_keeps_written_answers_of_the_first_submission(is_submitted_twice, monkeypatch):
    laptop = start_written_exam()
    phone = copy_to_device(laptop)
    laptop.dispatch_action("hand_in")
    advance_clock(monkeypatch, 1)
    phone.dispatch_action("type", fields=LATE_TEXTS)
    if is_submitted_twice:
        phone.dispatch_action("hand_in")
    files = laptop.store.to_bytes(), phone.store.to_bytes()
    for store, content in zip((phone.store, laptop.store), files, strict=True):
        merge_progress(store, content)
        assert read_first_texts(store) == ("In time", "")


def test_merge_keeps_text_typed_in_time_when_both_devices_time_out(monkeypatch):
    laptop = start_written_exam("First draft")
    phone = copy_to_device(laptop)
    phone.dispatch_action("type", fields={"text-0-0": ["Second draft"], "text-1-0": ["Added"]})
    advance_clock(monkeypatch, 86_400)
    phone.dispatch_action("refresh")
    laptop.dispatch_action("refresh")
    merge_progress(laptop.store, phone.store.to_bytes())
    assert read_first_texts(laptop.store) == ("Second draft", "Added")


def test_text_that_an_older_release_stored_after_submission_is_readable():
    exam = start_written_exam()
    exam.store.run_statements(("UPDATE exams SET handed_in = started", ()))
    assert read_first_texts(exam.store) == ("In time", "")
