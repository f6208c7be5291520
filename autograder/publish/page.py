"""The site's view of a built lesson: its title, cells, checks and slides."""

import re
from dataclasses import dataclass
from functools import cached_property

from nbformat import NotebookNode

from autograder.bank import get_exercise
from autograder.lesson_order import get_lesson_number, get_part_title
from autograder.marking.question import Question
from autograder.publish import render
from autograder.publish.lessons import BuiltLesson, Lesson
from autograder.publish.slides import Slide, parse_slide
from autograder.study.form import get_page_name
from riskclust.errors import UserError

_TITLE_AND_INTRODUCTION = re.compile(r"\s*# (?:(?:Lesson )?\d+[.:] )?(.+)\n*((?s:.*))")
_SECTION = re.compile(r"^## (.+)$", re.MULTILINE)
_RUNNING_CELLS = re.compile(r"\brun\b[^.]{0,40}\bcells?\b", re.IGNORECASE)


@dataclass(frozen=True)
class LessonPage:
    """One lesson of the site."""

    name: str
    built: BuiltLesson
    title: str
    introduction: str  # the first cell's Markdown, after the title

    @classmethod
    def from_lesson(cls, lesson: Lesson) -> LessonPage:
        built = lesson.load_build()
        first_cell = _apply_site_text(built.notebook.cells[0])
        if not (match := _TITLE_AND_INTRODUCTION.match(first_cell.source)):
            raise UserError(f"{lesson.name} must start with a Markdown cell '# Its title'.")
        return cls(lesson.name, built, match[1], match[2])

    @property
    def number(self) -> int:
        return get_lesson_number(self.name)

    @property
    def part(self) -> str:
        return get_part_title(self.name)

    @property
    def is_sheet(self) -> bool:
        """Whether the page uses the compact layout that prints on one sheet."""
        return self.name.endswith("_sheet")

    @property
    def summary(self) -> str:
        return self.introduction.partition("\n\n")[0]

    @cached_property
    def cells(self) -> list[NotebookNode]:
        cells = self.built.notebook.cells[1:]
        return [
            _apply_site_text(c) for c in cells if "notebook-only" not in c.metadata.get("tags", [])
        ]

    @property
    def text(self) -> str:
        prose = [cell.source for cell in self.cells if cell.cell_type == "markdown"]
        return "\n".join([self.introduction, *prose])

    @property
    def sections(self) -> list[str]:
        return _SECTION.findall(self.text)

    @property
    def needs_notebook(self) -> bool:
        """Whether the text asks the reader to run cells, which a page cannot do."""
        return bool(_RUNNING_CELLS.search(self.text))

    @property
    def check_names(self) -> list[str]:
        """The name under which each check's draft is stored."""
        return [
            get_page_name(question)
            for cell in self.cells
            if (question := find_check_question(cell))
        ]

    @property
    def cover(self) -> render.PageImage | None:
        """The lesson's image on the index: the one with the most data, excluding wide ones."""
        outputs = (output for cell in self.cells for output in cell.get("outputs", []))
        pictures = [p for p in map(render.find_image, outputs) if p and not p.is_wide]
        return max(pictures, key=lambda picture: len(picture.src), default=None)

    @cached_property
    def slides(self) -> list[Slide]:
        return [parse_slide(stored) for stored in self.built.slides]


def _apply_site_text(cell: NotebookNode) -> NotebookNode:
    """Return a copy of `cell` whose source is its `site` metadata, if it has any."""
    return NotebookNode(cell, source=cell.metadata.get("site", cell.source))


def find_check_question(cell: NotebookNode) -> Question | None:
    """Return the question that `cell` displays, or None if the cell is not a check."""
    for output in cell.get("outputs", []):
        if check := output.get("metadata", {}).get("riskclust"):
            return get_exercise(check["exercise"]).question(check["seed"])
    return None
