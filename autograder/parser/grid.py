"""Assignment of an answer's numbers to a step's cells, by label or else in order."""

from collections.abc import Sequence
from fractions import Fraction
from itertools import product
from typing import Any

from autograder.parser.arithmetic import Number
from autograder.parser.clauses import ContradictionError
from autograder.parser.grammar import Equal, Labelled, Measured, NumberParser, Tree, parse_label
from autograder.parser.json_values import AnswerParseError, is_blank
from autograder.parser.labels import LabelPosition
from autograder.parser.number_claims import ClaimParser, NumberEntry
from autograder.parser.phrase_interpreter import PhraseInterpreter
from autograder.parser.tokens import tokenize
from autograder.parser.units import MEASURES, SCALES

Block = tuple[Sequence[int], Sequence[int]]
"""The rows and the columns that some part of an answer is to fill."""


class NumberGrid:
    """The cells of a numeric step. A scalar or a row is a table with one row."""

    def __init__(
        self, interpreter: PhraseInterpreter, row_count: int, places: int, either_sign: bool
    ) -> None:
        self.interpreter, self.units, self.either_sign = interpreter, interpreter.units, either_sign
        self.full_block: Block = (range(row_count), range(len(self.units)))
        self.is_integer = places == 0
        self.half_unit = Fraction(1, 2) / Fraction(10) ** places

    def parse_numbers(self, data: Any) -> tuple[Fraction, ...]:
        """Return the numbers in the JSON value `data`, in row-major order."""
        if isinstance(data, str):
            entries = self.fill_text(data, self.full_block, is_whole_answer=True)
        else:
            entries = _sort_complete(self.fill_node(data, self.full_block, ()), self.full_block)
        return tuple(entry.value for entry in entries)

    def fill_node(self, node: Any, block: Block, unit: tuple[str, ...]) -> list[NumberEntry]:
        """Return the entries that `node`, a JSON value or a parse tree, assigns to `block`."""
        if isinstance(node, Labelled):
            return self.fill_labelled(node, block, unit)
        if isinstance(node, Measured):
            if unit:
                raise AnswerParseError("it gives a number two units")
            return self.fill_node(node.tree, block, node.unit)
        if isinstance(node, Equal):
            left, right = (
                sorted(self.fill_node(side, block, unit)) for side in (node.left, node.right)
            )
            if len(left) != len(right):
                raise AnswerParseError("the two sides of its `=` differ")
            return [
                self.resolve_equality(*sides, node.is_restated)
                for sides in zip(left, right, strict=True)
            ]
        if is_blank(node):
            raise AnswerParseError("part of it is empty")
        if isinstance(node, str):
            return self.fill_text(node, block)
        if isinstance(node, dict):
            labelled = [Labelled(parse_label(key, self.interpreter), node[key]) for key in node]
            return self.fill_list(labelled, block, unit)
        if isinstance(node, list):
            return self.fill_list(node, block, unit)
        if isinstance(node, bool):
            raise AnswerParseError("it is not a number")
        (row, *more_rows), (column, *more_columns) = block
        if more_rows or more_columns:
            raise AnswerParseError("it has only one number where more belong")
        typed = node if isinstance(node, Number) else Number(Fraction(str(node)))
        factor = self.units[column].get_factor(typed.value, unit) if unit else 1
        return [NumberEntry((row, column), typed.value * factor, typed, unit)]

    def fill_text(
        self, text: str, block: Block, is_whole_answer: bool = False
    ) -> list[NumberEntry]:
        def fill_claim(tree: Tree) -> list[NumberEntry]:
            entries = self.fill_tree(tree, block)
            return _sort_complete(entries, block) if is_whole_answer else entries

        tolerance = Fraction(0) if self.is_integer else self.half_unit
        parser = ClaimParser(
            self.interpreter, fill_claim, tolerance, is_whole_answer, self.either_sign
        )
        return parser.parse_text(text).entries

    def fill_tree(self, tree: Tree, block: Block) -> list[NumberEntry]:
        """Fill `block`. In "9,000 and 15,000 miles", the last unit applies to every number."""
        *others, last = entries = self.fill_node(tree, block, ())
        if last.value == last.typed.value or not others or any(entry.unit for entry in others):
            return entries
        is_shared = len(set(self.units)) == 1 and MEASURES.intersection(last.unit)
        if not is_shared or SCALES.keys() & last.unit:
            raise AnswerParseError("it is unclear which numbers its unit belongs to")
        return [
            entry
            for (row, column), _, typed, _ in entries
            for entry in self.fill_node(typed, ([row], [column]), last.unit)
        ]

    def fill_labelled(
        self, node: Labelled, block: Block, unit: tuple[str, ...]
    ) -> list[NumberEntry]:
        indexes_by_axis: tuple[list[int], list[int]] = ([], [])
        for position in node.positions:
            axis = self.choose_axis(position, block)
            if position[axis] not in block[axis]:
                raise AnswerParseError("a label is at odds with where it stands")
            indexes_by_axis[axis].append(position[axis])
        rows, columns = indexes_by_axis[0] or block[0], indexes_by_axis[1] or block[1]
        tree = node.tree[0] if isinstance(node.tree, list) and len(node.tree) == 1 else node.tree
        if isinstance(tree, Number) and len(rows) * len(columns) == len(node.positions):
            tree = [tree] * len(node.positions)  # c1 = c2 = 1.25
        return self.fill_node(tree, (rows, columns), unit)

    def choose_axis(self, position: LabelPosition, block: Block) -> int:
        """Return a label's axis. A name on both axes means the row, until the row is fixed."""
        return next((axis for axis in position if len(block[axis]) > 1), min(position))

    def fill_list(self, nodes: list[Any], block: Block, unit: tuple[str, ...]) -> list[NumberEntry]:
        if not nodes:
            raise AnswerParseError("a number is missing")
        rows, columns = block
        axis = 0 if len(rows) > 1 else 1
        parts: list[Block]
        if all(isinstance(node, Labelled) and node.positions for node in nodes):
            nodes, parts = _apply_outer_labels(nodes), [block] * len(nodes)
        elif len(nodes) == 1 or all(self.has_axis_label(node, axis) for node in nodes):
            parts = [block] * len(nodes)
        elif len(nodes) == len(rows):
            parts = [([row], columns) for row in rows]
        elif len(nodes) == len(rows) * len(columns):
            parts = [([row], [column]) for row, column in product(rows, columns)]
        else:
            kind = "rows" if isinstance(nodes[0], list) else "entries"
            raise AnswerParseError(f"it has {len(nodes)} {kind}")
        pairs = zip(nodes, parts, strict=True)
        return [entry for node, part in pairs for entry in self.fill_node(node, part, unit)]

    def has_axis_label(self, node: Any, axis: int) -> bool:
        """Return whether `node` starts with a label on `axis`."""
        if isinstance(node, str) and (":" in node or any(map(str.isalpha, node))):
            try:
                node = NumberParser(tokenize(node), self.interpreter).parse_tree()
            except AnswerParseError:
                return False
        if isinstance(node, list):
            return bool(node) and self.has_axis_label(node[0], axis)
        return isinstance(node, Labelled) and any(axis in position for position in node.positions)

    def resolve_equality(
        self, left: NumberEntry, right: NumberEntry, is_restated: bool
    ) -> NumberEntry:
        """Return the side of an "=" that counts: the last, unless the first alone has a unit.

        A number also counts over an inexact calculation that follows it. The sides may differ only
        by the rounding of the decimals that were typed, and by 1% at most.
        """
        is_inexact = (
            right.typed.is_calculated and right.typed.error and not left.typed.is_calculated
        )
        prefers_left = (left.unit and not right.unit) or (is_inexact and not right.unit)
        final, working = (left, right) if prefers_left else (right, left)
        unit = self.units[final.cell[1]]
        factors = [Fraction(1)]
        if not working.unit and (final.unit or (unit.per and working.typed.is_calculated)):
            factors.append(Fraction(unit.per or 1, unit.scale))  # 13/17 = 76.5%, 85000/5 = $17,000
        for factor in factors:
            sides = ((final, 1), (working, factor))
            error = sum(
                entry.typed.error * float(abs(scale * entry.value / entry.typed.value))
                for entry, scale in sides
                if entry.typed.value and (entry.typed.is_calculated or not is_restated)
            )
            tolerance = self.half_unit + min(error, abs(final.value) / 100)
            if left.cell == right.cell and abs(final.value - working.value * factor) <= tolerance:
                return final
        raise ContradictionError("the two sides of its `=` differ")


def _sort_complete(entries: list[NumberEntry], block: Block) -> list[NumberEntry]:
    """Return `entries` row by row. They must fill each cell of `block` once."""
    cells, expected_count = [entry.cell for entry in entries], len(block[0]) * len(block[1])
    if len(set(cells)) < len(cells):
        raise AnswerParseError("it gives more than one number for the same entry")
    if len(cells) < expected_count:
        raise AnswerParseError(f"it gives only {len(cells)} of the {expected_count} numbers")
    return sorted(entries)


def _apply_outer_labels(nodes: list[Labelled]) -> list[Labelled]:
    """Extend each outer label to the nodes after it: in "A: c1 = 1, c2 = 16", 16 is in row A."""
    outer: list[LabelPosition] = []
    result = []
    for positions, tree in nodes:
        axes = {min(position) for position in positions}
        if len(axes) == 2:
            outer = positions[:1]
        elif outer and min(outer[0]) in axes:
            outer = []
        result.append(Labelled(positions if len(axes) == 2 else outer + positions, tree))
    return result
