"""Guessing strategies that ignore the subject, and their scores over many versions."""

import re
from collections import Counter
from functools import cache
from statistics import fmean, median

import numpy as np

from tests.autograder.bank.helpers import to_floats

ABSOLUTE = "never|always|only|must|cannot|every|all|any|exactly|whatever|certain|proves"
HEDGING = "can|may|might|could|some|sometimes|often|usually|generally|tends|need not"
NEGATIVE = "not|no|none|never|cannot|nothing|without"
CUES = {"absolute words": ABSOLUTE, "hedging words": HEDGING, "negative words": NEGATIVE}

# A typed answer has no options, so its chance score is that of a five-option question.
TYPED_CHANCE = 1 / 5


@cache
def has_cue(cue, text):
    return bool(re.search(rf"\b({cue})\b", text.lower()))


@cache
def extract_words(text):
    return set(re.findall(r"[a-z]{4,}|\d+", text.lower()))


def score_heuristic(prompted_steps, rate_option):
    """Return the mean score of choosing the option that `rate_option` rates highest.

    Ties are broken at random.
    """
    marks = []
    for prompt, step in prompted_steps:
        ratings = [
            rate_option(text, index, prompt) for index, text in enumerate(step.field.options)
        ]
        max_rating = max(ratings)
        best = [index for index, rating in enumerate(ratings) if rating == max_rating]
        marks.append(fmean(step.is_correct(frozenset([index])) for index in best))
    return fmean(marks)


def score_option_guessers(prompted_steps):
    """Return the chance score and each guesser's score, on single-choice (prompt, step) pairs."""
    measures = {
        "length": lambda text, index, prompt: len(text),
        "words shared with the prompt": lambda text, index, prompt: len(
            extract_words(text) & prompt
        ),
        **{name: lambda text, *_, cue=cue: has_cue(cue, text) for name, cue in CUES.items()},
    }
    prompted_steps = [
        (extract_words(f"{prompt} {step.field.label}"), step) for prompt, step in prompted_steps
    ]
    scores = {}
    for name, measure in measures.items():
        scores[f"most {name}"] = score_heuristic(prompted_steps, measure)
        scores[f"least {name}"] = score_heuristic(
            prompted_steps, lambda *option, m=measure: -m(*option)
        )
    for letter_index, letter in enumerate("ABCDE"):
        scores[f"letter {letter}"] = score_heuristic(
            prompted_steps, lambda _, index, __, target=letter_index: index == target
        )
    keys = Counter(step.field.options[min(step.value)] for _, step in prompted_steps)
    key = keys.most_common(1)[0][0]
    scores[f"the commonest key, {key!r}"] = score_heuristic(
        prompted_steps, lambda text, *_: text == key
    )
    return score_heuristic(prompted_steps, lambda *_: 0), scores


def score_constant_guesser(steps):
    """Return the chance score, and the score of always answering the most common key."""
    field = steps[0].field
    if field.kind == "numbers":
        keys = [str(to_floats(step.value).round(step.field.places) + 0) for step in steps]
    elif field.kind == "partition" and not field.numbered:
        keys = [str(np.equal.outer(step.value, step.value).argmax(axis=1) + 1) for step in steps]
    else:
        keys = [str(step.key) for step in steps]
    key, count = Counter(keys).most_common(1)[0]
    chance = 1 / (field.count + 1) if field.kind == "nearest" else TYPED_CHANCE  # + 1 for a tie
    return chance, {f"the commonest key, {key}": count / len(keys)}


def extract_claims(question):
    """Return (text, truth) for statements I to III, and for each multiple-select option."""
    claims = []
    for step in question.steps:
        if step.field.kind != "choice":
            continue
        if step.field.several:
            claims += [(text, index in step.value) for index, text in enumerate(step.field.options)]
        elif question.exercise.id.endswith("-statements"):
            true = re.findall(r"\bI+\b", step.field.options[min(step.value)])
            statements = re.findall(r"^\*\*(I+)\.\*\* (.+)", question.prompt, re.MULTILINE)
            claims += [(text, numeral in true) for numeral, text in statements]
    return claims


def score_claim_guessers(claims):
    """Return each rule's accuracy on (text, truth) pairs, or its negation's if higher."""
    median_length = median(len(text) for text, _ in claims)
    rules = {
        "the same verdict on all": lambda text: True,
        "length": lambda text: len(text) > median_length,
        **{name: lambda text, cue=cue: has_cue(cue, text) for name, cue in CUES.items()},
    }
    scores = {
        name: fmean(rule(text) == true for text, true in claims) for name, rule in rules.items()
    }
    return {name: max(accuracy, 1 - accuracy) for name, accuracy in scores.items()}


def score_cues(claims, cues, min_claims):
    """Return each cue's majority share and match count, if `min_claims` distinct claims match."""
    scores = {}
    for name, cue in cues.items():
        matches = [(text, true) for text, true in claims if has_cue(cue, text)]
        if len(set(matches)) >= min_claims:
            share = fmean(true for _, true in matches)
            scores[f"{name} means {share > 0.5}"] = max(share, 1 - share), len(matches)
    return scores
