"""The progress report: mastery by topic, the most frequent slips, and exam readiness."""

import time
from base64 import b64decode, b64encode
from datetime import date
from statistics import fmean
from typing import Any

from autograder.bank import BANK
from autograder.marking.topics import Topic
from autograder.study import transfer
from autograder.study.exam_attempt import ExamAttempt, list_exam_attempts, submit_overdue_exams
from autograder.study.mastery import (
    HALF_LIFE_DAYS,
    MASTERY_GOAL,
    SECONDS_PER_DAY,
    MasteryLevel,
    build_skills,
    group_skills_by_topic,
)
from autograder.study.progress_store import Fields, ProgressStore
from autograder.study.screen import RUN_ALL_INSTRUCTION, Screen, View, load_macros
from autograder.study.syllabus import (
    SETTINGS_PAGE,
    SYLLABI,
    get_counted_skills,
    read_selected_syllabus,
)
from riskclust.errors import UserError


class ProgressReport:
    """The learner's mastery and readiness for the selected exam, or for all topics if none is."""

    def __init__(self, store: ProgressStore, now: float) -> None:
        self.syllabus = read_selected_syllabus(store)
        cutoff_time = now - HALF_LIFE_DAYS * SECONDS_PER_DAY
        counted, attempts = get_counted_skills(store), store.list_attempts()
        self.topics = group_skills_by_topic(build_skills(counted, attempts, now))
        uncounted = (exercise for exercise in BANK.values() if exercise not in counted)
        self.other_topics = group_skills_by_topic(
            [s for s in build_skills(uncounted, attempts, now) if s.credits]
        )
        self.topics_below_goal = [level for level in self.topics if level.mastery < MASTERY_GOAL]
        self.slips = store.list_frequent_slips(since=cutoff_time)
        self.exams = [attempt for attempt in list_exam_attempts(store) if attempt.submitted_at]
        qualifying = (
            exam
            for exam in self.exams
            if self._is_qualifying(exam) and exam.started_at > cutoff_time
        )
        self.qualifying_exam = next(qualifying, None)
        self.has_passed = (
            self.qualifying_exam is not None and self.qualifying_exam.score_fraction >= MASTERY_GOAL
        )

    def _is_qualifying(self, exam: ExamAttempt) -> bool:
        """Return whether `exam` is a full, new and fully marked paper of the selected syllabus."""
        if self.syllabus is None:
            return False
        is_full_length = (
            exam.syllabus == self.syllabus.name and len(exam.items) > self.syllabus.short_length
        )
        return is_full_length and not exam.is_repeat and not exam.unmarked_indices

    @property
    def is_ready(self) -> bool:
        return self.has_passed and not self.topics_below_goal

    @property
    def recommended_lessons(self) -> list[tuple[Topic, str]]:
        """Up to three topics with a reason each: the weakest first, then the next unstarted one."""
        started = sorted(
            (level for level in self.topics_below_goal if level.attempted_skills),
            key=_compute_accuracy,
        )
        weak = [
            (
                level.topic,
                min(level.attempted_skills, key=lambda skill: skill.strength).exercise.title,
            )
            for level in started
            if _compute_accuracy(level) < MASTERY_GOAL
        ]
        new = [level.topic for level in self.topics_below_goal if not level.attempted_skills]
        return [
            *((topic, f"you are weakest at “{title}”") for topic, title in weak),
            *((topic, "you have not begun it") for topic in new[:1]),
        ][:3]


def _compute_accuracy(level: MasteryLevel) -> float:
    return fmean(skill.strength for skill in level.attempted_skills)


class Progress(Screen):
    """Displays the report, with buttons that export and import the progress file."""

    page = SETTINGS_PAGE

    def __init__(self, store: ProgressStore | None = None) -> None:
        super().__init__(store)
        self._load_message, self._has_load_failed = "", False

    def handle_message(self, message: dict[str, Any]) -> View:
        view = super().handle_message(message)
        if message.get("action") == "save":
            content = b64encode(self.store.to_bytes()).decode()
            view["file"] = {"name": "progress.sqlite", "base64": content}
        return view

    def on_refresh(self, _value: str, _fields: Fields) -> None:
        submit_overdue_exams(self.store)

    def on_save(self, _value: str, _fields: Fields) -> None:
        self._load_message = ""

    def on_load(self, content: str, _fields: Fields) -> None:
        try:
            transfer.merge_progress(self.store, b64decode(content))
            self._load_message, self._has_load_failed = (
                "Loaded. It is merged with what was here.",
                False,
            )
        except UserError as error:
            self._load_message, self._has_load_failed = str(error), True

    def render_parts(self) -> dict[str, str]:
        html, report = load_macros("progress"), ProgressReport(self.store, time.time())
        return {
            "page": html.render_page(SYLLABI, transfer.MAX_BYTES),
            "report": html.render_report(report, MASTERY_GOAL, HALF_LIFE_DAYS, date.fromtimestamp),
            "news": html.render_load_message(self._load_message, self._has_load_failed),
        }

    def render_static(self) -> str:
        return f"> **Progress.** To see where you stand, {RUN_ALL_INSTRUCTION}."


def progress() -> Progress:
    """Open the progress report: mastery by topic, most frequent slips and what to read next.

    Returns
    -------
    Screen
        A screen that JupyterLab displays when it is the last expression of a cell.

    Examples
    --------
    >>> from autograder import progress
    >>> screen = progress()
    """
    return Progress()
