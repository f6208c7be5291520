"""Conversion from the unit typed with a number to the unit that the step asks for."""

import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import NamedTuple

from autograder.parser.json_values import AnswerParseError, format_code_span
from autograder.parser.tokens import parse_word_set, split_words

CURRENCIES = ("dollar", "euro", "pound")
SCALES = {"hundred": 100, "k": 1000, "thousand": 1000, "million": 10**6, "billion": 10**9}
MEASURES = frozenset(CURRENCIES) | parse_word_set(
    "cent pence yen mile km kilometer kilometre meter metre feet kg year month week day hour "
    "minute degree mil mn trillion basis bps"
)
SIZES = MEASURES | {*SCALES, "per", "%"}
"""Words that affect a number's magnitude, and so are never ignored."""

_STANDARDIZED = frozenset(["standardized", "sd", "unit"])
_MONEY = r"\b(premium|cost|loss|price|severity|reserve|payment|amount)"
_AVERAGE = r"\b(mean|average|frequency|rate)\b"
_LABEL_UNIT_PATTERNS = (
    r", in (.*)",
    r"(\w+ per .*)",
    r"\b((?:thousand|[mb]illion|dollar|euro|pound|mile|year|original unit)s\b.*)",
)


class Unit(NamedTuple):
    """A unit of `scale` `nouns`, and for a rate, `per` `bases`: "claims per 100 policies"."""

    scale: int
    nouns: frozenset[str]
    per: int | None
    bases: frozenset[str]
    is_average: bool = False  # it may be typed per one of something: "$470 per vehicle"

    @classmethod
    def parse(cls, phrase: Iterable[str]) -> "Unit":
        sizes, nouns = [1], [set[str]()]
        for word in phrase:
            if word in ("per", "a", "%"):
                sizes.append(100 if word == "%" else 1)
                nouns.append(set())
            elif word in SCALES or word.isdecimal():
                sizes[-1] *= SCALES.get(word) or int(word)
            elif word not in ("of", "in"):
                nouns[-1].add(word)
        per = math.prod(sizes[1:]) if len(sizes) > 1 else None
        return cls(sizes[0], frozenset(nouns[0]), per, frozenset().union(*nouns[1:]))

    @classmethod
    def from_label(cls, label: str, unit_name: str, percent: bool) -> "Unit":
        """Return a step's unit: percent, or else `unit_name`, or else the one in `label`."""
        if percent:
            return cls.parse(["%"])
        label = label.lower()
        matches = (re.search(pattern, label) for pattern in _LABEL_UNIT_PATTERNS)
        unit_name = unit_name or next((match[1] for match in matches if match), "")
        unit = cls.parse(split_words(unit_name.replace(",", "")))
        nouns = set(unit.nouns)
        if not nouns:  # it may count something, as "Number of clusters" does
            nouns |= set(split_words(" ".join(re.findall(r"\b[a-z]{3,}s\b", label)))) - {"squared"}
            nouns -= MEASURES
            if re.search(_MONEY, label) and not is_squared(label) and "standardi" not in label:
                nouns |= set(CURRENCIES)
        if not unit.nouns or "standardized" in nouns:
            nouns |= _STANDARDIZED
        if is_squared(label):
            nouns.add("squared")
        is_average = bool(nouns & MEASURES or re.search(_AVERAGE, label))
        return unit._replace(nouns=frozenset(nouns), is_average=is_average)

    @property
    def vocabulary(self) -> frozenset[str]:
        """The words that are taken for a unit when they follow a number."""
        return self.nouns | SIZES | {"squared", "unit"}

    def get_factor(self, value: Fraction, phrase: tuple[str, ...]) -> Fraction:
        """Return the factor that converts `value`, typed with the unit `phrase`, to this unit."""
        typed = Unit.parse(phrase)
        is_unstated_square = "squared" in self.nouns and not self.nouns & MEASURES
        if is_unstated_square and "squared" in typed.nouns and typed.nouns & MEASURES:
            return Fraction(1)  # "thousand dollars squared": the square of the prompt's unit
        if not self._is_compatible(typed, phrase):
            raise AnswerParseError(
                f"the unit {format_code_span(' '.join(phrase))} does not fit this step"
            )
        factor = Fraction(self.per or 1, typed.per) if typed.per else Fraction(1)
        if typed.scale > 1 or typed.nouns - {"unit", "squared", "original"}:
            # Asked for thousands of dollars, some write $17 and mean 17 of them.
            if typed.scale == 1 < self.scale and 0 < abs(value) < self.scale / 10:
                raise AnswerParseError(
                    f"it could mean {float(value):g} or {float(value * self.scale):g}"
                )
            factor *= Fraction(typed.scale, self.scale)
        return factor

    def _is_compatible(self, typed: "Unit", phrase: tuple[str, ...]) -> bool:
        if typed.nouns == {"squared"} or typed.per == 0:  # "3 squared" may mean 9
            return False
        if not typed.nouns - {"unit"} <= self.nouns:
            return False
        if "original" in self.nouns and self.nouns <= {"original", "unit", "squared"}:
            return typed.scale == 1 and not typed.per  # the step does not say what they are
        if "%" in phrase:
            return phrase.count("%") == 1 and self.scale == 1 and not self.nouns & MEASURES
        if not typed.per or phrase[-1] == "per":
            return not typed.per
        if not self.per:
            return self.is_average and typed.per == 1 and typed.bases & MEASURES <= {"year"}
        is_same_base = bool(typed.bases & self.bases) or typed.per > 1
        return is_same_base and typed.bases & MEASURES <= self.bases


def is_squared(label: str) -> bool:
    """Return whether a step asks for a quantity in squared units."""
    return bool(re.search(r"^(?!root).*(squar|\b[a-z]{1,2}(?<!o)ss\b|varia)", label.lower()))
