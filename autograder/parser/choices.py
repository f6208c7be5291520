"""Parsing of multiple-choice answers, by letter, by option text or by both."""

import contextlib
import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise
from string import ascii_lowercase
from typing import Any

from autograder.parser import vocabulary
from autograder.parser.clauses import Clause, ContradictionError, parse_claim
from autograder.parser.json_values import AnswerParseError, format_code_span
from autograder.parser.option_words import OptionMatcher, classify_statements, get_terms
from autograder.parser.tokens import (
    Token,
    format_data,
    format_tokens,
    iter_neighbors,
    make_token_error,
    tokenize,
)
from autograder.parser.vocabulary import FILLER, NEGATIONS, ROMAN_NUMERALS, ROW_NOUNS

_ENDORSEMENTS = vocabulary.AFFIRMATIONS | {"too", "better", "well"}
_MISMATCH_MESSAGE = "its letters and its words name different options"
_SECOND_OPTION_MESSAGE = "it names more than one option"


def parse_choice(data: Any, options: tuple[str, ...], several: bool, title: str) -> frozenset[int]:
    """Return the indexes of the options that `data` names. `title` is the step's name and label."""
    return _get_parser(options, several, title).parse_text(format_data(data))


class _ChoiceParser:
    """Parses answers to one list of options."""

    def __init__(self, options: tuple[str, ...], several: bool, title: str) -> None:
        self.several, self.letters = several, ascii_lowercase[: len(options)]
        self.spellings = [option.casefold().rstrip(".") for option in options]
        self.matcher = OptionMatcher(options, title)

    def parse_text(self, text: str) -> frozenset[int]:
        if (spelling := text.casefold().rstrip(".")) in self.spellings:
            return frozenset([self.spellings.index(spelling)])
        if unclear := re.search(rf"(?i)\b[{self.letters}] ?[:=] ?[{self.letters}]\b(?! \w)", text):
            raise AnswerParseError(
                f"{format_code_span(unclear[0])} could be two options or a range"
            )
        tokens = self.matcher.join_options(tokenize(text))
        return parse_claim(tokens, self._parse_tokens, self._check_commentary)

    def _get_letters(self, before: Token, token: Token, after: Token) -> list[int]:
        """Return the options whose letters `token` holds: none for a word or a row's name."""
        text = token.typed
        if not set(text) <= set(self.letters) or len(set(text)) < len(text):
            return []
        is_article = (
            text == "a" and after.is_word and after.text not in ("and", "to", "or", *self.letters)
        )
        if not token.is_upper and (is_article or (len(text) > 1 and token.text in FILLER)):
            return []
        if before.text in ROW_NOUNS | {"center"}:
            return []
        return [self.letters.index(letter) for letter in text]

    def _parse_tokens(self, tokens: list[Token]) -> frozenset[int]:
        by_letter: list[int] = []
        by_words: set[int] = set()
        rest: list[Token] = []
        is_range = False
        for before, token, after in iter_neighbors(tokens):
            if (option := self.matcher.get_option(token)) is not None:
                by_words.add(option)
            elif letters := self._get_letters(before, token, after):
                if before.text in NEGATIONS:
                    raise make_token_error(before)
                if is_range and (letters[0] <= by_letter[-1] or after.text == "-"):
                    raise make_token_error(before)
                by_letter += range(by_letter[-1], letters[-1] + 1) if is_range else letters
                is_range = False
            elif (
                by_letter
                and before.typed in self.letters
                and token.text in ("-", "to", "through", "+")
            ):
                is_range = token.text != "+" and after.typed in list(self.letters)
                if not after.text or (after.is_number and not after.is_spaced):
                    raise make_token_error(token)
            else:
                rest.append(token)
        by_words |= self._match_words(rest, {*by_letter, *by_words})
        if by_letter and by_words and set(by_letter) != by_words:
            is_certain = not self.several and not by_words.intersection(by_letter)
            raise (ContradictionError if is_certain else AnswerParseError)(_MISMATCH_MESSAGE)
        if not (by_letter or by_words):
            raise AnswerParseError("it names no option")
        if not self.several and len({*by_letter, *by_words}) > 1:
            raise AnswerParseError(_SECOND_OPTION_MESSAGE)
        return frozenset(by_letter or by_words)

    def _match_words(self, tokens: list[Token], chosen: set[int]) -> set[int]:
        """Return the options that `tokens` abbreviate. Any other word must be filler."""
        if (options := self.matcher.match_statements(tokens, chosen)) is not None:
            return options
        terms = get_terms(tokens)
        if not terms or (chosen and set(terms) <= self.matcher.title_terms):
            return set()
        if (option := self.matcher.find_option(terms)) is not None:
            return {option}
        if len(chosen) == 1 and self.matcher.is_excerpt(terms, min(chosen)):
            return set()
        if self.several:
            matches = {
                self.matcher.find_option(part)
                for part in map(get_terms, _split_list(tokens))
                if part
            }
            if None not in matches:
                return {match for match in matches if match is not None}
        raise AnswerParseError(
            f"{format_tokens(tokens)} is not {'one of the options' if terms[1:] else 'an option'}"
        )

    def _check_commentary(self, clauses: list[Clause], chosen: frozenset[int]) -> None:
        """Raise `AnswerParseError` if the commentary rejects `chosen`, or favors another option."""
        for clause in clauses:
            if self.several and clause.precedes_claim and clause.texts & NEGATIONS:
                raise AnswerParseError("it is unclear which options it rejects")  # "not A, F"
            self._check_letters(clause, chosen)
            if self.matcher.has_statements:
                self._check_statements(clause, chosen)
                continue
            other = None
            with contextlib.suppress(AnswerParseError):
                other = self._parse_tokens(clause.tokens)
            if other and not other <= chosen:
                raise AnswerParseError(_SECOND_OPTION_MESSAGE)
            if not other and not clause.is_argument:
                self._check_terms(get_terms(clause.tokens), chosen)

    def _check_letters(self, clause: Clause, chosen: frozenset[int]) -> None:
        """Raise `AnswerParseError` if a remark rejects a chosen option, or endorses another."""
        terms = get_terms(clause.tokens)
        for index, (before, token, after) in enumerate(iter_neighbors(clause.tokens)):
            quoted_option = self.matcher.get_option(token)
            options = (
                self._get_letters(before, token, after)
                if quoted_option is None
                else [quoted_option]
            )
            is_article = (
                token.text == "a"
                and not index
                and after.is_word
                and after.text not in FILLER | NEGATIONS
            )
            if not options or is_article:
                continue
            is_dismissed = clause.is_dismissed(index)
            if chosen.issuperset(options):
                is_rejected = before.text in NEGATIONS or bool(clause.texts & vocabulary.REJECTIONS)
                is_rejected |= clause.role == "contrast" and len(terms) < 2  # "all but E"
                is_consistent = not is_rejected and (clause.is_argument or not is_dismissed)
            else:
                is_discussed = clause.is_argument or (clause.role != "contrast" and len(terms) > 2)
                is_endorsed = len(terms) < 2 or bool(clause.texts & _ENDORSEMENTS)
                is_consistent = is_dismissed or (is_discussed and not is_endorsed)
            if not is_consistent:
                raise AnswerParseError(_SECOND_OPTION_MESSAGE)

    def _check_statements(self, clause: Clause, chosen: frozenset[int]) -> None:
        """Raise `AnswerParseError` if a remark contradicts the chosen option on a statement."""
        true_numerals, false_numerals = classify_statements(clause.tokens)
        chosen_numerals = set().union(*(self.matcher.numerals[option] for option in chosen))
        is_verdict = (
            set(get_terms(clause.tokens)) <= ROMAN_NUMERALS
            or clause.texts & vocabulary.AFFIRMATIONS
        )
        is_complete = "only" in clause.texts and true_numerals
        differs = true_numerals - chosen_numerals or (
            is_complete and true_numerals != chosen_numerals
        )
        if false_numerals & chosen_numerals or (is_verdict and differs):
            raise AnswerParseError(_MISMATCH_MESSAGE)

    def _check_terms(self, terms: list[str], chosen: frozenset[int]) -> None:
        """Raise `AnswerParseError` if `terms` paraphrase another option, or negate `chosen`."""
        typed, title = set(terms), self.matcher.title_terms
        chosen_terms = {term for option in chosen for term in self.matcher.terms[option]}
        if typed & NEGATIONS:
            negated = {term for before, term in pairwise(terms) if before in NEGATIONS}
            if negated & chosen_terms - title and not chosen_terms & NEGATIONS and len(terms) <= 3:
                raise AnswerParseError("it rejects its own answer")
            return
        for other in map(set, self.matcher.terms):
            shared = typed & other - chosen_terms - title
            is_paraphrase = (
                2 * len(shared) >= len(other - chosen_terms)
                and len(typed - title) <= len(other) + 1
            )
            is_paraphrase |= 2 * len(shared) >= max(len(typed), 3)
            if is_paraphrase and len(shared) > len(typed & chosen_terms - other):
                raise AnswerParseError(_MISMATCH_MESSAGE)
        numbers = set(filter(str.isdecimal, typed))
        if (
            numbers - chosen_terms
            and any(map(str.isdecimal, chosen_terms))
            and typed - numbers <= chosen_terms | title
        ):
            raise AnswerParseError(_MISMATCH_MESSAGE)


_get_parser = lru_cache(maxsize=512)(_ChoiceParser)


def _split_list(tokens: Sequence[Token]) -> list[list[Token]]:
    items: list[list[Token]] = [[]]
    for token in tokens:
        if token.text in (",", ";", "\n", "and"):
            items.append([])
        else:
            items[-1].append(token)
    return items
