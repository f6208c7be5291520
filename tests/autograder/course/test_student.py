"""Runs the released notebook as a student does: outside the course, with only the file."""

import ast
import json
import os
import shutil
import subprocess
import sys
import venv
import zipfile
from pathlib import Path

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell
from IPython.utils.capture import capture_output
from traitlets.config import Config

from autograder.course import student
from autograder.course.assignments import papers, setup_cell
from autograder.course.commands.release import release_assignment
from autograder.in_notebook.notebook_format import pack_paper
from autograder.in_notebook.readback import describe_answer
from autograder.parser.fields import ChoiceField, NearestField, NumbersField, PartitionField
from tests.autograder.course.helpers import (
    VERSION_1,
    fill_cells,
    get_cell_sources,
    read_released_notebook,
    write_file,
)

STORED = Path(__file__).parents[2] / "stored"
READY = "is ready, if that is what you meant"
HOMEWORK = """\
title = "Homework"
exercises = [
    "standardize-profile", "new-profile", "fleet-center", "write-wcss",
    "center-and-wcss", "centroid",
]
per_student = true
"""


class NotebookDriver:
    """A notebook open in IPython. With `sends_cell_ids`, the kernel receives each cell's id."""

    def __init__(self, shell, notebook, sends_cell_ids=False):
        self.shell, self.sends_cell_ids = shell, sends_cell_ids
        code = [cell for cell in notebook["cells"] if cell["cell_type"] == "code"]
        self.cells = {cell["metadata"]["nbgrader"]["grade_id"]: cell for cell in code}

    def run_cell(self, name, source=None):
        """Run a cell and return its output. An unknown `name` is a cell that the student added."""
        cell = self.cells.get(name, {"id": name})
        self.shell.get_parent = lambda: {
            "metadata": {"cellId": cell["id"]} if self.sends_cell_ids else {}
        }
        with capture_output() as captured:
            result = self.shell.run_cell("".join(cell["source"]) if source is None else source)
        result.raise_error()
        data = [output.data for output in captured.outputs]
        return "\n".join(
            [*(d.get("text/markdown", d["text/plain"]) for d in data), captured.stdout]
        )

    def run_all(self, typed_id="007", **answers):
        typed = {f"{name.replace('_', '-')}-answer": code for name, code in answers.items()}
        typed["student-id"] = f"student_id = {typed_id!r}"
        return {name: self.run_cell(name, typed.get(name)) for name in self.cells}

    def check_answer(self, exercise, source):
        self.run_cell(f"{exercise}-answer", source)
        return self.run_cell(f"{exercise}-check")


@pytest.fixture(scope="module")
def root(new_course, tmp_path_factory):
    root = shutil.copytree(new_course, tmp_path_factory.mktemp("student") / "course")
    write_file(root / "assignments" / "hw.toml", HOMEWORK)
    release_assignment(root, "hw")
    return root


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])  # IPython replaces it
    config = Config({"HistoryManager": {"enabled": False}})
    shell = InteractiveShell.instance(config=config, colors="nocolor")
    yield shell
    shell.cleanup()
    InteractiveShell.clear_instance()


@pytest.fixture
def jupyter(root, shell):
    driver = NotebookDriver(shell, read_released_notebook(root, "hw"), sends_cell_ids=True)
    driver.run_cell("setup")
    driver.run_cell("paper")
    driver.run_cell("student-id", "student_id = 007")
    return driver


@pytest.mark.parametrize("typed_id", ["007", " One@Example.edu ", "００７"])
def test_id_or_email_opens_the_graded_paper(root, jupyter, typed_id):
    prompt = papers.load_release(root, "hw").get_paper("007").get_question("fleet-center").prompt
    assert jupyter.run_all(typed_id)["fleet-center-show"].startswith(prompt)
    assert prompt not in jupyter.run_all("s2")["fleet-center-show"]


@pytest.mark.parametrize(
    ("typed_id", "message"), [("", "Type your student id"), (7, "no paper for the id `7`")]
)
def test_a_missing_or_mistyped_id_opens_no_paper(jupyter, typed_id, message):
    displayed = jupyter.run_all(typed_id)
    assert message in displayed["new-profile-show"]
    assert message in displayed["new-profile-check"]


def test_check_shows_how_each_answer_is_parsed(jupyter):
    check = jupyter.check_answer("new-profile", 'z = (0, 1 / 2)\nd2 = "1, 2, 3"\nnearest = ""')
    assert "is read as frequency: **0**; severity: **0.5**" in check
    assert "`d2`: This cannot be read: it has 3 entries" in check
    assert "`nearest` is blank" in check
    assert READY not in check


