"""Selects what `init --from` copies from an earlier course: only its instructor's files."""

import json
import re
from collections.abc import Iterator
from pathlib import Path

from autograder.course import course_files, workspace
from autograder.course.assignments import settings
from autograder.course.paths import AssignmentPaths
from autograder.course.workspace import CourseDirectory
from riskclust.errors import UserError


class PreviousCourse:
    """A read-only view of an earlier riskclust or nbgrader course."""

    def __init__(self, root: Path, new_root: Path) -> None:
        settings_path = root / course_files.SETTINGS_FILE
        if settings_path.is_file():
            course_files.read_toml(settings_path)  # rejects a newer format
        elif not (root / "nbgrader_config.py").is_file():
            raise UserError(
                f"{root} is not a course: it has no {settings_path.name} or nbgrader_config.py."
            )
        self._root, self._new_root = root.resolve(), new_root.resolve()
        if self._root == self._new_root:
            raise UserError("Give the new course a folder of its own.")
        directory = workspace.load_course_directory(self._root)
        paths = AssignmentPaths(directory, "")
        self._instructor_files = {
            Path(kind, name): path
            for kind in ("assignments", "exercises")
            for name, path in paths.list_files(self._root / kind, follow_links=True).items()
        }
        sources = paths.list_files(paths.root / directory.source_directory, follow_links=True)
        generated = {f"{name}/{name}.ipynb" for name in settings.list_assignments(self._root)}
        self._sources = {
            n: p for n, p in sources.items() if n not in generated and not _is_generated_notebook(p)
        }

    def list_files(self, new_course: CourseDirectory) -> dict[Path, Path]:
        """Return the source of each file to copy, by its target path in `new_course`."""
        source = Path(new_course.root, new_course.source_directory)
        instructor_files = {
            self._new_root / name: path for name, path in self._instructor_files.items()
        }
        return instructor_files | {source / name: path for name, path in self._sources.items()}

    def iter_notes(self, default_config: str) -> Iterator[str]:
        """Yield a note for each copied setting that may be outdated, and each omitted one."""
        for name in settings.list_assignments(self._new_root):
            try:
                assignment = settings.read_assignment(self._new_root, name)
            except UserError as error:
                yield str(error)
                continue
            if due := assignment.due:
                yield f"assignments/{name}.toml has its old due date, {due:%Y-%m-%d}. Change it."
            if column := assignment.canvas_column:
                yield f"assignments/{name}.toml has its old canvas_column, {column!r}. Check it."
        notebooks = (Path(name) for name in self._sources if name.endswith(".ipynb"))
        directories = {path.parts[0] for path in notebooks if path.parts[1:]}
        if ordinary := sorted(directories.difference(settings.list_assignments(self._new_root))):
            names = ", ".join(ordinary)
            yield f"Copied with no due date, for `nbgrader generate_assignment`: {names}."
        config = self._root / "nbgrader_config.py"
        lines = config.read_text("utf-8-sig", "replace").splitlines() if config.is_file() else []
        custom_lines = (line for line in lines if line not in default_config.splitlines())
        custom_setting = re.compile(r"\s*c\.(?!CourseDirectory\.(root|course_id)\b)")
        if any(map(custom_setting.match, custom_lines)):
            yield (
                f"{config} has settings of your own. They can name students, so they were not "
                "copied. Copy those that you need before you release anything."
            )


def _is_generated_notebook(path: Path) -> bool:
    """Return whether `release` generated this notebook, which then contains students' papers."""
    try:
        return path.suffix == ".ipynb" and "riskclust" in json.loads(path.read_bytes())["metadata"]
    except ValueError, LookupError, TypeError:
        return False
