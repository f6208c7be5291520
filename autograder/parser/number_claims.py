"""Parsing of numbers from text, with a check that the commentary offers no other value."""

import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import NamedTuple

from autograder.parser import vocabulary
from autograder.parser.arithmetic import FUNCTIONS, Number, parse_number
from autograder.parser.clauses import Clause, ContradictionError, parse_claim
from autograder.parser.grammar import Labelled, NumberParser, Tree
from autograder.parser.json_values import AnswerParseError
from autograder.parser.number_text import iter_tokenizations, remove_sign_alternatives
from autograder.parser.phrase_interpreter import PhraseInterpreter
from autograder.parser.quantities import OtherQuantityError
from autograder.parser.tokens import (
    Token,
    get_texts,
    iter_neighbors,
    make_token_error,
    parse_word_set,
)
from autograder.parser.units import MEASURES, SCALES, SIZES
from autograder.parser.vocabulary import FILLER, NEGATIONS, OPERATIONS, OPERATORS

_ORDER_WORDS = parse_word_set("first second last order respectively then")
_SENTENCE_WORDS = {*parse_word_set("it this they we i which has have"), *vocabulary.DIRECTIONS}
_MODIFIERS = (
    OPERATIONS
    | OPERATORS
    | vocabulary.BOUNDS - {"min", "max", "close", "near"}
    | {*"<>≤≥x", "each", "per"}
)
_NEVER_NOUNS = (
    vocabulary.HEDGES
    | vocabulary.CONNECTIVES
    | NEGATIONS
    | OPERATIONS
    | {*FUNCTIONS, *SCALES, "and"}
)
_MULTIPLE = (  # 1.44x, and not 1.44 x 2
    r"(?<=\d) ?(?:×|x\b|times\b)(?: as \w+ as| (?:higher|more|greater)(?: than)?)?"
    r"(?! ?[-\d(.]*\d| (?:lower|less|smaller|fewer))"
)
_SECOND_ANSWER_MESSAGE = "it gives more than one answer"


class NumberEntry(NamedTuple):
    """A number in its cell."""

    cell: tuple[int, int]
    value: Fraction  # in the unit that is asked for
    typed: Number
    unit: tuple[str, ...]


class Claim(NamedTuple):
    """The numbers that some tokens give, and how they are named."""

    entries: list[NumberEntry]
    names_step: bool  # whether it has the step's name
    name: tuple[str, ...]  # the terms before its numbers
    literals: list[Number]  # the numbers as they were typed

    @property
    def values(self) -> list[Fraction]:
        return [entry.value for entry in self.entries]


