"""The home page's summary: the checks answered in each lesson, and the lesson to open next."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from autograder.study.exam_attempt import find_open_attempt
from autograder.study.form import ANSWERED_KEY
from autograder.study.progress_store import WHOLE_QUESTION, ProgressStore
from autograder.study.screen import Screen, load_macros

PRACTICE_LESSON = "10_practice"
_REFERENCE_PAGES = (PRACTICE_LESSON, "11_formula_sheet")
_VISITS_PAGE = "reading"  # its draft lists the opened lessons, and the last one under ".at"

Lessons = Mapping[str, tuple[str, Sequence[str]]]
"""Each lesson's title and the page names of its checks, by its name, in reading order."""


@dataclass(frozen=True)
class LessonProgress:
    """A lesson, and how many of its checks have every step answered."""

    lesson: str
    title: str
    answered_count: int
    check_count: int
    is_opened: bool


@dataclass(frozen=True)
class HomeSummary:
    """The progress in each lesson, and the lesson to open next."""

    lessons: list[LessonProgress]
    next_lesson: LessonProgress
    reason: str  # "start", "resume", "next", "skipped" or "exam"


def record_visit(store: ProgressStore, lesson: str) -> None:
    """Record `lesson` as opened and, unless it is a reference page, as the one to resume."""
    bookmark = {} if lesson in _REFERENCE_PAGES else {".at": [lesson]}
    store.update_draft(_VISITS_PAGE, {lesson: ["opened"]} | bookmark)


def build_summary(store: ProgressStore, lessons: Lessons) -> HomeSummary:
    """Count the answered checks in `lessons`, and select the lesson to open next."""
    answered, visits = _read_answered_checks(store), store.read_draft(_VISITS_PAGE)
    progress_by_lesson = {}
    for name, (title, checks) in lessons.items():
        answered_count = len(answered.intersection(checks))
        is_opened = answered_count > 0 or name in visits or [name] == visits.get(".at")
        progress_by_lesson[name] = LessonProgress(
            name, title, answered_count, len(set(checks)), is_opened
        )
    ordered = list(progress_by_lesson.values())
    exam = find_open_attempt(store)
    if exam and exam.deadline > time.time() and PRACTICE_LESSON in progress_by_lesson:
        return HomeSummary(ordered, progress_by_lesson[PRACTICE_LESSON], "exam")
    last = progress_by_lesson.get(store.read_draft_text(_VISITS_PAGE, ".at"))
    last = last or next((lesson for lesson in reversed(ordered) if lesson.answered_count), None)
    if last is None:
        return HomeSummary(ordered, ordered[0], "start")
    if not last.check_count or last.answered_count < last.check_count:
        return HomeSummary(ordered, last, "resume")
    index = ordered.index(last)
    if skipped := [lesson for lesson in ordered[:index] if not lesson.is_opened]:
        return HomeSummary(ordered, skipped[0], "skipped")
    unfinished = (
        r
        for r in ordered[index:] + ordered[:index]
        if not r.is_opened or r.answered_count < r.check_count
    )
    next_lesson = next(unfinished, last)
    return HomeSummary(ordered, next_lesson, "resume" if next_lesson.is_opened else "next")


def _read_answered_checks(store: ProgressStore) -> set[str]:
    """Return the page names of the checks that were answered at every step.

    The drill and the exams have versions of their own, and an opened solution answers no step.
    """
    # A form records that it was answered. Answers given in code or in an older release are only in
    # `answers`, under the check's own version or the one that its form was left on.
    sql = """WITH complete AS (SELECT exercise || '/' || version FROM answers WHERE step != ?1
            GROUP BY exercise, version HAVING SUM(IFNULL(worth, 1)) > 0.999)
        SELECT * FROM complete UNION SELECT page FROM drafts
        WHERE name = ?2 OR (name = '.at' AND json_extract(value, '$[0]') IN complete)"""
    return {page for (page,) in store.run_query(sql, WHOLE_QUESTION, ANSWERED_KEY)}


class HomeScreen(Screen):
    """Displays the summary, with a link to each lesson that has checks."""

    def __init__(self, lessons: Lessons, store: ProgressStore | None = None) -> None:
        super().__init__(store)
        self.lessons = lessons

    def render_parts(self) -> dict[str, str]:
        return {"page": load_macros("home").render_page(build_summary(self.store, self.lessons))}
