"""Simulates a release in which every exercise and format instruction is worded differently."""

import codecs
from contextlib import contextmanager
from dataclasses import replace

import pytest

from autograder.marking.ask import Ask
from autograder.marking.exercise import _run_on_key
from autograder.parser.fields import Field


def reword(text):
    """Return text that shares no word with `text`."""
    return f"Zz {codecs.encode(text, 'rot13')}"


def _reword_all(texts):
    return reword(texts) if isinstance(texts, str) else list(map(reword, texts))


def _wrap_method(method, only_built_in):
    def record(ask, *arguments, **settings):
        if not (only_built_in and ask._shuffle_by_text):
            if method.__name__ == "prompt":
                arguments = _reword_all(arguments)
            elif method.__name__ == "choice":
                name, options = arguments
                arguments = name, [replace(o, text=reword(o.text)) for o in options]
            if "columns" in settings:
                settings["columns"] = list(settings["columns"])
            keys = settings.keys() & {"label", "hint", "columns"}
            settings |= {key: _reword_all(settings[key]) for key in keys}
        return method(ask, *arguments, **settings)

    return record


@contextmanager
def reword_exercises(only_built_in=False):
    """Reword prompts, labels, hints, column names, options and format instructions."""
    with pytest.MonkeyPatch.context() as patch:
        for name in ("prompt", "numbers", "nearest", "partition", "choice", "function", "written"):
            patch.setattr(Ask, name, _wrap_method(getattr(Ask, name), only_built_in))
        reword_format_instructions(patch)
        _run_on_key.cache_clear()
        try:
            yield
        finally:
            _run_on_key.cache_clear()


def reword_format_instructions(patch):
    for field_type in Field.__subclasses__():
        patch.setattr(field_type, "expected_format", "your answer")
