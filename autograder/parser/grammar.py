"""The grammar of typed or pasted numbers. The text is parsed, and never run as code.

rows    = row {(";" | "." | newline) row}
row     = (phrase | item) {["," | "and" | "|"] (phrase | item)}
phrase  = {name ("=" | ":")} {word}
item    = amount {("=" | "≡") amount}
amount  = sum [unit] [direction]
sum     = product {("+" | "-") product}
product = signed {["*" | "/"] signed}
signed  = ("+" | "-" | currency) signed | atom ["^" signed]
atom    = number | "e" | function atom | "(" rows ")"
"""

from fractions import Fraction
from functools import partial, reduce
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

from autograder.parser import arithmetic, vocabulary
from autograder.parser.arithmetic import Number
from autograder.parser.json_values import AnswerParseError, format_code_span
from autograder.parser.labels import LabelPosition
from autograder.parser.phrase_interpreter import PhraseInterpreter
from autograder.parser.phrase_parser import CLOSERS, ROW_ENDS, SEPARATORS, PhraseParser
from autograder.parser.tokens import Token, tokenize
from autograder.parser.units import CURRENCIES, SIZES

MAX_NESTING = 20

Tree: TypeAlias = "Number | list[Tree] | Labelled | Measured | Equal"


class Labelled(NamedTuple):
    """Numbers under a label that names rows or columns."""

    positions: list[LabelPosition]
    tree: Tree


class Measured(NamedTuple):
    """Numbers with the words of their unit."""

    unit: tuple[str, ...]
    tree: Tree


class Equal(NamedTuple):
    """One answer written two ways, as in `8/3 = 2.67`."""

    left: Tree
    right: Tree
    is_restated: bool  # as in `8/3 or 2.67`, where any real difference makes it a hedge


