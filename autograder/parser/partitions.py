"""Parsing of the answer to a partition step: a cluster for each row.

Each token maps to one letter for its role, or to nothing if it does not affect the meaning. A
sequence of roles that matches no pattern is a parse error.
"""

import re
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import product
from typing import Any

from autograder.parser import vocabulary
from autograder.parser.clauses import Clause, parse_claim
from autograder.parser.json_values import AnswerParseError
from autograder.parser.tokens import (
    Token,
    format_data,
    iter_neighbors,
    make_token_error,
    split_tokens,
    tokenize,
)
from autograder.parser.vocabulary import FILLER, NEGATIONS

_QUALIFIERS = vocabulary.QUALIFIERS | vocabulary.FARTHER
_PARTITION_ROLES = (
    dict.fromkeys(["|", ";", "/", ".", "\n", "vs", "together", "alone"], "|")
    | dict.fromkeys([",", "and"], ",")
    | dict.fromkeys(["-", "=", ":", "#", "+"], "")
    | {"(": "(", ")": ")"}
)
_UNNUMBERED_GROUP = re.compile(
    r"(?i)\b(?:one|a|the same) (?:cluster|group)\b(?! ?\d)"
    r"|\b(?:the |an)other\b|\bby itself|\bon its own"
)
_GROUPING_WORDS = FILLER | vocabulary.CONCLUSIVE | {"well"}
_STAGES = frozenset(["iteration", "reassignment", "assignment"])
_RANGE_WORDS = ("-", "to", "through")


class UnnumberedLabels(tuple[int, ...]):
    """Labels of groups typed without numbers, as in "AD | BC", numbered in order of appearance."""


def parse_partition(
    data: Any, rows: Sequence[str], cluster_count: int, numbered: bool
) -> tuple[int, ...]:
    """Return each row's cluster, counting from 0. Unless `numbered`, any numbers will do."""
    text = re.sub(r"(?i)(?<=\d)(?=e)", " ", format_data(data))  # D1E2 is not 100
    header = r"\s+".join(str(number) for number in range(1, len(rows) + 1))
    text = re.sub(rf"(?m)^ *{header}\s*\n", "", text)  # R prints row numbers above the clusters
    text = _UNNUMBERED_GROUP.sub("together", text)
    parse = partial(_parse_tokens, rows, cluster_count, numbered)
    return parse_claim(tokenize(text), parse, partial(_check_partition, rows, numbered))


def _parse_tokens(
    rows: Sequence[str], cluster_count: int, numbered: bool, typed: list[Token]
) -> tuple[int, ...]:
    errors = []
    typed = _remove_cluster_count(typed, cluster_count)
    joined = [token for token in typed if token.text != "and"]  # "A and B, C and D"
    variants = [typed, *_iter_row_number_variants(typed, rows)]
    if len(joined) < len(typed) - 1:
        variants.append(joined)
    # C2 may be row C or cluster 2, and A-C two rows or three. Only one way names each row once.
    for tokens in variants:
        for c_is_row, expands_ranges in product((True, False), (False, True)):
            try:
                parts = list(_iter_parts(tokens, rows, c_is_row, expands_ranges))
                parts = _expand_rest(parts, len(rows))
                clusters = _assign_clusters(parts, len(rows), cluster_count)
                labels = _to_zero_based(clusters, cluster_count, numbered)
                return labels if any(role == "n" for role, _ in parts) else UnnumberedLabels(labels)
            except AnswerParseError as error:
                errors.append(error)
    raise errors[0]


def _remove_cluster_count(tokens: list[Token], cluster_count: int) -> list[Token]:
    """Return `tokens` without the number in "3 clusters", which must be `cluster_count`."""
    remaining = []
    for _, token, after in iter_neighbors(tokens):
        if not (token.is_number and after.text == "center" and after.typed.endswith("s")):
            remaining.append(token)
        elif token.integer != cluster_count:
            raise AnswerParseError(f"it counts {token.text} clusters, and not {cluster_count}")
    return remaining