TABLE = NumbersField(name="x", label="X", shape=(2, 2), rows=("A", "B"), columns=("c1", "c2"))


@pytest.mark.parametrize(
    ("field", "typed", "expected"),
    [
        (
            NumbersField(name="x", label="X", units=("thousands of dollars",)),
            "$17,500",
            "**17.5** thou",
        ),
        (NumbersField(name="x", label="X", percent=True), "76.5%", "**76.5%**"),
        (NumbersField(name="x", label="X"), "16/6", "**8/3 ≈ 2.666667**"),
        (NumbersField(name="x", label="X"), "sqrt(2)", "**≈ 1.414214**"),
        (TABLE, "B: 3, 4; A: 1, 2", "| A | **1** | **2** |\n| B | **3** | **4** |"),
        (NearestField(name="x", label="X", count=3), "c2", "**center 2**"),
        (
            NearestField(name="x", label="X", count=3),
            "tie 3 and 1",
            "a tie between centers 1 and 3",
        ),
        (PartitionField(name="x", label="X", rows=tuple("ABC"), count=2), "2 1 2", "2: **A, C**"),
        (ChoiceField(name="x", label="X", options=("Mean", "Mode")), "mode", "**B.** Mode"),
    ],
)
def test_readback_shows_the_parsed_value(field, typed, expected):
    assert expected in describe_answer(field, typed)[1]


@pytest.mark.parametrize(
    "source",
    [
        "center = “(1, 0)”\nWCSS = 2",
        'center = "(1, 0)"\nwcss = "" 2',
        'from google.colab import drive\ncenter = "(1, 0)"\nwcss = "2"',
        'import no_such_library\ncenter = np.array([2, 0]) / 2\ncenter = ""\nwcss = 2',
        "center = 1\n0\n\nI hope so\nwcss = 2",
    ],
)
def test_answer_cell_accepts_invalid_python(jupyter, source):
    jupyter.sends_cell_ids = False
    check = jupyter.check_answer("center-and-wcss", source)
    assert check.split("**")[1::2] == ["1", "0", "2"]
    assert READY in check


def test_code_in_an_answer_cell_shows_its_errors_and_its_value(jupyter):
    displayed = jupyter.run_cell(
        "centroid-answer", "# Center\ncenter = 1 + unknown()\nso there\n6 * 7"
    )
    assert "NameError" in displayed
    assert "line 2" in displayed
    assert "# Center" in displayed
    assert "CellRunner" not in displayed
    assert "This line is not read: `so there`" in displayed
    assert "42" in displayed
    assert "SyntaxError" in jupyter.run_cell("write-wcss-answer", "def wcss(Z)\n    pass")


def test_check_reports_a_blank_caused_by_an_error(jupyter):
    assert "line that failed" in jupyter.check_answer(
        "centroid", "z = “1”\ncenter = np.mean(unknown)"
    )
    assert "line that failed" not in jupyter.check_answer("centroid", 'center = ""')


def test_last_check_lists_incomplete_questions(jupyter):
    answers = {"standardize_profile": "z = 1, 2", "centroid": "center = 1, 2"}
    displayed = jupyter.run_all(**answers, center_and_wcss="center = 1, 2\nwcss = 3")
    assert "see the check of questions 2, 3, 4." in displayed.pop("centroid-check")
    assert not any("Before you hand in" in text for text in displayed.values())


def test_assigning_an_unchanged_value_counts_as_an_answer(jupyter):
    code = "center = 1, 0\nn = 1\n%time m = n\nif m == {}:\n    wcss = 2"
    for _ in range(2):
        assert READY in jupyter.check_answer("center-and-wcss", code.format(1))
    assert "`wcss` is blank" in jupyter.check_answer("center-and-wcss", code.format(0))


def test_added_cell_runs_as_plain_python(jupyter):
    jupyter.run_cell("standardize-profile-answer", "z = 1, 2")
    jupyter.run_cell("mine", "# Question 1, working\nZ = np.eye(2)\nn = len(Z)")
    assert jupyter.shell.user_ns["z"] == (1, 2)
    assert READY in jupyter.run_cell("standardize-profile-check")
    with pytest.raises(SyntaxError):
        jupyter.run_cell("mine", "n = “2”")


