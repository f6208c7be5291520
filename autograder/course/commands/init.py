"""`riskclust init`: creating a course."""

import re
import shutil
from collections.abc import Mapping
from pathlib import Path

from autograder.course import course_files, roster, workspace
from autograder.course.commands.previous_course import PreviousCourse
from autograder.course.commands.release import build_source_notebook
from autograder.course.lms import classlist
from autograder.course.paths import AssignmentPaths
from autograder.course.workspace import CourseDirectory
from riskclust.errors import UserError
from riskclust.files import replace_atomically, write_atomically

STARTER_DIRECTORY = Path(__file__).parent.with_name("starter")

_CONFIG = """\
from pathlib import Path

from autograder.course.config import configure

c = get_config()
c.CourseDirectory.root = str(Path(__file__).resolve().parent)
c.CourseDirectory.course_id = "{course_id}"

# `nbgrader autograde` and the formgrader then grade as `riskclust grade` does.
configure(c)

# Student code can be confined only on Linux. To grade elsewhere all the same:
# c.Grader.unconfined = True
"""

_GITIGNORE = """\
# git keeps only what a second marker needs. Students' work, downloads and all that can be made
# again stay out, whatever they are called. To keep another file, add a line such as !/notes.txt
#
# Keep the repository private: it holds the keys, the secret, the class list and marks.
/*
!/assignments/
!/decisions/
!/exercises/
!/papers/
!/{source}/
!/course.toml
!/roster.json
!/*.md
!/*.py
!/*.yml
__pycache__/
.*
!/.git*
"""


def create_course(
    root: Path,
    class_list: Path | None = None,
    encoding: str | None = None,
    previous_root: Path | None = None,
) -> list[str]:
    """Create a course in `root`, which may already be an nbgrader course, and return any notes.

    `previous_root` is a course to copy assignments and exercises from. course.toml is written last,
    so an interrupted run can be repeated.
    """
    if (root / course_files.SETTINGS_FILE).exists():
        raise UserError(
            f"{root} is a course already. To change its class, run `riskclust roster FILE` in it."
        )
    # Read and validate all inputs before writing anything.
    students, notes = classlist.read_class_list(class_list, encoding) if class_list else ([], [])
    previous_course = PreviousCourse(previous_root, root) if previous_root else None
    root.mkdir(parents=True, exist_ok=True)
    root = root.resolve()
    if not (config := root / "nbgrader_config.py").exists():
        write_atomically(config, _CONFIG.format(course_id=re.sub(r"[^\w.-]+", "-", root.name)))
    elif b"autograder.course" not in config.read_bytes():
        notes.append(
            "Your nbgrader_config.py was left as it is. To grade through riskclust in nbgrader "
            "too, end it with: from autograder.course.config import configure; configure(c)"
        )

    directory = workspace.load_course_directory(root)
    _write_gitignore(root, directory)
    if previous_course:
        conflicts = _copy_new_files(previous_course.list_files(directory))
        notes += [f"{path} was there already, and was left as it is." for path in conflicts]
        notes += previous_course.iter_notes(_CONFIG)
        starter_names = []
    else:
        files = _list_starter_files(root, directory)
        conflicts = _copy_new_files(files)
        starter_names = [p.stem for p in files if p.suffix == ".toml" and p not in conflicts]
    workspace.make_gradebook(directory)
    with workspace.open_gradebook(directory) as gradebook:
        roster.enroll_students(gradebook, root, students)
        for name in starter_names:  # so that nbgrader can release them too
            paths = AssignmentPaths(directory, name)
            if not paths.get_notebook_path(directory.source_directory).exists():
                build_source_notebook(root, paths, gradebook)
    with replace_atomically(root / course_files.SETTINGS_FILE) as temporary_path:
        temporary_path.touch(0o600)
        temporary_path.write_bytes(course_files.generate_settings().encode())
    return notes


def _list_starter_files(root: Path, directory: CourseDirectory) -> dict[Path, Path]:
    """Return the starter files by target path, except those named like an existing assignment."""
    existing_names = {
        path.name for path in Path(directory.root, directory.source_directory).glob("*")
    }
    files = [
        *STARTER_DIRECTORY.glob("assignments/*.toml"),
        *STARTER_DIRECTORY.glob("exercises/*.py"),
    ]
    sources_by_target = {root / path.relative_to(STARTER_DIRECTORY): path for path in files}
    return {
        target: path
        for target, path in sources_by_target.items()
        if target.exists() or path.stem not in existing_names
    }


def _copy_new_files(files: Mapping[Path, Path]) -> list[Path]:
    """Copy `files`, a source for each target. Return the targets that exist with other content."""
    conflicts = []
    for target, source in files.items():
        if not target.exists():
            with replace_atomically(target) as temporary_path:
                shutil.copyfile(source, temporary_path)
        elif target.read_bytes() != source.read_bytes():
            conflicts.append(target)
    return conflicts


def _write_gitignore(root: Path, directory: CourseDirectory) -> None:
    """Write .gitignore or, if it exists, append the patterns for students' work and marks."""
    if not (path := root / ".gitignore").exists():
        write_atomically(path, _GITIGNORE.format(source=Path(directory.source_directory).parts[0]))
        return
    steps = ("submitted", "autograded", "feedback", "release")
    patterns = [getattr(directory, f"{step}_directory") for step in steps]
    patterns += ["grades", "solutions", "superseded", "unmatched"]
    patterns += ["gradebook.db", ".riskclust.lock"]
    patterns += ["*.zip", "*.csv", "*.xlsx", "submissions*/", "**/*_assignsubmission_*"]
    text = path.read_bytes()
    lines = [f"/{pattern}".encode() for pattern in patterns]
    missing_lines = [line for line in lines if line not in text.split()]
    if missing_lines and b"/*" not in text.split():
        heading = b"# Students' work, and generated files"
        write_atomically(path, b"\n".join([text, heading, *missing_lines, b""]))