def _check_partition(
    rows: Sequence[str], numbered: bool, clauses: list[Clause], labels: tuple[int, ...]
) -> None:
    """Raise `AnswerParseError` if the commentary groups any row otherwise than `labels` does."""
    for clause in clauses:
        tokens = clause.tokens
        is_grouping = all(t.is_upper or not t.is_word or t.text in _GROUPING_WORDS for t in tokens)
        if clause.is_argument and not is_grouping:
            continue
        letters = (
            t.typed.upper() for t in tokens if t.is_upper and set(t.typed.upper()) <= set(rows)
        )
        named = [rows.index(letter) for letter in "".join(letters)]
        clusters = {labels[row] + 1 for row in named}
        numbers = _find_cluster_numbers(tokens, len(rows))
        if numbers and (numbers != clusters or not numbered or clause.texts & NEGATIONS):
            raise AnswerParseError("it gives a row more than one cluster")
        if (is_grouping and len(clusters) > 1) or (named and clause.role == "contrast"):
            raise AnswerParseError("it gives more than one partition")


def _find_cluster_numbers(tokens: list[Token], row_count: int) -> set[int]:
    """Return the numbers in a remark that may be clusters, and are no count, height or `K = 2`."""
    numbers = set()
    terms = [token for token in tokens if token.text not in FILLER or token.is_upper]
    for before, token, after in iter_neighbors(terms):
        is_count = after.is_word and after.typed.endswith("s") and not after.is_upper
        is_other = (
            is_count or token.typed == "one" or before.text in ("k", "h", "height", "merge", "wcss")
        )
        if token.is_number and token.integer in range(row_count + 1) and not is_other:
            numbers.add(token.integer or 0)
    return numbers


def _expand_rest(parts: list[tuple[str, Any]], row_count: int) -> list[tuple[str, Any]]:
    """Replace "the rest" with the rows that are not named."""
    named = {value for role, value in parts if role == "r"}
    rest = [("r", row) for row in range(row_count) if row not in named]
    return [part for role, value in parts for part in (rest if role == "*" else [(role, value)])]


def _to_zero_based(labels: list[int], cluster_count: int, numbered: bool) -> tuple[int, ...]:
    names = sorted(set(labels))
    if not numbered and len(names) <= cluster_count:
        return tuple(map(names.index, labels))
    if not set(labels) <= set(range(1, cluster_count + 1)):
        raise AnswerParseError(f"the clusters are numbered from 1 to {cluster_count}")
    return tuple(label - 1 for label in labels)


def _iter_row_number_variants(tokens: list[Token], rows: Sequence[str]) -> Iterator[list[Token]]:
    """Yield `tokens` with bare numbers expanded to row names such as "observation 3".

    The rows follow the colon in the first variant ("1: 3, 4"), and precede it in the second ("3: 1,
    4: 1").
    """
    names = {name[-1].text: name for name in map(split_tokens, rows) if name and name[-1].is_number}
    if len(names) < len(rows):
        return
    texts = ["", *(token.text for token in tokens), ""]
    for rows_come_first in (False, True):
        result: list[Token] = []
        for before, token, after in zip(texts, tokens, texts[2:], strict=False):
            numbers = list(token.text) if len(rows) < 10 else [token.text]  # 125 is three rows
            is_row = before not in ("center", "c") and (after in (":", "=")) == rows_come_first
            if is_row and set(numbers) <= set(names):
                result += [part for number in numbers for part in names[number]]
            else:
                result.append(token)
        yield result


