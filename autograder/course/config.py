"""The entry point that a course's nbgrader_config.py calls."""

import sys

from traitlets.config import Config

lazy from autograder.course.nbgrader_steps import install_steps


def configure(c: Config) -> None:
    """Make nbgrader's commands release, grade and export as riskclust does."""
    if "nbgrader" in sys.modules:  # riskclust also loads the file, without the slow import
        install_steps(c)
