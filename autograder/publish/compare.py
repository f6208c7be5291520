"""Compares a committed lesson with a rebuilt one, tolerating floating-point differences."""

import json
import math
import re
from collections.abc import Iterator
from decimal import Decimal
from itertools import zip_longest

from autograder.publish.lessons import BuiltLesson
from autograder.publish.outputs import extract_text

_DECIMAL = re.compile(r"(-?\d+\.\d*(?:e[-+]?\d+)?|-?\d+e[-+]\d+)")
_TOLERANCE = 1e-9
_CONTEXT_LENGTH = 70  # characters on each side of a difference


def find_first_difference(committed: BuiltLesson, rebuilt: BuiltLesson) -> str | None:
    """Return a description of the first difference between two builds, or None if they match."""
    old_parts, new_parts = _iter_text_parts(committed), _iter_text_parts(rebuilt)
    for old, new in zip_longest(old_parts, new_parts, fillvalue=("the end", "", True)):
        (old_location, old_text, _), (location, new_text, is_computed) = old, new
        if old == new:
            continue
        if is_computed and old_location == location and _is_equivalent_text(old_text, new_text):
            continue
        pairs = enumerate(zip_longest(old_text, new_text))
        mismatch_index = next((index for index, (a, b) in pairs if a != b), 0)
        context = slice(max(0, mismatch_index - _CONTEXT_LENGTH), mismatch_index + _CONTEXT_LENGTH)
        return f"{location} has {old_text[context]!r} where the source gives {new_text[context]!r}"
    return None


def _iter_text_parts(built: BuiltLesson) -> Iterator[tuple[str, str, bool]]:
    """Yield (location, text, is_computed) for each part. Only computed text gets a tolerance."""
    for number, cell in enumerate(built.notebook.cells, 1):
        yield f"cell {number}", cell.source, cell.cell_type == "markdown"
        # An id is a digest of the cell source, so it detects any edit to a literal number.
        identity = f"{cell.id} {sorted(cell.metadata.items())}"
        yield f"the id and metadata of cell {number}", identity, False
        output_text = "\n".join(map(extract_text, cell.get("outputs", [])))
        yield f"the output of cell {number}", output_text, True
    for number, slide in enumerate(built.slides, 1):
        yield f"slide {number}", "\n".join(map(extract_text, slide)), True
    for number, (cell_id, recording) in enumerate(built.explorers.items(), 1):
        *_, last = recording["frames"].values()
        outline = {**recording, "frames": {**last, "svg": ""}}
        yield f"explorer {number}", f"{cell_id} {json.dumps(outline, sort_keys=True)}", True


def _is_equivalent_text(old: str, new: str) -> bool:
    """Return whether `old` and `new` differ only in whitespace and floating-point error."""
    old_pieces, new_pieces = _DECIMAL.split(old), _DECIMAL.split(new)
    old_words = [piece.split() for piece in old_pieces[::2]]
    new_words = [piece.split() for piece in new_pieces[::2]]
    return old_words == new_words and all(map(_is_close, old_pieces[1::2], new_pieces[1::2]))


def _is_close(old: str, new: str) -> bool:
    """Compare two decimals. With four or more decimal places, the last digit may differ by 1."""
    last_digit_unit = max(10.0 ** int(Decimal(text).as_tuple().exponent) for text in (old, new))
    tolerance = 1.5 * last_digit_unit if last_digit_unit < 1e-3 else 0
    return math.isclose(
        float(old), float(new), rel_tol=_TOLERANCE, abs_tol=max(tolerance, _TOLERANCE)
    )
