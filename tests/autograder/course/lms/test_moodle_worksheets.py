"""From a worksheet, in any language, layout and time zone, to one student's status and score."""

import csv
import io
import itertools
from datetime import datetime
from typing import NamedTuple

import pytest
from msgspec.structs import asdict

from autograder.course.assignments.settings import Assignment, LatePolicy
from autograder.course.lms.submission_metadata import SubmissionMetadata
from autograder.course.lms.systems.moodle.text import parse_timestamp
from autograder.course.timestamps import read_submission_time
from tests.autograder.course.helpers import build_worksheet, parse_export_text
from tests.autograder.course.lms.helpers import get_store, store_statuses
from tests.autograder.course.scoring.helpers import TEN_PERCENT_PER_DAY, StudentScenario

SUBMITTED = "Submitted for grading"
NEW_YORK_DUE = "2030-03-01 17:00-05:00"


class Language(NamedTuple):
    submitted: str
    draft: str
    late: str  # 2 days 16 hours
    extension: str
    timestamp: str  # in March 2030
    no: str


LANGUAGES = {
    "de": Language(
        "Zur Bewertung abgegeben", "Entwurf (nicht abgegeben)", "2 Tage 16 Stunden später",
        "Erweiterung der Abgabe möglich bis: {}", "Montag, {}. März 2030, {}", "Nein",
    ),
    "fr": Language(
        "Remis pour évaluation", "Brouillon (non remis)", "En retard de 2 jours 16 heures",
        "Prolongation accordée jusqu'au {}", "lundi {} mars 2030, {}", "Non",
    ),
    "es": Language(
        "Enviado para calificar", "Borrador (no enviado)", "2 días 16 horas después",
        "Plazo ampliado hasta: {}", "lunes, {} de marzo de 2030, {}", "No",
    ),
    "eu": Language(
        "Kalifikatzeko bidalia", "Zirriborroa (bidali gabea)", "2 egun 16 ordu berandu",
        "Epearen luzapena eman da {} arte", "astelehena, 2030(e)ko martxoaren {}(e)an, {}(e)an",
        "Ez",
    ),
    "ru": Language(
        "Отправлено для оценивания", "Черновик (не представлен)", "2 дн. 16 час. с опозданием",
        "Срок продлен до: {}", "понедельник, {} марта 2030, {}", "Нет",
    ),
    "ja": Language(
        "評定のために提出済み", "下書き (未提出)", "2 日 16 時間 遅く",
        "次の日時まで延長が許可されました: {}", "2030年 03月 {}日(月曜日) {}", "いいえ",
    ),
}  # fmt: skip


def build_translated_worksheet(language, statuses, *, omitted=(), marker_count=0, separator=""):
    """Moodle's layout, with meaningless headers. The last student's grade is locked."""
    monday, friday = (language.timestamp.format(*t) for t in [(4, "09:30"), (1, "17:00")])
    rows = []
    for index, status in enumerate(statuses):
        row = {
            "identifier": f"Teilnehmer/in{41 + index}",
            "name": f"Given{index} Family{index}",
            "username": f"login{index}",
            "number": f"00{index}",
            "email": f"s{index}@example.edu",
            "department": "Mathematik",
            "status": status + separator,
            "opens": "",
            "due": friday,
            "cutoff": "",
            "group": "Blue" if index < 2 else "Red",
            **{f"marker {n + 1}": "Blue" if n else "Ann Lee" for n in range(marker_count)},
            "grade": "",
            "maximum": "10,00",
            "workflow": "Unbewertet",
            "changeable": language.no if index == len(statuses) - 1 else "Ja",
            "submitted": monday,
            "text": "",
            "graded": "-",
            "comments": "",
        }
        rows.append({key: value for key, value in row.items() if key not in omitted})
    text = io.StringIO()
    headers = [f"Spalte {key[::-1]}" for key in rows[0]]
    csv.writer(text).writerows([headers, *(row.values() for row in rows)])
    return text.getvalue()


