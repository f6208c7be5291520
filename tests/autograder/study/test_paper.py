"""What mock papers ask, and that their options are fair."""

import random
import re
from collections import Counter
from fractions import Fraction
from functools import cache

import numpy as np
import pytest

from autograder.bank import BANK
from autograder.marking.exercise import exercise as declared
from autograder.marking.slips import Slip
from autograder.marking.topics import Topic
from autograder.study.paper import build_paper, build_step_item
from autograder.study.syllabus import (
    MAS_II,
    PA,
    SRM,
    QuestionKind,
    classify_exercise,
    list_examinable_exercises,
)

NONE = "None of these"
COMPONENTS = {14, 15}
PROBLEMS = [e for e in list_examinable_exercises() if classify_exercise(e) == QuestionKind.PROBLEM]


@cache
def build_papers(syllabus, count, length="Full"):
    return [build_paper(syllabus, seed, syllabus.lengths[length]) for seed in range(count)]


def get_lesson_number(item):
    return int(item.lesson[:2])


def parse_numbers(option):
    if re.fullmatch(r"\$[-\d.,{} ()\\]+\$%?|(Less than|At least) \$.*", option.text):
        return list(map(Fraction, re.findall(r"-?[\d.]+", option.text.replace("{,}", ""))))
    return []


def classify_item(item):
    if item.options[0].text.startswith("Less than $"):
        return "ranges"
    if not all(map(parse_numbers, item.options[:4])):
        return "words"
    return "with none" if item.options[4].text == NONE else "values"


@cache
def build_items_for_all_steps(exercise, versions):
    """Return (question, step, exam item) for each step of `versions` versions of `exercise`."""
    rng, questions = random.Random(exercise.id), map(exercise.question, range(100, 100 + versions))
    return [(q, step, build_step_item(q, step, rng)) for q in questions for step in q.steps]


def test_a_seed_gives_one_paper_for_each_exam():
    assert build_paper(SRM, 0, 5) == build_paper(SRM, 0, 5)
    assert build_paper(SRM, 0, 5) not in (build_paper(SRM, 1, 5), build_paper(MAS_II, 0, 5))


MANY = pytest.param(20, marks=pytest.mark.thorough)


@pytest.mark.parametrize("count", [1, MANY])
def test_an_srm_paper_is_half_components_and_its_clustering_is_like_the_samples(count):
    for paper in build_papers(SRM, count):
        assert all(len({option.text for option in item.options}) == 5 for item in paper)
        clustering = [item for item in paper if get_lesson_number(item) not in COMPONENTS]
        assert {get_lesson_number(item) for item in clustering} <= {1, 2, 7, 8, 9}
        assert (len(paper), len(clustering)) == (20, 10)
        assert sum(get_lesson_number(item) == 9 for item in clustering) / len(clustering) == 0.5
        assert sum("Which are true" in item.title for item in clustering) / len(clustering) == 0.6
        assert len({(item.prompt, item.label) for item in paper}) == 20


@pytest.mark.parametrize("count", [3, MANY])
def test_a_pa_paper_is_six_different_written_tasks(count):
    for paper in build_papers(PA, count):
        assert len({item.exercise for item in paper}) == 6
        assert sum(get_lesson_number(item) in COMPONENTS for item in paper) == 2
        assert all(item.max_score >= 3 and not item.options for item in paper)
        assert all(task.label and task.model_answer for item in paper for task in item.tasks)


@pytest.mark.thorough
def test_a_mas_ii_paper_is_mostly_problems_and_a_short_one_keeps_the_proportions():
    for paper in build_papers(MAS_II, 50):
        assert sum("Which are true" in item.title for item in paper) == 4
    short = [item for paper in build_papers(SRM, 20, "Short") for item in paper]
    full = [item for paper in build_papers(SRM, 20) for item in paper]
    shares = [np.mean([get_lesson_number(item) == 9 for item in items]) for items in (short, full)]
    assert shares[0] == pytest.approx(shares[1], abs=0.05)


