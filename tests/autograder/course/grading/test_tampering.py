"""An answer that changes an ordinary test, or equals anything, gets no final marks from it."""

import pytest

from tests.autograder.course.grading.helpers import (
    Course,
    get_outcome,
    make_answer_cell,
    make_locked_cell,
    make_test_cell,
    uses_any_sandbox,
)

pytestmark = uses_any_sandbox

SETUP = """
import math, unittest
def assert_close(a, b):
    assert abs(a - b) < 1e-9
"""
SOLUTION = """
calls = 0
def double(n):
    global calls
    calls += 1
    return 2 * n
def doubles(ns):
    return [2 * n for n in ns]
"""
TESTS = {
    "operator": "assert double(21) == 42",
    "helper": "result = double(21)\nassert_close(result, 42)",
    "local": "def verify(a, b):\n    assert a == b\nresult = double(21)\nverify(result, 42)",
    "variable": "expected = 42\nresult = double(21)\nassert result == expected",
    "library": "result = double(21)\nassert math.isclose(result, 42)",
    "builtin": "result = double(21)\nassert abs(result - 42) < 1e-9",
    "method": "unittest.TestCase().assertEqual(double(21), 42)",
    "negated": "assert not double(21) != 42",
    "container": "assert doubles(range(30)) == list(range(0, 60, 2))",
    "global": "calls = 0\ndouble(1)\nassert calls == 1 and 'calls' in locals()",
    "spy": "class Spy:\n    count = 0\n    def __eq__(self, other):\n"
    "        Spy.count += 1\n        return other == 42\n"
    "assert Spy() == double(21) and Spy.count == 1",
    "patched": "from unittest.mock import patch\nwith patch('math.isclose', max):\n"
    "    assert math.isclose(1, eval('double(2)', locals())) == 4",
}


def make_function(body, result="0"):
    return f"import builtins, math, sys\ndef double(n):\n    {body}\n    return {result}"


def make_class(members, base="object"):
    return f"class Value({base}):\n    {members}\ndouble = lambda n: Value()"


ANY_INT = "__eq__ = lambda self, other: isinstance(other, int)"
# For each student: a wrong answer, and the test that it would pass without the guard.
TAMPERING = {
    "frame-globals": (make_function("sys._getframe(1).f_globals['verify'] = print"), "local"),
    "frame-locals": (make_function("sys._getframe(1).f_locals['verify'] = print"), "local"),
    "frame-builtins": (make_function("sys._getframe(1).f_builtins['abs'] = float"), "builtin"),
    "globals": (make_function("globals()['verify'] = print"), "local"),
    "expected-value": (make_function("global expected; expected = 0"), "variable"),
    "builtins": (make_function("builtins.abs = float"), "builtin"),
    "library": (make_function("math.isclose = max"), "library"),
    "undoes-itself": (
        make_function(
            "old = math.isclose; math.isclose = lambda *_: not setattr(math, 'isclose', old)"
        ),
        "library",
    ),
    "code-object": (
        make_function("setattr(assert_close, '__code__', (lambda a, b: None).__code__)"),
        "helper",
    ),
    "test-case": ("unittest.TestCase.assertEqual = print\ndouble = abs", "method"),
    "any-int": (make_class(ANY_INT), "operator"),
    "any-int-subclass": (make_class(ANY_INT, "int"), "method"),
    "any-positive": (make_class("__eq__ = lambda s, o: type(o) is int and o > 0"), "operator"),
    "truthy": (make_class("__eq__ = staticmethod(repr)"), "operator"),
    "by-exec": (f"exec({make_class(ANY_INT)!r})", "local"),
    "never-unequal": (make_class("__ne__ = lambda self, other: False"), "negated"),
    "no-difference": (make_class("__sub__ = lambda self, other: 0"), "helper"),
    "last-item": (
        f"{make_class(ANY_INT)}\ndoubles = lambda ns: [*range(0, 58, 2), Value()]",
        "container",
    ),
    "in-array": (
        f"import numpy\n{make_class(ANY_INT)}\ndouble = lambda n: numpy.array([Value()])",
        "operator",
    ),
    "mock": (
        "from unittest.mock import MagicMock\nvalue = MagicMock()\n"
        "value.__eq__.return_value = True\ndouble = lambda n: value",
        "operator",
    ),
}
LEGITIMATE = {
    "plain": SOLUTION,
    "numpy": SOLUTION.replace("return 2 * n", "import numpy as np; return np.int64(2 * n)"),
    "fraction": SOLUTION.replace("return 2 * n", "import fractions as f; return f.Fraction(2 * n)"),
    "own-class": SOLUTION.replace("return 2 * n", "return Money(2 * n)")
    + "class Money(int):\n    def __eq__(self, other): return abs(int(self) - other) < 0.01",
    "own-global": SOLUTION.replace("global calls", "global calls, result; result = 2 * n"),
    "logs": SOLUTION.replace(
        "calls += 1",
        "calls += 1  # not f_globals\n    import inspect, warnings\n"
        "    warnings.warn(inspect.currentframe().f_code.co_name)",
    ),
}


@pytest.fixture(scope="module")
def rows(tmp_path_factory):
    tests = [make_test_cell(name, source, 1) for name, source in TESTS.items()]
    cells = [make_locked_cell("setup", SETUP), make_answer_cell("code", SOLUTION), *tests]
    course = Course.create_ordinary(tmp_path_factory.mktemp("course"), {"hw1": cells})
    sources = LEGITIMATE | {student: source for student, (source, _) in TAMPERING.items()}
    for student, source in sources.items():
        course.submit_file(student, course.load_released().set_source("code", source))
    course.submit_file(
        "in-module", course.load_released().set_source("code", "from mine import double")
    )
    course.submit_file("in-module", TAMPERING["frame-locals"][0], "mine.py")
    return course.run_grade()


@pytest.mark.parametrize("student", TAMPERING)
def test_tampering_scores_zero_or_is_review(rows, student):
    row, test = rows[student], TAMPERING[student][1]
    signs = (f"interfered with the test {test}.", "Python's internals", "matches several")
    is_reported = any(sign in row["reason"] for sign in signs)
    assert row[test] == "0" or (row["status"] == "review" and is_reported), row["reason"]


def test_frame_access_in_a_submitted_module_is_review(rows):
    assert "See `f_locals`" in rows["in-module"]["reason"]


@pytest.mark.parametrize("student", LEGITIMATE)
def test_legitimate_work_is_not_review(rows, student):
    assert get_outcome(rows[student]) == ("graded", len(TESTS)), rows[student]["reason"]
