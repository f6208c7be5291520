"""An attempt at a mock exam, stored in the progress store so that it survives a kernel restart.

Its draft holds each question's `flag-N`, and each written task's `text-N-T` and `ticks-N-T`. When
the exam ends, each text is copied to `text-N-T@END`, so that no later edit can replace it.
"""

import json
import time
from dataclasses import dataclass

from autograder.study.items import ExamItem
from autograder.study.progress_store import (
    WHOLE_QUESTION,
    Fields,
    ProgressStore,
    SqlStatement,
    build_answer_insert,
    build_answer_update,
)
from autograder.study.syllabus import Syllabus

_OPEN_EXAMS_SQL = "SELECT 1 FROM exams WHERE handed_in IS NULL"


@dataclass(frozen=True)
class ExamAttempt:
    """A paper with its times and answers. Items are identified by their indices."""

    id: int
    syllabus: str  # empty for a paper that belongs to no specific exam
    seed: int
    items: list[ExamItem]
    started_at: float
    deadline: float
    submitted_at: float | None
    is_repeat: bool  # whether this paper was attempted before
    choices: dict[int, int]  # the selected option's index, by item index
    draft: Fields
    texts: dict[str, str]  # by field name, as of the end of the exam

    @property
    def page(self) -> str:
        return _get_page_name(self.id)

    @property
    def is_written(self) -> bool:
        return any(item.tasks for item in self.items)

    def get_text(self, index: int, task_index: int) -> str:
        return self.texts.get(_get_text_name(index, task_index), "").strip()

    def get_late_text(self, index: int, task_index: int) -> str:
        """Return the task's text if it was edited after the exam ended, or else an empty string."""
        latest = "".join(self.draft.get(_get_text_name(index, task_index), [])).strip()
        return "" if latest == self.get_text(index, task_index) else latest

    def _list_ticks(self, index: int) -> list[list[str]]:
        """Return the ticked rubric lines of each attempted task. "0" means marked, with none."""
        tasks = range(len(self.items[index].tasks))
        return [self.draft.get(f"ticks-{index}-{t}", []) for t in tasks if self.get_text(index, t)]

    def compute_item_score(self, index: int) -> int:
        if self.items[index].tasks:
            return sum(tick != "0" for ticks in self._list_ticks(index) for tick in ticks)
        return self.choices.get(index) == self.items[index].correct_index

    @property
    def answered_indices(self) -> list[int]:
        return [n for n in range(len(self.items)) if n in self.choices or self._list_ticks(n)]

    @property
    def correct_indices(self) -> list[int]:
        return [n for n, option in self.choices.items() if option == self.items[n].correct_index]

    @property
    def flagged_indices(self) -> list[int]:
        return [n for n in range(len(self.items)) if self.draft.get(f"flag-{n}")]

    @property
    def unmarked_indices(self) -> list[int]:
        """The indices of the written answers that the candidate has yet to mark."""
        return [n for n in range(len(self.items)) if not all(self._list_ticks(n))]

    @property
    def score(self) -> int:
        return sum(map(self.compute_item_score, range(len(self.items))))

    @property
    def max_score(self) -> int:
        return sum(item.max_score for item in self.items)

    @property
    def score_fraction(self) -> float:
        return self.score / self.max_score

    def validate_items(self) -> None:
        """Raise ValueError or IndexError if the stored items and choices are inconsistent."""
        keys = [(n, item.correct_index) for n, item in enumerate(self.items) if not item.tasks]
        texts = [
            self.items[n].options[option_index].text
            for n, option_index in (*keys, *self.choices.items())
        ]
        if not self.items or not all(texts):
            raise ValueError(f"Exam {self.id} has no items, or an option with no text.")


def _get_page_name(id: int) -> str:
    return f"exam/{id}"


def _get_text_name(index: int, task_index: int) -> str:
    return f"text-{index}-{task_index}"


def start_exam(store: ProgressStore, syllabus: Syllabus, seed: int, items: list[ExamItem]) -> None:
    """Store a new attempt at `items`, unless an exam is already open in another notebook."""
    seconds = 60 * syllabus.minutes_per_mark * sum(item.max_score for item in items)
    row = (
        seed,
        json.dumps([item.to_json() for item in items]),
        time.time(),
        seconds,
        syllabus.name,
    )
    # The id is the start in microseconds, so that exams from two devices can share a store.
    id = "MAX(CAST(?3 * 1e6 AS INTEGER), (SELECT IFNULL(MAX(id), 0) + 1 FROM exams))"
    sql = f"""INSERT INTO exams SELECT {id}, ?1, ?2, ?3, ?3 + ?4, NULL, ?5
        WHERE NOT EXISTS ({_OPEN_EXAMS_SQL})"""
    store.run_statements((sql, row))


def save_choice(store: ProgressStore, attempt: ExamAttempt, index: int, option: int) -> None:
    """Store `option` as the choice for the item at `index`, if the exam is open and in time.

    Earlier choices are retained, since a merge may reveal a submission that precedes this one.
    """
    in_time = f"{_OPEN_EXAMS_SQL} AND id = ?1 AND deadline > ?4"
    sql = f"REPLACE INTO choices SELECT ?1, ?2, ?4, ?3 WHERE EXISTS ({in_time})"
    store.run_statements((sql, (attempt.id, index, option, time.time())))


