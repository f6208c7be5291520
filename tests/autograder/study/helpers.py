import numpy as np

from autograder.study.exam_attempt import start_exam
from autograder.study.items import ExamItem, ExamOption
from autograder.study.progress_store import WHOLE_QUESTION, build_answer_insert
from autograder.study.syllabus import SRM


def build_fields(question, answers):
    """Return `answers` as the browser sends them: a list of strings for each step."""
    fields = {}
    for step in question.steps:
        name, answer = step.field.name, answers.get(step.field.name, [])
        if step.field.kind == "nearest":
            fields[name] = ["tie"] if len(answer) > 1 else list(map(str, answer))
        elif step.field.kind == "choice":
            fields[name] = answer.split(", ") if answer else []
        elif step.field.kind == "numbers":
            fields[name] = [f"{float(x):.{step.field.places + 4}f}" for x in np.ravel(answer)]
        else:
            fields[name] = list(map(str, np.ravel(answer)))
    return fields


def get_key(question):
    """Return the key of `question`, without recording that it was revealed."""
    return {step.field.name: step.key for step in question.steps}


def build_answer(exercise, credit, version=0, slip=None):
    return build_answer_insert(exercise, {"version": version}, WHOLE_QUESTION, credit, slip)


def render_html(screen):
    return " ".join(" ".join(screen.render_parts().values()).split())


def start_trivial_exam(store, length, seed=1, syllabus=SRM):
    """Start an exam of `length` items, whose first option is always correct."""
    items = [
        ExamItem(
            "other",
            {"n": n},
            "",
            "",
            "",
            "",
            None,
            "",
            [ExamOption("yes"), ExamOption("no")],
            0,
            "",
        )
        for n in range(length)
    ]
    start_exam(store, syllabus, seed, items)
