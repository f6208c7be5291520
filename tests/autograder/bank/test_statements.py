import random
from collections import Counter

from autograder.bank import BANK
from autograder.bank.shared.statements import Idea, statements
from autograder.marking.topics import Topic

POOL = [Idea(true=f"Yes {n}", false=f"No {n}", why=f"Reason {n}.") for n in range(5)]
EXERCISE = statements("sample", Topic.MEAN, POOL)


def test_the_key_lists_exactly_the_true_statements():
    for seed in range(40):
        question = EXERCISE.question(seed)
        (step,) = question.steps
        true = [n for n in ("I", "II", "III") if f"**{n}.** Yes" in question.prompt]
        (right,) = (step.field.options[i] for i in step.value)
        assert [word for word in right.replace(",", "").split() if set(word) == {"I"}] == true
        assert len(step.field.options) == 5


def test_wrong_option_feedback_names_a_misjudged_statement():
    question = EXERCISE.question(1)
    (step,) = question.steps
    for letter, option in zip("ABCDE", step.field.options, strict=True):
        if letter != step.key:
            _, numeral, _, verdict, *_ = question.check(true=letter).steps["true"].message.split()
            assert (numeral in option.replace(",", "").split()) == (verdict == "false.")


def test_key_letters_are_evenly_distributed():
    keys = Counter(EXERCISE.question(seed).key["true"] for seed in range(500))
    assert max(keys.values()) < 130


def test_each_pool_has_at_least_eighteen_statements():
    for id in (id for id in BANK if id.endswith("-statements")):
        rng = random.Random(0)
        assert len({n for _ in range(200) for n in BANK[id].draw(rng)["shown"]}) >= 18
