"""The class roster. The gradebook stores the students.

roster.json adds their aliases, and transfers the roster to other clones of the course.
"""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from msgspec import Struct, field

from autograder.course.storage import JsonFormat
from autograder.in_notebook.ids import normalize_id
from riskclust.errors import UserError
lazy from autograder.course.gradebook import ROSTER_TABLE, Gradebook

ROSTER_FILE = "roster.json"
_COLUMNS = ("first_name", "last_name", "email", "lms_user_id")

type _Entry = tuple[str, str, str, str]  # the values of `_COLUMNS`


class _RosterFile(Struct):
    aliases: dict[str, tuple[str, ...]] = field(default_factory=dict, name="aliases")
    entries: dict[str, _Entry] = field(default_factory=dict, name="students")


_FORMAT = JsonFormat(_RosterFile)


def is_placeholder_id(id_: str) -> bool:
    """Return whether `id_` was generated for anonymous or unmatched work. It is never enrolled."""
    return bool(re.fullmatch(r"(participant|canvas)-\d+|anon-\w+", id_))


def normalize_name(text: str) -> str:
    """Return only the letters and digits of `text`, case-folded, as in Canvas's file names."""
    return re.sub(r"[\W_]", "", normalize_id(text))


def split_name(name: str) -> tuple[str, str]:
    """Return the first and last name. A name with a comma is ambiguous, and is not split."""
    *first, last = [name] if "," in name else name.split() or [""]
    return " ".join(first), last


@dataclass(frozen=True)
class Student:
    """One student, with all their ids."""

    id: str
    first_name: str = ""
    last_name: str = ""
    email: str = ""
    lms_id: str = ""  # the Canvas user id
    aliases: tuple[str, ...] = ()  # such as a login or a registrar's number
    listed: bool = True  # False if the student is known only from a submission

    @property
    def name(self) -> str:
        return f"{self.first_name} {self.last_name}".strip()

    @property
    def other_ids(self) -> tuple[str, ...]:
        return tuple(filter(None, (*self.aliases, self.email)))

    def list_spellings(self) -> set[str]:
        """Return the normalized name in each rotation of its words, so that order is ignored."""
        words = [normalize_name(word) for word in re.split(r"[\s,]+", self.name)]
        return {"".join(words[i:] + words[:i]) for i in range(len(words))} - {""}


class Roster:
    """Students, indexed by each id and name that identifies exactly one of them."""

    def __init__(self, students: Iterable[Student] = ()) -> None:
        self._students = {student.id: student for student in students}
        by_id = self._build_index(lambda student: [normalize_id(student.id)])
        by_alias = self._build_index(lambda student: map(normalize_id, student.other_ids))
        self.logins = by_alias | by_id
        self._by_lms_id = self._build_index(lambda student: filter(None, [student.lms_id]))
        self._by_name = self._build_index(Student.list_spellings)
        self.has_list = any(student.listed for student in self)

    def __iter__(self) -> Iterator[Student]:
        return iter(self._students.values())

    def __len__(self) -> int:
        return len(self._students)

    def find_student(self, text: str) -> Student | None:
        """Return the student with the id, login or email address `text`, or None."""
        return self._students.get(text) or self.logins.get(normalize_id(text))

    def get_name(self, id_: str) -> str:
        return self._students[id_].name if id_ in self._students else ""

    def find_by_name(self, name: str) -> Student | None:
        return self._by_name.get(normalize_name(name))

    def find_by_lms_id(self, lms_id: str) -> Student | None:
        return self._by_lms_id.get(lms_id)

    def find_by_shared_id(self, other: Student) -> Student | None:
        """Return the student who shares an id with `other`, an entry of another list, or None."""
        if known := self.find_by_lms_id(other.lms_id):
            return known
        # A Canvas user id can equal someone else's number at the registrar, so it comes last.
        ids = (*other.other_ids, other.id) if other.lms_id else (other.id, other.email)
        for known in filter(None, map(self.find_student, ids)):
            if not (known.lms_id and other.lms_id):
                return known
        return None

    def _build_index(self, keys: Callable[[Student], Iterable[str]]) -> dict[str, Student]:
        """Map each key to its student, omitting the keys that several students share."""
        students_by_key = defaultdict(set)
        for student in self:
            for key in keys(student):
                students_by_key[key].add(student)
        return {
            key: students.pop() for key, students in students_by_key.items() if len(students) == 1
        }


@dataclass(frozen=True)
class Enrollment:
    """The ids that a class list added, updated and omitted."""

    added: list[str]
    updated: list[str]
    absent: list[str]


def read_roster(gradebook: Gradebook | None, root: Path) -> Roster:
    """Return the gradebook's students, with the entries that are new in roster.json."""
    file = _FORMAT.read(root / ROSTER_FILE) or _RosterFile()
    rows = gradebook.select_rows("student") if gradebook else []
    entries = {row.id: tuple(getattr(row, column) or "" for column in _COLUMNS) for row in rows}
    entries |= _find_new_entries(gradebook, file) if gradebook else file.entries
    students = (
        Student(
            id_,
            first_name,
            last_name,
            email,
            lms_id,
            file.aliases.get(id_, ()),
            listed=id_ in file.aliases or any((first_name, last_name, email)),
        )
        for id_, (first_name, last_name, email, lms_id) in sorted(entries.items())
    )
    return Roster(s for s in students if s.listed or not is_placeholder_id(s.id))