class ClaimParser(NamedTuple):
    """Parses text as the numbers of one step."""

    interpreter: PhraseInterpreter
    fill: Callable[[Tree], list[NumberEntry]]  # puts a tree's numbers in their cells
    tolerance: Fraction  # within which two values are the same answer; 0 for whole numbers
    is_whole_answer: bool  # and not one element of a list
    either_sign: bool

    def parse_text(self, text: str) -> Claim:
        """Parse the first tokenization that is valid whole, or else without its commentary."""
        text = remove_sign_alternatives(text) if self.either_sign else text
        text = re.sub(_MULTIPLE, " relative ", text) if self.interpreter.quantity.is_ratio else text
        errors: list[AnswerParseError] = []
        for parse in (self._parse_tokens, self._parse_with_commentary):
            try:
                for tokens in iter_tokenizations(text, is_integer=not self.tolerance):
                    try:
                        return parse(tokens)
                    except AnswerParseError as error:
                        errors.append(error)
            except AnswerParseError as error:
                errors.insert(0, error)
        raise errors[0] if errors else AnswerParseError("it is unclear where each number ends")

    def _parse_with_commentary(self, tokens: list[Token]) -> Claim:
        return parse_claim(tokens, self._parse_tokens, self._check_commentary)

    def _parse_tokens(self, tokens: list[Token]) -> Claim:
        interpreter = self.interpreter
        parser = NumberParser(
            _remove_counted_nouns(tokens) if interpreter.is_scalar else list(tokens),
            interpreter,
            self.is_whole_answer,
        )
        tree = parser.parse_tree()
        if (
            isinstance(tree, Number)
            and not interpreter.is_scalar
            and {"both", "each"} & set(get_texts(tokens))
        ):
            tree = Labelled(
                [{1: column} for column in range(interpreter.labels.column_count)], tree
            )
        names_step = any(
            phrase.names_step for phrase in parser.leading_phrases + parser.trailing_phrases
        )
        if interpreter.quantity.is_count:
            names_step |= interpreter.quantity.is_named_by(tokens[-1:])  # "2 clusters"
        name = tuple(term for phrase in parser.leading_phrases for term in phrase.terms)
        return Claim(self.fill(tree), names_step, name, parser.literals)

    def _check_commentary(self, clauses: list[Clause], claim: Claim) -> None:
        for clause in clauses:
            if _is_possible_subtraction(clause):
                raise AnswerParseError("the `-` after its number could be a dash or a subtraction")
            if len(clause.tokens) > 1:  # the pronoun, as in "one for each"
                tokens = [t._replace(text="one") if t.typed == "one" else t for t in clause.tokens]
                clause = clause._replace(tokens=tokens)
            try:
                other = self._parse_tokens(clause.tokens)
            except ContradictionError:
                raise
            except AnswerParseError as error:
                if not clause.is_argument:
                    self._check_numbers(clause, claim, isinstance(error, OtherQuantityError))
                    self._check_labels(clause)
                    self._check_modifiers(clause, claim)
            else:
                if not (
                    self._is_restatement(clause, other, claim) or _is_working(clause, other, claim)
                ):
                    raise AnswerParseError(_SECOND_ANSWER_MESSAGE)

    def _is_restatement(self, clause: Clause, other: Claim, claim: Claim) -> bool:
        """Return whether `other` equals `claim`, or follows it as an approximation ("about")."""
        is_approximate = clause.texts & vocabulary.APPROXIMATIONS and not clause.precedes_claim

        def is_same(entry: NumberEntry, value: Fraction) -> bool:
            typed = entry.typed
            rounding = (typed.error or 0.5) * abs(entry.value / typed.value) if typed.value else 0
            return abs(entry.value - value) <= max(
                self.tolerance, rounding if is_approximate else 0
            )

        return any(
            all(map(is_same, other.entries, [sign * value for value in claim.values]))
            for sign in ((1, -1) if self.either_sign else (1,))
        )

    def _check_numbers(self, clause: Clause, claim: Claim, names_other: bool) -> None:
        """Raise `AnswerParseError` if a remark has a number that may be a second answer.

        With `names_other`, the remark has another quantity's name. That accounts for its numbers;
        but if it has none, the name is given to the claim.
        """
        is_total = not self.interpreter.is_scalar and "total" in clause.texts
        is_named = is_total or (names_other and clause.role != "contrast")
        for index, (before, token, after) in enumerate(iter_neighbors(clause.tokens)):
            if not token.is_number:
                continue
            value = parse_number(token.text).value
            is_same = [abs(value - abs(claimed)) <= self.tolerance for claimed in claim.values]
            if any(is_same) and clause.texts & NEGATIONS:
                raise AnswerParseError("it rejects its own answer")
            if not (
                is_named
                or all(is_same)
                or clause.is_dismissed(index)
                or self._is_incidental(before, token, after)
            ):
                raise AnswerParseError(_SECOND_ANSWER_MESSAGE)
        content = [token for token in clause.tokens if token.text not in FILLER]
        is_name = len(content) <= 3 and all(
            t.is_word and t.text not in OPERATIONS - {"squared"} for t in content
        )
        if names_other and is_name:
            raise AnswerParseError("it names another quantity")

    def _is_incidental(self, before: Token, token: Token, after: Token) -> bool:
        """Return whether a remark's number is an index, operand, given or unrelated count."""
        quantity = self.interpreter.quantity
        is_subscript = before.is_word and not token.is_spaced
        is_index = token.integer is not None and (
            is_subscript or before.text in vocabulary.INDEXED_NOUNS
        )
        is_operand = after.text in (*OPERATORS, "vs") or before.text in ("by", "from", "<", ">")
        is_operand |= before.text in OPERATORS and token.is_spaced == before.is_spaced
        is_count = after.is_word and after.typed.endswith("s") and after.text not in FILLER | SIZES
        return (
            is_index
            or is_operand
            or (is_count and not quantity.is_named_by([after]))
            or after.text in MEASURES - self.interpreter.units[0].nouns
            or after.text in vocabulary.DIRECTIONS  # "16 more than the minimum"
            or token.text in quantity.label_words
            or (token.text in ("0", "1") and before.text in ("to", "near"))
        )

    def _check_labels(self, clause: Clause) -> None:
        """Raise `AnswerParseError` if a remark may say which number is in which row or column."""
        labels = self.interpreter.labels
        tokens = labels.join_labels(clause.tokens)
        if any(labels.find_positions(t.text) for t in tokens if t.is_upper or t.text not in FILLER):
            is_sentence = clause.role == "conclusion" or (
                "=" in clause.texts and tokens[-1].is_word
            )
            if clause.texts & _ORDER_WORDS or not is_sentence:
                raise AnswerParseError("a remark may label its numbers")

    def _check_modifiers(self, clause: Clause, claim: Claim) -> None:
        """Raise `AnswerParseError` if a remark changes the claim's unit, sign or value."""
        interpreter, value = self.interpreter, claim.values[0]
        content = [t for t in clause.tokens if t.text not in FILLER | {"both", "all"}]
        terms = [token for token in content if not token.is_number]
        is_comparison = clause.role == "contrast" and clause.texts & vocabulary.DIRECTIONS.keys()
        qualifiers = {"before", "too"} - set(interpreter.quantity.label_words)
        if is_comparison or clause.texts & qualifiers:
            raise AnswerParseError("a remark may change its value")
        if len(terms) == len(content):
            interpreter.check_sizes(clause.tokens)
            interpreter.check_lone_word(clause.tokens)
        directions = {
            -1 if t.typed == "negative" else interpreter.get_direction(t.text) for t in terms
        } - {0}
        is_operation = terms and terms[0] is content[0] and not clause.texts & {"=", "from"}
        if interpreter.is_scalar and len(directions) == 1:
            if directions.pop() * value < 0:
                raise AnswerParseError("its words and its sign disagree")
        elif is_operation and (terms[0].text in OPERATORS or set(get_texts(terms)) <= _MODIFIERS):
            raise make_token_error(terms[0])


