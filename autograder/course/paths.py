"""The paths of one assignment's files, according to the course's nbgrader configuration."""

import fnmatch
import glob
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from traitlets.config import Config

from autograder.course.workspace import CourseDirectory, get_database_path

_DEFAULT_EXCHANGE = "/usr/local/share/nbgrader/exchange"
_WILDCARD = "\0"  # a placeholder for one path component


@dataclass(frozen=True)
class AssignmentPaths:
    """The directories and files of the assignment `name`."""

    course: CourseDirectory
    name: str

    @property
    def config(self) -> Config:
        return self.course.config

    @property
    def root(self) -> Path:
        return Path(self.course.root)

    @property
    def source(self) -> Path:
        return self._get_step_directory(self.course.source_directory, ".")

    @property
    def private_paths(self) -> list[Path]:
        """The paths to hide from student code. Some can be outside the course, among software."""
        steps = ("source", "submitted", "autograded", "feedback", "solution")
        paths = [getattr(self.course, f"{step}_directory") for step in steps]
        paths += [_DEFAULT_EXCHANGE, self.config.Exchange.get("root", _DEFAULT_EXCHANGE)]
        paths += filter(None, [get_database_path(self.course)])
        return [self.root, *(self.root / path for path in paths)]

    def get_grades_path(self, suffix: str) -> Path:
        return self.root / "grades" / f"{self.name}{suffix}"

    @property
    def decisions(self) -> Path:
        return self.root / "decisions" / self.name

    def get_record_path(self, student: str) -> Path:
        return self.root / "grades" / "records" / self.name / f"{student}.json"

    def get_submitted_directory(self, student: str) -> Path:
        return self._get_step_directory(self.course.submitted_directory, student)

    def get_autograded_directory(self, student: str) -> Path:
        return self._get_step_directory(self.course.autograded_directory, student)

    def get_feedback_directory(self, student: str) -> Path:
        return self._get_step_directory(self.course.feedback_directory, student)

    def get_notebook_path(self, step: str) -> Path:
        """Return a riskclust assignment's notebook in the source or release directory `step`."""
        return (self._get_step_directory(step, ".") / f"{self.name}.ipynb").resolve()

    def list_submitters(self) -> set[str]:
        """Return the ids of the students who have a submission directory."""
        return set(_find_matching_directories(str(self.get_submitted_directory(_WILDCARD))))

    def list_other_releases(self) -> dict[str, Path]:
        """Return the release directories of the course's other assignments, by name."""
        pattern = self.course.format_path(self.course.release_directory, ".", _WILDCARD)
        released = _find_matching_directories(pattern)
        return {name: directory for name, directory in released.items() if name != self.name}

    def list_files(self, directory: Path, follow_links: bool = False) -> dict[str, Path]:
        """Return the files below `directory`, by relative path.

        Symlinks are skipped unless `follow_links` is set: a student's link can point anywhere.
        """
        matches = self._walk_files(directory, follow_links)
        return {path.relative_to(directory).as_posix(): path for path in sorted(matches)}

    def _walk_files(self, directory: Path, follow_links: bool) -> Iterator[Path]:
        if not directory.is_dir() or (directory.is_symlink() and not follow_links):
            return
        ignored = [*self.course.ignore, "__MACOSX", "._*"]
        for path in directory.iterdir():
            if any(fnmatch.fnmatch(path.name, pattern) for pattern in ignored):
                continue
            if path.is_file() and (follow_links or not path.is_symlink()):
                yield path
            else:
                yield from self._walk_files(path, follow_links)

    def _get_step_directory(self, step: str, student: str) -> Path:
        return Path(self.course.format_path(step, student, self.name))


def _find_matching_directories(pattern: str) -> dict[str, Path]:
    """Return the directories that match `pattern`, by the name that `_WILDCARD` matched."""
    prefix, suffix = pattern.split(_WILDCARD)
    matches = sorted(glob.glob(f"{glob.escape(prefix)}*{glob.escape(suffix)}"))  # noqa: PTH207
    return {
        p.removeprefix(prefix).removesuffix(suffix): Path(p) for p in matches if Path(p).is_dir()
    }
