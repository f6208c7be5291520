"""Every public name has a numpydoc docstring with all its parameters and a working example."""

import dataclasses
import doctest
import inspect
import re

import pytest

import riskclust as rc
from riskclust.portfolios.comparison import Comparison
from riskclust.portfolios.stability import Stability
from riskclust.tables import read_sheet
from riskclust.transformer import ClusterIndicators

DOWNLOADS = (rc.datasets.belgian_motor, rc.datasets.french_telematics)


def list_members(owner, module_name):
    """Return the public functions and classes that `owner` holds and `module_name` defines."""
    members = [getattr(owner, name) for name in vars(owner) if not name.startswith("_")]
    return [x for x in members if callable(x) and x.__module__ == module_name]


def list_public_objects():
    objects = [getattr(rc, name) for name in dir(rc) if name not in ("datasets", "display")]
    objects += list_members(rc.datasets, rc.datasets.__name__)
    objects += [ClusterIndicators, Comparison, Stability, read_sheet]
    for cls in list(filter(inspect.isclass, objects)):
        objects += list_members(cls, cls.__module__)
    return objects


def list_section_names(docstring, heading):
    """Return the names that the numpydoc section `heading` describes."""
    section = re.search(rf"^{heading}\n-+\n(.*?)(?:\n\n|\Z)", docstring, re.M | re.S)
    entries = re.findall(r"^\**(\w+(?:, \w+)*)", section[1], re.M) if section else []
    return [name for entry in entries for name in entry.split(", ")]


for_each_public_object = pytest.mark.parametrize(
    "public_object", list_public_objects(), ids=lambda public_object: public_object.__qualname__
)


@for_each_public_object
def test_docstring_describes_every_parameter_and_the_result(public_object):
    docstring = inspect.cleandoc(public_object.__doc__)
    if dataclasses.is_dataclass(public_object):
        fields = [field.name for field in dataclasses.fields(public_object)]
        assert list_section_names(docstring, "Attributes") == fields
    elif public_object is not rc.datasets.DataUnavailable:
        parameters = [x for x in inspect.signature(public_object).parameters if x != "self"]
        assert list_section_names(docstring, "Parameters") == parameters
    if inspect.isclass(public_object):
        properties = [x for x in vars(public_object).values() if isinstance(x, property)]
        assert all(x.__doc__ for x in properties)
    else:
        assert re.search(r"^(Returns|Yields)\n-+$", docstring, re.M)


@for_each_public_object
def test_docstring_example_gives_the_stated_output(public_object):
    docstring, name = inspect.cleandoc(public_object.__doc__), public_object.__qualname__
    assert "\nExamples\n--------\n>>> " in docstring
    example = doctest.DocTestParser().get_doctest(docstring, {}, name, None, None)
    assert any(statement.want for statement in example.examples)
    result = doctest.DocTestRunner(verbose=False).run(example)
    assert not result.failed
    assert bool(result.skipped) == (public_object in DOWNLOADS)