class NumberParser(PhraseParser):
    """A recursive-descent parser. Without `is_whole_answer`, `tokens` are one list element."""

    def __init__(
        self, tokens: list[Token], interpreter: PhraseInterpreter, is_whole_answer: bool = False
    ) -> None:
        self.has_words = any(token.is_word for token in tokens)
        super().__init__(
            interpreter.join_names(tokens, is_whole_answer) if self.has_words else tokens,
            interpreter,
        )
        self.has_working = any(
            token.text == "+" or (token.text == "=" and (before.is_number or before.text == ")"))
            for before, token in pairwise(tokens)
        )
        self.nesting = 0
        self.currency: tuple[str, ...] = ()  # the sign before the amount that is being parsed
        self.literals: list[Number] = []  # the numbers as they were typed
        self.is_last_negative = False  # whether the last amount was negative

    def parse_tree(self) -> Tree:
        tree = self.parse_rows()
        if self.next_text:
            raise AnswerParseError("it closes a bracket that was never opened")
        self.check_unknown_labels()
        return tree

    def parse_rows(self) -> Tree:
        """Parse `rows`. A row of only labels is the heading of the rows up to the next heading."""
        rows: list[Tree] = []
        current_rows = rows
        while True:
            heading, items = self.parse_row()
            if heading:
                current_rows = []
                rows.append(Labelled(heading, current_rows))
            elif items:
                current_rows.append(items[0] if len(items) == 1 else items)
            if not self.take_text(*ROW_ENDS):
                return rows[0] if len(rows) == 1 else rows

    def parse_row(self) -> tuple[list[LabelPosition], list[Tree]]:
        """Parse `row` as (heading, items). Labels must all precede or all follow their numbers."""
        labels: list[list[LabelPosition]] = [[]]
        runs: list[list[Tree]] = [[]]  # the items after each label
        direction = 0
        while self.next_text not in CLOSERS:
            if self.take_text(*SEPARATORS):
                if self.next_text == ",":
                    raise AnswerParseError("a number is missing")
                continue
            if self.is_at_number() and not (self.has_words and self.find_name_length()):
                item, direction = _apply_direction(self.parse_item(), direction), 0
            else:
                phrase = self.parse_phrase(follows_number=any(runs))
                item, direction = Labelled(phrase.positions, []), phrase.direction
                if (
                    direction
                    and not self.is_at_number()
                    and (direction < 0 or self.is_last_negative)
                ):
                    raise AnswerParseError("its sign is unclear")
            if (positions := _get_bare_label(item)) is None:
                runs[-1].append(item)
            elif positions and runs[-1]:
                labels.append(positions)
                runs.append([])
            else:
                labels[-1] = labels[-1] + [
                    position for position in positions if position not in labels[-1]
                ]
        if len(runs) == 1 and not runs[0]:
            return labels[0], []
        if not labels[0] and not runs[-1]:
            labels, runs = labels[1:], runs[:-1]
        first = [] if labels[0] else runs[0]
        pairs = zip(labels, runs, strict=True)
        return [], [*first, *(Labelled(positions, run) for positions, run in pairs if positions)]

    def parse_item(self) -> Tree:
        tree = self.parse_amount()
        for _ in range(MAX_NESTING):
            if self.next_text not in ("=", "≡") or _get_bare_label(tree) is not None:
                return tree
            start, is_restated = self.index, self.pop_token().text == "≡"
            if self.interpreter.is_scalar and self.skip_formulas():
                return tree
            self.take_text(*vocabulary.APPROXIMATIONS)
            if not self.is_at_number():
                self.index = start
                return tree
            first_operand = len(self.literals)
            right = self.parse_amount()
            # In "20 + 28 = 48/3 = 16", the second calculation continues from the first's result.
            operands = [operand.value for operand in self.literals[first_operand:][:1]]
            is_run_on = isinstance(tree, Number) and tree.is_calculated and operands == [tree.value]
            tree = right if is_run_on and self.next_text == "=" else Equal(tree, right, is_restated)
        raise AnswerParseError(f"it has more than {MAX_NESTING} equals signs in a row")

    def skip_formulas(self) -> bool:
        """Skip formulas after an "=", as in "4 = K - 1". Return whether they end the item."""
        while length := self.find_name_length(vocabulary.MARKERS | set(CLOSERS)):
            if not any(self.get_token(offset).text in "+-*/" for offset in range(length)):
                break
            self.interpreter.interpret_phrase([self.pop_name(length)], [])
            if self.next_text in CLOSERS and self.get_token(-1).text not in vocabulary.MARKERS:
                return True
        return False

    def parse_amount(self) -> Tree:
        outer_currency, self.currency = self.currency, ()
        tree, is_sum = self.parse_sum()
        unit = self.currency + self.parse_unit()
        self.currency = outer_currency
        if is_sum and "%" in unit:
            raise AnswerParseError("it is unclear how much of it is a percentage")
        is_delimited = self.get_token().is_spaced or self.next_text in (",", "|", "=", *CLOSERS)
        if not is_delimited and isinstance(tree, Number):
            raise self.make_unexpected_error()
        direction = self.interpreter.get_direction(self.next_text)
        if direction and self.find_name_length() != 1:
            tree = _apply_direction(tree, direction)
            if self.get_token(1).text == "than":
                self.index += 1
            self.tokens[self.index] = self.get_token()._replace(text="relative")  # "to the mean"
        if isinstance(tree, Number):
            self.is_last_negative = tree.value < 0
        return Measured(unit, tree) if unit else tree

    def parse_unit(self) -> tuple[str, ...]:
        unit: list[str] = []
        while word := self.get_unit_word(unit):
            unit.append(word)
            self.pop_token()
        return tuple(unit)

    def get_unit_word(self, unit: list[str]) -> str:
        """Return the next token as a word that continues `unit`, or "" if it does not."""
        token, after, interpreter = self.get_token(), self.get_token(1), self.interpreter
        word = token.text
        is_article = word == "a" and not token.is_upper
        if word == "per" or (word == "/" and (unit or self.currency)):
            return "per"
        if is_article and after.text in interpreter.base_words | {"year", "month"}:
            return "per"
        if "per" in unit:
            is_noun = token.is_word and word not in vocabulary.FILLER
            if word in interpreter.base_words or (unit[-1] == "per" and word.isdecimal()):
                return word
            if is_noun and (unit[-1] == "per" or unit[-1].isdecimal()):
                return word
        if word in ("of", "in"):
            return word if after.text in interpreter.unit_words - {"%"} else ""
        if unit and unit[-1] not in SIZES and {token.typed, after.text} <= interpreter.unit_words:
            return token.typed  # "braking" in "hard-braking events" is no label
        if (
            word not in interpreter.unit_words
            or self.labels.find_positions(word)
            or self.is_index(1)
        ):
            return ""
        return "" if self.is_at_number() and after.is_number else word  # $9 $15

    def parse_sum(self) -> tuple[Tree, bool]:
        """Parse `sum`. Return its value, and whether it has more than one term."""
        value, is_sum = self.parse_product(), False
        # In "1 -2" the sign starts a new number; in "1 - 2" and "1-2" it subtracts.
        while self.next_text in ("+", "-") and (
            self.get_token(1).is_spaced or not self.get_token().is_spaced
        ):
            sign = self.take_text("+", "-")
            value, is_sum = _apply_operator(sign, value, self.parse_product()), True
        return value, is_sum

    def parse_product(self) -> Tree:
        value = self.parse_signed()
        # In "$9/claim", the slash starts a unit.
        while not (
            self.next_text == "/" and self.get_token(1).is_word and not self.is_at_number(1)
        ):
            if not (operator := self.take_text("*", "/") or self.take_implicit_operator(value)):
                break
            value = _apply_operator(operator, value, self.parse_signed())
        return value

    def take_implicit_operator(self, value: Tree) -> str:
        """Return "*" at an implicit product, as in "2 x 3", "2√7" or "2(1 + 3)", and otherwise "".

        Without other working, "0.6(6)" is not a product, because it may mean 0.666….
        """
        if not isinstance(value, Number):
            return ""
        if self.next_text == "x" and self.is_at_number(1):
            if self.get_token().is_spaced and not self.get_token(1).is_spaced:  # the label x2
                return ""
            self.pop_token()
            return "*"
        is_bracketed_factor = (
            self.next_text == "("
            and self.is_at_number(1)
            and (self.has_working or self.get_token(2).text != ")")
        )
        is_factor = is_bracketed_factor or self.next_text in arithmetic.FUNCTIONS
        return "*" if is_factor and not self.get_token().is_spaced else ""

    def parse_signed(self) -> Tree:
        self.nesting += 1
        if self.nesting > MAX_NESTING:
            raise AnswerParseError(f"it is nested more than {MAX_NESTING} deep")
        value: Tree
        if sign := self.take_text("+", "-"):
            value = self.parse_signed()
            if isinstance(value, Number):
                value = value._replace(value=-value.value) if sign == "-" else value
            else:
                value = _apply_operator("*", Number(Fraction(f"{sign}1")), value)
        elif currency := self.take_text(*CURRENCIES):
            self.currency = (currency,)
            value = self.parse_signed()
        else:
            value = self.parse_atom()
            if self.take_text("^"):
                value = arithmetic.apply_operator(
                    "^", _require_scalar(value), _require_scalar(self.parse_signed())
                )
        self.nesting -= 1
        return value

    def parse_atom(self) -> Tree:
        if function := self.take_text(*arithmetic.FUNCTIONS, "min", "max"):
            if self.next_text in (*arithmetic.FUNCTIONS, "min", "max"):
                raise self.make_unexpected_error()
            argument = self.parse_atom()
            if function in arithmetic.FUNCTIONS:
                return arithmetic.call_function(function, _require_scalar(argument))
            arguments = argument if isinstance(argument, list) and argument else [argument]
            return reduce(
                partial(arithmetic.apply_operator, function), map(_require_scalar, arguments)
            )
        if self.take_text("e"):
            return arithmetic.call_function("exp", Number(Fraction(1)))
        if self.take_text("("):
            inside = self.parse_rows()
            if not self.take_text(")"):
                raise AnswerParseError("a bracket is never closed")
            return inside
        if not self.get_token().is_number:
            raise self.make_unexpected_error()
        self.literals.append(arithmetic.parse_number(self.pop_token().text))
        return self.literals[-1]


