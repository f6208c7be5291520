"""Templates for the feedback page and the class report. Each page is one file, with no script."""

from functools import cache
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from autograder.course.grading.student_markdown import render_student_markdown
from autograder.formatting import format_number
from autograder.markup import to_html


def render_template(template: str, **values: Any) -> str:
    return _get_environment().get_template(template).render(values)


def format_score(value: float) -> str:
    return format_number(value, grouped=True)


@cache
def _get_environment() -> Environment:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= {
        "number": format_score,
        "markdown": lambda text: Markup(to_html(text)),
        "student_markdown": lambda text, images: Markup(render_student_markdown(text, images)),
        "inline": lambda text: Markup(to_html(text, inline=True)),
    }
    return environment
