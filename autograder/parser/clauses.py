"""Separation of an answer from its commentary: reasons, premises, asides and conclusions.

The *claim* is the longest run of clauses that parses as an answer. The other clauses are ignored
only if none of them hedges, withdraws the claim or offers another answer.
"""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import NamedTuple, TypeVar

from autograder.parser import vocabulary
from autograder.parser.arithmetic import parse_number
from autograder.parser.json_values import AnswerParseError
from autograder.parser.tokens import (
    Token,
    get_texts,
    iter_neighbors,
    make_token_error,
    parse_word_set,
)
from autograder.parser.vocabulary import CONNECTIVES, FILLER, NEGATIONS, ROMAN_NUMERALS

MAX_TOKENS = 200  # a longer answer is parsed only as a whole
MAX_OMITTED_CLAUSES = 6  # on each side of the claim

_PUNCTUATION = frozenset([",", ";", ".", "...", "\n"])
_ARROWS = frozenset(["->", "=>", "→", "⇒"])
_SUBORDINATORS = parse_word_set("which using with at while whereas not")
_BEFORE_OPERAND = (
    vocabulary.OPERATORS | vocabulary.MARKERS | _PUNCTUATION | CONNECTIVES | {"sqrt", ""}
)
_JUDGEMENTS = (
    vocabulary.CONCLUSIVE | vocabulary.AFFIRMATIONS | parse_word_set("sure certain confident know")
)

Parsed = TypeVar("Parsed")


class ContradictionError(AnswerParseError):
    """Two parts of an answer disagree, so neither may be ignored as commentary."""


class Clause(NamedTuple):
    """A run of tokens between two boundaries."""

    opener: list[Token]  # the punctuation and connectives before it
    tokens: list[Token]
    role: str  # "statement", "reason", "contrast", "conclusion" or "premise"
    is_aside: bool  # whether it is in brackets
    precedes_claim: bool = False

    @property
    def texts(self) -> set[str]:
        return set(get_texts(self.tokens))

    @property
    def is_argument(self) -> bool:
        """Whether it argues for the claim, and so may mention other values."""
        return self.role in ("reason", "premise")

    def is_dismissed(self, index: int) -> bool:
        """Return whether the token at `index` is mentioned only in a rejection or comparison."""
        before, after = (
            set(get_texts(part)) for part in (self.tokens[:index], self.tokens[index:])
        )
        return bool(
            before & (vocabulary.COMPARISONS | NEGATIONS) or after & NEGATIONS - {"no", "without"}
        )


def parse_claim(
    tokens: list[Token],
    parse: Callable[[list[Token]], Parsed],
    check_commentary: Callable[[list[Clause], Parsed], None],
) -> Parsed:
    """Return `parse(tokens)`, or else parse the longest claim whose commentary is valid.

    Both callbacks raise `AnswerParseError`. If no claim is valid, the error for all of `tokens` is
    raised.
    """
    try:
        return parse(tokens)
    except AnswerParseError as error:
        has_arrow = any(token.typed in _ARROWS for token in tokens)  # it may mean "so", and not "="
        if len(tokens) > MAX_TOKENS or (isinstance(error, ContradictionError) and not has_arrow):
            raise
        for claim, commentary in _iter_claims(_split_clauses(tokens)):
            with contextlib.suppress(AnswerParseError):
                for clause in commentary:
                    _check_commitment(clause)
                parsed = parse(claim)
                check_commentary(commentary, parsed)
                return parsed
        raise


def _split_clauses(tokens: Sequence[Token]) -> list[Clause]:
    """Split `tokens` at punctuation, at connectives and around each aside in brackets."""
    clauses = [Clause([], [], "statement", False)]
    outer_role = ""  # inside an aside, the role to resume after it
    depth = 0  # of the brackets that are not asides

    def start_clause(opener: list[Token], role: str) -> None:
        unused = [] if clauses[-1].tokens else clauses.pop().opener
        clauses.append(Clause(unused + opener, [], role, bool(outer_role)))

    for index, (before, token, after) in enumerate(iter_neighbors(tokens)):
        role, text = clauses[-1].role, token.text
        is_formula = "".join(t.typed for t in tokens[index : index + 3 : 2]) == "-="
        if (
            text == "("
            and token.is_spaced
            and not (depth or outer_role or before.text in _BEFORE_OPERAND)
        ):
            outer_role = role
            start_clause([token], role if role == "reason" else "statement")
        elif text == ")" and outer_role and not depth:
            role, outer_role = outer_role, ""
            start_clause([token], role)
        elif depth or text in ("(", ")") or (is_formula and before.is_number):  # "1 - r ="
            depth = max(depth + (text == "(") - (text == ")"), 0)
            clauses[-1].tokens.append(token)
        elif text == "so" or token.typed in _ARROWS:
            start_clause([token], "conclusion")
        elif text in CONNECTIVES:
            start_clause([token], "reason" if text in vocabulary.REASON_OPENERS else "contrast")
        elif _is_separator(
            before, token, after, bool(outer_role) or (role == "reason" and len(clauses) > 1)
        ):
            # A role lasts for its sentence, unless it starts the answer: "Since K = 5, 4".
            continues = text == "," and (len(clauses) > 1 or not clauses[0].tokens)
            start_clause([token], role if continues else "statement")
        else:
            follows_value = before.is_number or before.is_upper or before.text in ("%", ")")
            if text in _SUBORDINATORS and follows_value and role != "reason":
                start_clause([], role)
            clauses[-1].tokens.append(token)
    return clauses


