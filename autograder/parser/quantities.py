"""Classification of a name in an answer as the step's quantity or another one."""

import re
from collections.abc import Sequence, Set
from itertools import takewhile

from autograder.parser import vocabulary
from autograder.parser.json_values import AnswerParseError
from autograder.parser.tokens import (
    Token,
    format_tokens,
    get_texts,
    iter_neighbors,
    parse_word_set,
    split_tokens,
    split_words,
)
from autograder.parser.units import MEASURES, is_squared

_STATISTICS: list[Set[str]] = [
    {"mean", "median", "mode", "total", "sd", "se", "variance", "covariance", "correlation"},
    parse_word_set("mean min max smallest largest range iqr spread midpoint count n"),
    {"wcss", "bcss", "tss"},
    {"wcss", "variation"},
    {"sse", "mse", "rmse", "mae"},
]
"""Names that exclude each other: a step whose quantity is one does not take another."""

STATISTIC_NAMES = frozenset().union(*_STATISTICS)

_QUALIFIERS = [
    {"standardized", "original"},
    {"euclidean", "manhattan", "taxicab", "chebyshev", "cosine", "correlation"},
    {"finding", "miss", "missing"},
    {"single", "complete"},
    {"training", "validation"},
    {"before", "after"},
    {"old", "new"},
]
"""The same, for words that may stand anywhere in the step's label."""

_ABBREVIATIONS = {
    r"root mean squared error|root mse": "rmse",
    r"mean squared error": "mse",
    r"total (of )?squared error": "sse",
    r"total of squared": "ss",
    r"\bwithin\b(?!( center)? variation)( center)?": "wcss",
    r"\bbetween( center)? ss\b": "bcss",
    r"\b(number|value|count) of |\bof (?=miss)": "",
}
_DIFFERENCE = r"standardi|score|coefficient|change|difference|effect|slope"
_REDUCTION = r"reduction|\bfall\b|decrease|\bdrop\b|saving"
_NONNEGATIVE = r"number of|distance|height|claims|deviance|probability|percentage|radius"


class OtherQuantityError(AnswerParseError):
    """A number has the name of a quantity that the step does not ask for."""


