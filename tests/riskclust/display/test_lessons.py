"""The committed core lessons hold every worked value and every check of the course."""

import json

import numpy as np
import pytest
import sympy as sp

import riskclust as rc
from autograder.bank import BANK
from autograder.paths import NOTEBOOKS

LESSON_BY_EXAMPLE = {
    "scaling-matters": "01",
    "territories": "02",
    "new-profile": "04",
    "unweighted-center": "05",
    "describe-clusters": "05",
    "compare-rmse": "06",
}


def read_cells(number):
    [path] = NOTEBOOKS.glob(f"{number}_*.ipynb")
    return json.loads(path.read_text(encoding="utf-8"))["cells"]


def read_markdown_outputs(number):
    outputs = (output for cell in read_cells(number) for output in cell.get("outputs", []))
    text = "".join("".join(output["data"].get("text/markdown", "")) for output in outputs)
    return text.replace(r"\dfrac", r"\frac")


@pytest.mark.parametrize(("name", "number"), LESSON_BY_EXAMPLE.items())
def test_lesson_typesets_every_exact_value_of_its_example(examples, name, number):
    rendered = read_markdown_outputs(number)
    for step, values in examples[name]["key"].items():
        table = np.array(values, dtype=str)
        for row in np.atleast_2d(table):
            numbers = r",\, ".join(sp.latex(sp.expand(sp.S(str(v), rational=True))) for v in row)
            assert step.startswith("nearest") or numbers in rendered, f"{step}: {numbers}"


def test_each_check_and_example_is_asked_once_after_the_summary_of_its_lesson(examples):
    asked = []
    for number in ("01", "02", "03", "04", "05", "06"):
        sources = "\n".join("".join(cell["source"]) for cell in read_cells(number))
        teaching, checks = sources.split("## Checks")
        assert "practice(" not in teaching
        asked += [line for line in checks.splitlines() if line.startswith("practice(")]
    for item in examples.values():
        assert asked.count(f'practice("{item["id"]}")') == 1, item["id"]


def test_every_exercise_with_the_books_numbers_is_offered_by_a_lesson():
    sources = "".join(path.read_text(encoding="utf-8") for path in NOTEBOOKS.glob("src/*.py"))
    assert [id for id, x in BANK.items() if x.book and f'practice("{id}")' not in sources] == []


def test_your_own_portfolio_saves_labels_though_an_exposure_is_zero(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    policies = rc.datasets.simulated(200)
    policies.loc[3, "exposure"] = 0  # row 5 of the spreadsheet, whose first row is the header
    policies.to_csv("example-portfolio.csv", index=False)
    code = "\n".join("".join(x["source"]) for x in read_cells("13") if x["cell_type"] == "code")
    with pytest.raises(ValueError, match=r"'exposure', must be above zero.*row 5"):
        exec(code, {})
    assert rc.read_table("example-portfolio-clusters.csv").cluster.isin([1, 2, 3, 4]).all()
