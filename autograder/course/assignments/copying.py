"""Detects wrong answers that are correct on another student's paper.

In a large class, a wrong number often equals someone's key by chance. So each match is weighted by
the bits needed to write its numbers, and a paper is reported only when the probability of all its
matches is far below one in the size of the class.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from autograder.course.assignments.frozen_question import FrozenQuestion

_MARGIN_BITS = 6
_MAX_BITS_PER_NUMBER = 10


class SubmittedNumbers(NamedTuple):
    """A student's parsed answer to one numeric step."""

    exercise: str
    step: str
    numbers: Sequence[Fraction]
    places: int
    is_explained: bool  # it is right on the student's own paper, or a known slip there


class NumericKeyIndex:
    """The numeric keys of every paper in the class."""

    def __init__(self, versions: Mapping[str, Mapping[str, FrozenQuestion]]) -> None:
        """Index `versions`, which is keyed by exercise and then by the paper's owner."""
        rows: dict[tuple[str, str, int], dict[str, list[float]]] = defaultdict(dict)
        for exercise, by_owner in versions.items():
            for owner, version in by_owner.items():
                for step, numbers in version.numbers.items():
                    rows[exercise, step, len(numbers)][owner] = numbers
        self._tables = {
            table_key: (list(keys), np.array(list(keys.values())))
            for table_key, keys in rows.items()
        }
        self._paper_count = max(map(len, versions.values()))
        self._min_bits = math.log2(self._paper_count) + _MARGIN_BITS

    def find_matching_paper(
        self, student: str, answers: Iterable[SubmittedNumbers]
    ) -> tuple[str, list[str]] | None:
        """Return the owner of a paper that `answers` match beyond chance, and the exercises.

        Within an exercise, a match counts only while every earlier answer also matches that paper.
        """
        if self._paper_count == 1:
            return None
        bits: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        consistent_owners: dict[str, set[str]] = {}
        wrong = set()
        for answer in answers:
            owners = self._find_owners(answer)
            is_own_key = student in owners  # as released: the key may have been corrected since
            owners &= consistent_owners.get(answer.exercise, owners)
            consistent_owners[answer.exercise] = owners
            if not (answer.is_explained or is_own_key):
                wrong.add(answer.exercise)
                for owner in owners:
                    bits[owner][answer.exercise] += sum(map(_count_bits, answer.numbers))
        totals = {  # the more wrong answers there are, the likelier that a few of them match
            owner: sum(matched.values()) - math.log2(math.comb(len(wrong), len(matched)))
            for owner, matched in sorted(bits.items())
        }
        best = max(totals, key=totals.__getitem__, default=None)
        return None if best is None or totals[best] < self._min_bits else (best, list(bits[best]))

    def find_exercises(
        self, student: str, owner: str, answers: Iterable[SubmittedNumbers]
    ) -> set[str]:
        """Return the exercises with an answer that is right for `owner`, and not for `student`."""
        return {a.exercise for a in answers if self._find_owners(a) & {owner, student} == {owner}}

    def _find_owners(self, answer: SubmittedNumbers) -> set[str]:
        """Return the owners of the papers on which `answer` is correct."""
        if not (table := self._tables.get((answer.exercise, answer.step, len(answer.numbers)))):
            return set()
        owners, keys = table
        differences = np.abs(keys - np.array(answer.numbers, dtype=float)).max(axis=1)
        return {owners[row] for row in np.flatnonzero(differences <= 0.501 * 10.0**-answer.places)}


def _count_bits(number: Fraction) -> float:
    return min(
        math.log2((2 * abs(number.numerator) + 3) * number.denominator), _MAX_BITS_PER_NUMBER
    )