def grade_first_student(root, text, due=NEW_YORK_DUE, policy=TEN_PERCENT_PER_DAY):
    """The result for participant 41, whose answers earn 8."""
    due, sheet = datetime.fromisoformat(due), parse_export_text(text)
    student_id = sheet.students[0].id
    directory = get_store(root).get_directory(student_id)
    SubmissionMetadata(account="Moodle 41").write(directory)
    store_statuses(root, sheet, due)
    student = StudentScenario(root, due=due, late=policy)
    time = read_submission_time(student.paths, student_id)
    return student.submit_work(
        submitted_at=time, receipt=asdict(SubmissionMetadata.read(directory))
    ).result


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
@pytest.mark.parametrize("case", ["late", "extended", "draft", "reopened"])
def test_translated_worksheet_gives_the_english_result(tmp_path, language, case):
    late = f"{language.submitted} - {language.late}"
    extension = language.extension.format(language.timestamp.format(8, "17:00"))
    status, expected = {
        "late": (late, ("graded", 5.6, None)),
        "extended": (f"{language.submitted} - {extension}", ("graded", 8, 8)),
        "draft": (f"{language.draft} - {language.late}", ("review", 5.6, None)),
        "reopened": ("Erneut geöffnet", ("review", 8, None)),
    }[case]
    result = grade_first_student(tmp_path, build_translated_worksheet(language, [status, late]))
    assert (result.status, result.score, result.extension and result.extension.day) == expected


UNKNOWN = Language("Wysłane", "Szkic (niewysłane)", "", "", "{} marca 2030, {}", "Nie")
OPTIONAL = [
    ["username"], ["number"], ["email"], ["department"], ["opens", "due", "cutoff"], ["group"],
    ["text"],
]  # fmt: skip


@pytest.mark.parametrize("marker_count", [0, 2])
@pytest.mark.parametrize(
    ("language", "separator"),
    [(LANGUAGES["de"], ""), (UNKNOWN, ""), (UNKNOWN, " -  - ")],
    ids=["known", "unknown", "unknown with separators"],
)
def test_columns_are_located_in_every_layout(language, separator, marker_count):
    statuses = [language.submitted, language.submitted, language.draft]
    for selection in itertools.product([False, True], repeat=len(OPTIONAL)):
        omitted = {*itertools.chain(*itertools.compress(OPTIONAL, selection))}
        omitted |= set() if marker_count else {"workflow"}
        options = {"omitted": omitted, "marker_count": marker_count, "separator": separator}
        sheet = parse_export_text(build_translated_worksheet(language, statuses, **options))
        ids = {"number": "000", "username": "login0", "email": "s0@example.edu", "": "41"}
        first = sheet.students[0]
        assert first.id == next(id_ for key, id_ in ids.items() if key not in omitted), omitted
        assert first.name == "Given0 Family0"
        assert sheet.get_members("Blue") == ([] if "group" in omitted else [1, 2]), omitted
        assert sheet.get_cell(3, sheet.columns.status).startswith(language.draft), omitted
        column = sheet.find_mark_column(Assignment("hw", "Homework"))
        assert (sheet.sheet.columns[column.index], column.maximum) == ("Spalte edarg", 10)


@pytest.mark.parametrize("language", LANGUAGES.values(), ids=LANGUAGES)
def test_locked_grade_is_recognized(language):
    sheet = parse_export_text(build_translated_worksheet(language, [language.submitted] * 2))
    assert [bool(sheet.get_rejection_reason(row, 0)) for row in sheet.rows] == [False, True]


@pytest.mark.parametrize("language", [LANGUAGES["ru"], UNKNOWN], ids=["known", "unknown"])
def test_blind_worksheet_names_nobody(language):
    omitted = {"name", "username", "number", "email", "department"}
    assert (
        parse_export_text(
            build_translated_worksheet(language, [language.submitted] * 3, omitted=omitted)
        ).students
        == []
    )


def test_unknown_language_is_for_review_with_the_remedy(tmp_path):
    result = grade_first_student(
        tmp_path, build_translated_worksheet(UNKNOWN, ["Wysłane", UNKNOWN.draft]), policy=None
    )
    assert result.status == "review"
    assert "'Wysłane'" in str(result.reasons[0])
    assert "switch Moodle to English" in str(result.reasons[0])