@pytest.mark.thorough
def test_papers_ask_every_exercise_and_each_way_of_asking_it():
    items = [i for s in (SRM, PA) for p in build_papers(s, 20) for i in p]
    items += [item for paper in build_papers(MAS_II, 50) for item in paper]
    assert {exercise.id for exercise in list_examinable_exercises()} <= {
        item.exercise for item in items
    }
    labels = " ".join(
        i.label for i in items if i.exercise in ("four-linkages", "pairwise-variation")
    )
    for ask in ("single", "complete", "average", "centroid", "Total within-cluster", "WCSS"):
        assert ask in labels
    forms = Counter(classify_item(item) for item in items if item.options)
    assert min(forms[form] for form in ("ranges", "with none", "values")) > len(items) / 30


@pytest.mark.thorough
@pytest.mark.parametrize("exercise", PROBLEMS, ids=lambda exercise: exercise.id)
def test_every_step_with_numbers_or_five_options_can_be_asked(exercise):
    built = build_items_for_all_steps(exercise, 7)
    suitable = (
        s for _, s, _ in built if s.field.kind == "numbers" or len(getattr(s, "reasons", ())) == 5
    )
    assert {step.field.name for step in suitable} <= {s.field.name for _, s, item in built if item}


def build_step_answer(step, item, numbers):
    """Return the key of `step`, with the part that `item` asks for replaced by `numbers`."""
    field, key = step.field, np.array(step.key, dtype=object)
    if not field.shape:
        return numbers[0]
    rest = item.label.removeprefix(field.label)
    row = next((n for n, name in enumerate(field.rows) if rest.startswith(f", for {name} (")), ...)
    single = (n for n, name in enumerate(field.columns) if f" ({name})" in rest)
    key[row, next(single, slice(None))] = numbers if len(numbers) > 1 else numbers[0]
    return key.tolist()


def check_against_the_marker(question, step, item):
    def is_correct(numbers):
        answer = {step.field.name: build_step_answer(step, item, numbers)}
        return question.check(**answer).steps[step.field.name].outcome == "correct"

    listed = [parse_numbers(option) for option in item.options]
    if step.field.percent:
        assert all(0 <= x <= 100 for numbers in listed for x in numbers)
    if classify_item(item) == "ranges":
        marker = Fraction(123456789)
        index = (
            np.ravel(np.array(build_step_answer(step, item, [marker]), dtype=object))
            .tolist()
            .index(marker)
        )
        key, edges = float(np.ravel(step.value)[index]), [numbers[0] for numbers in listed[1:]]
        assert sum(key >= edge for edge in edges) == item.correct_index
        assert not any(is_correct([edge]) for edge in edges)
    else:
        correct_indices = [
            index for index, numbers in enumerate(listed) if numbers and is_correct(numbers)
        ]
        assert (correct_indices or [4]) == [item.correct_index]
        assert correct_indices or item.options[-1].text == NONE


SAMPLE = [BANK[id] for id in ("merge-heights", "one-iteration", "sums-of-squares", "rmse")]


@pytest.mark.parametrize(
    ("exercises", "versions"), [(SAMPLE, 2), pytest.param(PROBLEMS, 7, marks=pytest.mark.thorough)]
)
def test_marker_accepts_only_the_correct_option(exercises, versions):
    built = [each for e in exercises for each in build_items_for_all_steps(e, versions) if each[2]]
    assert {question.exercise for question, _, _ in built} == set(exercises)
    for question, step, item in built:
        assert len({option.text for option in item.options}) == 5
        if step.field.kind == "numbers":
            check_against_the_marker(question, step, item)
        elif step.field.kind == "partition":
            for index, option in enumerate(item.options[: 4 + (item.options[4].text != NONE)]):
                mark = question.check(**{step.field.name: option.text}).steps[step.field.name]
                assert mark.outcome == ("correct" if index == item.correct_index else "wrong")


