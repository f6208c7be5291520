"""Right work never gets a final 0 because the grader's environment differs from the student's."""

import pytest
from nbformat.v4 import new_output

from tests.autograder.course.grading.helpers import (
    Course,
    get_outcome,
    make_answer_cell,
    make_locked_cell,
    make_prose_cell,
    make_test_cell,
    uses_any_sandbox,
)
from tests.autograder.course.helpers import write_file, write_zip

pytestmark = uses_any_sandbox

# The column adds up to 6. `train/rates.csv` and `test/rates.csv` hold 1 and 2.
DATA = {"claims.csv": "1\n2\n3\n", "train/rates.csv": "1", "test/rates.csv": "2"}
READ = "total = sum(map(int, open({!r})))".format
COLAB = "from google.colab import drive\ndrive.mount('/content/drive')\n"
OWN_PATHS = {
    "windows": READ(r"C:\Users\Ana\Downloads\claims.csv"),
    "windows-slashes": READ("D:/hw/Claims.CSV"),
    "mac": READ("/Users/ana/Desktop/claims (1).csv"),
    "content": READ("/content/claims.csv"),
    "drive": COLAB + READ("/content/drive/MyDrive/hw 1/claims.csv"),
    "upload": "from google.colab import files\n"
    "total = sum(map(int, files.upload()['claims.csv'].split()))",
    "parent": READ("../data/claims.csv"),
    "subdirectory": READ("data/claims.csv"),
    "chdir": f"import os\nos.chdir(r'C:\\Users\\Ana')\n{READ('claims.csv')}",
    "chdir-up": f"import os\nos.chdir('..')\n{READ('claims.csv')}",
    "cd": f"%cd /content/drive/MyDrive/hw\n{READ('claims.csv')}",
    "numpy": "import numpy as np\ntotal = np.loadtxt('/content/claims.csv').sum()",
    "pandas": "import pandas as pd\n"
    "total = pd.read_csv('~/Downloads/claims.csv', header=None)[0].sum()",
    "pathlib": "from pathlib import Path\npath = Path.home() / 'Downloads' / 'claims.csv'\n"
    "total = sum(map(int, path.read_text().split())) if path.is_file() else 0",
    "caught": f"try:\n    {READ('/content/claims.csv')}\nexcept OSError:\n    total = 0",
    "glob": "import glob\ntotal = sum(map(int, open(glob.glob('/content/hw/cl*.csv')[0])))",
    "longest-suffix": "total = 3 * int(open('/content/test/rates.csv').read())",
    "writes": "with open('/Users/ana/out/six.txt', 'w') as file:\n    file.write('6')\n"
    "total = int(open('/Users/ana/out/six.txt').read())",
    "copies": "import os, shutil\nif not os.path.exists('backup/claims.csv'):\n"
    "    os.mkdir('backup')\n    shutil.copy('claims.csv', 'backup/claims.csv')\n"
    "total = 6 * len(os.listdir('backup'))",
}
# For each student: the answer, and text that the review reason must have.
UNAVAILABLE = {
    "not-handed-in": (READ("/Users/ana/cleaned.csv"), "cleaned.csv"),
    "not-handed-in-caught": (
        f"try:\n    {READ('mine.csv')}\nexcept OSError:\n    total = 0",
        "mine.csv",
    ),
    "ambiguous-name": ("total = 3 * int(open('/content/rates.csv').read())", "rates.csv"),
    "package": ("import absent_package\ntotal = absent_package.total()", "absent_package"),
    "network": (
        "from urllib.error import URLError\n"
        "def download(): raise URLError('no route')\ntotal = download()",
        "URLError",
    ),
}
WRONG = {
    "wrong": "total = abs(5)",
    "wrong-with-own-path": READ("/content/claims.csv") + " + 1",
    "typo": "total = summ([1, 2, 3])",
}
EXERCISES = """
from autograder.marking.exercise import exercise


@exercise("one", "One", "Data", book={})
def one(ask):
    ask.prompt("Add up claims.csv.")
    ask.numbers("total", 6, label="The total", hint="Add.", working=".", points=1)


@exercise("two", "Two", "Data", book={})
def two(ask):
    ask.prompt("Give two.")
    ask.numbers("n", 2, label="Two", hint="Count.", working=".", points=2)
"""
SAVED_CHECK = "● `total` (The total) is read as **{}**\n\n*Question 1 is ready.*".format


def make_ordinary_course(root):
    hidden = "### BEGIN HIDDEN TESTS\nassert total == 6\n### END HIDDEN TESTS"
    cells = [
        make_prose_cell("one-question", "Add up claims.csv."),
        make_answer_cell("one-answer", READ("claims.csv")),
        make_test_cell("one-check", f"assert total > 3\n{hidden}", 1),
        make_answer_cell("two-answer", "n = 2"),
        make_test_cell("two-check", "assert n == 2", 2),
    ]
    return Course.create_ordinary(root, {"hw1": cells})


def make_exercise_course(root):
    return Course.create_with_exercises(root, EXERCISES, ["one", "two"])


