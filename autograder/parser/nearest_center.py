"""Parsing of the answer to a nearest-center step.

Each token maps to one letter for its role, or to nothing if it is a connective. A sequence of roles
that matches no pattern is a parse error.
"""

import re
from functools import partial
from typing import Any

from autograder.parser import vocabulary
from autograder.parser.clauses import Clause, parse_claim
from autograder.parser.json_values import AnswerParseError
from autograder.parser.tokens import (
    Token,
    format_data,
    get_texts,
    iter_neighbors,
    make_token_error,
    parse_word_set,
    tokenize,
)
from autograder.parser.vocabulary import FARTHER, FILLER, NEARER

_TIE_WORDS = parse_word_set("tie tied equal equally equidistant same both either draw")
_TIE_BREAKERS = parse_word_set("pick choose take assign rule")
_DISTANCE_WORDS = parse_word_set("distance dist d squared")
_NEUTRAL_WORDS = (
    FILLER
    | NEARER
    | _DISTANCE_WORDS
    | vocabulary.ROW_NOUNS
    | vocabulary.CONCLUSIVE
    | vocabulary.AFFIRMATIONS
    | parse_word_set("near close wins standardized original units still")
)
_ROLES = (
    dict.fromkeys(_TIE_WORDS, "t")
    | dict.fromkeys(["so", *_TIE_BREAKERS], "v")
    | dict.fromkeys(["rule", "lowest", "lower", "numbered"], "b")
    | dict.fromkeys(["no", "not"], "!")
    | dict.fromkeys([",", ";", "\n", "and"], ",")
    | dict.fromkeys(["between", "with"], "+")
    | dict.fromkeys(["center", "c", "#", "the", "(", ")"], "")
    | {"or": "o"}
)
"""t: a tie. v: a verb that names the result. b: a rule that breaks a tie. n will be a number, w a
neutral word, and u any other word, which may come before the center but not describe it."""

_REWRITES = [
    (
        r"\bneither( one| cent\w+| cluster)?( is)?( the)? (near|clos)(er|est)( than the other)?\b",
        "tie",
    ),
    (r"^neither(?= ?[-–—,:;.(] ?[^\d ])", "tie"),
    (r"\b(close|near) to (a|being) ", "almost "),
    (r"(?<=\d) ?=? ?\([-−]?[\d.]+, ?[-−]?[\d.]+\)$", ""),  # a center's coordinates
    (r"(?<=[a-z]) [-–—] (?=\d)", "; "),
]


def parse_nearest(data: Any, center_count: int) -> frozenset[int]:
    """Return the centers that `data` names, or none for a tie that does not say between which."""
    text = format_data(data)
    tokenize(text)  # raises if it is too long
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
    return parse_claim(
        tokenize(text),
        partial(_parse_centers, center_count),
        partial(_check_commentary, center_count),
    )


def _parse_centers(center_count: int, tokens: list[Token]) -> frozenset[int]:
    texts = get_texts(tokens)
    if texts.count("than") == 1:  # "2 is nearer than 1"
        index = texts.index("than")
        if NEARER.intersection(texts[:index]):
            nearer = _parse_centers(center_count, tokens[:index])
            farther = _parse_centers(center_count, tokens[index + 1 :])
            if len(nearer) == 1 and farther and not nearer & farther:
                return nearer
    roles, named_centers = _get_roles(tokens)
    if not set(named_centers) <= set(range(1, center_count + 1)):
        raise AnswerParseError("there is no center with that number")
    rest, denial_count = re.subn(r"!w*t", "", roles)
    if re.fullmatch(r"[uvw,]*n[w,]*", rest) or (
        not denial_count and re.fullmatch(r"[vw,]*n(,*n)+[w,]*", rest)
    ):
        return frozenset(named_centers)
    # After a tie may come the rule that breaks it: "a tie, so take center 1".
    tie = re.fullmatch(r"[uw,t+]*(n(?:[,o]*n)+)?[w,t+]*([bv][bvw,]*n?[buvw,]*)?", roles)
    if tie and "t" in roles and not re.search("tw*u", roles):
        if not tie[1]:
            return frozenset()
        tied_centers = set(named_centers[: tie[1].count("n")])
        if len(tied_centers) > 1 and tied_centers == set(named_centers):
            return frozenset(named_centers)
    raise AnswerParseError("its meaning is unclear" if named_centers else "it names no center")


def _get_roles(tokens: list[Token]) -> tuple[str, list[int]]:
    """Return a letter for each token's role, and the numbers of the centers that are named."""
    roles, named_centers, noun = "", [], ""
    for before, token, _ in iter_neighbors(tokens):
        text = token.text
        is_pronoun = before.text in (*NEARER, "the", "either") or before.text[:1] == "#"
        if (token.typed == "one" and is_pronoun) or (text == "-" and roles.endswith("t")):
            continue  # "the second one"
        if text == "center" and before.text.isdecimal() and token.typed.endswith("s"):
            raise AnswerParseError("it counts centers, and names none")
        is_other_number = token.is_number and (
            noun in _DISTANCE_WORDS or before.text in vocabulary.ROW_NOUNS
        )
        if token.integer is not None and not is_other_number:
            roles += "n"
            named_centers.append(token.integer)
        elif text in _ROLES:
            roles += _ROLES[text]
        elif text in vocabulary.QUALIFIERS | FARTHER or not (
            token.is_word or text in _NEUTRAL_WORDS
        ):
            raise make_token_error(token)
        else:
            roles += "w" if text in _NEUTRAL_WORDS else "u"
        noun = noun if text in FILLER else text
    return roles, named_centers


def _check_commentary(center_count: int, clauses: list[Clause], centers: frozenset[int]) -> None:
    """Raise `AnswerParseError` if the commentary favors other centers than `centers`."""
    is_tie = len(centers) != 1
    for clause in clauses:
        texts = clause.texts
        if texts & _TIE_WORDS - {"both", "same"} and is_tie == bool(texts & vocabulary.NEGATIONS):
            raise AnswerParseError("it is unclear whether it is a tie")
        mentions = _find_mentions(clause.tokens, center_count)
        has_numbers = sum(token.is_number for token in clause.tokens) > len(mentions)
        is_ranking = bool(texts & (NEARER | FARTHER))
        for index, center in mentions.items():
            if is_tie:
                is_bare = not (
                    has_numbers
                    or clause.role == "conclusion"
                    or texts & (_TIE_WORDS | _TIE_BREAKERS)
                )
                is_consistent = not is_ranking and not is_bare
            else:
                is_rejected = clause.is_dismissed(index) != bool(texts & FARTHER)
                is_chosen = center in centers
                is_consistent = (has_numbers and not is_ranking) or is_rejected != is_chosen
            if not is_consistent:
                raise AnswerParseError("it names more than one center")
        if texts & FARTHER and not (mentions or is_tie or has_numbers or "other" in texts):
            raise AnswerParseError("its meaning is unclear")


def _find_mentions(tokens: list[Token], center_count: int) -> dict[int, int]:
    """Return the centers that a remark names, by the index of the token that numbers each."""
    content = [t for t in tokens if t.text not in FILLER | NEARER | FARTHER | vocabulary.NEGATIONS]
    return {
        index: token.integer or 0
        for index, (before, token, _) in enumerate(iter_neighbors(tokens))
        if token.integer in range(1, center_count + 1) and "." not in token.text
        if before.text in ("center", "c")
        or not token.is_number
        or (content == [token] and token.typed != "one")
    }
