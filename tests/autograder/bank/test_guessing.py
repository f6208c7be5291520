"""Guessers that ignore the subject score near chance on every exercise."""

from math import sqrt

import pytest

from autograder.bank import BANK
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.ask import Option
from autograder.marking.exercise import exercise
from autograder.marking.topics import Topic
from tests.autograder.bank import guessers
from tests.autograder.bank.helpers import get_question, get_step_kinds

MARGIN = 0.15  # how far above chance a guesser may score on one step
POOLED_MARGIN = 0.05  # the same, pooled over the whole bank

# Sample sizes: (versions of an exercise with a choice step, versions of any other exercise).
QUICK, THOROUGH = (100, 12), (600, 150)
parametrize_sample_size = pytest.mark.parametrize(
    "size", [QUICK, pytest.param(THOROUGH, marks=pytest.mark.thorough)], ids=["quick", "thorough"]
)


def draw_questions(id, size):
    """Return the sample of versions of `id`, or none if it has only written or function steps."""
    if not get_step_kinds(id) - {"function", "written"}:
        return []
    return [get_question(id, seed) for seed in range(size["choice" not in get_step_kinds(id)])]


def list_excessive_scores(scores, chance, count, margin=MARGIN):
    """Describe the `scores` above `chance + margin` by over 2.5 SEs for `count` draws."""
    max_score = min(chance + margin, 1)
    max_score += 2.5 * sqrt(max_score * (1 - max_score) / count)
    return [
        f"{name}: {score:.0%} > {max_score:.0%}"
        for name, score in scores.items()
        if score > max_score
    ]


def is_single_choice(step):
    return step.field.kind == "choice" and not step.field.several


def list_claim_violations(claims, cues, min_claims, margin=MARGIN):
    violations = list_excessive_scores(
        guessers.score_claim_guessers(claims), 0.5, len(claims), margin
    )
    for name, (score, count) in guessers.score_cues(claims, cues, min_claims).items():
        violations += list_excessive_scores({name: score}, 0.5, count)
    return violations


def list_violations(questions):
    """Describe each guesser that scores too high on `questions`, the versions of one exercise."""
    violations = []
    for steps in zip(*(question.steps for question in questions), strict=True):
        if is_single_choice(steps[0]):
            prompted_steps = [(q.prompt, step) for q, step in zip(questions, steps, strict=True)]
            chance, scores = guessers.score_option_guessers(prompted_steps)
        elif steps[0].field.kind in ("function", "written"):
            continue
        else:
            chance, scores = guessers.score_constant_guesser(steps)
        violations += [
            f"{steps[0].field.name}, {text}"
            for text in list_excessive_scores(scores, chance, len(steps))
        ]
    if claims := [claim for question in questions for claim in guessers.extract_claims(question)]:
        violations += list_claim_violations(claims, guessers.CUES, min_claims=5)
    return violations


@parametrize_sample_size
@pytest.mark.parametrize("id", BANK)
def test_no_guesser_beats_chance_on_an_exercise(id, size):
    violations = list_violations(draw_questions(id, size))
    assert not violations, "\n".join(violations)


@parametrize_sample_size
def test_no_guesser_beats_chance_on_pooled_choices(size):
    prompted_steps = [
        (q.prompt, s)
        for id in BANK
        for q in draw_questions(id, size)
        for s in q.steps
        if is_single_choice(s)
    ]
    chance, scores = guessers.score_option_guessers(prompted_steps)
    violations = list_excessive_scores(scores, chance, len(prompted_steps), POOLED_MARGIN)
    assert not violations, "\n".join(violations)


@parametrize_sample_size
def test_no_constant_beats_chance_on_pooled_numbers(size):
    steps = [s for id in BANK for q in draw_questions(id, size)[: size[1]] for s in q.steps]
    single = [step for step in steps if step.field.kind == "numbers" and not step.field.shape]
    _, scores = guessers.score_constant_guesser(single)
    violations = list_excessive_scores(scores, 0, len(single), POOLED_MARGIN)
    assert not violations, "\n".join(violations)


@parametrize_sample_size
def test_no_cue_word_predicts_statement_truth(size):
    claims = [
        claim
        for id in BANK
        for q in draw_questions(id, size)
        for claim in guessers.extract_claims(q)
    ]
    single = {repr(word): word for cue in guessers.CUES.values() for word in cue.split("|")}
    violations = list_claim_violations(
        claims, guessers.CUES | single, min_claims=8, margin=POOLED_MARGIN
    )
    assert not violations, "\n".join(violations)


def test_guessers_detect_guessable_exercises():
    @exercise("easy", "Easy", Topic.MEAN, draw=lambda rng: {"n": rng.randrange(1000)})
    def easy(ask, n):
        ask.prompt(f"There are {n} rows about a center.")
        wrong = [Option(f"It is always far too {size}.", "No.") for size in ("big", "low", "wide")]
        right = Option("A center may.", "Yes.", right=True)
        ask.choice("pick", [right, *wrong], label="Which?", hint="Think.", shuffle=False)
        ask.numbers("gap", n % 2, label="Gap", hint="Think.", working="So.")

    violations = "\n".join(list_violations([easy.question(seed) for seed in range(100)]))
    for guesser in ("least length", "most words", "least absolute", "most hedging", "letter A"):
        assert f"pick, {guesser}" in violations
    assert "pick, the commonest key" in violations
    assert "gap, the commonest key" in violations

    pool = [Idea(true=f"It is never {n}.", false=f"It can be {n}.", why="So.") for n in range(6)]
    biased = statements("slanted-statements", Topic.MEAN, pool)
    violations = "\n".join(list_violations([biased.question(seed) for seed in range(30)]))
    assert "absolute words means True" in violations
    assert "hedging words means False" in violations
