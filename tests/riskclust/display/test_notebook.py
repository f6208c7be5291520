"""Lesson 13 reads a pasted path literally, and explains a bad file without a traceback."""

import nbformat
import pytest
from nbclient import NotebookClient

import riskclust as rc
from autograder.paths import NOTEBOOKS
from riskclust.display.notebook import quote_file_path

PATH = r"C:\Users\O'Neil\new tables\book.csv"


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (f'"{PATH}"', PATH),
        (f'r"{PATH}"  # mine', PATH),
        (f'r""{PATH}""', PATH),
        (f"“{PATH}”", PATH),
        (f'str("{PATH}")', PATH),
        (repr(PATH), PATH),
        (PATH, PATH),
        (r"'D:\temp\book.xlsx'", r"D:\temp\book.xlsx"),
        (r"""'"D:\temp\book.xlsx"'""", r"D:\temp\book.xlsx"),
        (r'"\\server\share\book.csv"', r"\\server\share\book.csv"),
        ("my book.xlsx", "my book.xlsx"),
        ('"data/" + "book.csv"', "data/book.csv"),
    ],
)
def test_a_path_is_read_as_it_was_pasted(source, expected):
    names = {}
    exec("".join(quote_file_path([f"FILE = {source}\n", 'OTHER = "a\\tb"\n'])), names)
    assert (names["FILE"], names["OTHER"]) == (expected, "a\tb")


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("book", r"There is no file 'book' in .* Did you mean 'book\.csv'\?"),
        ("data/book.csv", "there is no folder .*data"),
        ("", "is a folder"),
        ("data\new.csv", "Write r before the quotation mark"),
    ],
)
def test_a_file_that_cannot_be_opened_is_explained(tmp_path, name, message):
    (tmp_path / "book.csv").write_text("a,b\n1,2\n")
    with pytest.raises(OSError, match=message):
        rc.read_table(tmp_path / name)


@pytest.mark.thorough
def test_the_lesson_shows_notes_as_text_and_errors_without_tracebacks(tmp_path):
    lesson = nbformat.read(NOTEBOOKS / "13_your_own_portfolio.ipynb", 4)
    setup, settings, read = [x.source for x in lesson.cells if x.cell_type == "code"][:3]
    (tmp_path / "book.csv").write_bytes("town,age\nLiège,30\nMons,41\nTotal,71\n".encode("cp1252"))
    sources = [
        setup,
        settings.replace('r"example-portfolio.csv"', f'"{PATH}"'),
        read,
        'rc.Portfolio("book.csv", ["age"]).features',
        'rc.Portfolio("book.csv", ["age"]).features',
        'int("x")',
    ]
    notebook = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, sources)))
    NotebookClient(notebook, allow_errors=True).execute(cwd=tmp_path)
    _, assigned, [missing], first, again, [user_code_error] = (x.outputs for x in notebook.cells)
    [message] = missing.traceback
    assert not assigned and "book.csv" in message and "Errno" not in message
    for outputs in (first, again):
        assert [x.output_type for x in outputs] == ["display_data"] * 2 + ["execute_result"]
        assert "the closing total was left out" in outputs[1].data["text/markdown"]
    assert "Traceback" in "".join(user_code_error.traceback)
