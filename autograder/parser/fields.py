"""Fields, which describe what a step asks for and parse its answers. They hold no key."""

import re
from collections.abc import Sequence
from dataclasses import MISSING, dataclass, replace
from dataclasses import field as dataclass_field
from dataclasses import fields as dataclass_fields
from fractions import Fraction
from functools import lru_cache
from string import ascii_uppercase
from typing import Any, ClassVar
from unicodedata import category

from autograder.parser import choices, nearest_center, partitions
from autograder.parser.grid import NumberGrid
from autograder.parser.json_values import MAX_CHARACTERS, AnswerParseError, is_blank, to_json_value
from autograder.parser.labels import LabelResolver
from autograder.parser.phrase_interpreter import PhraseInterpreter
from autograder.parser.quantities import Quantity
from autograder.parser.units import Unit


def _define_stored(key: str, default: Any = MISSING, compare: bool = True) -> Any:
    """Declare an attribute, with the key under which a released notebook stores it."""
    return dataclass_field(default=default, compare=compare, metadata={"key": key})


@dataclass(frozen=True, kw_only=True)
class Field:
    """Base class of the fields. Released notebooks store the output of `to_json`."""

    kind: ClassVar[str]
    name: str = _define_stored("name")
    label: str = _define_stored("label")  # Markdown
    points: int = _define_stored("points", 1)
    # The names of the question's other quantities, which `link_fields` sets once all are known.
    other_names: tuple[str, ...] = _define_stored("other_names", (), compare=False)

    @property
    def expected_format(self) -> str:
        """The format of a valid answer, as a phrase in Markdown."""
        raise NotImplementedError

    def parse_answer(self, answer: object) -> Any:
        """Return `answer` in canonical form, or None if blank. May raise `AnswerParseError`."""
        data = to_json_value(answer)
        if self.kind not in ("written", "function"):
            data = _remove_invisible(data)
        if is_blank(data):
            return None
        try:
            if isinstance(data, dict) and "unreadable" in data:
                raise AnswerParseError(re.sub(r"[^\w ,]", "", str(data["unreadable"])[:120]))
            if isinstance(data, str) and len(data) < 200:
                return _parse_cached_text(self, self.other_names, data)
            return self._parse_data(data)
        except AnswerParseError as error:
            raise AnswerParseError(
                f"This cannot be read: {error}. Give {self.expected_format}."
            ) from None

    def _parse_data(self, data: Any) -> Any:
        raise NotImplementedError

    def to_json(self) -> dict[str, Any]:
        values = {f.metadata["key"]: getattr(self, f.name) for f in dataclass_fields(self)}
        return to_json_value({"kind": self.kind} | values)

    @staticmethod
    def from_json(data: dict[str, Any]) -> "Field":
        field_type = {kind.kind: kind for kind in Field.__subclasses__()}[data["kind"]]
        names = {f.metadata["key"]: f.name for f in dataclass_fields(field_type)}
        values: dict[str, Any] = {
            names[key]: tuple(value) if isinstance(value, list) else value
            for key, value in data.items()
            if key != "kind"
        }
        return field_type(**values)


def _remove_invisible(data: Any) -> Any:
    """Return the JSON value `data` without format characters, such as U+202C, in its text."""
    if isinstance(data, list):
        return [_remove_invisible(item) for item in data]
    if isinstance(data, dict):
        return {key: _remove_invisible(item) for key, item in data.items()}
    if isinstance(data, str) and not data.isascii():
        return "".join(character for character in data if category(character) != "Cf")
    return data


@lru_cache(maxsize=4096)
def _parse_cached_text(field: Field, other_names: tuple[str, ...], text: str) -> Any:
    """Parse `text` with caching. `other_names` is in the key because field equality omits it."""
    return field._parse_data(text)


@dataclass(frozen=True, kw_only=True)
class NumbersField(Field):
    """One number, a row or a table. An answer parses to a flat tuple of fractions."""

    kind = "numbers"
    shape: tuple[int, ...] = _define_stored("shape", ())
    places: int = _define_stored("places", 2)
    rows: tuple[str, ...] = _define_stored("rows", ())  # a table's row names
    columns: tuple[str, ...] = _define_stored("columns", ())  # of a table, or of a row's entries
    percent: bool = _define_stored("percent", False)
    # One unit, or one for each column. If it is empty, the unit is taken from `label`.
    units: tuple[str, ...] = _define_stored("units", ())
    either_sign: bool = _define_stored("either_sign", False)  # whether -value is correct too

    @property
    def noun(self) -> str:
        return "percentage" if self.percent else "number"

    @property
    def precision(self) -> str:
        if not self.places:
            return "with no decimals"
        suffix = "" if self.places == 1 else "s"
        return f"exact or to {self.places} decimal place{suffix}"

    @property
    def expected_format(self) -> str:
        if not self.shape:
            return f"one {self.noun}, {self.precision}"
        if len(self.shape) == 1:
            return f"{self.shape[0]} numbers with commas between them, {self.precision}"
        rows, columns = self.shape
        return f"{rows} rows of {columns} numbers, each row in parentheses, {self.precision}"

    def _parse_data(self, data: Any) -> tuple[Fraction, ...]:
        if _count_characters(data) > MAX_CHARACTERS:
            raise AnswerParseError(f"it is longer than {MAX_CHARACTERS:,} characters")
        return _build_grid(self, self.other_names).parse_numbers(data)