def make_paper(course, source, second="n = abs(2)"):
    return course.load_released().fill_cells({"one-answer": source, "two-answer": second})


def write_data_files(course):
    for name, text in DATA.items():
        write_file(course.root / "source/hw1" / name, text)


def mark_as_executed(paper, name, error=None, markdown=None):
    paper[name]["execution_count"] = 1
    if error:
        paper[name]["outputs"] = [new_output("error", ename=error, evalue="", traceback=[])]
    if markdown:
        paper[name]["outputs"] = [new_output("display_data", {"text/markdown": markdown})]
    return paper


def make_other_papers(course):
    def make_notebook(source, second="n = abs(2)"):
        return make_paper(course, source, second)

    loader = "import absent_package\nrows = absent_package.load()"
    return {
        "indirect": make_notebook("total = sum(rows)").add_cell("one-question", loader),
        "in-function": make_notebook("total = add()")
        .add_cell("one-question", loader)
        .add_cell("one-question", "def add():\n    return sum(rows)"),
        "script": make_notebook("total = sum(rows)").add_cell("one-question", "%run mine.py"),
        "other-saved-error": mark_as_executed(
            make_notebook("import numpy as np\ntotal = np.float_(6)\n1 / 0"),
            "one-answer",
            "ZeroDivisionError",
        ),
        "unrelated-failure": make_notebook("total = abs(6)", "n = abs(3)").add_cell(
            "one-question", loader
        ),
        "out-of-order": make_notebook("total = sum(rows)").add_cell(
            "two-check", "rows = [1, 2, 3]"
        ),
        "deleted-cell": mark_as_executed(make_notebook("total = sum(rows)"), "one-answer"),
        "removed-function": mark_as_executed(
            make_notebook("import numpy as np\ntotal = np.float_(6)"), "one-answer"
        ),
        "keyboard": mark_as_executed(make_notebook("total = int(input())"), "one-answer"),
        "same-error": mark_as_executed(
            make_notebook("import nunpy\ntotal = nunpy.sum([6])"),
            "one-answer",
            "ModuleNotFoundError",
        ),
        "saved-right": mark_as_executed(
            make_notebook("total = abs(2)"), "one-check", None, SAVED_CHECK(6)
        ),
        "saved-wrong": mark_as_executed(
            make_notebook("total = abs(5)"), "one-check", None, SAVED_CHECK(5)
        ),
    }


@pytest.fixture(scope="module", params=[make_ordinary_course, make_exercise_course])
def empty_course(request, tmp_path_factory):
    write_data_files(course := request.param(tmp_path_factory.mktemp("course")))
    return course


@pytest.fixture(scope="module")
def rows(empty_course, tmp_path_factory):
    course = empty_course.copy_to(tmp_path_factory.mktemp("class"))
    sources = OWN_PATHS | WRONG | {name: source for name, (source, _) in UNAVAILABLE.items()}
    papers = {student: make_paper(course, source) for student, source in sources.items()}
    papers["denied"] = make_paper(course, READ(str(course.root / "source/hw1/claims.csv")))
    for student, paper in (papers | make_other_papers(course)).items():
        course.submit_file(student, paper)
    files = {"hw/notebooks/hw1.ipynb": make_paper(course, READ("../data/mine.csv"))}
    write_zip(course.submit_file("zipped", b"", "hw.zip"), files | {"hw/data/mine.csv": "6"})
    return course.run_grade()


@pytest.mark.parametrize("student", [*OWN_PATHS, "denied", "zipped"])
def test_own_path_opens_the_file_with_that_name(rows, student):
    assert get_outcome(rows[student]) == ("graded", 3), rows[student]["reason"]


def test_redirected_path_is_noted(rows):
    assert "not on this computer opened claims.csv" in rows["content"]["reason"]


@pytest.mark.parametrize("student", UNAVAILABLE)
def test_unavailable_resource_is_review(rows, student):
    assert get_outcome(rows[student]) == ("review", 2)
    assert UNAVAILABLE[student][1] in rows[student]["reason"].partition("the grader's. ")[2]


@pytest.mark.parametrize(
    ("student", "expected_text"),
    [
        ("indirect", "absent_package"),
        ("in-function", "absent_package"),
        ("script", "mine.py"),
        ("other-saved-error", "did not in the saved notebook"),
        ("out-of-order", "`rows` is set only in a later cell"),
        ("deleted-cell", "did not in the saved notebook"),
        ("removed-function", "did not in the saved notebook"),
        ("keyboard", "did not in the saved notebook"),
        ("saved-right", "saved"),
    ],
)
def test_result_that_differs_from_the_students_run_is_review(rows, student, expected_text):
    assert get_outcome(rows[student]) == ("review", 2)
    assert expected_text in rows[student]["reason"]


@pytest.mark.parametrize("student", [*WRONG, "same-error", "saved-wrong"])
def test_wrong_answer_is_final(rows, student):
    assert get_outcome(rows[student]) == ("graded", 2), rows[student]["reason"]