def _is_possible_subtraction(clause: Clause) -> bool:
    """Return whether `clause` follows a dash and is a term, as `exp(-lam)`, not a sentence."""
    if clause.precedes_claim or [token.typed for token in clause.opener] != ["-"]:
        return False
    has_verb = any(token.text == "=" and token.typed.isalpha() for token in clause.tokens)
    return not (has_verb or clause.texts & _SENTENCE_WORDS)


def _is_working(clause: Clause, other: Claim, claim: Claim) -> bool:
    """Return whether `other`, whose value differs from `claim`, is an intermediate value."""
    if other.names_step or clause.role == "contrast" or (other.name and other.name == claim.name):
        return False
    is_definite = claim.names_step or claim.name in ((), ("x",))
    has_words = any(t.is_word and t.text not in FILLER | {"well"} for t in clause.tokens)
    if not clause.precedes_claim:
        symbol = "".join(other.name) if "=" in clause.texts else ""
        # After a number that lacks the step's name, as in "66, m = 22", a symbol may be the result.
        is_given = claim.names_step or symbol in ("n", "k") or (clause.is_aside and symbol != "x")
        return (
            clause.is_argument and has_words and len(clause.tokens) > 1 and "it" not in clause.texts
        ) or (is_definite and is_given and len(symbol) == 1)
    is_reused = all(
        any(abs(abs(value) - operand.value) <= operand.error for operand in claim.literals)
        for value in other.values
    )
    is_premise = clause.is_argument and (has_words or (claim.names_step and "=" in clause.texts))
    return (is_reused and len(claim.literals) > len(claim.values)) or (
        is_definite and (bool(other.name) or is_premise)
    )


def _remove_counted_nouns(tokens: Sequence[Token]) -> list[Token]:
    """Return `tokens` without the nouns in working such as `5 clusters - 1 baseline = 4`."""
    remaining: list[Token] = []
    nouns: list[Token] = []
    is_calculation = False
    last_equals = max((index for index, t in enumerate(tokens) if t.text == "="), default=-1)
    for index, token in enumerate(tokens):
        is_noun = token.is_word and len(token.typed) > 2 and token.text not in _NEVER_NOUNS
        if is_noun and remaining and remaining[-1].is_number and index < last_equals:
            nouns.append(token)
            continue
        is_calculation = token.text in OPERATORS or (
            is_calculation and (token.is_number or token.text == "=")
        )
        remaining += [token] if is_calculation and not token.is_number else [*nouns, token]
        is_calculation &= token.text != "="
        nouns = []
    return remaining