@pytest.mark.parametrize(
    ("locale", "text", "expected"),
    [
        ("es", "martes, 5 de marzo de 2030, 12:05 a. m.", "2030-03-05 00:05"),
        ("es", "martes, 5 de marzo de 2030, 5:05 PM", "2030-03-05 17:05"),
        ("de", "Tuesday, 5 March 2030, 17:05", "2030-03-05 17:05"),  # the server lacks the locale
        ("cs", "pátek, 5. července 2030, 17:05", "2030-07-05 17:05"),
        ("vi", "Thứ Năm, 5 tháng 12 2030, 5:05 PM", "2030-12-05 17:05"),
        ("zh", "2030年11月5日 星期二 17:05", "2030-11-05 17:05"),
        ("de", "05.03.2030 17:05", None),
        ("de", "31. Februar 2030, 17:05", None),
    ],
)
def test_parse_timestamp(locale, text, expected):
    assert parse_timestamp(text, locale) == (expected and datetime.fromisoformat(expected))


@pytest.mark.parametrize("has_due_column", [False, True])
@pytest.mark.parametrize(
    ("due", "detail", "time", "expected"),
    [
        (NEW_YORK_DUE, " - 2 hours late", "1 March 2030, 7:00 PM", ("graded", 7.2)),
        ("2030-03-01 22:00Z", " - 2 hours late", "1 March 2030, 7:00 PM", ("review", 8)),
        ("2030-03-01 22:00Z", " - 9 hours late", "2 March 2030, 2:00 AM", ("graded", 7.2)),
        ("2030-03-01 22:00Z", " - 1 day 2 hours late", "2 March 2030, 7:00 PM", ("review", 8)),
        ("2030-03-01 14:00-08:00", " - 23 hours late", "2 March 2030, 4:00 PM", ("graded", 7.2)),
        ("2030-03-01 14:00-08:00", "", "1 March 2030, 4:00 PM", ("graded", 8)),
        (NEW_YORK_DUE, " - 30 secs late", "1 March 2030, 5:00 PM", ("graded", 7.2)),
        ("2030-03-01 17:00:59-05:00", " - 30 secs late", "1 March 2030, 5:00 PM", ("graded", 8)),
        ("2030-03-08 17:00-05:00", " - 2 hours late", "1 March 2030, 7:00 PM", ("graded", 8)),
    ],
)
def test_moodles_lateness_holds_in_any_zone(tmp_path, due, detail, time, expected, has_due_column):
    """Moodle's clock is New York's, and its due date is 1 March at 5 PM."""
    rows = [(SUBMITTED + detail, time), (f"{SUBMITTED} - 1 hour late", "1 March 2030, 6:00 PM")]
    if has_due_column:
        rows = [(*row, "Friday, 1 March 2030, 5:00 PM") for row in rows]
    result = grade_first_student(
        tmp_path, build_worksheet(*rows, extra_columns="Due date," * has_due_column), due
    )
    assert (result.status, result.score, result.extension) == (*expected, None)


@pytest.mark.parametrize(
    ("due", "late", "time", "score"),
    [
        ("2030-03-09 17:00-05:00", "15 hours 30 mins", "10 March 2030, 9:30 AM", 7.2),
        ("2030-03-09 17:00-05:00", "23 hours 30 mins", "10 March 2030, 5:30 PM", 7.2),
        ("2030-03-08 17:00-05:00", "2 days 15 hours", "11 March 2030, 9:30 AM", 5.6),
        ("2030-11-02 17:00-04:00", "17 hours 30 mins", "3 November 2030, 9:30 AM", 7.2),
    ],
)
def test_clock_change_grants_no_extension(tmp_path, due, late, time, score):
    result = grade_first_student(
        tmp_path, build_worksheet((f"{SUBMITTED} - {late} late", time)), due
    )
    assert (result.status, result.score, result.extension) == ("graded", score, None)


def test_later_due_date_in_moodle_counts_unless_the_truncated_count_is_ambiguous(tmp_path):
    text = build_worksheet((f"{SUBMITTED} - 1 day late", "4 March 2030, 9:30 AM"))
    assert grade_first_student(tmp_path, text).score == 6.4
    grace = LatePolicy(10, grace_minutes=15)
    assert grade_first_student(tmp_path, text, policy=grace).status == "review"
    assert grade_first_student(tmp_path, text, policy=None).status == "graded"