def parse_label(key: str, interpreter: PhraseInterpreter) -> list[LabelPosition]:
    """Return the rows or columns that a dictionary's `key` names."""
    parser = NumberParser(
        [*tokenize(key), Token(":", ":", False), Token("\n", "\n", False)], interpreter
    )
    positions = _get_bare_label(parser.parse_tree())
    if positions is None or (
        not positions and any(phrase.unknown_terms for phrase in parser.leading_phrases)
    ):
        raise AnswerParseError(f"{format_code_span(key)} is not a label")
    return positions


def _get_bare_label(tree: Tree) -> list[LabelPosition] | None:
    """Return the positions of a label that has no numbers, such as "(center 1)", or None."""
    positions, inside = tree if isinstance(tree, Labelled) else ([], tree)
    return positions if inside == [] else None


def _apply_direction(tree: Any, direction: int) -> Any:
    """Make `tree` negative if `direction` is. A typed minus sign says the same, and is kept."""
    if direction >= 0:
        return tree
    if isinstance(tree, Measured):
        return tree._replace(tree=_apply_direction(tree.tree, direction))
    return _require_scalar(tree)._replace(value=-abs(_require_scalar(tree).value))


def _apply_operator(symbol: str, left: Tree, right: Tree) -> Tree:
    """Apply an operator to numbers. A vector can be scaled."""
    if isinstance(left, list) and left and symbol in "*/":
        return [_apply_operator(symbol, entry, _require_scalar(right)) for entry in left]
    if isinstance(right, list) and right and symbol == "*":
        return [_apply_operator(symbol, left, entry) for entry in right]
    return arithmetic.apply_operator(symbol, _require_scalar(left), _require_scalar(right))


def _require_scalar(value: Tree) -> Number:
    if not isinstance(value, Number):
        raise AnswerParseError("it does arithmetic on a list, a label or a unit")
    return value