@lru_cache(maxsize=512)
def _build_grid(field: NumbersField, other_names: tuple[str, ...]) -> NumberGrid:
    row_count, column_count = (1, 1, *field.shape)[-2:]
    unit_names = (
        field.units if len(field.units) == column_count else (field.units or ("",)) * column_count
    )
    units = [Unit.from_label(field.label, unit, field.percent) for unit in unit_names]
    is_count = field.places == 0 and not field.shape
    quantity = Quantity(field.name, field.label, other_names, is_count)
    interpreter = PhraseInterpreter(quantity, LabelResolver(field.rows, field.columns), units)
    return NumberGrid(interpreter, row_count, field.places, field.either_sign)


def link_fields(fields: Sequence[Field]) -> list[Field]:
    """Return one question's `fields`, with `other_names` set in each numeric one.

    Those are the names of the other steps of its shape and, for a scalar, of any whose name is
    longer than a symbol. For a count in a question about clusters, K is another.
    """
    numeric = [field for field in fields if isinstance(field, NumbersField)]
    has_clusters = any("cluster" in field.label.lower() for field in fields)

    def link_field(field: NumbersField) -> NumbersField:
        others = [other for other in numeric if other != field]
        names = [other.name for other in others if other.shape == field.shape]
        names += [other.name for other in others if len(other.name) > 2 and not field.shape]
        if has_clusters and not field.places and "clusters" not in field.label.lower():
            names.append("k")
        return replace(field, other_names=tuple(names))

    return [link_field(field) if isinstance(field, NumbersField) else field for field in fields]


def _count_characters(data: Any) -> int:
    if isinstance(data, dict):
        data = [*data, *data.values()]
    if isinstance(data, list):
        return sum(map(_count_characters, data))
    return len(data) if isinstance(data, str) else 0


TIE: frozenset[int] = frozenset()
"""The answer "tie", which does not say between which centers."""


@dataclass(frozen=True, kw_only=True)
class NearestField(Field):
    """The nearest of `count` centers. An answer parses to a set of center numbers, or `TIE`."""

    kind = "nearest"
    count: int = _define_stored("count")

    @property
    def expected_format(self) -> str:
        return "the center's number, or `tie`"

    def _parse_data(self, data: Any) -> frozenset[int]:
        return nearest_center.parse_nearest(data, self.count)


@dataclass(frozen=True, kw_only=True)
class PartitionField(Field):
    """A cluster for each row. An answer parses to zero-based labels, or `UnnumberedLabels`."""

    kind = "partition"
    rows: tuple[str, ...] = _define_stored("rows")
    count: int = _define_stored("count")
    numbered: bool = _define_stored("numbered", True)  # whether the prompt fixes cluster numbers

    @property
    def expected_format(self) -> str:
        return (
            f"a cluster number from 1 to {self.count} for each of "
            f"{', '.join(self.rows)}, in that order"
        )

    def _parse_data(self, data: Any) -> tuple[int, ...]:
        return partitions.parse_partition(data, self.rows, self.count, self.numbered)


@dataclass(frozen=True, kw_only=True)
class ChoiceField(Field):
    """One or `several` of the lettered options. An answer parses to a set of indexes."""

    kind = "choice"
    options: tuple[str, ...] = _define_stored("options")  # Markdown
    several: bool = _define_stored("several", False)

    @property
    def letters(self) -> str:
        return ascii_uppercase[: len(self.options)]

    @property
    def expected_format(self) -> str:
        quantity = "every letter that applies" if self.several else "one letter"
        return f"{quantity}, from A to {self.letters[-1]}"

    def _parse_data(self, data: Any) -> frozenset[int]:
        return choices.parse_choice(data, self.options, self.several, f"{self.name} {self.label}")


@dataclass(frozen=True, kw_only=True)
class FunctionField(Field):
    """A Python function. The answer is the result of `json_values.record_calls`."""

    kind = "function"
    parameters: tuple[str, ...] = _define_stored("parameters")

    @property
    def signature(self) -> str:
        return f"{self.name}({', '.join(self.parameters)})"

    @property
    def expected_format(self) -> str:
        return f"a Python function `{self.signature}`"

    def _parse_data(self, data: Any) -> list[dict[str, Any]] | None:
        record = data.get("calls") if isinstance(data, dict) else None
        if not isinstance(record, list) or not all(isinstance(call, dict) for call in record):
            raise AnswerParseError("it is not a function")
        is_unimplemented = (
            str(call.get("raised")).startswith("NotImplementedError") for call in record
        )
        return None if all(is_unimplemented) else record


@dataclass(frozen=True, kw_only=True)
class WrittenField(Field):
    """A few sentences, which a person marks."""

    kind = "written"

    @property
    def expected_format(self) -> str:
        return "a few sentences"

    def _parse_data(self, data: Any) -> str:
        if not isinstance(data, str):
            raise AnswerParseError("it is not text")
        return data