class Quantity:
    """What a step asks for. `other_names` are the names of the question's other quantities."""

    def __init__(self, name: str, label: str, other_names: Sequence[str], is_count: bool) -> None:
        label = re.sub(r"\([^()]* [^()]*\)", "", label)  # remove parenthetical remarks
        self.label_texts = get_texts(split_tokens(re.sub(r"[$*`]", "", label)))
        lower = label.lower()
        self.is_count, self.is_squared = is_count, is_squared(label)
        self.is_maximum = bool(re.match(r"(the )?(most|max)", lower))
        self.is_ratio = bool(re.search(r"\b(relativity|ratio|multiple|factor)\b", lower))
        self.is_sequence = lower.endswith("in order")
        self.polarity = 0  # the sign of a rise: -1 for a reduction, and 0 if it is no difference
        is_distance = self.is_squared or bool(re.match(r"(\w+ ){0,2}distance", lower))
        if re.search(f"{_REDUCTION}|{_DIFFERENCE}", lower) and not is_distance:
            self.polarity = -1 if re.search(_REDUCTION, lower) else 1
        self.is_nonnegative = self.is_squared or bool(
            re.search(_NONNEGATIVE, lower) and not self.polarity
        )
        self.label_words, self.name_words = split_words(label), split_words(name)
        self.name_terms = _get_name_terms(name)
        subject = re.split(r" (?:with|that|when|between|in|at|for|after|on|under) |, ", label)[0]
        self._head = _get_head(split_words(subject))
        acronyms = split_words(" ".join(re.findall(r"\b[A-Z]{2,}\b", label)))
        self.titles = {*self.name_terms, *self._head[-1:], *acronyms}
        self._terms = {*_apply_abbreviations(self.label_words), *self.name_terms}
        self._terms |= {"max", "largest"} if "most" in self._terms else set()
        if "standardized" in self._terms:
            self._terms.add("z")
        elif self._terms & MEASURES:
            self._terms.add("original")
        self._other_names = {"".join(_get_name_terms(other)) for other in other_names}
        self._other_names -= self._terms - {"a"} | set(self.name_terms)
        self._indexes = _get_indexes(split_tokens(label))

    def is_named_by(self, tokens: Sequence[Token]) -> bool:
        """Return whether `tokens` name this quantity, and so mark their number as the answer."""
        head = _get_head(get_texts(tokens))
        if vocabulary.CONCLUSIVE.intersection(head) or (head == ["total"] and self.is_squared):
            return True
        if self._get_typed_indexes(tokens) - self._indexes:
            return False
        step_terms = {*self.name_terms, *self._head, *self._terms & {"z"}} - {"center"}
        step_terms.update(self._head[-1:])
        initial = [term[0] for term in self.name_terms[:1]]
        return bool(step_terms.intersection(head)) or head == initial

    def check_name(self, tokens: Sequence[Token]) -> None:
        """Raise `OtherQuantityError` if `tokens` name another quantity."""
        head = _get_head(get_texts(tokens))
        checks = (self._is_other_statistic, self._is_other_step, self._is_other_part)
        if tokens and any(check(head, tokens) for check in checks):
            raise OtherQuantityError(f"{format_tokens(tokens)} is not what this step asks for")

    def _is_other_statistic(self, head: list[str], tokens: Sequence[Token]) -> bool:
        """Detect `variance` for an SD, `d²` for a distance, or `clusters` for another count."""
        terms, subject = set(head), {*self._head, *self.titles}
        foreign = terms - self._terms - subject
        families = [(family, subject) for family in _STATISTICS]
        families += [(family, self._terms) for family in _QUALIFIERS]
        if any(
            family & step_terms and family & foreign and not family & step_terms & terms
            for family, step_terms in families
        ):
            return True
        if {"correlation", "distance"} <= self._terms and head in (["r"], ["correlation"]):
            return True
        is_square = "squared" in foreign and not self.is_squared and "r" not in terms
        if is_square or foreign & {"geometric", "harmonic"}:
            return True
        counted = set(head[-1:]) & vocabulary.INDEXED_NOUNS
        return self.is_count and bool(counted - subject)

    def _is_other_step(self, head: list[str], tokens: Sequence[Token]) -> bool:
        """Detect another step's name without this step's terms. A letter must stand alone."""
        if get_texts(tokens[1:2]) in ([], ["("]) and tokens[0].text in self._other_names:
            return True
        terms = {term for term in (*head, "".join(head)) if len(term) > 1}
        return bool(terms & self._other_names and not terms & self.titles - {"center", "distance"})

    def _is_other_part(self, head: list[str], tokens: Sequence[Token]) -> bool:
        """Detect `PC1` where the label has PC2, or `cluster 1` for the total WCSS."""
        indexes = self._get_typed_indexes(tokens)
        for is_kind in (str.isdecimal, str.isalpha):
            typed = set(filter(is_kind, indexes))
            label_indexes = set(filter(is_kind, self._indexes))
            if typed and label_indexes and not typed & label_indexes:
                return True
        return (
            self.is_squared
            and head[:1] == ["center"]
            and bool(set(head[1:2]) & indexes - self._indexes)
        )

    def _get_typed_indexes(self, tokens: Sequence[Token]) -> set[str]:
        """Return the indexes of a name, but not of what it is compared with."""
        subject = takewhile(lambda token: token.text not in vocabulary.COMPARISONS, tokens)
        return _get_indexes([token for token in subject if token.text not in self.name_terms])


def _get_name_terms(name: str) -> list[str]:
    """Return the terms of a step's name: `d2_raw` has `d2` and `original`."""
    terms = _apply_abbreviations(["".join(split_words(part)) for part in name.split("_")])
    return [term for term in terms if term not in vocabulary.FILLER] or terms


def _apply_abbreviations(texts: Sequence[str]) -> list[str]:
    phrase = " ".join(texts)
    for pattern, abbreviation in _ABBREVIATIONS.items():
        phrase = re.sub(pattern, abbreviation, phrase)
    return phrase.split()


def _get_head(texts: Sequence[str]) -> list[str]:
    """Return the terms of a name before its first preposition."""
    head = takewhile(lambda text: text not in vocabulary.PREPOSITIONS, _apply_abbreviations(texts))
    return [text for text in head if text not in vocabulary.FILLER and re.search(r"[\w%]", text)]


def _get_indexes(tokens: Sequence[Token]) -> set[str]:
    """Return the ordinals, subscripts, whole numbers and row letters in a name or a label."""
    indexes = set()
    for before, token, _ in iter_neighbors(tokens):
        if before.text == "^" or (token.is_number and token.typed.isalpha()):
            continue
        if digits := re.fullmatch(r"\D*(\d+)", token.text):
            indexes.add(digits[1])
        elif (
            token.is_upper
            and re.fullmatch("[a-h]", token.text)
            and (before.text or len(tokens) > 3)
        ):
            indexes.add(token.text)
    return indexes
