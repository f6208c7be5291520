"""`ReviewReason`, a review reason as structured data."""

from collections.abc import Iterable, Mapping, Sequence
from string import Formatter

from msgspec import Struct, field

from autograder.course.review_reasons.codes import ReasonCode

_PLACEHOLDER = "…"


class ReviewReason(Struct, frozen=True, omit_defaults=True):
    """One reason for review. `str()` gives its message.

    `subjects` are the other values that identify it, such as a file or a step. `details` are only
    displayed. The detail `text` replaces the message, and `has_earlier_result` extends it.
    """

    code: ReasonCode = field(name="code")
    subjects: tuple[str, ...] = field(default=(), name="subjects")
    questions: tuple[str, ...] = field(default=(), name="questions")  # columns or cell names
    students: tuple[str, ...] = field(default=(), name="students")  # classmates' ids
    details: dict[str, str] = field(default_factory=dict, name="details")
    has_earlier_result: bool = field(default=False, name="earlier_result")

    def __str__(self) -> str:
        message = self.details.get("text") or self._fill_template(self.code.template)
        return f"{message} The earlier result stands." if self.has_earlier_result else message

    @property
    def key(self) -> tuple[object, ...]:
        """The identity by which a settlement is matched to this reason."""
        return self.code, self.subjects, self.questions, self.students

    @property
    def summary(self) -> str:
        """The first sentence of the code's message, with an ellipsis for each absent value."""
        return self._fill_template(self.code.template.partition(". ")[0].removesuffix(".") + ".")

    def remove_details(self) -> ReviewReason:
        """Return a copy that quotes nothing of the student's work."""
        return ReviewReason(self.code, self.subjects, self.questions, self.students)

    def _fill_template(self, template: str) -> str:
        lists = {"questions": self.questions, "students": self.students}
        values = self.details | {name: ", ".join(items) for name, items in lists.items() if items}
        return _PlaceholderFormatter().vformat(template, self.subjects, values).rstrip()


class _PlaceholderFormatter(Formatter):
    def get_value(self, key: int | str, args: Sequence[str], kwargs: Mapping[str, str]) -> str:
        if isinstance(key, int):
            return args[key] if key < len(args) else _PLACEHOLDER
        return kwargs.get(key, _PLACEHOLDER)


def make_reason(
    code: ReasonCode,
    *subjects: str,
    questions: Iterable[str] = (),
    students: Iterable[str] = (),
    **details: object,
) -> ReviewReason:
    """Build a reason. A lone surrogate, which UTF-8 cannot store, becomes a question mark."""

    def to_text(value: object) -> str:
        return str(value).encode(errors="replace").decode()

    texts = {name: to_text(value) for name, value in details.items()}
    return ReviewReason(code, (*map(to_text, subjects),), (*questions,), (*students,), texts)
