"""The base class of the marking screen's sections, each of which displays one item at a time."""

import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC
from functools import cached_property
from html import escape
from typing import Any, ClassVar, NamedTuple

from markupsafe import Markup

from autograder.course.commands.decisions import DecisionService, validate_points
from autograder.course.grading.record import WorkCell
from autograder.course.grading.student_markdown import render_student_markdown
from autograder.course.scoring.decisions import Decision
from autograder.markup import to_html
from autograder.review.names import NameMasker
from autograder.review.names import make_token as make_token
from autograder.study.screen import load_macros
from riskclust.errors import UserError

InputValues = dict[str, str]  # the text of each input, by name

_ROWS_PER_PAGE = 40


class InputError(UserError):
    """Invalid text in the input `input_name`, which gets the focus. It names no student."""

    def __init__(self, message: str, input_name: str) -> None:
        super().__init__(message)
        self.input_name = input_name


@contextmanager
def attach_errors_to_input(input_name: str, prefix: str = "") -> Iterator[None]:
    """Convert a UserError to an InputError for `input_name`, with `prefix` before its message."""
    try:
        yield
    except UserError as error:
        raise InputError(f"{prefix}{error}", input_name) from error


class ItemRef(NamedTuple):
    """A section's name and an item's token. An empty token means the first pending item."""

    section: str
    item: str = ""

    def __str__(self) -> str:
        return f"{self.section}/{self.item}"

    @classmethod
    def from_text(cls, text: str) -> ItemRef:
        return cls(*text.split("/", 1))


@dataclass(frozen=True)
class ListRow:
    """An item in its section's list, in plain text."""

    text: str
    note: str = ""
    badge: str = ""
    is_done: bool = False
    heading: str = ""  # displayed above the first of the rows that share it


