"""The demo's second assignment, which needs each kind of decision."""

import json
import random
from collections.abc import Sequence
from datetime import date, timedelta
from pathlib import Path

from autograder.course.assignments import source_notebook
from autograder.course.commands import demo
from autograder.course.commands.init import STARTER_DIRECTORY
from autograder.course.commands.release import release_assignment
from autograder.course.scoring.results import Result, Status
from riskclust.files import write_atomically

NAME = "fleets"

_SETTINGS = """\
title = "Fleets"
exercises = ["fleet-spread", "fleet-center"]
due = {due}
late = {{ percent_per_day = 10 }}
"""
_POPULATION_SD_ANSWERS = ("4.90", "sqrt(24)", "4.899")  # the SD of 2, 8 and 14, if one divides by n
_CAUTIONS = (
    "A big fleet has more claims at the same risk. Use claims per vehicle-year.",
    "Counts ignore exposure: compare $\\frac{\\text{claims}}{\\text{vehicle-years}}$ instead.",
    "The fleets may not be the same size.",
    "We do not know how many trucks each one has, so **16 claims** could be a good year.",
    "I would use claims per vehicle.",
    "Three fleets are too few.",
    "One year of claims is mostly luck.",
)


def add_homework(demo_course: demo.DemoCourse) -> Path:
    """Release the assignment, and return the path of its download.

    The first student is late, and the second computes an answer in code.
    """
    root, student_ids = demo_course.root, list(demo_course.expected_scores)
    write_atomically(
        root / "exercises/spread.py", (STARTER_DIRECTORY / "demo/spread.py").read_bytes()
    )
    due = date.today() - timedelta(days=3)
    write_atomically(root / "assignments" / f"{NAME}.toml", _SETTINGS.format(due=due))
    path, result = release_assignment(root, NAME)
    released_notebook, paper = json.loads(path.read_bytes()), result.release.get_paper("")
    files: dict[str, bytes | None] = {}
    for index, student_id in enumerate(student_ids):
        rng = random.Random(student_id)
        center_answers = demo.simulate_answers(paper.get_question("fleet-center"), 0.75, rng)
        center_answers.pop("caution", None)
        if index % 3 == 2:  # the rest leave it blank, so some marks are final
            center_answers["caution"] = _CAUTIONS[index // 3 % len(_CAUTIONS)]
        sd = rng.choice(_POPULATION_SD_ANSWERS if index % 4 == 0 else ("6", "6", "6.00", "36"))
        answers = {"fleet-spread": {"sd": sd}, "fleet-center": center_answers}
        notebook = source_notebook.fill_answers(
            released_notebook, result.release.parts, student_id, answers
        )
        for cell in notebook.cells:
            if index == 1 and source_notebook.get_grade_id(cell) == "fleet-spread-answer":
                cell.source = "sd = np.std([2, 8, 14], ddof=1)"
        files[student_id] = demo.serialize_notebook(notebook)
    download = root / f"{NAME}.zip"
    demo.write_download(download, NAME, files, late_students=student_ids[:1])
    demo.write_export(
        demo_course.export, student_ids, [demo_course.title, result.release.assignment.title]
    )
    return download


def suggest_commands(first_name: str, results: Sequence[Result]) -> dict[str, str]:
    """Return the purpose of each command to try. `results` are for the assignment `first_name`."""
    until = date.today() + timedelta(days=1)
    sd = _POPULATION_SD_ANSWERS[0]
    suggestions = {
        f"review {NAME}": "Mark the written answers, in a browser",
        f"accept {NAME}": "List the answers that lost marks",
        f"accept {NAME} fleet-spread.sd {sd}": "The question never said to divide by n - 1",
        f"extend {NAME} --student {results[0].student} --until {until}": "They were late",
        f"settle {first_name}": "List the reviews",
    }
    if under_review := [result.student for result in results if result.pending_reviews]:
        suggestions[f"settle {first_name} --student {under_review[0]}"] = "Let their marks stand"
    if missing := [result.student for result in results if result.status is Status.MISSING]:
        suggestions[f"excuse {first_name} --student {missing[0]}"] = "They handed in nothing"
    return suggestions | {
        f"decisions {NAME}": "See what you have decided, and the ids to undo",
        "totals": "Add up the term, and see the weakest topics",
        "init ../next-term --from .": "Start next term",
    }