def test_check_does_not_reveal_correctness(root, jupyter):
    key = (
        papers.load_release(root, "hw")
        .get_paper("007")
        .get_question("standardize-profile")
        .key["z"]
    )
    right, wrong = (
        jupyter.check_answer("standardize-profile", f"z = '{z}'") for z in (key, [99, 99])
    )
    assert right.split("**")[::2] == wrong.split("**")[::2]


EXERCISES_SHARING_A_NAME = {
    "center-and-wcss": (5, "center = {}\nwcss = 2"),
    "centroid": (6, "center = {}"),
}
ACTIONS = st.tuples(
    st.sampled_from(list(EXERCISES_SHARING_A_NAME)),
    st.sampled_from(["type", "blank", "check"] * 3 + ["set up"]),
)


@pytest.mark.parametrize(("ids", "lines"), [(True, False), (False, True), (False, False)])
@settings(max_examples=15, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(ACTIONS, min_size=4, max_size=10))
def test_blank_is_never_ready_in_any_execution_order(jupyter, ids, lines, actions):
    jupyter.sends_cell_ids = ids
    jupyter.run_cell("paper")
    answered, has_run = dict.fromkeys(EXERCISES_SHARING_A_NAME, False), set()
    for exercise, action in [
        *actions,
        *((exercise, "check") for exercise in EXERCISES_SHARING_A_NAME),
    ]:
        number, code = EXERCISES_SHARING_A_NAME[exercise]
        if action == "set up":
            jupyter.run_cell("paper")
            has_run.clear()
        elif action == "check":
            ready = READY in jupyter.run_cell(f"{exercise}-check")
            assert ready <= answered[exercise]
            assert ready == answered[exercise] or not ((ids or lines) and exercise in has_run)
        else:
            answered[exercise] = action == "type"
            has_run.add(exercise)
            typed = code.format('"1, 0"' if answered[exercise] else '""')
            jupyter.run_cell(
                f"{exercise}-answer", f"# Question {number} (keep this line)\n" * lines + typed
            )


def test_value_from_added_cell_is_displayed_but_not_ready(jupyter):
    jupyter.run_cell("mine", "center = np.ones(2)")
    check = jupyter.check_answer("centroid", None)
    assert "**1**" in check
    assert "may be another question's" in check
    assert READY not in check


def test_written_answer_cell_has_the_prompt_and_is_not_reported_ready(root, jupyter):
    cells = get_cell_sources(read_released_notebook(root, "hw"))
    cells_with_prompt = [name for name, text in cells.items() if "double-click" in text.lower()]
    assert cells_with_prompt == ["fleet-center-written-caution"]
    key = papers.load_release(root, "hw").get_paper("007").get_question("fleet-center").key
    assert key.pop("caution") not in cells[cells_with_prompt[0]]
    check = jupyter.check_answer("fleet-center", "\n".join(f"{n} = '{v}'" for n, v in key.items()))
    assert "cannot see a written answer" in check
    assert READY not in check


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("def wcss(Z, labels):\n    raise NotImplementedError()", "is not written yet"),
        ("def wcss(Z):\n    return 0", "must take these arguments"),
        ("wcss = 3", "it is not a function"),
        ("def wcss(Z, labels):\n    return 0", READY),
    ],
)
def test_check_validates_function_signature(jupyter, code, message):
    assert message in jupyter.check_answer("write-wcss", f"{code}")


def test_introduction_mentions_the_library_only_if_required(root):
    study, profiles = (
        get_cell_sources(json.loads(release_assignment(root, name)[0].read_bytes()))["intro"]
        for name in ("portfolio-study", "risk-profiles")
    )
    assert "You need the riskclust library for questions 1 and 2." in study
    assert "riskclust" not in profiles
    assert "pip" not in study


@pytest.mark.parametrize("version", [VERSION_1, VERSION_1.with_name("version2")])
def test_open_paper_accepts_every_format(capsys, version):
    packed = (version / "packed-paper.txt").read_text(encoding="ascii").strip()
    paper = student.open_paper({"student_id": "007", "z": "1, 2"}, packed)
    paper.show("new-profile")
    paper.check("new-profile")
    displayed = capsys.readouterr().out
    assert "claims per 100" in displayed
    assert ("$13.5$ claims per 100" in displayed) or version != VERSION_1
    assert "frequency: **1**; severity: **2**" in displayed


