"""Anonymous marking: replacing students' names and ids with codes."""

import hashlib
import itertools
import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable
from functools import cache, cached_property

from msgspec.structs import replace

from autograder.course.commands.decisions import DecisionService
from autograder.course.grading.record import WorkCell
from autograder.course.reports.output_files import FEEDBACK_ZIP_SUFFIX
from autograder.course.review_reasons.codes import OWNER_CODES, ReasonCode
from autograder.course.review_reasons.reason import ReviewReason
from autograder.course.scoring.marking_sheet import Comment
from riskclust.errors import UserError, find_nearest_name

_CODE_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # consonants, so no code resembles a word or an id
_WORD = re.compile(r"[^\W_]+")
_FILE_NAME = re.compile(  # a name in quotation marks may have spaces
    r"((?<=(?<!\w)['“`])[^'”`]+|[^\s'\"“`(]+)\.(ipynb|zip|pdf|html?|docx?|py)\b", re.IGNORECASE
)
_QUOTED = re.compile(r"`[^`]*`|“[^”]*”|(?<!\w)'[^']*'")
_STUDENT_CODE = re.compile(rf"\bStudent [{_CODE_LETTERS}]{{3,}}\b")
# Text that identifies its author by its position, whatever the roster says: group 1 is masked.
_PROPER_NAME = r"((?!Student\b)[A-ZÀ-Þ][^\W\d_]+(?:[ -][A-ZÀ-Þ][^\W\d_]*\.?){0,2})"
_CLOSING = r"thanks|thank you|cheers|regards|sincerely|best wishes|best(?=,)|signed"
_SELF_IDENTIFICATIONS = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        rf"\b(?i:{_CLOSING})[,.!:]?\s+[-–—]*\s*{_PROPER_NAME}[.!]?[ \t]*$",
        rf"(?:^[ \t]*(?:--|[–—~]|-(?! ))|[.!?] +[-–—~]+) *{_PROPER_NAME}\s*\Z",
        rf"(?i:^\W*(?:name|author|by):|\bmy name is|\bcall me)[ *]+{_PROPER_NAME}",
        r"(?i:\b(?:student (?:id|number|no\.?)[ :#]+|id ?[:#] ?))(\w*\d\w*)",
        r"(?:/Users/|/home/|\\Users\\+)(?!Student )([^\s/\\'\"]+(?: [^\s/\\'\"]+(?=[/\\]))?)",
        r"(?<![\w.+-])([\w.+-]+@[\w-]+(?:\.[\w-]+)*\.(?:com|edu|org|net|gov|[a-z]{2}))\b(?!\()",
    )
]
_NICKNAME_ENDING = re.compile(r"(?:(.)\1|(.))(?:y|ie)$")  # Danny, Annie and Katie
_SHORT_NUMBER = re.compile(r"(?:(?<=[:,] )|(?<=[/\\]))\d\d?\b(?!\.\d)")  # in a list or a path
_MAX_NAME_WORDS = 6
_COMMON_WORD_THRESHOLD = 3  # a word that this many others write, like "will", is not masked
_MAX_SAMPLED_STUDENTS = 200  # whose words are counted

Words = tuple[str, ...]


@cache
def make_token(*parts: str) -> str:
    """Return a stable, opaque identifier for `parts`, whose sort order is pseudorandom."""
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:12]


