"""Matching of typed words with the text of options, in full or abbreviated."""

import re
from collections.abc import Sequence
from string import ascii_lowercase

from autograder.parser import vocabulary
from autograder.parser.json_values import AnswerParseError
from autograder.parser.tokens import Token, get_texts, iter_neighbors, parse_word_set, split_tokens
from autograder.parser.vocabulary import AFFIRMATIONS, NEGATIONS, ROMAN_NUMERALS

_PUNCTUATION = frozenset([",", ";", "\n", "(", ")", ".", "/", "$"])
_IGNORED = (
    vocabulary.FILLER - {"than", "vs"}
    | vocabulary.CONCLUSIVE
    | AFFIRMATIONS
    | parse_word_set("option choice letter statement seems looks makes most sense fits")
)
_NUMERAL_ORDER = ("i", "ii", "iii", "iv", "v")
_AFTER_NUMERAL = ROMAN_NUMERALS | AFFIRMATIONS | NEGATIONS | {"and", "only", "or", "alone"}


class OptionMatcher:
    """The terms of each option. `title` is the step's name and label, whose words are neutral."""

    def __init__(self, options: Sequence[str], title: str) -> None:
        self._options = options
        self._spellings = [
            get_texts(_remove_punctuation(split_tokens(option))) for option in options
        ]
        self.terms = [get_terms(split_tokens(option)) for option in options]
        neutral = set(filter(str.isalpha, get_terms(split_tokens(title))))
        neutral -= set(ascii_lowercase[: len(options)])
        neutral -= {term for terms in self.terms for term in terms if len(term) == 1}
        self.title_terms = neutral - vocabulary.QUALIFIERS | {"k", "center"}
        self.numerals = [ROMAN_NUMERALS.intersection(terms) for terms in self.terms]
        self.has_statements = sum(map(bool, self.numerals)) > len(options) / 2

    def join_options(self, tokens: list[Token]) -> list[Token]:
        """Return `tokens` with each option that is typed in full made one, for `get_option`."""
        if self.has_statements:
            return _convert_numerals(tokens)
        indexes = [index for index, token in enumerate(tokens) if token.typed not in _PUNCTUATION]
        texts = [tokens[index].text for index in indexes]
        joined: list[Token] = []
        start = offset = 0
        while offset < len(texts):
            matches = (
                (len(spelling), option)
                for option, spelling in enumerate(self._spellings)
                if len(spelling) > 1 and texts[offset : offset + len(spelling)] == spelling
            )
            length, option = max(matches, default=(1, None))
            if option is not None:
                joined += tokens[start : indexes[offset]]
                joined.append(Token(f"<{option}>", self._options[option], True))
                start = indexes[offset + length - 1] + 1
            offset += length
        return joined + tokens[start:]

    def get_option(self, token: Token) -> int | None:
        """Return the option that `token` quotes in full, if `join_options` made it."""
        match = re.fullmatch(r"<(\d+)>", token.text)
        return int(match[1]) if match else None

    def find_option(self, terms: list[str]) -> int | None:
        """Return the one option that has all of `terms`, if they tell it from the others."""
        typed = set(terms)
        matches = [
            index for index, option_terms in enumerate(self.terms) if set(option_terms) == typed
        ]
        matches = matches or [i for i in range(len(self.terms)) if self.is_excerpt(terms, i)]
        if len(matches) != 1:
            return None
        others = (
            option_terms for index, option_terms in enumerate(self.terms) if index != matches[0]
        )
        distinctive = set(self.terms[matches[0]]).difference(*others, vocabulary.CONNECTIVES)
        is_enough = 4 * len(distinctive & typed) >= len(distinctive) + (len(typed) < 2)
        is_complete = typed == set(self.terms[matches[0]])
        if is_enough or is_complete or (not distinctive and len(typed) > 1):
            return matches[0]
        return None

    def is_excerpt(self, terms: list[str], option: int) -> bool:
        """Return whether `option` has all of `terms`, which omit no preceding negation."""
        option_terms, typed = self.terms[option], set(terms)
        last = max((index for index, term in enumerate(option_terms) if term in typed), default=0)
        if typed - self.title_terms <= NEGATIONS and (
            option_terms[:1] != ["no"] or len(option_terms) > 2
        ):
            return False
        return (
            typed - self.title_terms <= set(option_terms)
            and NEGATIONS.intersection(option_terms[:last]) <= typed
        )

    def match_statements(self, tokens: list[Token], chosen: set[int]) -> set[int] | None:
        """Return the option whose statements `tokens` call true, or None if they have other words.

        The result is empty if they only call statements false, and the `chosen` option agrees.
        """
        if not self.has_statements:
            return None
        true_numerals, false_numerals = classify_statements(tokens)
        rest = set(get_terms(tokens)) - ROMAN_NUMERALS - self.title_terms
        all_numerals = set(_NUMERAL_ORDER[:3]).union(*self.numerals)
        has_numerals = bool(true_numerals or false_numerals)
        if not has_numerals and rest == {"no"}:
            false_numerals = all_numerals
        elif not has_numerals and rest in ({"all"}, {"all", str(len(all_numerals))}):
            true_numerals = all_numerals
        elif not has_numerals or rest - vocabulary.REJECTIONS - {"not"}:
            return None
        if (
            chosen
            and not true_numerals
            and not any(false_numerals & self.numerals[option] for option in chosen)
        ):
            return set()
        if (
            true_numerals & false_numerals
            or (not true_numerals and false_numerals != all_numerals)
            or true_numerals not in self.numerals
        ):
            raise AnswerParseError("its statements are not one of the options")
        return {self.numerals.index(frozenset(true_numerals))}