def submit_exam(store: ProgressStore, attempt: ExamAttempt) -> None:
    """Close `attempt`, and record its answers toward mastery. A blank answer earns no credit."""
    now = min(time.time(), attempt.deadline)
    sql = "UPDATE exams SET handed_in = ? WHERE id = ? AND handed_in IS NULL"
    marked = (n for n in range(len(attempt.items)) if n not in attempt.unmarked_indices)
    answers = (_build_item_insert(attempt, index, now) for index in marked)
    store.run_statements((sql, (now, attempt.id)), *_build_snapshot_statements(attempt), *answers)


def snapshot_texts(store: ProgressStore, attempt: ExamAttempt) -> None:
    """Copy the written answers if the exam has ended. Call this before storing an edit to them."""
    store.run_statements(*_build_snapshot_statements(attempt))


def _build_snapshot_statements(attempt: ExamAttempt) -> list[SqlStatement]:
    """Return SQL that copies each written answer once the exam has ended.

    A copy has the timestamp of its text, so that a merge selects the latest one typed in time.
    """
    sql = """INSERT OR IGNORE INTO drafts
        SELECT ?2, printf('%s@%.3f', ?3, ended), MIN(IFNULL(time, 0), ended), IFNULL(value, '[]')
        FROM (SELECT IFNULL(handed_in, deadline) AS ended FROM exams
            WHERE id = ?1 AND (handed_in NOT NULL OR deadline <= ?4))
        LEFT JOIN drafts ON (page, name) = (?2, ?3)"""
    return [
        (sql, (attempt.id, attempt.page, _get_text_name(index, task_index), time.time()))
        for index, item in enumerate(attempt.items)
        for task_index in range(len(item.tasks))
    ]


def _read_texts(store: ProgressStore, page: str, end_time: float) -> dict[str, str]:
    """Return each task's latest text up to `end_time`, by field name.

    A text that an older release stored later has no snapshot, and is returned as it is.
    """
    sql = """SELECT name, value FROM drafts WHERE page = ? AND name GLOB 'text-*'
        ORDER BY time <= ?, time, name"""
    rows = store.run_query(sql, page, end_time)
    return {name.partition("@")[0]: "".join(json.loads(value)) for name, value in rows}


def submit_overdue_exams(store: ProgressStore) -> list[ExamAttempt]:
    """Submit each exam whose deadline has passed, and return them, newest first."""
    overdue = _read_attempts(store, "handed_in IS NULL AND deadline <= ?", time.time())
    for attempt in overdue:
        submit_exam(store, attempt)
    return overdue


def record_self_scores(store: ProgressStore, attempt: ExamAttempt) -> None:
    """Record the credit of each fully marked written answer, and update it after a change."""
    statements = []
    for index in set(attempt.answered_indices) - set(attempt.choices):
        item = attempt.items[index]
        if index not in attempt.unmarked_indices:
            statements.append(_build_item_insert(attempt, index, attempt.submitted_at))
        credit = attempt.compute_item_score(index) / item.max_score
        statements.append(
            build_answer_update(
                item.exercise, item.givens, WHOLE_QUESTION, credit, attempt.submitted_at
            )
        )
    store.run_statements(*statements)


def _build_item_insert(attempt: ExamAttempt, index: int, timestamp: float | None) -> SqlStatement:
    item, selected = attempt.items[index], attempt.choices.get(index)
    slip = None if selected is None else item.options[selected].slip
    credit = attempt.compute_item_score(index) / item.max_score
    return build_answer_insert(
        item.exercise, item.givens, WHOLE_QUESTION, credit, slip, timestamp=timestamp
    )


def find_open_attempt(store: ProgressStore) -> ExamAttempt | None:
    """Return the unsubmitted attempt, or None. If a merge has left two, return the later."""
    return next(iter(_read_attempts(store, "handed_in IS NULL")), None)


def find_attempt_by_page(store: ProgressStore, page: str) -> ExamAttempt | None:
    return next(iter(_read_attempts(store, "'exam/' || id = ?", page)), None)


def list_exam_attempts(store: ProgressStore) -> list[ExamAttempt]:
    """Return all attempts, newest first."""
    return _read_attempts(store, "1")


def _read_attempts(store: ProgressStore, condition: str, *values: object) -> list[ExamAttempt]:
    rows = store.run_query(
        f"""SELECT id, syllabus, seed, paper, started, deadline, handed_in,
            EXISTS (SELECT 1 FROM exams AS old WHERE old.id < new.id
                AND old.seed = new.seed AND old.syllabus = new.syllabus
                AND json_array_length(old.paper) = json_array_length(new.paper)),
            (SELECT json_group_array(json_array(time, number, option)) FROM choices
                WHERE exam = new.id AND time <= IFNULL(handed_in, deadline))
        FROM exams AS new WHERE {condition} ORDER BY id DESC""",
        *values,
    )
    return [
        ExamAttempt(
            id,
            syllabus,
            seed,
            list(map(ExamItem.from_json, json.loads(paper))),
            started_at,
            deadline,
            submitted_at,
            bool(repeat),
            {index: option for _, index, option in sorted(json.loads(choices))},
            store.read_draft(_get_page_name(id)),
            _read_texts(store, _get_page_name(id), submitted_at or deadline),
        )
        for id, syllabus, seed, paper, started_at, deadline, submitted_at, repeat, choices in rows
    ]