class NameMasker:
    """Replaces each student's name with a code that differs between assignments."""

    def __init__(self, service: DecisionService, is_enabled: bool) -> None:
        self.is_enabled, self._submissions, self._roster = (
            is_enabled,
            service.sheet.submissions,
            service.roster,
        )
        self._service = service
        self._instructor_files = {
            f"{original.name}.ipynb" for original in service.sheet.calculator.originals
        }
        self._instructor_files |= {
            f"grades/{service.name}{end}" for end in (FEEDBACK_ZIP_SUFFIX, "-report.html")
        }
        self._codes = _assign_codes(service.name, self._submissions)
        spellings = [(login, student.id) for login, student in service.roster.logins.items()]
        spellings += [(id_, id_) for id_ in self._submissions]
        self._student_by_spelling: dict[Words, str] = {
            _split_words(text): id_ for text, id_ in spellings
        }
        for id_, submission in self._submissions.items():
            name = _split_words(submission.name)
            self._student_by_spelling |= {
                name[rotation:] + name[:rotation]: id_ for rotation in range(len(name))
            }

    def __call__(self, student: str) -> str:
        """Return the label of `student`: their code, or their name and id if masking is off."""
        if self.is_enabled:
            return f"Student {self._codes.get(student, '?')}"
        name = student in self._submissions and self._submissions[student].name
        return f"{name} ({student})" if name else student

    def get_sort_key(self, student: str) -> str:
        return self._codes[student]

    def find_student(self, query: str) -> str:
        """Return the id for a code, name, id or login. With names hidden, errors have codes."""
        code = query.upper().removeprefix("STUDENT").strip()
        by_code = [student for student, student_code in self._codes.items() if student_code == code]
        if by_code and (self.is_enabled or query not in self._submissions):
            return by_code[0]
        student = self._roster.find_student(query) or self._roster.find_by_name(query)
        if student and query not in self._submissions:
            return student.id
        if query in self._submissions or not self.is_enabled:
            return self._service.resolve_student(query)
        nearest = find_nearest_name(code, self._codes.values())
        suggestion = f" Did you mean Student {nearest}?" if nearest else ""
        raise UserError(f"No student has that code, id or full name.{suggestion}")

    def mask_text(self, text: str, author: str = "", student_ids: Iterable[str] = ()) -> str:
        """Mask full names and ids in `text`, and anything else that could identify its `author`.

        An id that could be an ordinary word or a number is masked only if it is in `student_ids`.
        """
        if not self.is_enabled:
            return text
        identifying_words = self._get_identifying_words(author)

        def mask_word(word: str) -> str:
            normalized = _normalize_word(word)
            is_authors = normalized in identifying_words or any(
                len(s) > 5 and s in normalized for s in full_names
            )
            if is_authors and self._writer_counts[word] < _COMMON_WORD_THRESHOLD:
                return self(author)
            return self._mask_proper_name(word, author)

        student = self._roster.find_student(author)
        full_names = student.list_spellings() if student and " " in student.name else set()
        text = self._replace_words(text, set(student_ids), mask_word if author else str)
        for pattern in _SELF_IDENTIFICATIONS if author else ():
            text = pattern.sub(lambda match: match[0].replace(match[1], "[name]"), text)
        return text

    def mask_names(self, text: str, student: str) -> str:
        """Mask full names, ids and the capitalized names of `student` in a marker's `text`."""
        if not self.is_enabled:
            return text
        identifying_words = self._get_identifying_words(student)

        def mask_word(word: str) -> str:
            is_nickname = _is_nickname(word, self._first_names.get(student, ()))
            is_name = _normalize_word(word) in identifying_words or (
                is_nickname and not self._is_ordinary(word)
            )
            return self(student) if word.istitle() and is_name else word

        return self._replace_words(text, set(), mask_word)

    def mask_comment(self, comment: Comment) -> str:
        """Mask `comment`. One that several students have is assumed to address none of them."""
        recipient = next(iter(comment.students)) if len(comment.students) == 1 else ""
        return self.mask_names(comment.text, recipient)

    def mask_message(self, text: str) -> str:
        """Mask an error or a notice from the grader, which may contain any student's id."""
        if not self.is_enabled:
            return text
        text = _SHORT_NUMBER.sub(lambda m: self(m[0]) if m[0] in self._submissions else m[0], text)
        return self.mask_grader_text(
            text, student_ids=(s for s in self._submissions if len(s) > 2 or not s.isdigit())
        )

    def mask_review(self, reason: ReviewReason, student: str, summary: str = "") -> str:
        """Format and mask one of the student's reasons, or its `summary` if that is given."""
        if self.is_enabled and reason.code in OWNER_CODES:
            return "It is uncertain whose work this is. Show names to read why."
        if self.is_enabled and reason.code is ReasonCode.UNCONVERTED:  # it can name anyone too
            return "Show names to read the reason."
        return self.mask_grader_text(summary or str(reason), student, reason.students)

    def _replace_words(
        self, text: str, student_ids: set[str], mask_word: Callable[[str], str]
    ) -> str:
        """Replace each full name and id by its code, and each other word by `mask_word(word)`."""
        matches, words = list(_WORD.finditer(text)), _split_words(text)
        code_spans = dict(code.span() for code in _STUDENT_CODE.finditer(text))
        pieces, end = [], 0
        for start, first in enumerate(matches):
            if first.start() < end:
                continue
            pieces.append(text[end : first.start()])
            if first.start() in code_spans:  # masked already
                end = code_spans[first.start()]
                pieces.append(text[first.start() : end])
                continue
            for stop in range(min(start + _MAX_NAME_WORDS, len(words)), start, -1):
                student = self._student_by_spelling.get(words[start:stop])
                if student and (student in student_ids or _is_unmistakable(words[start:stop])):
                    pieces.append(self(student))
                    end = matches[stop - 1].end()
                    break
            else:
                pieces.append(mask_word(first[0]))
                end = first.end()
        return "".join([*pieces, text[end:]])

    def _mask_proper_name(self, word: str, author: str) -> str:
        """Mask a capitalized word that is the author's nickname, or a classmate's first name."""
        if not word.istitle():
            return word
        is_nickname = _is_nickname(word, self._first_names.get(author, ()))
        if not (is_nickname or _normalize_word(word) in self._all_first_names) or self._is_ordinary(
            word
        ):
            return word
        return self(author) if is_nickname else "[name]"

    def _is_ordinary(self, word: str) -> bool:
        """Return whether the class or the assignment uses `word` as a word, not as a name."""
        is_common = (
            self._writer_counts[word] >= _COMMON_WORD_THRESHOLD
            or self._writer_counts[word.lower()] > 0
        )
        return is_common or _normalize_word(word) in self._assignment_words

    @cached_property
    def _first_names(self) -> dict[str, Words]:
        return {student.id: _split_words(student.first_name) for student in self._roster}

    @cached_property
    def _all_first_names(self) -> set[str]:
        return {name for names in self._first_names.values() for name in names if len(name) > 2}

    @cached_property
    def _assignment_words(self) -> set[str]:
        """The words of the instructor's prose, so that Lloyd and Ward are not masked."""
        cells = (c for original in self._service.sheet.calculator.originals for c in original.cells)
        return {
            word for cell in cells if cell.kind == "markdown" for word in _split_words(cell.source)
        }

    def mask_grader_text(self, text: str, author: str = "", student_ids: Iterable[str] = ()) -> str:
        """Mask the grader's `text`, in which only file names and quotations come from `author`."""
        if self.is_enabled:
            text = _FILE_NAME.sub(
                lambda file: file[0] if file[0] in self._instructor_files else "[file]", text
            )
            text = _QUOTED.sub(lambda quoted: self.mask_text(quoted[0], author), text)
        return self.mask_text(text, student_ids=student_ids)

    def mask_work(self, work: WorkCell, author: str) -> WorkCell:
        source, printed = (self.mask_text(text, author) for text in (work.source, work.printed))
        return replace(work, source=source, printed=printed)

    def _get_identifying_words(self, author: str) -> set[str]:
        """Return the single words that could identify `author`, as in "Ann" or /Users/annlee/."""
        if not (student := self._roster.find_student(author)):
            return set()
        logins = (login.partition("@")[0] for login in (student.id, *student.other_ids))
        words = _split_words(" ".join([student.name, *student.list_spellings(), *logins]))
        # A single Latin letter is an initial, and more often a symbol.
        return {w for w in words if not w.isdigit() and (len(w) > 1 or not w.isascii())}

    @cached_property
    def _writer_counts(self) -> Counter[str]:
        """The number of students who wrote each word (case-sensitive), unless it is their name."""
        counts: Counter[str] = Counter()
        for student, submission in itertools.islice(
            self._submissions.items(), _MAX_SAMPLED_STUDENTS
        ):
            cells = (
                work.source for question in submission.record.questions for work in question.work
            )
            identifying_words = self._get_identifying_words(student)
            counts.update(
                w
                for w in set(_WORD.findall(" ".join(cells)))
                if _normalize_word(w) not in identifying_words
            )
        return counts


