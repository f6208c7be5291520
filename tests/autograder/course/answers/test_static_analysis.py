"""Static analysis of a cell gives the same values as running it, wherever both apply."""

from functools import cache

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from autograder import exercises, practice
from autograder.course.answers.static_analysis import VariableTracker
from autograder.course.assignments.answer_code import format_answer
from autograder.parser.answer_cell import parse_cell
from autograder.parser.fields import NumbersField

SCRATCH = [
    "# {name} = 5",
    "print({name})",
    "other = 3\nother += 1",
    "def helper({name}):\n    {name} = 1\n\n    return {name}",
    "[{name} for {name} in range(3)]",
    "for {name} in range(3):\n    pass",
    "{name} = np.array({name}).tolist()",
    "if isinstance({name}, list): {name}.reverse()",
    "def change():\n    global {name}\n    {name} = 0\nchange()",
    "globals()['{name}'] = 7",
    "{name}, other = 1, 2",
    "del {name}",
]


@cache
def load_typed_questions():
    questions = (practice(id_) for id_ in exercises())
    return {
        question.id: question
        for question in questions
        if all(step.field.kind not in ("function", "written") for step in question.steps)
    }


@cache
def list_attempts(id_):
    question = load_typed_questions()[id_]
    return [question.key, *question.build_slip_answers().values()]


def list_notations(field, answer):
    """Return several ways to write `answer` in Python."""
    notations = [repr(format_answer(field, answer)), f'"""\n{format_answer(field, answer)}\n"""']
    if isinstance(field, NumbersField) and "sqrt" not in str(answer):
        floats = np.array(answer, dtype=float).round(6).tolist()
        notations += [str(floats), str(floats).replace(", ", ",\n    "), f"np.array({floats})"]
        notations += [str(answer)] * ("(" not in str(answer))  # with fractions as divisions
    return notations


@st.composite
def draw_cells(draw):
    question = load_typed_questions()[draw(st.sampled_from(list(load_typed_questions())))]
    answers = draw(st.sampled_from(list_attempts(question.id)))
    lines = []
    for field in (step.field for step in question.steps if step.field.name in answers):
        lines.append(
            f"{field.name} = {draw(st.sampled_from(list_notations(field, answers[field.name])))}"
        )
        lines += [
            s.format(name=field.name) for s in draw(st.lists(st.sampled_from(SCRATCH), max_size=1))
        ]
    return question, "\n".join(lines)


def mark_steps(question, values):
    return {name: (m.outcome, m.score) for name, m in question.check(**values).steps.items()}


@settings(max_examples=300, suppress_health_check=[HealthCheck.too_slow])
@given(draw_cells())
def test_static_analysis_and_execution_give_the_same_marks(case):
    question, source = case
    fields = [step.field for step in question.steps]
    names = [field.name for field in fields]
    python, rewritten = {"np": np}, {"np": np}
    exec(source, python)
    executed = {name: python.get(name) for name in names}

    variables = VariableTracker(names)
    variables.track_cell("import numpy as np", ())
    for statement in variables.track_cell(source, fields, any_case=True):
        exec(statement.python, rewritten)
    known = variables.get_known_values(names)
    expected = mark_steps(question, executed)
    assert mark_steps(question, executed | known) == expected
    assert mark_steps(question, {name: rewritten.get(name) for name in names}) == expected
    if not any(
        word in source for word in ("np.", "for ", "global", "del ", "other = 1", "if ", "def ")
    ):
        assert list(known) == names


def test_side_effect_in_print_keyword_makes_value_unknown():
    variables = VariableTracker(["wcss"])
    variables.track_cell("wcss = [2, 3]\nprint(1, end=str(wcss.pop()))", [NUMBER])
    assert variables.get_known_values(["wcss"]) == {}


TABLE = NumbersField(
    name="d2", label="Squared distances", shape=(2, 2), rows=("A", "B"), columns=("x", "y")
)
NUMBER = NumbersField(name="wcss", label="The WCSS")


@pytest.mark.parametrize(
    "source",
    [
        'd2 = "(1, 16)\n(18, 5)"',
        'd2 = ""\n1 16\n18 5\n\nprint(d2)',
        "d2 = 1, 16\n     18, 5",
        'd2 = "1, 16"\n"18, 5"\nwcss = 3',
        "d2 =\nB = 18, 5\nA = 1, 16",
        'd2 = ""\nA = 1, 16\nB = 18, 5\nwcss = "A" # as A is first',
        "d2 = 1, 16; 18, 5",
    ],
)
def test_table_can_have_one_row_per_line(source):
    assert TABLE.parse_answer(parse_cell(source, [TABLE, NUMBER])[0].value) == (1, 16, 18, 5)


@pytest.mark.parametrize(
    ("typed", "value"),
    [
        ("2^3", 8),
        ("17,000", 17000),
        ("2,5", 2.5),
        ("sqrt(4)", 2),
        (r'"\frac{1}{2}"', 0.5),
        ("007", 7),
    ],
)
def test_calculator_notation_needs_no_quotation_marks(typed, value):
    (statement,) = parse_cell(f"wcss = {typed}", [NUMBER])
    assert NUMBER.parse_answer(statement.value) == (value,)


@pytest.mark.parametrize("typed", ["2 or 3", "unsure", "1/0", "maybe 3"])
def test_text_that_is_neither_answer_nor_code_fails_to_parse(typed):
    (statement,) = parse_cell(f"wcss = {typed}", [NUMBER])
    with pytest.raises(ValueError, match="cannot be read"):
        NUMBER.parse_answer(statement.value)


@pytest.mark.parametrize(
    "typed", ["9**9**9**9", "(" * 5000, "1+" * 50_000 + "1", "[1] * 10**12", "\0"]
)
def test_parser_does_not_evaluate_expensive_expressions(typed):
    assert not any(isinstance(s.value, int | list) for s in parse_cell(f"wcss = {typed}", [NUMBER]))