def get_terms(tokens: Sequence[Token]) -> list[str]:
    """Return the stems of the words that can tell options apart."""
    terms = []
    for before, token, after in iter_neighbors(tokens):
        is_row = token.is_upper and before.text in vocabulary.ROW_NOUNS | {"center"}
        is_pronoun = token.typed == "one" and before.text in (*AFFIRMATIONS, "only")
        if token.typed in _PUNCTUATION or is_pronoun or (token.text == "#1" and after.is_number):
            continue  # "the true one", "the first 4"
        if token.text in NEGATIONS:
            terms.append("no" if token.text == "none" else token.text)
        elif token.text not in _IGNORED or is_row or _is_numeral(token, after):
            terms.append(re.sub(r"(?<=...)(ing|ed|e|ation|arithm)$", "", token.text))
    return terms


def classify_statements(tokens: Sequence[Token]) -> tuple[set[str], set[str]]:
    """Return the numerals that `tokens` call true or only list, and those that they call false."""
    true_numerals, false_numerals, pending = set[str](), set[str](), set[str]()
    is_negated = False
    for _, token, after in iter_neighbors(tokens):
        is_denial = token.text == "not" and after.text in ("", ",", *AFFIRMATIONS)
        if _is_numeral(token, after):
            (false_numerals if is_negated else pending).add(token.text)
        elif token.text == "not" and after.text in ROMAN_NUMERALS:
            true_numerals, pending, is_negated = true_numerals | pending, set(), True
        elif is_denial or token.text in vocabulary.REJECTIONS:
            false_numerals, pending = false_numerals | pending, set()
        elif token.text in (*AFFIRMATIONS, ";", ".", "\n", "(", ")"):
            true_numerals, pending, is_negated = true_numerals | pending, set(), False
    return true_numerals | pending, false_numerals


def _is_numeral(token: Token, after: Token) -> bool:
    """Return whether a token is a statement's numeral. The pronoun I is followed by a verb."""
    if token.text == "i":
        return not after.is_word or after.text in _AFTER_NUMERAL
    return token.text in ROMAN_NUMERALS


def _convert_numerals(tokens: list[Token]) -> list[Token]:
    """Return `tokens` with `statements 1 and 3` or `the third statement` in Roman numerals."""
    result, is_list = [], False
    for token in tokens:
        is_ordinal = token.text[:1] == "#" and "statement" in get_texts(tokens)
        is_numeral = (is_list or is_ordinal) and token.integer in range(1, 6)
        is_list = (
            token.text == "statement" or is_numeral or (is_list and token.text in (",", "and"))
        )
        result.append(
            token._replace(text=_NUMERAL_ORDER[(token.integer or 0) - 1]) if is_numeral else token
        )
    return result


def _remove_punctuation(tokens: Sequence[Token]) -> list[Token]:
    return [token for token in tokens if token.typed not in _PUNCTUATION]
