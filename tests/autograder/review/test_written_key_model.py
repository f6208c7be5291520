"""Seeded random keys in a real browser, against a model of docs/review.md's table of keys."""

import copy
import json
import random
from dataclasses import dataclass, field

import pytest

from tests.autograder.course.grading.typed_course import ANSWERS_BY_STUDENT
from tests.autograder.review.helpers import open_screen, press_keys, run_review_server

COMMENT_KEYS = "asd"
COMMENT_TEXTS = ["Add 2 rates, please.", "Good: p = 1/2?", "See lesson 1"]  # all contain shortcuts
LINE_POINTS, MAX_POINTS = 2, 4


@dataclass
class ModelDecisions:
    marks: dict = field(default_factory=dict)  # (points, ticked lines or None), by student
    given_comments: set = field(default_factory=set)  # (student, text)
    comment_texts: list = field(default_factory=list)  # in the order of their keys


class WrittenSectionModel:
    """The Written section for one question with a rubric of two lines."""

    def __init__(self, students):
        self.students, self.index = students, 0
        self.decisions, self.undo_stack = ModelDecisions(), []

    def apply_key(self, key, points=None, comment=None):
        """Apply one shortcut, after the text that was typed in the boxes before it."""
        before, index = copy.deepcopy(self.decisions), self.index
        student, marks = self.students[index], self.decisions.marks
        if key == "Control+z":
            if self.undo_stack:
                self.index, self.decisions = self.undo_stack.pop()
            return
        if points is not None and marks.get(student, [None])[0] != points:
            marks[student] = (points, None)
        if comment:
            self.decisions.given_comments.add((student, comment))
            if comment not in self.decisions.comment_texts:
                self.decisions.comment_texts.append(comment)
        if key in ("1", "2", "0", "="):
            ticks = set(marks.get(student, (0, None))[1] or ())
            ticks = {"0": set(), "=": {1, 2}}[key] if key in "0=" else ticks ^ {int(key)}
            marks[student] = (LINE_POINTS * len(ticks), sorted(ticks))
        elif key == "Delete":
            marks.pop(student, None)
        elif key in tuple(COMMENT_KEYS[: len(self.decisions.comment_texts)]):
            text = self.decisions.comment_texts[COMMENT_KEYS.index(key)]
            self.decisions.given_comments ^= {(student, text)}
        elif key == "Enter":
            cycle = [*range(index + 1, len(self.students)), *range(index + 1)]
            self.index = next((i for i in cycle if self.students[i] not in marks), index)
        elif key in ("ArrowLeft", "ArrowRight"):
            self.index = min(
                max(index + (1 if key == "ArrowRight" else -1), 0), len(ANSWERS_BY_STUDENT) - 1
            )
        if self.decisions != before:
            self.undo_stack.append((index, before))


def apply_random_operation(rng, model):
    """Apply a random operation to `model`, and return its keys."""
    kind = rng.choices(["shortcut", "points", "comment", "find", "detour"], [14, 2, 2, 1, 1])[0]
    if kind == "shortcut":
        keys = [*"11220=", *COMMENT_KEYS, *["Enter"] * 4, "ArrowLeft", "ArrowRight", "Delete"]
        model.apply_key(
            key := rng.choice([*keys, "Control+z", "Control+z", "x", "7", "Alt+1", "@"])
        )
        return [key]
    if kind == "find":
        model.index = rng.randrange(len(model.students))
        return ["/", [str(model.index + 1)], "Enter"]
    if kind == "detour":
        return rng.choice([["Shift+ArrowRight", "ArrowDown", "Shift+ArrowLeft"], ["?", "Escape"]])
    value = rng.choice([0, 0.5, 2, 3.25, 4] if kind == "points" else COMMENT_TEXTS)
    ending = rng.choice([["Enter"], ["Escape", "Enter"], ["Escape", "ArrowRight"], ["Escape", "1"]])
    model.apply_key(ending[1] if len(ending) > 1 else "", **{kind: value})
    return [kind[0], [f"{value}9"], "Backspace", *ending]


def read_stored_decisions(course):
    """Replay the log without `DecisionLog`: drop what was undone, and let the last line win."""
    lines = [
        line for line in map(json.loads, course.read_decision_text().splitlines()) if "id" in line
    ]
    undone = {line.get("undoes") for line in lines}
    marks, texts, attached = {}, {}, {}
    for line in (line for line in lines if line["id"] not in undone and line["kind"] != "undo"):
        if line["kind"] == "mark" and "score" in line:
            marks[line["student"]] = MAX_POINTS * line["score"] / line["out_of"], line.get("ticks")
        elif line["kind"] == "mark":
            del marks[line["student"]]
        elif line["kind"] == "comment":
            texts[line["comment"]] = line["text"]
        else:
            is_attached = {"attach": True, "detach": False}[line["kind"]]
            attached[line["student"], texts[line["comment"]]] = is_attached
    return ModelDecisions(
        marks, {pair for pair in attached if attached[pair]}, list(texts.values())
    )


def get_displayed_student(page):
    return list(ANSWERS_BY_STUDENT)[int(page.inner_text(".work").split()[-1])]


@pytest.mark.parametrize(
    ("seed", "burst_count"),
    [(0, 3), pytest.param(1, 8, marks=pytest.mark.thorough)],
)
def test_random_keys_store_the_decisions_of_the_model(typed_course, page, seed, burst_count):
    for index, student in enumerate(ANSWERS_BY_STUDENT):
        typed_course.submit_file(student, typed_course.make_typed_notebook(why=f"Essay {index}"))
    typed_course.submit_file(
        "s2", typed_course.make_typed_notebook(center="7", why="Essay 1")
    )  # so Typed answers has a list
    rng = random.Random(seed)
    with run_review_server(typed_course) as (_, url):
        open_screen(page, url)
        order = []
        for _ in ANSWERS_BY_STUDENT:
            order.append(get_displayed_student(page))
            press_keys(page, "Enter")
        model = WrittenSectionModel(order)
        for _ in range(burst_count):
            keys = [key for _ in range(12) for key in apply_random_operation(rng, model)]
            for burst in [keys] if rng.random() < 0.7 else [[key] for key in keys]:
                press_keys(page, *burst)
            assert read_stored_decisions(typed_course) == model.decisions, keys
            assert get_displayed_student(page) == order[model.index], keys
            assert not page.text_content(".rc-trouble")