def _iter_parts(
    tokens: list[Token], rows: Sequence[str], c_is_row: bool, expands_ranges: bool
) -> Iterator[tuple[str, Any]]:
    """Yield (role, value) pairs: "r" with a row index, "n" with a number, or a separator."""
    names = {
        tuple(token.typed for token in split_tokens(row)): index for index, row in enumerate(rows)
    }
    typed = [token.typed for token in tokens]
    index, last_row = 0, None
    while index < len(tokens):
        token, after = tokens[index], tokens[index + 1 : index + 2]
        follows_dash = index > 0 and typed[index - 1] in _RANGE_WORDS
        name = max(
            (n for n in names if tuple(typed[index : index + len(n)]) == n), key=len, default=()
        )
        # The number of a row's name, as in "row 4", does not count.
        follows_number = index > 0 and tokens[index - 1].is_number and last_row is None
        is_joined = last_row is not None or (follows_number and not token.is_spaced)
        index += len(name) or 1
        if token.typed == "c" and not c_is_row and after and after[0].is_number:
            continue
        is_letters = all((letter,) in names for letter in token.typed)
        if token.integer is not None and after and after[0].text in _STAGES:
            continue  # "after the first iteration"
        if token.integer is not None:
            yield "n", token
        elif name or (is_letters and (token.is_upper or token.text not in FILLER)):
            row_indexes = [names[name]] if name else [names[letter,] for letter in token.typed]
            if not follows_dash:
                yield " ", None
            elif expands_ranges and last_row is not None:
                row_indexes = [*range(last_row + 1, row_indexes[0]), *row_indexes]
            yield from (("r", row) for row in row_indexes)
            last_row = row_indexes[-1]
            continue
        elif token.text == "-" and after and after[0].is_number and not is_joined:
            raise AnswerParseError("a cluster's number cannot be negative")
        elif token.text in ("=", ":") and after and after[0].is_number and follows_number:
            raise AnswerParseError("a number labels a number, and not a row")
        elif token.typed in ("rest", "others", "remaining", "else"):
            yield from [(" ", None), ("*", None)]
        elif token.text in _PARTITION_ROLES:
            if role := _PARTITION_ROLES[token.text]:
                yield role, None
        elif token.text in _QUALIFIERS or not token.is_word or re.fullmatch("[^ai]", token.text):
            raise make_token_error(token)
        last_row = last_row if token.text in _RANGE_WORDS else None


def _assign_clusters(parts: list[tuple[str, Any]], row_count: int, cluster_count: int) -> list[int]:
    """Return each row's cluster number, from the output of `_iter_parts`."""
    roles = "".join(role for role, _ in parts)
    rows = [value for role, value in parts if role == "r"]
    numbers = [value.integer for role, value in parts if role == "n"]
    if not rows:
        if len(numbers) == 1:  # run together, as 12212
            digits = next(value.text for role, value in parts if role == "n")
            numbers = [int(digit) for digit in digits if digit.isdecimal()]
        if len(numbers) != row_count:
            raise AnswerParseError(f"it gives a cluster for {len(numbers)} of the {row_count} rows")
        return numbers
    if sorted(rows) != list(range(row_count)):
        raise AnswerParseError("each row must be in exactly one group")
    inner = re.sub("[()]", "|", roles).strip("|, ")
    if not numbers:
        groups = inner.split(next((sign for sign in "|," if sign in inner), " "))
        sizes = [group.count("r") for group in groups if "r" in group]
        numbers = list(range(1, len(sizes) + 1))
        if len(sizes) < cluster_count and "(" in roles and re.search(r"(^|\))[^(]*r,[, ]*r", roles):
            raise AnswerParseError(
                "it is unclear whether the rows outside the brackets are one group"
            )
    elif re.fullmatch(r"[^n]*[^r]*", inner) and len(numbers) == row_count:
        sizes = [1] * row_count  # all the names, and then all the numbers
    else:  # each number has its rows, all on the same side of it
        runs = [run.strip("|, ") for run in inner.split("n")]
        runs = runs[1:] if inner[0] == "n" else runs[:-1]
        sizes = [0 if "|" in run else run.count("r") for run in runs]
    min_group_count = 1 if "n" in roles else 2
    if len(sizes) < min_group_count or sum(sizes) != row_count or not all(sizes):
        raise AnswerParseError("it is unclear which rows go with which cluster")
    labels = (
        number for number, group_size in zip(numbers, sizes, strict=True) for _ in range(group_size)
    )
    return [label for _, label in sorted(zip(rows, labels, strict=True))]
