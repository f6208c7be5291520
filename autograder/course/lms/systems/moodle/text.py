"""Parsing the statuses and timestamps of a Moodle worksheet, which are in the user's language."""

import re
from datetime import datetime
from functools import cache, lru_cache
from itertools import pairwise

from dateutil import parser

from autograder.course.lms.submission_metadata import Interval
from autograder.course.roster import normalize_name

# The string submissionstatus_submitted of Moodle's language packs, by locale. Nothing in a
# worksheet's structure distinguishes submitted work from a reopened attempt.
_SUBMITTED = {
    "en": ["Submitted for grading", "Submitted"],
    "ca": ["S'ha tramès per qualificar", "S'ha tramès per a qualificar"],
    "cs": ["Odesláno k hodnocení"],
    "de": ["Zur Bewertung abgegeben"],
    "es": ["Enviado para calificar"],
    "eu": ["Kalifikatzeko bidalia"],
    "fr": ["Remis pour évaluation"],
    "gl": ["Entregado para cualificacións"],
    "id": ["Terkirim dan siap dinilai"],
    "it": ["Consegnato per la valutazione"],
    "ja": ["評定のために提出済み", "評定のため送信済み", "評定のため提出"],
    "nl": ["Opdracht ingestuurd om te beoordelen"],
    "pt": ["Submetido para avaliação", "Enviado para avaliação"],
    "ru": ["Отправлено для оценивания", "Ответы для оценки"],
    "sv": ["Inlämnad för betygssättning", "Inlämnad för betygsättning"],
    "tr": ["Not verilmesi için gönderildi"],
    "vi": ["Đã nộp để chấm điểm"],
    "zh": ["已提交请评分", "已经提交等待评分", "已繳交，等待評分中", "已經繳交等待評分"],
}
_LOCALES = {normalize_name(text): locale for locale, texts in _SUBMITTED.items() for text in texts}
_NO = {"no", "ne", "nein", "ez", "non", "tidak", "いいえ", "nee", "não", "нет", "nej", "hayır"}
_NO |= {"không", "否"}

_UNIT_SECONDS = {"year": 365 * 86_400, "day": 86_400, "hour": 3600, "min": 60, "sec": 1}
_TIME_OF_DAY = re.compile(r"(\d\d?):(\d\d)(?:\s*([ap])\.?\s?m\b)?", re.IGNORECASE)
_YEAR = re.compile(r"(?<!\d)\d{4}(?!\d)")


def split_status(status: str) -> list[str]:
    """Return the submission's state, then any details such as lateness, which - separates."""
    return [part.strip() for part in re.split(r"\s[-–—](?=\s|$)", status)]


def get_submitted_locale(status: str) -> str | None:
    """Return the locale in which `status` means "submitted", or None."""
    return _LOCALES.get(normalize_name(split_status(status)[0]))


def is_draft(status: str) -> bool:
    """Return whether `status` is a draft's. Only that has parentheses: "Entwurf (nicht ...)"."""
    return bool(re.search(r"^Draft|[(（]", split_status(status)[0]))


def is_no(cell: str) -> bool:
    return normalize_name(cell) in _NO


def has_time_of_day(text: str) -> bool:
    return bool(_TIME_OF_DAY.search(text))


def parse_duration(text: str) -> tuple[Interval, ...]:
    """Return every interval that a duration such as "2 days 16 hours" can mean.

    Moodle writes the largest unit and, unless it is zero, the next one, and truncates the rest.
    Where the units are not English, each that fits the numbers gives one interval.
    """
    counts = [int(count) for count in re.findall(r"\d{1,4}", text)]
    english = re.search(rf"\d ({'|'.join(_UNIT_SECONDS)})s?\b.*\blate$", text)
    if len(counts) not in (1, 2):
        return ()
    major_count, minor_count = [*counts, 0][:2]
    intervals = []
    for major, minor in pairwise([*_UNIT_SECONDS.values(), 1]):
        is_possible = major == _UNIT_SECONDS[english[1]] if english else minor_count * minor < major
        if is_possible:
            seconds = major_count * major + minor_count * minor
            intervals.append((seconds, seconds + minor - 1))
    return tuple(intervals)


@lru_cache(maxsize=64)  # most of a class shares one due date
def parse_timestamp(text: str, locale: str = "en") -> datetime | None:
    """Parse `text`, or return None if the month is ambiguous, as in 01/02/2027."""
    try:
        if locale != "en" and (timestamp := _parse_localized(text, locale)):
            return timestamp
        if re.search(r"([A-Za-z]{3}.*\d{4}|\d{4}-\d\d-\d\d).*\d:\d\d", text):
            return parser.parse(text)
    except ValueError, OverflowError:
        pass
    return None


def _parse_localized(text: str, locale: str) -> datetime | None:
    """Remove the time of day, the year and the month's name; the one number left is the day."""
    if not (clock := _TIME_OF_DAY.search(text)):
        return None
    date = text.replace(clock[0], " ")
    if not (year := _YEAR.search(date)):
        return None
    hour = int(clock[1]) % 12 + 12 * (clock[3].lower() == "p") if clock[3] else int(clock[1])
    for pattern, month in _get_month_patterns(locale):
        remainder, match_count = pattern.subn(" ", date.replace(year[0], " "), count=1)
        if match_count and len(days := re.findall(r"\d+", remainder)) == 1:
            return datetime(int(year[0]), month, int(days[0]), hour, int(clock[2]))
    return None


@cache
def _get_month_patterns(locale: str) -> list[tuple[re.Pattern[str], int]]:
    """Return (pattern, month) pairs, longest first, as one name can be a prefix of another.

    A pattern also matches a name with a suffix.
    """
    from babel.dates import get_month_names

    months = {
        name: month
        for context in ("format", "stand-alone")
        for width in ("wide", "abbreviated")
        for month, name in get_month_names(width, context, locale).items()
        if width == "wide" or name[0].isdigit()  # as in 3月
    }
    return [
        (re.compile(rf"(?<!\d)0?{re.escape(name)}", re.IGNORECASE), months[name])
        for name in sorted(months, key=len, reverse=True)
    ]
