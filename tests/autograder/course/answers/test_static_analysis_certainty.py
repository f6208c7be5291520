"""A typed value is marked without a run only if no code could change it (docs/grading.md)."""

import pytest

from autograder.course.answers.static_analysis import VariableTracker
from autograder.parser.fields import NumbersField

FIELDS = [NumbersField(name="n", label="N"), NumbersField(name="pair", label="Pair", shape=(2,))]
NAMES = ["n", "pair"]


def analyze_cells(*cells):
    variables = VariableTracker(NAMES)
    variables.track_cell("n = 1\npair = [2, 3]", FIELDS)
    for source in cells:
        variables.track_cell(source, FIELDS)
    return variables


@pytest.mark.parametrize(
    ("cells", "certain"),
    [
        (["pair", "print(n, pair)", "display(pair)"], NAMES),
        (["other = n + 1", "evaluate(other)"], NAMES),
        (["n += 1"], ["pair"]),
        (["n += 1", "n = 1"], NAMES),
        (["n += 1", "pair.sort()"], []),
        (["shuffle(pair)"], ["n"]),
        (["print(pair.pop())"], ["n"]),
        (["exec(text)"], []),
        (["%run answers.py"], []),
        (["def bump():\n    global n\n    n += 1", "n = 1"], ["pair"]),  # it may be called later
    ],
)
def test_only_what_no_code_could_change_is_certain(cells, certain):
    assert list(analyze_cells(*cells).get_known_values(NAMES)) == certain


def test_name_is_reset_for_next_exercise():
    variables = analyze_cells("n += 1")
    variables.clear_names(NAMES)
    assert variables.get_known_values(NAMES) == {"n": None, "pair": None}


def test_a_name_that_code_has_set_stays_known_as_a_variable():
    variables = analyze_cells("import math", "total = math.pi", "for i in pair: pass", "n = total")
    assert "n" not in variables.get_known_values(NAMES)
