"""Rebuilds a submission from the instructor's cells, in order, with the student's work inserted."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from rapidfuzz import fuzz, process

from autograder.course.answers.instructor_copy import CellRole, InstructorCell, InstructorNotebook
from autograder.course.answers.notebook_file import SubmittedCell
from autograder.course.review_reasons.codes import ReasonCode
from autograder.course.review_reasons.reason import ReviewReason, make_reason
from autograder.in_notebook.notebook_format import INTRO_CELL, PAPER_CELL

_DEFINITION = re.compile(r"^(?:(?:def|class) +(\w+)|(\w+) *=[^=])", re.MULTILINE)
_MIN_SIMILARITY_PERCENT = 80  # to match an edited cell that has lost its labels


@dataclass(frozen=True, eq=False)
class RebuiltCell:
    """A cell of the rebuilt notebook."""

    original: InstructorCell | None  # None if the student added it
    submitted: SubmittedCell | None  # None if the instructor's source is used

    @property
    def kind(self) -> str:
        cell = self.original or self.submitted
        assert cell
        return cell.kind

    @property
    def source(self) -> str:
        if self.submitted:
            return self.submitted.source
        assert self.original
        return self.original.released if self.role is CellRole.ANSWER else self.original.source

    @property
    def name(self) -> str:
        return self.original.name if self.original else ""

    @property
    def role(self) -> CellRole | None:
        return self.original.role if self.original else None

    @property
    def is_blank(self) -> bool:
        """Whether an answer cell is missing, empty or unchanged since release."""
        assert self.original
        released = self.original.released
        # Prose may retain only some of the instructions, or have those of an earlier release.
        parts = released.splitlines() if self.kind == "markdown" else []
        return remove_whitespace(self.source) in map(remove_whitespace, ("", released, *parts))


@dataclass
class RebuiltNotebook:
    """The instructor's notebook with one student's work in it."""

    original: InstructorNotebook
    cells: list[RebuiltCell]
    notes: list[str] = field(default_factory=list)  # repairs that need no review
    review_reasons: list[ReviewReason] = field(default_factory=list)
    file: str = ""  # its path in the submission, which may be inside a zip
    matched_count: int = 0  # instructor's cells matched by label, id or text
    foreign_count: int = 0  # labels that no instructor's cell has
    unchanged_count: int = 0  # matched cells with identical text
    # The student's copy of each check and of each unedited test, with its saved outputs, by name
    saved_cells: dict[str, SubmittedCell] = field(default_factory=dict)
    unsubmitted_files: list[str] = field(default_factory=list)  # which students were to edit
    modules: list[str] = field(default_factory=list)  # the source of the student's .py files

    @property
    def has_answer_cell(self) -> bool:
        return any(cell.role is CellRole.ANSWER and cell.submitted for cell in self.cells)


def build_reference_notebook(original: InstructorNotebook) -> RebuiltNotebook:
    """Return the instructor's solution in the form of a rebuilt submission."""
    solutions = {
        cell: SubmittedCell(cell.kind, cell.source)
        for cell in original.cells
        if cell.role is CellRole.ANSWER
    }
    return RebuiltNotebook(
        original, [RebuiltCell(cell, solutions.get(cell)) for cell in original.cells]
    )


def rebuild_notebook(
    original: InstructorNotebook, submitted: Sequence[SubmittedCell]
) -> RebuiltNotebook:
    """Match `submitted` to the cells of `original`, and return the merged notebook."""
    matcher = _CellMatcher(original, submitted)
    rebuilt = RebuiltNotebook(original, [], review_reasons=matcher.review_reasons)
    rebuilt.matched_count = len(matcher.pairs)
    rebuilt.unchanged_count = sum(_is_unchanged(*pair) for pair in matcher.pairs.items())
    known_labels = {cell.name for cell in original.cells} | {""}
    rebuilt.foreign_count = len({cell.name for cell in matcher.unmatched} - known_labels)
    matcher.match_unlabeled_cells()
    before = matcher.group_added_cells()
    for index, cell in enumerate(original.cells):
        rebuilt.cells += [RebuiltCell(None, added) for added in before[index]]
        if student_cell := matcher.pairs.get(cell):
            _append_matched_cell(rebuilt, cell, student_cell)
        else:
            rebuilt.cells.append(RebuiltCell(cell, None))
    rebuilt.cells += [RebuiltCell(None, added) for added in before[len(original.cells)]]
    answers = [cell for cell in original.cells if cell.role is CellRole.ANSWER]
    if missing := [cell.name for cell in answers if cell not in matcher.pairs]:
        reason = make_reason(ReasonCode.CELLS_MISSING, questions=missing)
        if rebuilt.foreign_count or 2 * len(missing) > len(answers):
            rebuilt.review_reasons.append(reason)
        else:
            rebuilt.notes.append(str(reason))
    return rebuilt


