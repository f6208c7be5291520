"""Resolution of typed labels to a step's rows and columns."""

from collections.abc import Sequence

from autograder.parser import vocabulary
from autograder.parser.tokens import Token, split_tokens, split_words
from autograder.parser.units import SIZES

LabelPosition = dict[int, int]
"""The position that a label has on each axis where it is found: 0 for rows, and 1 for columns."""

_NEVER_LABELS = vocabulary.FILLER | vocabulary.QUALIFIERS | SIZES


class LabelResolver:
    """Resolves words to a step's row and column names. A row of numbers has only columns."""

    def __init__(self, rows: Sequence[str], columns: Sequence[str]) -> None:
        self._axes = [[split_words(name) for name in axis] for axis in (rows, columns)]
        self.column_count = len(columns)
        self.words = {word for axis in self._axes for name in axis for word in name}
        self._tokens = {token for name in (*rows, *columns) for token in split_tokens(name)}
        # Names of one or two letters, and numbers, are excluded because they have other meanings.
        self._positions_by_full_name: dict[str, LabelPosition] = {}
        for axis, names in enumerate((rows, columns)):
            for index, tokens in enumerate(map(split_tokens, names)):
                spelling = _join_spellings(tokens)
                if len(spelling) > len("<sd>") and not spelling[1].isdigit():
                    self._positions_by_full_name.setdefault(spelling, {})[axis] = index
        self._max_name_tokens = max(
            (len(split_tokens(name)) for name in (*rows, *columns)), default=0
        )

    def join_labels(self, tokens: list[Token]) -> list[Token]:
        """Return `tokens` with each full name, such as "age 25-30", merged into one token."""
        result, index = [], 0
        while index < len(tokens):
            runs = (tokens[index : index + size] for size in range(self._max_name_tokens, 0, -1))
            run = next(
                (run for run in runs if _join_spellings(run) in self._positions_by_full_name), None
            )
            result.append(
                tokens[index]._replace(text=_join_spellings(run)) if run else tokens[index]
            )
            index += len(run) if run else 1
        return result

    def find_positions(self, word: str) -> list[LabelPosition]:
        """Return the rows or columns that `word` names: in full, by its stem or as letters."""
        position = self._positions_by_full_name.get(word) or self._find_word(word)
        if not position and len(word) == 2 and word.isalpha():
            position = self._find_word(word[::-1])  # BA is AB
        if position:
            return [position]
        if word in self.words or word in _NEVER_LABELS or not word.isalpha():
            return []
        if all(letters := [self._find_word(letter) for letter in word]):
            return letters
        similar = {token.text for token in self._tokens if token.typed.startswith(word[:4])}
        position = self._find_word(*similar) if len(similar) == 1 else {}
        return [position] if position else []

    def has_numbered_names(self, noun: str) -> bool:
        """Return whether rows or columns have names such as "`noun` 1"."""
        names = (name for axis in self._axes for name in axis)
        return any(name[:-1] == [noun] and name[-1].isdecimal() for name in names)

    def find_numbered_position(self, noun: str, number: int) -> LabelPosition | None:
        """Return the position that "center 2", "z2" or "2:" names, or None if there is none."""
        if position := self._find_word(str(number)):
            exact = {a: index for a, index in position.items() if noun in self._axes[a][index]}
            if noun not in vocabulary.ROW_NOUNS or exact:
                return exact or position
        axis = 0 if self._axes[0] and noun not in ("x", "z", "column") else 1
        names = self._axes[axis]
        if 1 <= number <= len(names) and (noun != "center" or noun in names[0]):
            return {axis: number - 1}
        return None

    def _find_word(self, word: str) -> LabelPosition:
        """Return, for each axis on which exactly one name contains `word`, that name's index."""
        matches_by_axis = (
            [index for index, name in enumerate(axis) if word in name] for axis in self._axes
        )
        return {
            axis: matches[0] for axis, matches in enumerate(matches_by_axis) if len(matches) == 1
        }


def _join_spellings(tokens: Sequence[Token]) -> str:
    """Join `tokens` in angle brackets, so that the result equals no single token."""
    return f"<{' '.join(token.typed for token in tokens)}>"