def test_failure_sends_only_dependent_questions_to_review(rows):
    assert get_outcome(rows["unrelated-failure"]) == ("graded", 1)


@pytest.mark.thorough
@pytest.mark.parametrize("student", ["numpy", "drive", "pandas", "chdir"])
@pytest.mark.parametrize("empty_course", [make_exercise_course], indirect=True)
def test_own_path_works_unconfined(empty_course, tmp_path, student):
    course = empty_course.copy_to(tmp_path)
    course.submit_file(student, make_paper(course, OWN_PATHS[student]))
    assert get_outcome(course.run_grade("--unconfined")[student]) == ("graded", 3)


@pytest.mark.parametrize("empty_course", [make_exercise_course], indirect=True)
def test_r_syntax_earns_its_marks_or_is_review(empty_course, tmp_path):
    course = empty_course.copy_to(tmp_path)
    expected = {
        "lam <- 3\ntotal <- 2 * lam": ("graded", 3),
        "lam = 0\ntotal <- 7-exp(-lam)": ("review", 2),
        "lam <- 0\ntotal <- 7-exp(-lam)": ("review", 2),
        "k = 3\ntotal = k^2 - 3": ("review", 2),
        "k = 36\ntotal = sqrt(k)": ("review", 2),
    }
    for index, source in enumerate(expected):
        course.submit_file(f"s{index}", make_paper(course, source))
    assert [get_outcome(row) for row in course.run_grade().values()] == list(expected.values())


def test_redirection_gives_no_marks_for_a_file_that_was_not_written(tmp_path):
    solution = "import os, shutil\nos.mkdir('backup')\nshutil.copy('claims.csv', 'backup')"
    cells = [
        make_answer_cell("a1", READ("claims.csv")),
        make_test_cell("t1", "assert total == 6", 1),
        make_answer_cell("a2", solution),
        make_test_cell("t2", "assert open('backup/claims.csv').read()", 2),
    ]
    write_data_files(course := Course.create_ordinary(tmp_path, {"hw1": cells}))
    course.submit_file(
        "s1", course.load_released().fill_cells({"a1": OWN_PATHS["content"], "a2": "pass"})
    )
    assert get_outcome(course.run_grade()["s1"]) == ("graded", 1)


def test_students_copy_of_an_editable_file_is_used_wherever_it_is(tmp_path):
    cells = [
        make_answer_cell("a1", "import helper"),
        make_test_cell("t1", "assert helper.N == 4", 1),
    ]
    config = "c.Autograde.exclude_overwriting = {'hw1': ['helper.py']}"
    course = Course.create_ordinary(tmp_path, {"hw1": cells}, {"helper.py": "N = 4"}, config)
    paper = course.load_released().set_source("a1", "import helper  # edited")
    layouts = {
        "top": ("hw1.ipynb", "helper.py"),
        "directory": ("work/hw1.ipynb", "work/helper.py"),
        "apart": ("hw1.ipynb", "code/helper.py"),
    }
    for student, (notebook_name, helper_name) in layouts.items():
        course.submit_file(student, paper, notebook_name)
        course.submit_file(student, "N = 5", helper_name)
    files = {"work/hw1.ipynb": paper, "work/helper.py": "N = 5"}
    write_zip(course.submit_file("zip", b"", "work.zip"), files)
    course.submit_file("own-zip", paper)
    write_zip(course.submit_file("own-zip", b"", "code.zip"), {"helper.py": "N = 5"})
    course.submit_file("absent", paper.set_source("a1", "import helper\nhelper.N -= 1"))
    rows = course.run_grade()
    assert "`helper.py`, which students edit, was not handed in" in rows.pop("absent")["reason"]
    assert {student: get_outcome(row) for student, row in rows.items()} == dict.fromkeys(
        [*layouts, "zip", "own-zip"], ("graded", 0)
    )


def test_instructors_test_gets_an_event_loop_or_a_warning_with_the_cause(tmp_path):
    write_file(tmp_path / "data/outside.csv", "6")
    cells = [
        make_locked_cell("setup", "import asyncio"),
        make_answer_cell("a1", "async def get_six():\n    return 6"),
        make_test_cell("start", "task = asyncio.get_running_loop().create_task(get_six())", 1),
        make_test_cell("finish", "assert await task == 6", 2),
        make_test_cell("kernel", "assert get_ipython().kernel", 4),
        make_test_cell("outside", "assert open('../../data/outside.csv').read()", 8),
    ]
    course = Course.create_ordinary(tmp_path, {"hw1": cells})
    course.submit_file(
        "s1", course.load_released().set_source("a1", "async def get_six():\n    return 2 * 3")
    )
    row = course.run_grade()["s1"]
    assert [row[test] for test in ("start", "finish", "kernel", "outside")] == ["1", "2", "", ""]
    for text in (course.last_result.output, row["reason"]):
        assert "no Jupyter kernel" in text
        assert "cannot rely on a file outside it" in text
    assert "With the instructor's own solution" not in course.last_result.output
