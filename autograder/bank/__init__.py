"""The built-in exercises. Every exercise declared in a module of this package is found."""

import pkgutil
from collections.abc import Iterable
from importlib import import_module
from types import ModuleType

from autograder.marking.exercise import Exercise
from riskclust.errors import UserError, format_suggestion


def collect_exercises(modules: Iterable[ModuleType]) -> dict[str, Exercise]:
    """Return the exercises that `modules` declare, by id and in lesson order."""
    exercises_by_id: dict[str, Exercise] = {}
    for module in modules:
        for item in vars(module).values():
            if not isinstance(item, Exercise):
                continue
            if exercises_by_id.setdefault(item.id, item) is not item:
                raise UserError(f"Two exercises have the id {item.id!r}.")
    return dict(sorted(exercises_by_id.items(), key=lambda pair: pair[1].topic.order))


_MODULES = pkgutil.walk_packages(__path__, f"{__name__}.")
BANK = collect_exercises(import_module(module.name) for module in _MODULES)


def exercises() -> list[str]:
    """List the ids of the built-in exercises.

    Returns
    -------
    list of str
        The ids, in lesson order.

    Examples
    --------
    >>> from autograder import exercises
    >>> "tie" in exercises()
    True
    """
    return list(BANK)


def get_exercise(id: str) -> Exercise:
    """Return the built-in exercise `id`, or raise `UserError` with a suggestion."""
    if id not in BANK:
        suggestion = format_suggestion(id, BANK) or " `exercises()` lists them."
        raise UserError(f"There is no exercise {id!r}.{suggestion}")
    return BANK[id]
