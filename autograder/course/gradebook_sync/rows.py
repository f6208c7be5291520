"""One assignment's rows in the gradebook. Only the process that holds the lock writes them."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field

from autograder.course.answers.instructor_copy import ReleasedNotebook
from autograder.course.gradebook import SNAPSHOT_TABLE, Gradebook, GradebookRow
from autograder.course.gradebook_sync.snapshot import SNAPSHOT_FORMAT, SyncSnapshot, decode_snapshot
from autograder.course.scoring.decisions import DecisionKind
from riskclust.errors import UserError, format_suggestion

BATCH_SIZE = 50  # students whose rows are in memory at a time
_GRADED_CELL_TYPES = ("GradeCell", "TaskCell")
_COMMENTED_CELL_TYPES = ("SolutionCell", "TaskCell")


@dataclass
class StudentRows:
    """One student's rows: the notebooks by name, and grades and comments by their cell's key."""

    submission: GradebookRow
    snapshot_row: GradebookRow | None = None
    snapshot: SyncSnapshot = field(default_factory=SyncSnapshot)
    notebooks: dict[str, GradebookRow] = field(default_factory=dict)
    grades: dict[str, GradebookRow] = field(default_factory=dict)
    comments: dict[str, GradebookRow] = field(default_factory=dict)

    @property
    def student(self) -> str:
        return str(self.submission.student_id)


class AssignmentRows:
    """Reads and writes many students' rows at a time."""

    def __init__(self, gradebook: Gradebook, name: str) -> None:
        self.gradebook, self.commit = gradebook, gradebook.commit
        assignments = {row.name: row for row in gradebook.select_rows("assignment")}
        if name not in assignments:
            names = ", ".join(assignments) or "none"
            raise UserError(
                f"The gradebook has no assignment {name!r} (it has: {names})."
                f"{format_suggestion(name, assignments)} Release it first, with "
                "`riskclust release` or `nbgrader generate_assignment`."
            )
        self.row = assignments[name]
        notebooks = gradebook.select_rows("notebook", assignment_id=self.row.id)
        if not notebooks:
            raise UserError(f"{name} has no notebooks. Run `nbgrader generate_assignment {name}`.")
        self._notebooks = {row.id: row.name for row in sorted(notebooks, key=lambda row: row.name)}
        self._cells = gradebook.select_rows("base_cell", notebook_id=self._notebooks)
        self._keys = {c.id: f"{self._notebooks[c.notebook_id]}/{c.name}" for c in self._cells}
        tables = ("grade_cells", "task_cells")
        self._max_score_rows = [
            row for table in tables for row in gradebook.select_rows(table, id=self._keys)
        ]
        # `set_points` does not change these.
        self.points = {self._keys[row.id]: row.max_score for row in self._max_score_rows}

    def list_notebooks(self) -> list[ReleasedNotebook]:
        notebooks, is_only = [], len(self._notebooks) == 1
        for notebook_id, name in self._notebooks.items():
            rows = self.gradebook.select_rows("source_cell", notebook_id=notebook_id)
            source_cells = {row.name: row for row in rows}
            cell_names = {cell.name for cell in self._cells if cell.notebook_id == notebook_id}
            notebooks.append(
                ReleasedNotebook(name, source_cells, cell_names, is_only_notebook=is_only)
            )
        return notebooks

    def read_student_rows(self, students: Iterable[str]) -> dict[str, StudentRows]:
        """Return the rows of those `students` who have a submission in the gradebook."""
        select = self.gradebook.select_rows
        submissions = select(
            "submitted_assignment", assignment_id=self.row.id, student_id=[*students]
        )
        if not (rows_by_id := {row.id: StudentRows(row) for row in submissions}):
            return {}
        for row in select(SNAPSHOT_TABLE, id=rows_by_id):
            rows_by_id[row.id].snapshot_row = row
            rows_by_id[row.id].snapshot = decode_snapshot(row.shown)
        rows_by_notebook = {}
        for row in select(
            "submitted_notebook", notebook_id=self._notebooks, assignment_id=rows_by_id
        ):
            rows_by_notebook[row.id] = rows = rows_by_id[row.assignment_id]
            rows.notebooks[self._notebooks[row.notebook_id]] = row
        for row in select("grade", cell_id=self._keys, notebook_id=rows_by_notebook):
            rows_by_notebook[row.notebook_id].grades[self._keys[row.cell_id]] = row
        for row in select("comment", cell_id=self._keys, notebook_id=rows_by_notebook):
            rows_by_notebook[row.notebook_id].comments[self._keys[row.cell_id]] = row
        return {rows.student: rows for rows in rows_by_id.values()}

    def set_points(self, points: Mapping[str, float]) -> None:
        """Set each cell's points, which may have been corrected or dropped."""
        for row in self._max_score_rows:
            row.max_score = points[self._keys[row.id]]

    def add_students(self, students: Collection[str]) -> None:
        enrolled = {row.id for row in self.gradebook.select_rows("student", id=students)}
        for student in sorted(set(students) - enrolled):
            self.gradebook.add_row("student", id=student)

    def add_submission(self, student: str) -> StudentRows:
        add = self.gradebook.add_row
        return StudentRows(
            add("submitted_assignment", assignment_id=self.row.id, student_id=student)
        )

    def save_snapshot(self, rows: StudentRows) -> None:
        row = rows.snapshot_row or self.gradebook.add_row(SNAPSHOT_TABLE, id=rows.submission.id)
        rows.snapshot_row, row.shown = row, SNAPSHOT_FORMAT.encode(rows.snapshot)

    def add_missing_rows(self, rows: StudentRows) -> None:
        """Add the rows that `rows` lacks, so that a deleted row is restored and is not an edit."""
        add = self.gradebook.add_row
        for id_, name in self._notebooks.items():
            if name not in rows.notebooks:
                foreign_keys = {"assignment_id": rows.submission.id, "notebook_id": id_}
                rows.notebooks[name] = add("submitted_notebook", flagged=False, **foreign_keys)
                rows.snapshot.flagged = []
        for cell in self._cells:
            notebook = rows.notebooks[self._notebooks[cell.notebook_id]]
            key = self._keys[cell.id]
            foreign_keys = {"cell_id": cell.id, "notebook_id": notebook.id}
            if cell.type in _GRADED_CELL_TYPES and key not in rows.grades:
                rows.grades[key] = add("grade", needs_manual_grade=True, **foreign_keys)
                rows.snapshot.boxes.pop(f"{DecisionKind.MARK} {key}", None)
            if cell.type in _COMMENTED_CELL_TYPES and key not in rows.comments:
                rows.comments[key] = add("comment", **foreign_keys)
                rows.snapshot.boxes.pop(f"{DecisionKind.NOTE} {key}", None)

    def reassign_submission(self, holder: str, owner: str) -> bool:
        """Move the rows of `holder` to `owner`. Return False if `owner` already has rows."""
        rows_by_student = self.read_student_rows([holder, owner])
        if owner in rows_by_student:
            return False
        if holder in rows_by_student:
            self.add_students([owner])
            rows_by_student[holder].submission.student_id = owner
            self.commit()
        return True

    def remove_student(self, student: str) -> None:
        """Remove a student, unless they have marks for any assignment."""
        if not self.gradebook.select_rows("submitted_assignment", student_id=student):
            self.gradebook.delete_rows("student", id=student)
            self.commit()
