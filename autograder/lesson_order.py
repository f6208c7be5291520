"""The reading order of the lessons. Lesson numbers never change, so `PARTS` defines it."""

from collections.abc import Iterable

from riskclust.errors import UserError

PARTS: dict[str, tuple[int, ...]] = {
    "The basics": (0, 1),
    "K-means": (2, 3, 4, 5, 6, 7, 8),
    "Trees and components": (9, 14, 15),
    "Exam practice": (10, 11),
    "Real portfolios": (12, 13),
}
"""The numbers of each part's lessons, in reading order."""

_READING_ORDER = [number for numbers in PARTS.values() for number in numbers]


def get_lesson_number(lesson: str) -> int:
    """Return the number that starts a lesson's name, such as 2 for `02_kmeans_by_hand`."""
    return int(lesson.partition("_")[0])


def get_lesson_index(lesson: str) -> int:
    """Return the index of `lesson` in the reading order."""
    if (number := get_lesson_number(lesson)) not in _READING_ORDER:
        raise UserError(
            f"{lesson} is in no part. Add {number} to PARTS in autograder/lesson_order.py."
        )
    return _READING_ORDER.index(number)


def sort_lessons(lessons: Iterable[str]) -> list[str]:
    return sorted(lessons, key=get_lesson_index)


def get_part_title(lesson: str) -> str:
    return next(title for title, numbers in PARTS.items() if get_lesson_number(lesson) in numbers)
