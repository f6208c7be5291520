import sqlite3
import subprocess
from contextlib import closing

from autograder.course import workspace


def test_new_gradebook_has_nbgrader_schema_version_and_starts_no_process(tmp_path, monkeypatch):
    import nbgrader.api  # noqa: F401 (an import may start one)

    monkeypatch.delattr(subprocess.Popen, "_execute_child")
    for _ in range(2):
        workspace.make_gradebook(workspace.load_course_directory(tmp_path))
    with closing(sqlite3.connect(tmp_path / "gradebook.db")) as database:
        # The last of the migrations in nbgrader 0.9.5 and 0.9.6.
        assert database.execute("SELECT * FROM alembic_version").fetchall() == [("e43177bfe90b",)]
        assert database.execute("SELECT * FROM submitted_notebook").fetchall() == []