def _is_separator(before: Token, token: Token, after: Token, preserves_lists: bool) -> bool:
    if token.typed == "-":  # a dash
        # A hyphen follows a token; "-ve" at the start is a sign.
        is_hyphen = before.text and not token.is_spaced and len(after.text) > 1
        return after.is_word and after.text != "sqrt" and bool(after.is_spaced or is_hyphen)
    if token.text == ":":  # after an option's letter
        return before.is_word and len(before.text) == 1 and after.is_word
    if token.text == "," and before.is_number and (after.is_number or after.text == "-"):
        return after.is_spaced and not preserves_lists
    if token.text == ",":
        return not {before.text, after.text} <= ROMAN_NUMERALS
    return token.text in _PUNCTUATION


def _iter_claims(clauses: list[Clause]) -> Iterator[tuple[list[Token], list[Clause]]]:
    """Yield the tokens of each possible claim, longest first, with the other clauses."""
    omitted_counts = sorted(product(range(MAX_OMITTED_CLAUSES + 1), repeat=2), key=sum)
    for start, omitted_after in omitted_counts:
        stop = len(clauses) - omitted_after
        if (
            start >= stop
            or clauses[start].is_aside
            or clauses[start].role in ("reason", "contrast")
        ):
            continue
        inside = [clauses[start]._replace(opener=[]), *clauses[start + 1 : stop]]
        commentary = [clause._replace(precedes_claim=True) for clause in clauses[:start]]
        if inside[0].role == "conclusion":
            commentary = [clause._replace(role="premise") for clause in commentary]
        commentary += clauses[stop:]
        yield _join_clauses(inside), commentary
        if asides := [clause for clause in inside if clause.is_aside]:
            yield _join_clauses([c for c in inside if not c.is_aside]), commentary + asides


def _join_clauses(clauses: list[Clause]) -> list[Token]:
    """Return the tokens of `clauses`, with the brackets of asides balanced."""
    tokens, depth = [], 0
    for clause in clauses:
        for token in clause.opener:
            if token.text != ")" or depth:
                depth += (token.text == "(") - (token.text == ")")
                tokens.append(token)
        tokens += clause.tokens
    return tokens + [Token(")", ")", False)] * depth


def _check_commitment(clause: Clause) -> None:
    """Raise `AnswerParseError` if `clause` is a hedge, a withdrawal or a false comparison."""
    tokens = clause.tokens
    if not tokens and (CONNECTIVES | {"..."}).intersection(get_texts(clause.opener)):
        raise AnswerParseError("it is unfinished")
    for index, token in enumerate(tokens):
        if token.text in vocabulary.HEDGES:
            raise make_token_error(token)
        # A negation with no target, as in "not sure" or "which is wrong", applies to the claim.
        if token.text in NEGATIONS and not any(map(_is_candidate, tokens[:index])):
            is_rejection = token.text in vocabulary.REJECTIONS
            target = tokens[:index] if is_rejection else tokens[index + 1 :]
            is_statement = get_texts(tokens[:2]) in (["i", "="], ["i", "false"])
            content = {t.text for t in target if t.text not in FILLER or _is_candidate(t)}
            if not is_statement and not content - _JUDGEMENTS - {"which"}:
                raise make_token_error(token)
    pattern = [token.is_number or token.text for token in tokens]
    if pattern in ([True, "<", True], [True, ">", True]):
        left, right = (parse_number(token.text).value for token in tokens[::2])
        if left == right or (left < right) != (tokens[1].text == "<"):
            raise AnswerParseError("its comparison is false")


def _is_candidate(token: Token) -> bool:
    """Return whether `token` could be an answer: a number, a letter or a statement's numeral."""
    is_letter = token.is_upper and len(token.text) == 1
    return token.text != "i" and (token.is_number or is_letter or token.text in ROMAN_NUMERALS)