class ScreenSection[Item]:
    """A list of items. Action `x` calls `on_x(item, value, inputs)`, which may return a target."""

    name: ClassVar[str]  # also the name of its template
    title: ClassVar[str]
    actions_without_save: ClassVar[tuple[str, ...]] = ()  # their handlers read the inputs

    def __init__(self, service: DecisionService, masker: NameMasker) -> None:
        self.service, self.sheet, self.masker = service, service.sheet, masker

    def load_items(self) -> dict[str, Item]:
        """Return the items in order, by token. A token changes when its item needs a new review."""
        raise NotImplementedError

    def build_row(self, item: Item) -> ListRow:
        raise NotImplementedError

    def build_context(self, item: Item) -> dict[str, Any]:
        """Return the keyword arguments of the template's `render_item` macro."""
        raise NotImplementedError

    def get_state(self, item: Item) -> object:
        """Return the item's decided values, which must be unchanged for an action to apply."""
        raise NotImplementedError

    def get_version(self, token: str) -> str:
        return token and make_token(repr(self.get_state(self.items[token])))

    def get_initial_inputs(self, item: Item) -> InputValues:
        """Return the values of the item's inputs before any edit."""
        return {"why": ""}

    def list_pending(self) -> list[str]:
        """Return the tokens of the items that need a decision."""
        return []

    def submit_inputs(self, item: Item, inputs: InputValues) -> None:
        """Record `inputs` as decisions. Every action does this first, even navigation."""

    def invalidate_caches(self, decisions: Iterable[Decision]) -> None:
        """Clear the cached values that `decisions`, just recorded or undone, have made stale."""
        self.clear_cached("items")

    def clear_cached(self, *property_names: str) -> None:
        for name in property_names:
            vars(self).pop(name, None)

    @cached_property
    def items(self) -> dict[str, Item]:
        return self.load_items()

    def resolve_token(self, token: str = "") -> ItemRef:
        """Return a reference to the item `token` or, if it is gone, to the first pending item."""
        if token not in self.items:
            token = next(iter(self.list_pending() or self.items), "")
        return ItemRef(self.name, token)

    def move_by(self, token: str, offset: int) -> ItemRef:
        tokens = list(self.items)
        index = min(max(tokens.index(token) + offset, 0), len(tokens) - 1)
        return self.resolve_token(tokens[index])

    def find_next_pending(self, token: str) -> ItemRef:
        """Return the next pending item after `token`, wrapping around at the end."""
        tokens, pending = list(self.items), set(self.list_pending())
        start = tokens.index(token) + 1 if token in self.items else 0
        candidates = (t for t in tokens[start:] + tokens[:start] if t in pending)
        return self.resolve_token(next(candidates, token))

    def render_parts(self, token: str) -> dict[str, str]:
        template = load_macros(self.name, __package__)
        if not token:
            return {"main": template.render_empty(self), "help": ""}
        try:
            main = template.render_item(self, token, **self.build_context(self.items[token]))
        except UserError as error:  # an exercise has been broken since it was graded
            message = self.masker.mask_message(str(error))
            main = load_macros("common", __package__).render_error(message)
        return {"main": main, "help": template.render_help()}

    def build_list_page(self, token: str) -> dict[str, Any]:
        """Return the page of list rows that contains `token`, and the tokens adjacent to it."""
        tokens = list(self.items)
        start = tokens.index(token) // _ROWS_PER_PAGE * _ROWS_PER_PAGE
        stop = min(start + _ROWS_PER_PAGE, len(tokens))
        return {
            "rows": {
                row_token: self.build_row(self.items[row_token]) for row_token in tokens[start:stop]
            },
            "before": start and tokens[start - 1],
            "after": stop < len(tokens) and tokens[stop],
            "span": f"{start + 1:,} to {stop:,} of {len(tokens):,}",
        }

    def render_cells(self, work: Iterable[WorkCell], student: str) -> Markup:
        """Render the cells of `student` as HTML, with names masked."""
        return Markup("\n".join(render_work(self.masker.mask_work(cell, student)) for cell in work))

    def render_prose(self, question: str, markdown: str) -> Markup:
        """Render the instructor's `markdown`. In an ordinary notebook it may hold any MathJax."""
        render = to_html if self.sheet.cells[question].part else render_student_markdown
        return Markup(render(markdown))

    def format_times(self, student: str) -> dict[str, str]:
        """Return the student's due and submission times by label, in the due date's time zone."""
        submission, due = self.sheet.submissions[student], self.sheet.calculator.lateness.due
        submitted_at = submission.record.submitted_at
        times = {
            "Due": due,
            "Their own due date": self.sheet.get_result(student).extension,
            "Handed in": submitted_at and submitted_at.replace(tzinfo=UTC),
            "Download taken in": due and not submitted_at and submission.received_at,
        }
        return {
            label: f"{time.astimezone(due.tzinfo if due else None):%a %Y-%m-%d %H:%M (UTC%z)}"
            for label, time in times.items()
            if time
        }

    def format_heading(self, question: str) -> str:
        """Return the title of `question`, shortened for a list."""
        cell = self.sheet.cells[question]
        if cell.part and cell.name != cell.part.get_cell_name("check"):
            return f"{cell.part.title} · {cell.name.rpartition('-written-')[2]}"
        return self.sheet.get_title(question)


def parse_points(text: str, max_points: float) -> float:
    """Parse a decimal with a point or a comma. Raise UserError unless it is in [0, max_points]."""
    if not re.fullmatch(r"[-+]?(\d+[.,]?\d*|[.,]\d+)", text):
        raise UserError(f"Type the points as a number, such as 1.5, not {text!r}.")
    return validate_points(float(text.replace(",", ".")), max_points)


def render_work(work: WorkCell) -> str:
    """Return one of a student's cells with its output, as HTML that is safe to put in a page."""
    if work.kind != "code":
        return render_student_markdown(work.source, work.attachments)
    printed = f"<pre><samp>{escape(work.printed)}</samp></pre>" if work.printed else ""
    images = (f'<img alt="Its picture" src="data:image/png;base64,{png}">' for png in work.images)
    return f"<pre><code>{escape(work.source)}</code></pre>{printed}{''.join(images)}"
