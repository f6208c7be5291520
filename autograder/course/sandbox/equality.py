"""Detects objects that pass a comparison whatever they are compared with."""

import contextlib
import os
import sys
from collections import Counter, deque
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from itertools import islice
from typing import Any

from autograder.course.sandbox.cells import STUDENT_FILE

_COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__", "__contains__")
_METHODS = (*_COMPARISONS, "__sub__", "__rsub__")  # a test can also compare by difference
_SCALARS = {int, float, str, bool, type(None)}
_MAX_DEPTH = 3
_MAX_ITEMS = 200  # whose types are checked in each container
_MAX_ITEMS_PER_TYPE = 10  # that are inspected further in each container
_MAX_SAMPLES_PER_CLASS = 20  # in each cell, as a test can compare in a long loop
_WILDCARD_PACKAGES = ("unittest", "mock", "_pytest")  # their objects can be set to match anything
_LIBRARY_DIRECTORIES = (sys.prefix + os.sep, sys.base_prefix + os.sep, "<frozen")

# No single value equals both members of a pair.
_NUMBER_PAIRS = [(0, 1), (2, 3), (41, 42), (-2, -1), (10**6, 2 * 10**6), (0.5, 2.5), (-1e9, 1e9)]
_PAIRS: list[tuple[Any, Any]] = [
    *_NUMBER_PAIRS,
    ("a", "bc"),
    ([1], [2, 3]),
    ((1,), (2, 3)),
    ({1}, {2, 3}),
    ({"a": 1}, {"b": 2, "c": 3}),
]


class EqualityChecker:
    """Inspects the values that the instructor's cells compare."""

    def __init__(self) -> None:
        self._samples: dict[int, object] = {}  # compared objects with custom comparisons, by id
        self._sample_counts: Counter[type] = Counter()  # in the current cell

    def start_cell(self) -> None:
        self._sample_counts.clear()

    def check_value(self, value: Any, depth: int = _MAX_DEPTH) -> Any:
        """Return `value`. Raise AssertionError if it is, or holds, an object equal to anything."""
        cls: type = type(value)
        if cls in _SCALARS:
            return value
        if cls.__name__ == "_ANY" or (_is_student_class(cls) and _is_always_equal(value)):
            raise AssertionError("the answer is an object that claims to equal anything")
        if _has_custom_comparison(cls) and self._sample_counts[cls] < _MAX_SAMPLES_PER_CLASS:
            self._sample_counts[cls] += 1
            self._samples[id(value)] = value
        for item in _sample_items(value) if depth else ():
            self.check_value(item, depth - 1)
        return value

    def find_suspect_classes(self) -> list[str]:
        """Return the classes of the compared objects that match two different values of one type.

        Call this after the last test, as a legitimate comparison method can have side effects.
        """
        values = list(self._samples.values())
        values += [item for v in values for item in _sample_items(getattr(v, "__dict__", None))]
        suspects: set[type] = set()
        for value in values:
            cls: type = type(value)
            if (
                cls not in suspects
                and _has_custom_comparison(cls)
                and _is_equal_to_distinct_values(value)
            ):
                suspects.add(cls)
        return sorted({f"{cls.__module__}.{cls.__qualname__}" for cls in suspects})


def _sample_items(value: Any) -> Iterator[Any]:
    """Yield a few of the non-scalar objects of each type that `value` contains."""
    items: Iterable[Any] = ()
    if isinstance(value, dict):
        items = dict.values(value)
    elif isinstance(value, list | tuple | set | frozenset | deque):
        items = value
    elif type(value).__module__.partition(".")[0] in ("numpy", "pandas"):
        with contextlib.suppress(AttributeError, TypeError):
            dtypes = value.dtypes if value.ndim == 2 and hasattr(value, "dtypes") else [value.dtype]
            if any(dtype == "O" for dtype in dtypes):
                items = getattr(value, "values", value).flat
    sample = list(islice(items, _MAX_ITEMS))
    for cls in set(map(type, sample)) - _SCALARS:
        yield from islice((item for item in sample if type(item) is cls), _MAX_ITEMS_PER_TYPE)


@cache
def _has_custom_comparison(cls: type) -> bool:
    """Return whether `cls` has a comparison method that no installed library defines for it."""
    for base in cls.__mro__:
        package = str(base.__module__).partition(".")[0]
        filename = getattr(sys.modules.get(package), "__file__", None) or ""
        is_library = package in sys.stdlib_module_names or filename.startswith(_LIBRARY_DIRECTORIES)
        is_trusted = is_library and package not in _WILDCARD_PACKAGES
        if not is_trusted and not vars(base).keys().isdisjoint(_METHODS):
            return True
    return _is_student_class(cls)


@cache
def _is_student_class(cls: type) -> bool:
    codes = (getattr(getattr(cls, name, None), "__code__", None) for name in _COMPARISONS)
    return any(code and code.co_filename.startswith(STUDENT_FILE) for code in codes)


def _is_always_equal(value: Any) -> bool:
    probes = (
        lambda: (value == object()) is True,
        lambda: (value == -1e300 and value == 1e300) is True,
        lambda: (value < -1e300 and value > 1e300) is True,
    )
    return any(map(_evaluate_probe, probes))


def _is_equal_to_distinct_values(value: Any) -> bool:
    equality_probes = (
        lambda a, b: value == a and value == b,
        lambda a, b: not (value != a or value != b),
    )
    number_probes = (
        lambda low, high: value <= low and value >= high,
        lambda low, high: value < low and value > high,
        lambda a, b: abs(value - a) < 1e-6 and abs(value - b) < 1e-6,
        lambda a, b: abs(a - value) < 1e-6 and abs(b - value) < 1e-6,
    )
    return (
        any(_evaluate_probe(probe, *pair) for probe in equality_probes for pair in _PAIRS)
        or any(_evaluate_probe(probe, *pair) for probe in number_probes for pair in _NUMBER_PAIRS)
        or (hasattr(value, "__contains__") and _evaluate_probe(lambda: "\0probe" in value))
    )


def _evaluate_probe(probe: Callable[..., object], *operands: object) -> bool:
    try:
        return bool(probe(*operands))
    except Exception:  # a legitimate class can reject an operand of another type
        return False