def sync_roster(gradebook: Gradebook, root: Path) -> None:
    """Write the entries that are new in roster.json to the gradebook."""
    _write_entries(gradebook, _find_new_entries(gradebook, _FORMAT.read(root / ROSTER_FILE)))


def _find_new_entries(gradebook: Gradebook, file: _RosterFile | None) -> dict[str, _Entry]:
    """Return the entries changed since the last sync. A student deleted in nbgrader stays so."""
    synced = {row.id: row.entry for row in gradebook.select_rows(ROSTER_TABLE)}
    entries = file.entries.items() if file else ()
    return {id_: entry for id_, entry in entries if synced.get(id_) != json.dumps(entry)}


def _write_entries(gradebook: Gradebook, entries: dict[str, _Entry]) -> None:
    if not entries:
        return
    students = {row.id: row for row in gradebook.select_rows("student")}
    synced = {row.id: row for row in gradebook.select_rows(ROSTER_TABLE)}
    for id_, entry in entries.items():
        synced_row = synced.get(id_) or gradebook.add_row(ROSTER_TABLE, id=id_)
        synced_row.entry = json.dumps(entry)
        row = students.get(id_) or gradebook.add_row("student", id=id_)
        for column, value in zip(_COLUMNS, entry, strict=True):
            setattr(row, column, value or None)
    gradebook.commit()


def _get_entry(student: Student) -> _Entry:
    return student.first_name, student.last_name, student.email, student.lms_id


def enroll_students(gradebook: Gradebook, root: Path, students: list[Student]) -> Enrollment:
    """Add and update `students`. No student is removed, and no id changes: marks refer to it."""
    roster = read_roster(gradebook, root)
    students_by_id = {student.id: student for student in roster}
    present = set()
    added: list[str] = []
    updated: list[str] = []
    for student, known in zip(students, _match_students(students, roster), strict=True):
        if known is None and student.id in students_by_id:
            raise UserError(
                f"The id {student.id} stands for two people: {student.name or 'one'} in this list "
                f"and {students_by_id[student.id].name or 'another'} on the roster. "
                "Nothing was changed."
            )
        entry = _merge_students(known, student) if known else student
        present.add(entry.id)
        if entry != known:
            (updated if known else added).append(entry.id)
            students_by_id[entry.id] = entry

    if students or roster.has_list:
        # Sorted and indented, so that git can merge two markers' changes.
        listed = [student for _, student in sorted(students_by_id.items()) if student.listed]
        file = _RosterFile({s.id: s.aliases for s in listed}, {s.id: _get_entry(s) for s in listed})
        _FORMAT.write(root / ROSTER_FILE, file, indent=1)
        changed = {id_: _get_entry(students_by_id[id_]) for id_ in added + updated}
        _write_entries(gradebook, _find_new_entries(gradebook, file) | changed)
    return Enrollment(added, updated, sorted(students_by_id.keys() - present))


def _match_students(students: list[Student], roster: Roster) -> list[Student | None]:
    """Return each student's entry in `roster`, or None. No entry is matched twice."""
    matches = [roster.find_by_shared_id(student) for student in students]
    owners: dict[Student, Student] = {}
    for student, known in zip(students, matches, strict=True):
        if known and (known not in owners or normalize_id(student.id) == normalize_id(known.id)):
            owners[known] = student
    new_roster = Roster(students)
    for student, known in zip(students, matches, strict=True):
        namesake = None if known else roster.find_by_name(student.name)
        if (
            namesake
            and new_roster.find_by_name(student.name)
            and _can_match_by_name(student, namesake)
        ):
            owners.setdefault(namesake, student)
    entries = {student: known for known, student in owners.items()}
    return [entries.get(student) for student in students]


def _can_match_by_name(student: Student, namesake: Student) -> bool:
    """Return whether a name may link an LMS's entry to the instructor's: they share no id type."""
    if student.email and namesake.email:
        return False
    return bool(student.lms_id) != bool(namesake.lms_id) or student.id == student.email


def _merge_students(known: Student, new: Student) -> Student:
    """Return `known` updated from `new`, with the same id and the aliases of both."""
    ids = [*known.aliases, *new.aliases]
    if new.id not in (new.lms_id, new.email):
        ids.append(new.id)
    if known.email and normalize_id(new.email) not in ("", normalize_id(known.email)):
        ids.append(known.email)  # it may already have opened a paper
    aliases = dict.fromkeys(id_ for id_ in ids if normalize_id(id_) != normalize_id(known.id))
    name_source = known if not new.name or new.list_spellings() & known.list_spellings() else new
    return replace(
        name_source,
        id=known.id,
        email=new.email or known.email,
        lms_id=new.lms_id or known.lms_id,
        aliases=tuple(aliases),
        listed=True,
    )
