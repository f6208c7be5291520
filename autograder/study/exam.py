"""The mock exam screen: the cover, the paper one question at a time, and the review."""

import random
import re
from datetime import date

from autograder.study.exam_attempt import (
    ExamAttempt,
    find_attempt_by_page,
    find_open_attempt,
    list_exam_attempts,
    record_self_scores,
    save_choice,
    snapshot_texts,
    start_exam,
    submit_exam,
    submit_overdue_exams,
)
from autograder.study.mastery import MASTERY_GOAL
from autograder.study.paper import build_paper
from autograder.study.progress_store import Fields, ProgressStore
from autograder.study.screen import RUN_ALL_INSTRUCTION, Screen, load_macros
from autograder.study.syllabus import SETTINGS_PAGE, SRM, SYLLABI, read_selected_syllabus


class MockExam(Screen):
    """Displays the open exam if there is one, otherwise the exam under review or the cover."""

    def __init__(self, store: ProgressStore | None = None) -> None:
        super().__init__(store)
        self.is_confirming = False
        self.seed_error = ""
        self._load_attempt()

    @property
    def page(self) -> str:
        return self.attempt.page if self.attempt else SETTINGS_PAGE

    @property
    def current_index(self) -> int:
        """The index of the displayed question, which defaults to the first unanswered one."""
        assert self.attempt
        indices = range(len(self.attempt.items))
        stored_index = "".join(self.attempt.draft.get(".at", []))
        unanswered = (index for index in indices if index not in self.attempt.answered_indices)
        return int(stored_index) if stored_index in map(str, indices) else next(unanswered, 0)

    def dispatch_action(
        self, action: str, value: str = "", fields: Fields | None = None, page: str | None = None
    ) -> None:
        super().dispatch_action(action, value, fields, page)
        for overdue in submit_overdue_exams(self.store):
            if overdue.page == self.page:
                self.on_review(overdue.page, {})
        self._load_attempt()

    def _load_attempt(self) -> None:
        reviewed_page = self.store.read_draft_text(SETTINGS_PAGE, ".review")
        self.attempt = find_open_attempt(self.store) or find_attempt_by_page(
            self.store, reviewed_page
        )

    def prepare_action(self, action: str, fields: Fields, page: str) -> bool:
        self._load_attempt()  # another tab may have changed it
        if self.attempt and ".at" not in self.attempt.draft:
            # Pin the index, since its default would advance once the question is answered.
            self.store.update_draft(self.page, {".at": [str(self.current_index)]})
        if action == "type":
            if attempt := find_attempt_by_page(self.store, page):
                snapshot_texts(self.store, attempt)
            self.store.update_draft(
                page, {n: fields[n] for n in fields if not n.startswith("option-")}
            )
            if attempt := find_attempt_by_page(self.store, page):
                self._save_answers(attempt, fields)
        return page == self.page

    def _save_answers(self, attempt: ExamAttempt, fields: Fields) -> None:
        for index in range(len(attempt.items)):
            if selected := fields.get(f"option-{index}"):
                save_choice(self.store, attempt, index, int(selected[0]))
        if attempt.submitted_at:
            record_self_scores(self.store, attempt)

    def get_field_values(self) -> Fields:
        if self.attempt is None:
            syllabus = read_selected_syllabus(self.store) or SRM
            return (
                {"length": ["Short"]} | super().get_field_values() | {"syllabus": [syllabus.name]}
            )
        choices = self.attempt.choices.items()
        return self.attempt.draft | {f"option-{n}": [str(option)] for n, option in choices}

    def on_start(self, _value: str, fields: Fields) -> None:
        settings = {
            name: "".join(texts).strip()
            for name, texts in (self.get_field_values() | fields).items()
        }
        seed_text = settings.get("seed", "")
        if not re.fullmatch("[0-9]{0,9}", seed_text):
            self.seed_error = "A paper number is up to nine digits. Leave it empty for a new paper."
            return
        self.seed_error, self.is_confirming = "", False
        seed = int(seed_text) if seed_text else random.SystemRandom().randrange(1, 1_000_000)
        syllabus = SYLLABI[settings["syllabus"]]
        paper = build_paper(syllabus, seed, syllabus.lengths[settings["length"]])
        start_exam(self.store, syllabus, seed, paper)
        self.store.update_draft(SETTINGS_PAGE, {"syllabus": [syllabus.name], "seed": [""]})

    def on_go(self, index: str, _fields: Fields) -> None:
        """Open the question at `index`. An index past the end asks to confirm submission."""
        assert self.attempt
        self.is_confirming = int(index) >= len(self.attempt.items)
        if not self.is_confirming:
            self.store.update_draft(self.page, {".at": [index]})

    def on_finish(self, _value: str, _fields: Fields) -> None:
        self.is_confirming = True

    def on_hand_in(self, _value: str, _fields: Fields) -> None:
        assert self.attempt
        if not self.attempt.submitted_at:
            submit_exam(self.store, self.attempt)
        self.on_review(self.page, {})

    def on_review(self, page: str, _fields: Fields) -> None:
        self.is_confirming = False
        self.store.update_draft(SETTINGS_PAGE, {".review": [page]})

    def on_cover(self, _value: str, _fields: Fields) -> None:
        self.on_review("", {})

    def render_parts(self) -> dict[str, str]:
        html, review, attempt = load_macros("exam"), load_macros("review"), self.attempt
        if attempt is None:
            return {
                "page": html.render_cover(SYLLABI.values()),
                "lengths": html.render_lengths(read_selected_syllabus(self.store) or SRM),
                "complaint": self.seed_error,
                "earlier": html.render_earlier_attempts(
                    list_exam_attempts(self.store), date.fromtimestamp
                ),
            }
        if attempt.submitted_at and attempt.is_written:
            marks = {
                f"marks-{n}": review.render_item_score(attempt, n)
                for n in range(len(attempt.items))
            }
            page, total = review.render_self_marking(attempt), review.render_total(attempt)
            return {"page": page, "total": total} | marks
        if attempt.submitted_at:
            topics = _group_items_by_topic(attempt)
            return {"page": review.render_choice_review(attempt, topics, MASTERY_GOAL)}
        return {
            "page": html.render_paper(attempt, self.current_index),
            "numbers": html.render_question_numbers(attempt, self.current_index),
            "actions": html.render_actions(attempt, self.current_index, self.is_confirming),
        }

    def render_static(self) -> str:
        return f"> **Mock exam.** To start one, or to go on with one, {RUN_ALL_INSTRUCTION}."


def _group_items_by_topic(attempt: ExamAttempt) -> dict[tuple[str, str], list[int]]:
    """Return the item indices by lesson name and title, in lesson order."""
    topics: dict[tuple[str, str], list[int]] = {}
    for index, item in enumerate(attempt.items):
        topics.setdefault((item.lesson, item.topic), []).append(index)
    return dict(sorted(topics.items()))


def mock_exam() -> MockExam:
    """Open a timed mock exam for SRM, PA or MAS-II, with a review after it is submitted.

    Returns
    -------
    Screen
        A screen that JupyterLab displays when it is the last expression of a cell.

    Examples
    --------
    >>> from autograder import mock_exam
    >>> screen = mock_exam()
    """
    return MockExam()
