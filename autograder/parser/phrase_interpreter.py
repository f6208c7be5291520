"""Interpretation of the words beside a number, which may give its cell or its sign.

A word matters only if it names a row, a column or another quantity, or changes the value.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import pairwise

from autograder.parser import vocabulary
from autograder.parser.arithmetic import FUNCTIONS
from autograder.parser.json_values import AnswerParseError, format_code_span
from autograder.parser.labels import LabelPosition, LabelResolver
from autograder.parser.quantities import STATISTIC_NAMES, OtherQuantityError, Quantity
from autograder.parser.tokens import END, Token, get_texts, iter_neighbors, make_token_error
from autograder.parser.units import CURRENCIES, MEASURES, SIZES, Unit
from autograder.parser.vocabulary import FILLER, OPERATORS

_NAME_SIGNS = frozenset("(),=:#%^")
_FORMULA_SIGNS = OPERATORS - {"^"} | set(FUNCTIONS)
_FUNCTION_LETTERS = frozenset("cdsxz")  # before an argument, as in d(A, B), these are not rows
_NEUTRAL_WORDS = STATISTIC_NAMES | SIZES | vocabulary.DIRECTIONS.keys() | vocabulary.DESCRIPTIONS


@dataclass
class Phrase:
    """The meaning of a run of words."""

    positions: list[LabelPosition] = field(default_factory=list)
    direction: int = 0  # the sign that it gives to its number, if any
    names_step: bool = False  # whether it names the step's quantity
    terms: tuple[str, ...] = ()  # its tokens that are not filler
    unknown_terms: tuple[str, ...] = ()  # its words that the step does not use


class PhraseInterpreter:
    """Interprets phrases for one step, which has a unit for each column."""

    def __init__(self, quantity: Quantity, labels: LabelResolver, units: Sequence[Unit]) -> None:
        self.quantity, self.labels, self.units = quantity, labels, units
        self.is_scalar = not labels.column_count
        self.unit_words = frozenset().union(*(unit.vocabulary for unit in units))
        self.base_words = frozenset().union(*(unit.bases for unit in units))
        self.has_measure = any(unit.nouns & MEASURES for unit in units)
        self._quantity_words = {*quantity.label_words, *quantity.name_words, *quantity.name_terms}
        self._known_words = self._quantity_words | labels.words | FILLER
        self._known_words |= vocabulary.CONCLUSIVE | vocabulary.AFFIRMATIONS

    def is_known(self, word: str) -> bool:
        """Return whether `word` is filler, or is in the step's name, label, rows or columns."""
        return word in self._known_words or bool(self.labels.find_positions(word))

    def get_direction(self, word: str) -> int:
        """Return the sign that `word` gives to this step's number, or 0."""
        if word in vocabulary.IMPROVEMENTS and self.quantity.polarity < 0:
            return vocabulary.IMPROVEMENTS[word]
        return vocabulary.DIRECTIONS.get(word, 0) * self.quantity.polarity

    def join_names(self, tokens: list[Token], is_whole_answer: bool) -> list[Token]:
        """Return `tokens` with each row's or column's name, and each symbol such as β0, made one.

        A subscript stays apart where it may be a position: beside d1, d2 is the second of two.
        """
        tokens = self.labels.join_labels(self._remove_label(tokens))
        symbols = {
            (word.text, index.text)
            for word, index in pairwise(tokens)
            if word.is_word and index.text.isdecimal() and not index.is_spaced
            if word.text not in (*FUNCTIONS, *CURRENCIES, "x", *self.labels.words)
            or word.text + index.text in self.quantity.name_terms
        }
        if not self.is_scalar:
            stems = [stem for stem, _ in symbols]
            excluded = {"c"} if self.labels.has_numbered_names("center") else set()
            symbols = {
                s
                for s in symbols
                if stems.count(s[0]) == 1 and s[0] not in excluded and is_whole_answer
            }
        joined: list[Token] = []
        for token in tokens:
            if joined and not token.is_spaced and (joined[-1].text, token.text) in symbols:
                word = joined.pop()
                token = word._replace(text=word.text + token.text, typed=word.typed + token.typed)
            joined.append(token)
        if {"x", "y"} <= set(get_texts(joined)) - self.labels.words and not self.is_scalar:
            return [t._replace(text=f"<{t.text}>") if t.text in ("x", "y") else t for t in joined]
        return joined

    def _remove_label(self, tokens: list[Token]) -> list[Token]:
        """Return `tokens` with "answer" for the step's label, if they start by quoting it."""
        label = self.quantity.label_texts
        if len(label) > 3 and get_texts(tokens[: len(label)]) == label:
            return [Token("answer", "answer", False), *tokens[len(label) :]]
        return tokens

    def interpret_phrase(self, names: list[list[Token]], rest: list[Token]) -> Phrase:
        """Interpret the `names`, each of which ended in `=` or `:`, and the `rest` after them."""
        phrase = Phrase()
        for tokens in filter(None, [*names, rest]):
            for token in tokens:
                if token.text in vocabulary.HEDGES or token.text in vocabulary.CONNECTIVES:
                    raise make_token_error(token)
            phrase.terms += tuple(token.text for token in tokens if token.text not in FILLER)
            if tokens is not rest and _FORMULA_SIGNS.intersection(get_texts(tokens)):
                self._check_formula(tokens)
                phrase.positions = phrase.positions or self._find_positions(tokens, is_formula=True)
                continue
            tokens, positions = self._resolve_negation(tokens, self._find_positions(tokens))
            self._check_words(tokens, is_name=bool(names) and tokens is not rest)
            is_label = bool(positions)  # then its words and indexes say which entry it is
            self.quantity.check_name([t for t in tokens if not is_label or self._is_unlabelled(t)])
            phrase.positions += [
                position for position in positions if position not in phrase.positions
            ]
            phrase.names_step |= self.quantity.is_named_by(tokens)
            phrase.unknown_terms += tuple(
                t.text for t in tokens if t.is_word and not self.is_known(t.text)
            )
            for token in tokens:
                phrase.direction = self.get_direction(token.text) or phrase.direction
        if rest:
            self._check_bound(rest)
        return phrase

    def check_sizes(self, tokens: Sequence[Token]) -> None:
        """Raise `AnswerParseError` if `tokens`, separate from a number, state another unit."""
        sizes = [
            token.text for token in tokens if token.text in SIZES and token.text not in ("k", "per")
        ]
        if set(sizes) <= set(self.quantity.label_words) - self.units[0].nouns:
            return
        typed = Unit.parse(sizes)
        for unit in self.units:
            has_scale = typed.scale > 1 or bool(typed.nouns & unit.nouns)
            is_same_scale = typed.scale == unit.scale or not has_scale
            is_same_size = is_same_scale and typed.per in (None, unit.per)
            if is_same_size and typed.nouns <= unit.nouns | unit.bases | {"year"}:
                return
        raise AnswerParseError(
            f"the unit {format_code_span(' '.join(sizes))} does not fit this step"
        )

    def check_lone_word(self, tokens: Sequence[Token]) -> None:
        """Raise `AnswerParseError` if the only term in `tokens` is unknown, as in `hardly 16`.

        With no other term to apply to, the word applies to the number.
        """
        terms = [token for token in tokens if token.text not in FILLER | {"(", ")"}]
        if len(terms) == 1 and self.is_scalar and not terms[0].is_number:
            word = terms[0].text
            is_inflected = len(word) > 3 and any(
                known[:4] == word[:4] for known in self._quantity_words
            )
            is_listed = self.is_known(word) or word in _NEUTRAL_WORDS or self.get_direction(word)
            if len(terms[0].typed) > 2 and not (is_inflected or is_listed):
                raise make_token_error(terms[0])

    def _is_unlabelled(self, token: Token) -> bool:
        return token.integer is None and not self.labels.find_positions(token.text)

    def _check_words(self, tokens: list[Token], is_name: bool) -> None:
        """Raise `AnswerParseError` at an unknown sign, another unit or an operation."""
        self.check_sizes(tokens)
        unit, depth = self.units[0], 0
        is_rate = not self.is_scalar or unit.is_average or bool(unit.per)
        for index, token in enumerate(tokens):
            text = token.text
            depth += (text == "(") - (text == ")")
            is_sign = not any(map(str.isalnum, text)) and text not in _NAME_SIGNS and not depth
            if is_sign and not (text == "≤" and self.quantity.is_maximum):
                raise make_token_error(token)
            if text == "too" or (
                text in ("per", "each") and not is_rate and text not in self._known_words
            ):
                raise make_token_error(token)
            if text in vocabulary.OPERATIONS and not (text == "squared" and is_name):
                # It must apply to another word, as in "squared distance" or "twice the WCSS".
                operands = [
                    t.text for t in tokens[index + 1 :] if t.is_word and t.text not in FILLER
                ]
                is_step_operand = {*operands[:1]} & {*self.quantity.titles, *vocabulary.DIRECTIONS}
                if not operands or (text != "squared" and is_step_operand):
                    raise make_token_error(token)

    def _check_bound(self, tokens: list[Token]) -> None:
        """Raise `AnswerParseError` if `tokens` end in a bound (`more than`) or misname a change."""
        content = [t for t in tokens if t.text not in FILLER or t.text in vocabulary.BOUNDS]
        last = content[-1] if content else END
        if last.text in vocabulary.DIRECTIONS and tokens[-1].text in ("by", "to"):
            if (tokens[-1].text == "by") != bool(self.quantity.polarity):  # a change, or a level
                raise make_token_error(last)
        elif last.text in vocabulary.BOUNDS and not (
            last.text == "max" and self.quantity.is_maximum
        ):
            raise make_token_error(last)

    def _check_formula(self, tokens: list[Token]) -> None:
        """Raise if a formula is a function of the step's own quantity alone, as `2*wcss` is."""
        operands = [t.text for t in tokens if t.is_word and t.text not in (*FUNCTIONS, "x")]
        if operands == self.quantity.name_terms:
            raise OtherQuantityError(f"it gives a function of {format_code_span(operands[0])}")

    def _resolve_negation(
        self, tokens: list[Token], positions: list[LabelPosition]
    ) -> tuple[list[Token], list[LabelPosition]]:
        """Resolve a negated label, as `without clusters`, to the other of two columns."""
        for token in tokens:
            is_step_word = token.text in self._known_words and token.text not in ("no", "not")
            if token.text in vocabulary.NEGATIONS and not is_step_word:
                if not positions and token.text == "without":
                    positions = self.labels.find_positions("with")
                is_one_of_two = (
                    self.labels.column_count == 2 and len(positions) == 1 and 1 in positions[0]
                )
                if token.text not in ("no", "without") or not is_one_of_two:
                    raise make_token_error(token)
                return [other for other in tokens if other is not token], [{1: 1 - positions[0][1]}]
        return tokens, positions

    def _find_positions(self, tokens: list[Token], is_formula: bool = False) -> list[LabelPosition]:
        """Return the rows and columns that `tokens` name. In a formula, only full names count."""
        if self.is_scalar:
            return []
        powers = ("^", "squared")
        tokens = [
            t
            for before, t, _ in iter_neighbors(tokens)
            if before.text != "^" and t.text not in powers
        ]
        letters = "".join(t.text for t in tokens[1:] if t.is_upper and len(t.text) == 1)
        if len(letters) == 2 and {letters, letters[::-1]} & self.labels.words:  # d(A, B) is AB
            return self.labels.find_positions(letters)
        positions: list[LabelPosition] = []
        for before, token, after in iter_neighbors(tokens):
            if token.is_number or (token.integer and token.text not in self._known_words):
                positions += self._find_numbered(before, token, is_formula)
            elif token.text in ("<x>", "<y>"):
                positions += [] if is_formula else [{1: "xy".index(token.text[1])}]
            elif token.text[0] == "<" or not (is_formula or self._is_symbol(token, after)):
                positions += self.labels.find_positions(token.text)
        return positions

    def _find_numbered(self, before: Token, index: Token, is_formula: bool) -> list[LabelPosition]:
        """Return the row or column that `index` numbers, if it is one."""
        noun = (
            "center"
            if before.text == "c" and self.labels.has_numbered_names("center")
            else before.text
        )
        is_subscript = before.is_word and not index.is_spaced
        if is_formula and not (is_subscript or self.labels.has_numbered_names(noun)):
            return []
        if (position := self.labels.find_numbered_position(noun, index.integer or 0)) is None:
            raise AnswerParseError(
                f"no part of the answer has the number {format_code_span(index.typed)}"
            )
        return [position]

    def _is_symbol(self, token: Token, after: Token) -> bool:
        """Return whether a letter is an article, or has an argument or subscript: not a row."""
        if token.text == "a" and not token.is_upper:
            return after.is_word and after.text not in self.labels.words
        if len(token.text) > 1 or after.is_spaced:
            return False
        if after.is_number:
            return token.text not in self.labels.words or (
                token.text == "c" and self.labels.has_numbered_names("center")
            )
        return token.text in _FUNCTION_LETTERS and (after.is_word or after.text == "(")
