"""Only what the instructor's code does disables a guard, and not the words that it contains."""

import contextlib
from collections import namedtuple

import pytest

from autograder.course.answers.instructor_copy import CellRole
from autograder.course.answers.protect import protect_cells
from autograder.course.sandbox.limits import Limits
from autograder.course.sandbox.sandboxes import LandlockSandbox, UnconfinedSandbox
from tests.autograder.course.grading.helpers import CAN_CONFINE

Cell = namedtuple("Cell", "source kind role", defaults=["code", CellRole.TEST])
ALWAYS_EQUAL = "class Yes:\n    def __eq__(self, other): return True\nx = Yes()"
REBINDS_ABS = "abs = lambda _: 0"


@pytest.fixture(scope="module")
def sandbox():
    with contextlib.closing(
        (LandlockSandbox if CAN_CONFINE else UnconfinedSandbox)(Limits(), [])
    ) as sandbox:
        yield sandbox


@pytest.mark.parametrize(
    ("answer", "test", "passes"),
    [
        (ALWAYS_EQUAL, "COMPANY = 1\nassert x == COMPANY", False),
        (ALWAYS_EQUAL, "ANY = 1\nassert x == ANY, 'ANY number'", False),
        ("x = 1", "from unittest.mock import ANY as some\nassert [x] == [some]", True),
        ("x = 1", "from unittest import mock\nassert x == mock.ANY", True),
        ("x = 1", "from unittest.mock import *\nassert x == ANY", True),
        (REBINDS_ABS, "# no pylab, %run or import * here\nassert abs(5) == 0", False),
        ("", "from math import *\nassert repr(pow(2, 2)) == '4.0'", True),
        ("open('own.py', 'w').write('abs = str')", "%run own.py\nassert abs(5) == '5'", True),
    ],
)
def test_guard_is_disabled_by_imports_and_magics_but_not_by_text(sandbox, answer, test, passes):
    protected = protect_cells([Cell(test)])
    with sandbox.open_session({}, protected.library_names, []) as session:
        assert not session.send_request({"do": "run_cell", "source": answer}).failed
        reply = session.send_request(protected.requests[Cell(test)])
    assert reply.error == ("" if passes else "AssertionError"), reply.failure_message
