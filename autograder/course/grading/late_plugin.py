"""nbgrader's late-submission plug-in, as the course's configuration selects it."""

from collections.abc import Callable
from functools import cache
from typing import Any

from traitlets.config import Config
lazy from nbgrader.preprocessors import AssignLatePenalties

type LatePlugin = Callable[[str, float, float], float | None]
"""Takes the student's id, the marks earned and the seconds late, and returns the penalty."""


def get_late_plugin(config: Config) -> LatePlugin | None:
    """Return None if no penalty is configured. nbgrader is imported on the first call."""
    method = config.LateSubmissionPlugin.get("penalty_method", "none")
    if method == "none" and not config.AssignLatePenalties:
        return None

    @cache
    def load_plugin() -> Any:
        assigner = AssignLatePenalties(config=config)
        assigner.init_plugin()
        return assigner.plugin_inst

    return lambda *arguments: load_plugin().late_submission_penalty(*arguments)