def test_released_format_1_notebook_runs(shell):
    with zipfile.ZipFile(STORED / "course-1.zip") as course:
        notebook = json.loads(course.read("release/hw/hw.ipynb"))
    displayed = NotebookDriver(shell, notebook, sends_cell_ids=True).run_all(
        center_and_wcss="center = “1, 0”\nWCSS = 2"
    )
    assert READY in displayed["center-and-wcss-check"]
    assert "is blank" in displayed["fleet-center-check"]


def test_validate_fails_on_a_blank(jupyter, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")
    with pytest.raises(Exception, match="`z` is blank"):
        jupyter.run_all()


def test_autograde_without_riskclust_fails_every_check(root, shell, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    monkeypatch.setitem(sys.modules, "autograder.course.student", None)
    jupyter = NotebookDriver(shell, read_released_notebook(root, "hw"))
    with pytest.raises(ImportError):
        jupyter.run_cell("paper")
    with pytest.raises(NameError):
        jupyter.run_cell("centroid-check")


def test_embedded_code_is_small_and_needs_only_ipython_and_python_3_10(root):
    assert len(get_cell_sources(read_released_notebook(root, "hw"))["paper"]) < 64_000
    exec(setup_cell.build_script(), loader := {})
    top_level = {*sys.stdlib_module_names, "IPython", "_notebook_autograder"}
    for name, source in loader["SOURCES"].items():
        assert name.startswith(("_notebook_autograder.in_notebook", "_notebook_autograder.parser"))
        tree = ast.parse(source, feature_version=(3, 10))
        for node in ast.walk(tree):
            if isinstance(node, ast.Import | ast.ImportFrom):
                modules = [getattr(node, "module", alias.name) for alias in node.names]
                packages = {module.partition(".")[0] for module in modules}
                # The Python 3.10 tests run each top-level import, but may miss one in a function.
                assert packages <= (top_level if node in tree.body else {"numpy"}), name


def test_notebook_of_a_newer_format_is_refused(monkeypatch):
    monkeypatch.setattr("autograder.in_notebook.notebook_format.VERSION", 99)
    with pytest.raises(ValueError, match=r"This notebook.*99.*Upgrade riskclust"):
        student.open_paper({}, pack_paper("hw", {}, {}, []))


def test_notebook_runs_without_importing_installed_riskclust(root, shell, monkeypatch):
    project_modules = [
        name for name in sys.modules if name.partition(".")[0] in ("autograder", "riskclust")
    ]
    for name in project_modules:
        monkeypatch.setitem(sys.modules, name, None)
    displayed = NotebookDriver(shell, read_released_notebook(root, "hw")).run_all(
        center_and_wcss="center = “1, 0”\nwcss = 2"
    )
    assert READY in displayed["center-and-wcss-check"]
    assert not any(sys.modules[name] for name in project_modules)


@pytest.mark.thorough
def test_notebook_runs_with_only_numpy_and_ipykernel(root, tmp_path, monkeypatch):
    import nbformat
    from nbclient import NotebookClient

    venv.create(tmp_path / "bare")
    python = tmp_path / "bare" / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    monkeypatch.delenv("PYTHONPATH", raising=False)
    install = ["-m", "pip", "--python", python, "install", "-q", "--no-compile"]
    subprocess.run([sys.executable, *install, "numpy", "ipykernel"], check=True)
    argv = [str(python), "-m", "ipykernel_launcher", "-f", "{connection_file}"]
    kernel = json.dumps({"argv": argv, "display_name": "bare", "language": "python"})
    write_file(tmp_path / "kernels/bare/kernel.json", kernel)
    monkeypatch.setenv("JUPYTER_PATH", str(tmp_path))
    typed = {
        "student-id": "student_id = “007”",
        "center-and-wcss-answer": "import riskclust\ncenter = “(1, 0)”\nWCSS = 2",
    }
    notebook = nbformat.reads(json.dumps(fill_cells(read_released_notebook(root, "hw"), typed)), 4)
    NotebookClient(notebook, kernel_name="bare").execute(cwd=tmp_path)
    displayed = {cell.metadata.nbgrader.grade_id: cell.get("outputs") for cell in notebook.cells}
    prompt = papers.load_release(root, "hw").get_paper("007").get_question("centroid").prompt
    assert displayed["centroid-show"][0].data["text/markdown"].startswith(prompt)
    assert displayed["center-and-wcss-answer"][0].evalue == "No module named 'riskclust'"
    assert READY in displayed["center-and-wcss-check"][0].data["text/markdown"]
    assert "`center` is blank" in displayed["centroid-check"][0].data["text/markdown"]