@pytest.mark.parametrize(
    ("id", "name", "low", "high"),
    [
        ("silhouette", "silhouette", -1, 1),
        ("kmeans-plus-plus", "chance", 0, 1),
        ("correlation-distance", "distance", 0, 2),
        ("counted-twice", "share", 0, 100),
        ("read-dendrogram", "clusters", 1, 7),
    ],
)
def test_no_option_is_impossible(id, name, low, high):
    items = [
        item for _, step, item in build_items_for_all_steps(BANK[id], 5) if step.field.name == name
    ]
    numbers = [
        x for item in items if item for option in item.options for x in parse_numbers(option)
    ]
    assert low <= min(numbers) <= max(numbers) <= high


def test_a_review_names_the_step_that_a_slip_was_made_in():
    seen = set()
    for question, asked_step, item in build_items_for_all_steps(BANK["center-and-wcss"], 8):
        for option in (option for option in item.options if option.slip):
            made_in = next(s for s in question.steps if option.slip[0] in [x.id for x in s.slips])
            named = f"an earlier step, **{made_in.field.label}**" in option.explanation
            assert named == (made_in is not asked_step)
            seen.add(named)
    assert seen == {False, True}


def test_all_that_apply_becomes_five_combinations():
    for question, step, item in build_items_for_all_steps(BANK["choose-features"], 3):
        letters = dict(zip(["I", "II", "III", "IV", "V", "VI"], "ABCDEF", strict=True))
        for index, option in enumerate(item.options):
            selected = [letters[numeral] for numeral in re.findall(r"\b[IV]+\b", option.text)]
            assert bool(question.check(features=selected).score) == (index == item.correct_index)
        assert f"**VI.** {step.field.options[5]}" in item.prompt


def test_a_candidate_who_chose_the_other_sign_is_not_misled():
    @declared("signed", "Signed", Topic.SCALING, draw=lambda rng: {"x": rng.randint(11, 99)})
    def signed(ask, x):
        words = {"label": "It", "hint": "Think.", "working": "So."}
        loading = ask.numbers("loading", x / 100, also=[-x / 100], **words)
        ask.numbers(
            "score", 3 * loading, slips={Slip("sign", "Sign", "No."): -3 * loading}, **words
        )

    for _, step, item in build_items_for_all_steps(signed, 6):
        assert (classify_item(item), "More than one answer" in item.label) == ("values", True)
        sizes = [abs(parse_numbers(option)[0]) for option in item.options]
        assert sizes.count(Fraction(str(step.value))) == 1


def count_shared_magnitudes(numbers, all_options):
    return sum(abs(x) == abs(y) for other in all_options for x in numbers for y in other)


GUESSING_STRATEGIES = {
    "order": lambda numbers, _: numbers,
    "size": lambda numbers, _: sum(map(abs, numbers)),
    "roundness": lambda numbers, _: sum(x.denominator for x in numbers),
    "length": lambda numbers, _: sum(len(f"{float(x):g}") for x in numbers),
    "likeness": count_shared_magnitudes,
    "nearness": lambda numbers, all_options: sum(
        abs(numbers[0] - other[0]) for other in all_options
    ),
}


@pytest.mark.thorough
def test_position_rank_and_form_do_not_reveal_the_correct_option():
    """A blind guess gets 0.2, with a standard error of 0.4 over the root of the count."""
    items = [item for e in PROBLEMS for _, _, item in build_items_for_all_steps(e, 7) if item]
    for form in ("ranges", "with none", "values"):
        index_counts = Counter(item.correct_index for item in items if classify_item(item) == form)
        assert index_counts.total() > 80
        assert (
            max(index_counts.values()) / index_counts.total()
            < 0.2 + 1.4 / index_counts.total() ** 0.5
        ), form
    values = [item for item in items if classify_item(item) == "values"]
    for name, trait in GUESSING_STRATEGIES.items():
        hits = Counter()
        for item in values:
            listed = list(map(parse_numbers, item.options))
            scores = [trait(numbers, listed) for numbers in listed]
            ranks = [
                rank
                for rank, score in enumerate(sorted(scores))
                if score == scores[item.correct_index]
            ]
            hits.update({rank: 1 / len(ranks) for rank in ranks})
        assert max(hits.values()) / len(values) < 0.28, name
