"""Every public name of `riskclust.display` has a numpydoc docstring whose example runs."""

import doctest
import inspect
import re

import pytest

from riskclust.display import explore, notebook, plot, portfolio, show, sketch


def list_public_objects(module):
    """Return the functions and classes in `__all__`, or else the public ones `module` defines."""
    if hasattr(module, "__all__"):
        return {name: value for name in module.__all__ if callable(value := getattr(module, name))}
    return {
        name: value
        for name, value in inspect.getmembers(module, callable)
        if value.__module__ == module.__name__ and not name.startswith("_")
    }


PUBLIC_OBJECTS = {
    f"{module.__name__.rpartition('.')[2]}.{name}": value
    for module in (explore, plot, portfolio, show, sketch)
    for name, value in list_public_objects(module).items()
} | {"notebook.enable_plain_messages": notebook.enable_plain_messages}


@pytest.mark.parametrize("name", PUBLIC_OBJECTS)
def test_docstring_documents_the_signature_and_its_example_passes(name, monkeypatch):
    monkeypatch.setattr("IPython.get_ipython", lambda: None)  # so that no example alters a shell
    public_object = PUBLIC_OBJECTS[name]
    docstring = inspect.getdoc(public_object) or ""
    _, *parts = re.split(r"(?m)^([A-Z][\w ]+)\n-+\n", docstring)
    sections = dict(zip(parts[::2], parts[1::2], strict=True))

    parameter_lines = re.findall(r"(?m)^\S[^:\n]*", sections.get("Parameters", ""))
    documented = re.findall(r"\w+", " ".join(parameter_lines))
    assert sorted(documented) == sorted(inspect.signature(public_object).parameters)
    if inspect.isfunction(public_object) and public_object.__annotations__["return"] is not None:
        assert sections.keys() & {"Returns", "Yields"}

    example = doctest.DocTestParser().get_doctest(sections.get("Examples", ""), {}, name, None, 0)
    results = doctest.DocTestRunner(verbose=False, optionflags=doctest.ELLIPSIS).run(example)
    assert results.attempted and not results.failed