def _assign_codes(assignment: str, students: Iterable[str]) -> dict[str, str]:
    """Return a unique code of at least three letters for each of `students`."""
    student_by_code: dict[str, str] = {}
    for student in students:
        number = int(make_token(assignment, student), 16)
        letters = "".join(_CODE_LETTERS[number // 20**position % 20] for position in range(11))
        student_by_code[
            next(letters[:n] for n in itertools.count(3) if letters[:n] not in student_by_code)
        ] = student
    return {student: code for code, student in student_by_code.items()}


def _normalize_word(word: str) -> str:
    """Return `word` without case or accents."""
    letters = unicodedata.normalize("NFKD", word.casefold())
    return word.lower() if word.isascii() else "".join(filter(str.isalnum, letters))


def _split_words(text: str) -> Words:
    return tuple(map(_normalize_word, _WORD.findall(text)))


def _is_nickname(word: str, names: Iterable[str]) -> bool:
    """Return whether `word` is a prefix of one of `names`, alone or with -y or -ie: Alex, Danny."""
    stems = {
        _normalize_word(word),
        _NICKNAME_ENDING.sub(r"\1\2", _normalize_word(word)),
        re.sub("(y|ie)$", "", _normalize_word(word)),
    }
    return any(len(stem) > 2 and name.startswith(stem) for stem in stems for name in names)


def _is_unmistakable(words: Words) -> bool:
    """Return whether `words` are too distinctive to be an ordinary word or number."""
    joined = "".join(words)
    if joined.isdigit():
        return len(words) == 1 and len(joined) > 5
    return len(joined) > 3 and (len(words) > 1 or not joined.isalpha())
