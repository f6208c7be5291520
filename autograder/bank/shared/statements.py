"""Questions of the form "which of I, II and III are true", drawn from a pool."""

import random
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from autograder.bank.shared import draws
from autograder.bank.shared import wording as w
from autograder.marking.ask import Ask, Option
from autograder.marking.exercise import Exercise, exercise
from autograder.marking.slips import Slip
from autograder.marking.topics import Topic

_NUMERALS = ("I", "II", "III")
_TRUTH_COMBINATIONS = list(product([False, True], repeat=3))


@dataclass(frozen=True, kw_only=True)
class Idea:
    """One fact, with true and false wordings. A question shows only one of them.

    Parameters
    ----------
    true, false : str or sequence of str
        The wordings. Stored papers hold their indexes, so only append to them.
    why : str
        An explanation that fits every wording.
    slip : Slip, optional
        The slip that misjudging this statement is diagnosed as.

    Examples
    --------
    >>> from autograder.bank.shared.statements import Idea
    >>> idea = Idea(true="WCSS can be 0.", false="WCSS can be -1.", why="It is a sum of squares.")
    >>> idea.wordings(true=False)
    ['WCSS can be -1.']
    """

    true: str | Sequence[str]
    false: str | Sequence[str]
    why: str
    slip: Slip | None = None

    def wordings(self, true: bool) -> Sequence[str]:
        """Return the true wordings if `true` is set, and otherwise the false ones."""
        stated = self.true if true else self.false
        return [stated] if isinstance(stated, str) else stated


def statements(
    id: str, topic: Topic, pool: Sequence[Idea], book: draws.Givens = None, revision: int = 1
) -> Exercise:
    """Declare an exercise that asks which of three statements from `pool` are true.

    Parameters
    ----------
    id : str
        The exercise's id.
    topic : Topic
        The lesson that teaches the statements.
    pool : sequence of Idea
        At least three ideas. Stored papers hold their indexes, so only append to it.
    book : dict, optional
        The givens of the default version. `shown` holds `2 * i` for a true wording of `pool[i]` and
        `2 * i + 1` for a false one. `offered` holds the five options, each as three bits for I, II
        and III. `wordings` holds the index of each statement's wording.
    revision : int, default 1
        The exercise's revision.

    Returns
    -------
    Exercise
        An exercise with one choice step, named `true`.

    Examples
    --------
    >>> from autograder.bank.shared.statements import Idea, statements
    >>> from autograder.marking.topics import Topic
    >>> pool = [Idea(true=f"{n} > 0.", false=f"{n} < 0.", why="It is positive.") for n in (1, 2, 3)]
    >>> list(statements("sign-statements", Topic.MEAN, pool).question(seed=1).key)
    ['true']
    """

    def draw_statements(rng: random.Random) -> draws.Givens:
        # Statement 2 * i is idea i stated truly, and statement 2 * i + 1 is it stated falsely.
        indexes = [2 * idea + rng.randrange(2) for idea in rng.sample(range(len(pool)), 3)]
        truth = tuple(index % 2 == 0 for index in indexes)
        correct = _TRUTH_COMBINATIONS.index(truth)
        distractors = rng.sample([other for other in range(8) if other != correct], 4)
        wordings = []
        for index, is_true in zip(indexes, truth, strict=True):
            wordings.append(rng.randrange(len(pool[index // 2].wordings(is_true))))
        return {"shown": indexes, "offered": sorted([correct, *distractors]), "wordings": wordings}

    @exercise(
        id,
        f"Which are true? {topic.title}",
        topic,
        book=book,
        draw=draw_statements,
        revision=revision,
    )
    def declare(
        ask: Ask, shown: np.ndarray, offered: np.ndarray, wordings: Iterable[int] = (0, 0, 0)
    ) -> None:
        ideas = [pool[number // 2] for number in shown]
        truth = [number % 2 == 0 for number in shown]
        rows = list(zip(_NUMERALS, ideas, truth, strict=True))
        ask.prompt(
            "Consider these statements.",
            *(
                f"**{numeral}.** {idea.wordings(true)[wording]}"
                for (numeral, idea, true), wording in zip(rows, wordings, strict=True)
            ),
        )
        reasons = [
            f"Statement {numeral} is {'true' if true else 'false'}. {idea.why}"
            for numeral, idea, true in rows
        ]
        options = []
        for verdicts in sorted((_TRUTH_COMBINATIONS[i] for i in offered), key=_get_sort_key):
            misjudged = next((i for i in range(3) if verdicts[i] != truth[i]), None)
            text = _format_verdicts(verdicts)
            if misjudged is None:
                options.append(Option(text, f"{text}.", right=True))
            else:
                options.append(Option(text, reasons[misjudged], slip=ideas[misjudged].slip))
        ask.choice(
            "true",
            options,
            label="Which of the statements are true?",
            shuffle=False,
            hint=(
                "Decide each statement by itself before you look at the options.",
                f"Try to break each one with a tiny example. They all come from {topic.reference}.",
            ),
            working=w.paragraphs(*reasons),
        )

    return declare


def _get_sort_key(verdicts: tuple[bool, ...]) -> tuple[int, list[bool]]:
    """Order options as an exam does: by the number of true statements, then by numeral."""
    return sum(verdicts), [not true for true in verdicts]


def _format_verdicts(verdicts: tuple[bool, ...]) -> str:
    true_numerals = [
        numeral for numeral, is_true in zip(_NUMERALS, verdicts, strict=True) if is_true
    ]
    if not true_numerals:
        return "None of them"
    return w.listed(true_numerals) if all(verdicts) else f"{w.listed(true_numerals)} only"
