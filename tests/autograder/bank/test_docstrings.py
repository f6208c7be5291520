"""The examples in the docstrings of the authoring helpers give the output that they show."""

import doctest

import pytest

from autograder.bank import slips
from autograder.bank.shared import (
    draws,
    pca,
    settings,
    statements,
    steps,
    trees,
    values,
    wording,
    working,
)

MODULES = [draws, pca, settings, slips, statements, steps, trees, values, wording, working]


@pytest.mark.parametrize("module", MODULES, ids=lambda module: module.__name__)
def test_docstring_examples_pass(module):
    # With empty globals, each example has to import what it uses.
    results = doctest.testmod(module, globs={}, verbose=False)
    assert results.attempted > 0
    assert results.failed == 0