def _append_matched_cell(
    rebuilt: RebuiltNotebook, cell: InstructorCell, student_cell: SubmittedCell
) -> None:
    """Append `cell` to `rebuilt`, with the work that `student_cell` adds to it."""
    if rebuilt.original.parts and _is_edited_locked_cell(cell, student_cell):
        rebuilt.cells.append(RebuiltCell(None, student_cell))
    is_answer = cell.role is CellRole.ANSWER
    is_edited = cell.role is CellRole.OPEN and not _is_unchanged(cell, student_cell)
    rebuilt.cells.append(RebuiltCell(cell, student_cell if is_answer or is_edited else None))
    is_unedited_test = cell.role is CellRole.TEST and _is_unchanged(cell, student_cell)
    if cell.role is CellRole.CHECK or is_unedited_test:
        rebuilt.saved_cells[cell.name] = student_cell
    if cell.kind == "markdown" and (added_text := _extract_added_text(cell, student_cell)):
        rebuilt.cells.append(RebuiltCell(None, SubmittedCell("markdown", added_text)))
    if is_answer and student_cell.has_omitted_images:
        reason = make_reason(ReasonCode.PICTURE_OMITTED, questions=[cell.name])
        rebuilt.review_reasons.append(reason)


class _CellMatcher:
    """Pairs the instructor's cells with the student's: by label, then id, then text."""

    def __init__(self, original: InstructorNotebook, submitted: Sequence[SubmittedCell]) -> None:
        self.original, self.submitted = original, submitted
        self.pairs: dict[InstructorCell, SubmittedCell] = {}
        self.unmatched = dict.fromkeys(submitted)  # the student's cells that are not yet paired
        self.review_reasons: list[ReviewReason] = []
        for cell in original.cells:
            if cell.name:
                self._pair_cell(
                    cell, [other for other in self.unmatched if other.name == cell.name]
                )
        for cell in self._list_unpaired():
            if cell.id:
                self._pair_cell(cell, [other for other in self.unmatched if other.id == cell.id])
        texts = defaultdict(list)
        for other in self.unmatched:
            texts[remove_whitespace(other.source)].append(other)
        for cell in self._list_unpaired():
            if cell.role is not CellRole.ANSWER and (text := remove_whitespace(cell.released)):
                self._pair_cell(
                    cell, [other for other in texts[text] if other in self.unmatched][:1]
                )

    def match_unlabeled_cells(self) -> None:
        """Pair the cells that have lost their labels and ids, by position and similarity."""
        for cell in self._list_unpaired():
            if cell.role is not CellRole.ANSWER:
                similar = (
                    other
                    for other in self._list_candidates(cell)
                    if _compute_similarity(cell, other) >= _MIN_SIMILARITY_PERCENT
                )
                self._pair_cell(cell, [other for other in similar if other.kind == cell.kind][:1])
        inferred_names = []
        for by_position in (True, False):
            for cell in self._list_unpaired():
                if cell.role is not CellRole.ANSWER:
                    continue
                if answer := self._find_best_answer(cell, by_position):
                    self._pair_cell(cell, [answer])
                    inferred_names.append(cell.name)
        if inferred_names:
            self.review_reasons.append(
                make_reason(ReasonCode.CELL_LABELS_LOST, questions=inferred_names)
            )

    def group_added_cells(self) -> dict[int, list[SubmittedCell]]:
        """Return the added cells, by the index of the instructor's cell that they precede.

        Each stays after the cell that it followed, unless the answer below it would then run first.
        """
        index = {self.pairs[c]: i for i, c in enumerate(self.original.cells) if c in self.pairs}
        before, next_index = defaultdict(list), 0
        pending: list[tuple[int, SubmittedCell]] = []
        for other in self.submitted:
            if other in index:
                next_index = index[other] + 1
                if self.original.cells[index[other]].role is CellRole.ANSWER:
                    for target_index, cell in pending:
                        before[min(target_index, index[other])].append(cell)
                    pending = []
            elif other in self.unmatched and other.source.strip():
                pending.append((next_index, other))
        for target_index, cell in pending:
            before[target_index].append(cell)
        return before

    def _list_unpaired(self) -> list[InstructorCell]:
        return [cell for cell in self.original.cells if cell not in self.pairs]

    def _pair_cell(self, cell: InstructorCell, copies: list[SubmittedCell]) -> None:
        """Pair `cell` with one of `copies`. Those with other new text remain as added cells."""
        if not copies:
            return
        written = [c for c in copies if c.source.strip() and not _is_unchanged(cell, c)]
        if cell.role is CellRole.ANSWER:
            chosen = (written or copies)[-1]
            if len(written) > 1:  # a copy pasted elsewhere must not replace the answer
                chosen = next((c for c in written if c.id == cell.id and cell.id), chosen)
        else:
            chosen = next((c for c in copies if c not in written), copies[0])
        others = [
            c for c in written if remove_whitespace(c.source) != remove_whitespace(chosen.source)
        ]
        if others and cell.role is CellRole.ANSWER:
            code = ReasonCode.DUPLICATE_CELLS
            self.review_reasons.append(
                make_reason(code, questions=[cell.name], count=len(others) + 1)
            )
        self.pairs[cell] = chosen
        for copy in copies:
            if copy not in others:
                del self.unmatched[copy]

    def _list_candidates(self, cell: InstructorCell) -> list[SubmittedCell]:
        """Return the unmatched cells from the nearest paired cell above `cell` to the next one."""
        above = self.original.cells[: self.original.cells.index(cell)]
        last = next((self.pairs[other] for other in reversed(above) if other in self.pairs), None)
        paired, between = set(self.pairs.values()), []
        start = self.submitted.index(last) + 1 if last else 0
        for other in self.submitted[start:]:
            if other in paired:
                break
            if other in self.unmatched:
                between.append(other)
        return between

    def _find_best_answer(self, cell: InstructorCell, by_position: bool) -> SubmittedCell | None:
        """Return the cell that defines most of the answer's names, or the one at its position."""
        expected_names = (
            find_defined_names([cell.source, cell.released]) if cell.kind == "code" else set()
        )
        candidates = self._list_candidates(cell) if by_position else list(self.unmatched)
        shared = {
            c: len(expected_names & find_defined_names([c.source]))
            for c in candidates
            if c.kind == cell.kind
        }
        best = max(shared, key=shared.__getitem__, default=None)
        if best is None or shared[best]:
            return best
        cells = self.original.cells
        below = cells[cells.index(cell) + 1 :]
        above = cells[: cells.index(cell)]
        anchored = any(other in self.pairs for other in (*above[-1:], *below[:1]))
        return best if by_position and anchored else None


