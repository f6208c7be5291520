"""Building a mock exam paper: selecting its exercises, and one step of each."""

import random
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations
from typing import Any

from autograder.marking.exercise import Exercise
from autograder.marking.question import Question
from autograder.marking.steps import ChoiceStep, NumbersStep, PartitionStep, Step, WrittenStep
from autograder.parser.fields import ChoiceField, NumbersField
from autograder.study.items import ExamItem, ExamOption, ExamTask
from autograder.study.options import OPTION_COUNT, OptionSet, build_numeric_options
from autograder.study.practice import to_named_slip
from autograder.study.syllabus import QuestionKind, Strand, Syllabus, classify_exercise

_MAX_STATEMENT_DRAWS = 40  # to find statements that are not on the paper yet
_NUMERALS = ("I", "II", "III", "IV", "V", "VI", "VII", "VIII")


def build_paper(syllabus: Syllabus, seed: int, length: int) -> list[ExamItem]:
    """Return `length` items, determined by `seed`.

    An exercise is repeated only when its strand has no other that is less used.
    """
    rng = random.Random(f"paper:{syllabus.name}:{seed}:{length}")
    paper: list[ExamItem] = []
    for strand in _sample_strands(syllabus, length, rng):
        use_counts = Counter(item.exercise for item in paper)
        exercises = rng.sample(strand.exercises, len(strand.exercises))
        exercises.sort(key=lambda exercise: use_counts[exercise.id])
        items = (build_item(_draw_version(exercise, paper, rng), rng) for exercise in exercises)
        paper.append(next(filter(None, items)))
    return rng.sample(paper, length)


def _sample_strands(syllabus: Syllabus, length: int, rng: random.Random) -> list[Strand]:
    """Return `length` evenly spaced strands of a full paper, which preserves its proportions."""
    full = [strand for strand in syllabus.strands for _ in range(strand.count)]
    start = rng.randrange(len(full))
    return [full[(start + index * len(full)) // length] for index in range(length)]


def _draw_version(exercise: Exercise, paper: list[ExamItem], rng: random.Random) -> Question:
    """Draw a version of `exercise` that shares the fewest statement pairs with `paper`.

    A statement and its opposite form a pair, and either one would reveal the other's answer.
    """

    def get_pair_indices(givens: dict[str, Any]) -> set[int]:
        return {statement // 2 for statement in givens["shown"]}

    earlier = [item.givens for item in paper if item.exercise == exercise.id]
    seeds = rng.sample(range(1, 1_000_000), _MAX_STATEMENT_DRAWS)
    if not earlier or classify_exercise(exercise) != QuestionKind.STATEMENTS:
        return exercise.question(seeds[0])
    seen_pairs = set().union(*map(get_pair_indices, earlier))
    repeat_counts = {}
    for seed in seeds:
        repeat_counts[seed] = len(seen_pairs & get_pair_indices(exercise.draw_givens(seed)))
        if not repeat_counts[seed]:
            break
    return exercise.question(min(repeat_counts, key=repeat_counts.__getitem__))


def build_item(question: Question, rng: random.Random) -> ExamItem | None:
    """Return an item on one step of `question`, or None if none is suitable.

    Later steps are more likely. A written question becomes one item with a task for each step.
    """
    if classify_exercise(question.exercise) == QuestionKind.WRITTEN:
        return ExamItem.from_question(question, tasks=list(map(_build_task, question.steps)))
    indices = range(len(question.steps))
    for index in sorted(indices, key=lambda index: -(rng.random() ** (1 / (index + 1)))):
        if item := build_step_item(question, question.steps[index], rng):
            return item
    return None


def build_step_item(question: Question, step: Step, rng: random.Random) -> ExamItem | None:
    """Return a multiple-choice item on `step`, or None if it cannot have five options."""
    if isinstance(step, ChoiceStep) and step.field.several:
        return _build_combinations_item(question, step, rng)
    option_set = None
    if isinstance(step, NumbersStep | PartitionStep):
        option_set = build_numeric_options(question, step, rng)
    elif isinstance(step, ChoiceStep) and len(step.reasons) == OPTION_COUNT:
        option_set = _build_choice_options(step)
    if option_set is None:
        return None
    earlier_steps = question.steps[: question.steps.index(step)]
    solution_steps = [s for s in earlier_steps if s.field.kind != "choice"] + [step]
    solution = "\n\n".join(f"**{s.field.label}**\n\n{s.working}" for s in solution_steps)
    return ExamItem.from_question(question, **option_set._asdict(), solution=solution)


def _build_choice_options(step: ChoiceStep) -> OptionSet | None:
    """Return the step's own options, or None if more than one is accepted."""
    if len(step.value | step.accepted) > 1:
        return None
    options = [
        ExamOption(text, explanation, to_named_slip(step.find_slip(frozenset([index]))))
        for index, (text, explanation) in enumerate(
            zip(step.field.options, step.reasons, strict=True)
        )
    ]
    return OptionSet(step.field.label, options, min(step.value))


def _build_combinations_item(
    question: Question, step: ChoiceStep, rng: random.Random
) -> ExamItem | None:
    """Return an "all that apply" `step` as five of the eight ways to judge three of its entries."""
    unambiguous = [index for index in range(len(step.reasons)) if index not in step.accepted]
    if len(unambiguous) < 3 or len(step.reasons) > len(_NUMERALS):
        return None

    def build_option(misjudged: Iterable[int]) -> ExamOption:
        selected = step.value ^ set(misjudged)
        text = ", ".join(_NUMERALS[index] for index in sorted(selected)) or "None of them"
        explanation = " ".join(f"{_NUMERALS[index]}: {step.reasons[index]}" for index in misjudged)
        return ExamOption(text, explanation, to_named_slip(step.find_slip(selected)))

    varied_indices = sorted(rng.sample(unambiguous, 3))
    wrong = [subset for count in (1, 2, 3) for subset in combinations(varied_indices, count)]
    options = list(map(build_option, rng.sample(wrong, OPTION_COUNT - 1)))
    correct_index = rng.randrange(OPTION_COUNT)
    options.insert(correct_index, build_option(()))
    entries, reasons = _format_numbered(step.field.options), _format_numbered(step.reasons)
    item = ExamItem.from_question(
        question,
        label=step.field.label,
        options=options,
        correct_index=correct_index,
        solution=reasons,
    )
    return replace(item, prompt=f"{item.prompt}\n\n{entries}")


def _format_numbered(texts: Iterable[str]) -> str:
    pairs = zip(_NUMERALS, texts, strict=False)
    return "\n\n".join(f"**{numeral}.** {text}" for numeral, text in pairs)


def _build_task(step: Step) -> ExamTask:
    field = step.field
    if isinstance(step, WrittenStep):
        return ExamTask(field.label, list(step.rubric), step.value)
    label = field.label
    if isinstance(field, ChoiceField):
        lettered = zip(field.letters, field.options, strict=True)
        label += "".join(f"  \n{letter}. {text}" for letter, text in lettered)
    elif isinstance(field, NumbersField) and field.shape:
        label += f" ({', '.join(field.columns)})"
    return ExamTask(label, ["Your result agrees with the model answer."], step.working)
