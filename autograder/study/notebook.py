"""`practice()`: a question that a notebook displays as a form, and that code can answer."""

import sys
from typing import Any

from autograder.study.practice import Practice
from autograder.study.progress_store import ProgressStore, get_default_store


class NotebookPractice(Practice):
    """A question that also records answers given in code, if a person ran the cell."""

    def _get_active_store(self) -> ProgressStore | None:
        return self.store or (get_default_store() if _is_run_interactively() else None)

    def _repr_mimebundle_(self, **_: object) -> tuple[dict[str, Any], dict[str, Any]]:
        from autograder.study.form import Form  # a script need not load the templates

        source = {"exercise": self.id, "seed": self.seed}
        return Form(self)._repr_mimebundle_(), {"riskclust": source}


def practice(id: str, seed: int | None = None) -> NotebookPractice:
    """Open a built-in exercise, which a notebook displays as a form.

    Parameters
    ----------
    id : str
        One of the ids that `exercises` lists.
    seed : int, optional
        Seed from which to draw new numbers. By default, the lesson's numbers are used.

    Returns
    -------
    Question
        The question, with `check`, `hint`, `solution`, `another` and `key`.

    Raises
    ------
    ValueError
        If there is no exercise `id`, or `seed` is not an integer.

    Examples
    --------
    >>> from autograder import practice
    >>> question = practice("tie")
    >>> verdict = question.check(z=(1, "-1/2"), d2="5/4, 1.25", nearest="tie")
    >>> verdict.score == verdict.max_score
    True
    """
    return NotebookPractice.from_id(id, seed)


def _is_run_interactively() -> bool:
    """Return whether the calling code is in a cell that a person ran.

    A notebook editor puts a cell id in its execute request. Scripts, nbgrader and builds do not.
    """
    ipython = sys.modules.get("IPython")
    shell = ipython.get_ipython() if ipython else None
    kernel = getattr(shell, "kernel", None)
    return kernel is not None and "cellId" in kernel.get_parent().get("metadata", {})
