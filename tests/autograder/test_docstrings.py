"""Each public name of the authoring and study interfaces has a numpydoc docstring that runs."""

import doctest
import inspect
import re
from annotationlib import Format

import pytest

import autograder
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import Exercise, exercise
from autograder.marking.question import Question
from autograder.marking.slips import Slip
from autograder.marking.topics import Topic


def list_public_methods(cls):
    return [getattr(cls, name) for name in vars(cls) if not name.startswith("_")]


PUBLIC_OBJECTS = [
    *(exercise, Exercise, Exercise.question),
    *(Ask, *list_public_methods(Ask), Option),
    *(Slip, Slip.worded, Topic, Topic.own, Topic.of, Topic.named),
    *(Question, Question.key.fget, Question.check, Question.hint),
    *(Question.solution, Question.another),
    *(getattr(autograder, name) for name in autograder._LAZY_NAME_MODULES),
]
# The `exercise` decorator creates an Exercise, and Topic is an enum.
UNDOCUMENTED_CONSTRUCTORS = (Exercise, Topic)

for_each_public_object = pytest.mark.parametrize(
    "public_object", PUBLIC_OBJECTS, ids=lambda public_object: public_object.__qualname__
)


def parse_sections(docstring):
    """Return the text of each numpydoc section, by heading."""
    _, *parts = re.split(r"(?m)^(\w+)\n-{3,}\n", docstring)
    return dict(zip(parts[::2], parts[1::2], strict=True))


@for_each_public_object
def test_docstring_describes_each_parameter_and_return_value(public_object):
    sections = parse_sections(inspect.getdoc(public_object) or "")
    signature = inspect.signature(public_object, annotation_format=Format.FORWARDREF)
    if public_object not in UNDOCUMENTED_CONSTRUCTORS:
        documented = re.findall(r"(?m)^\**(\w+) :", sections.get("Parameters", ""))
        assert documented == [name for name in signature.parameters if name != "self"]
    if not inspect.isclass(public_object):
        assert ("Returns" in sections) == (signature.return_annotation is not None)


@for_each_public_object
def test_docstring_has_examples_that_pass(public_object):
    source = parse_sections(inspect.getdoc(public_object) or "").get("Examples", "")
    name = public_object.__qualname__
    test = doctest.DocTestParser().get_doctest(source, {"__name__": "example"}, name, None, 0)
    assert test.examples, f"{name} has no Examples section"
    report = []
    results = doctest.DocTestRunner(verbose=False).run(test, out=report.append)
    assert not results.failed, "".join(report)