def remove_whitespace(text: str) -> str:
    return "".join(text.split())


def _is_unchanged(cell: InstructorCell, other: SubmittedCell) -> bool:
    if other.source == cell.released:
        return True
    lines = [line.rstrip() for line in other.source.strip().splitlines()]
    return lines == [line.rstrip() for line in cell.released.strip().splitlines()]


def _is_edited_locked_cell(cell: InstructorCell, other: SubmittedCell) -> bool:
    """Return whether a locked code cell was edited. Colab and VS Code do not enforce locks."""
    locked = cell.role not in (CellRole.ANSWER, CellRole.OPEN) and cell.name != PAPER_CELL
    return locked and cell.kind == other.kind == "code" and not _is_unchanged(cell, other)


def _extract_added_text(cell: InstructorCell, other: SubmittedCell) -> str:
    """Return the text that a student added to `cell`, ignoring lines of an earlier wording."""
    if cell.role is CellRole.ANSWER or cell.name == INTRO_CELL or other.source == cell.released:
        return ""
    instructor_lines = [line.strip() for line in cell.released.splitlines() if line.strip()]
    added = []
    for line in map(str.strip, other.source.splitlines()[:1000]):
        if start := max(filter(line.startswith, instructor_lines), key=len, default=""):
            added.append(line.removeprefix(start).strip())
        elif not process.extractOne(
            line[:5000], instructor_lines, scorer=fuzz.ratio, score_cutoff=_MIN_SIMILARITY_PERCENT
        ):
            added.append(line)
    return "\n".join(added).strip()


def _compute_similarity(cell: InstructorCell, other: SubmittedCell) -> float:
    return fuzz.ratio(cell.released[:5000], other.source[:5000])


def find_defined_names(sources: Iterable[str]) -> set[str]:
    return {"".join(groups) for source in sources for groups in _DEFINITION.findall(source)}
