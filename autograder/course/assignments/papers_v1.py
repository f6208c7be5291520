"""Converts format 1 of papers/NAME.json, which releases up to 0.4.0 wrote.

That format has no revisions and no labels. The source notebook of the same edition has the text
that was released, so both are taken from it. The English here is stored data: never reword it.
"""

import base64
import hashlib
import json
import lzma
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from autograder.in_notebook import notebook_format
from autograder.marking.question import Question
from autograder.parser.fields import (
    ChoiceField,
    Field,
    FunctionField,
    NearestField,
    NumbersField,
    PartitionField,
)
lazy from autograder.course.paths import AssignmentPaths
lazy from autograder.course.workspace import load_course_directory

# For each exercise that reached revision 2 under format 1: text that only revision 1 has.
_REVISION_1_TEXTS = {
    "assignment-statements": ["own means and SDs, in place of those"],
    "center-statements": [
        "shows only that the two occur",
        "$K = 2$ can make the ring one",
        "braking is the most profitable",
    ],
    "choose-model": ["Estimated percentage fall in RMSE"],
    "components-statements": ["An observation can be rebuilt exactly"],
    "hierarchical-statements": [
        "tree are not robust to the removal",
        "observations does not reduce the dimension",
        "groups reduces the data to $K$",
        "may be best clustered without",
        "Whether to standardize must be decided",
        "Features must be standardized before",
        "standardized with no effect on the clusters",
        "Raising the height of a cut cannot increase",
        "Raising the height of a cut can increase",
    ],
    "kmeans-statements": ["k-means ends depends on its start", "reassigns them at once"],
    "predictor-statements": ["using indicators, for any $K$"],
    "reading-components-statements": [
        "explains 80% of the variance need not",
        "explains 80% of the variance cannot",
        "A category with no order should enter",
        "least error on the training rows.",
    ],
    "starts-statements": ["With the same random seed, k-means always"],
    "territory-leak": ["Work out the frequencies again in each split"],
}
_PACKED_PAPER = re.compile(r'open_paper.*globals\(\), "([\w=-]+)"\)')


class _PackedField(msgspec.Struct, frozen=True, omit_defaults=True):
    name: str = msgspec.field(name="name")
    label: str = msgspec.field(name="label")
    rows: tuple[str, ...] = msgspec.field(default=(), name="rows")
    columns: tuple[str, ...] = msgspec.field(default=(), name="columns")


class _PackedVersion(msgspec.Struct):
    """Its parts stay undecoded until they are needed, as a large class has thousands."""

    text: msgspec.Raw = msgspec.field(name="text")  # empty unless papers are per student
    fields: msgspec.Raw = msgspec.field(name="fields")


class _PackedPaper(msgspec.Struct):
    versions: dict[str, list[_PackedVersion]] = msgspec.field(name="exercises")
    version_indexes: dict[str, list[int]] = msgspec.field(name="papers")


def migrate(root: Path, name: str, document: dict[str, Any], _version: int) -> None:
    """Add revisions and wordings. A paper that the notebook lacks has revision 1 and no wording."""
    indexes: dict[tuple[_PackedField, ...], int] = {}
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError, lzma.LZMAError):
        for id_, owner, text, fields in _read_released_versions(root, name, document):
            version = document["versions"][id_][owner]
            if id_ in _REVISION_1_TEXTS and not any(old in text for old in _REVISION_1_TEXTS[id_]):
                version["revision"] = 2
            version["wordings"] = (indexes.setdefault(fields, len(indexes)),)
    document["wordings"] = msgspec.to_builtins(list(indexes))


def _read_released_versions(
    root: Path, name: str, document: dict[str, Any]
) -> Iterator[tuple[str, str, str, tuple[_PackedField, ...]]]:
    """Yield the exercise id, the owner, the text and the fields of each question on each paper."""
    if not (path := root / "source" / name / f"{name}.ipynb").is_file():
        directory = load_course_directory(root)
        path = AssignmentPaths(directory, name).get_notebook_path(directory.source_directory)
    cells = {
        cell["metadata"].get("nbgrader", {}).get("grade_id"): "".join(cell["source"])
        for cell in json.loads(path.read_bytes())["cells"]
    }
    match = _PACKED_PAPER.search(cells["paper"])
    if not match or notebook_format.find_edition([cells["paper"]]) != document["edition"]:
        return
    content = lzma.decompress(base64.urlsafe_b64decode(match[1]))
    packed = msgspec.json.decode(content, type=_PackedPaper)
    version_indexes = {"": [0] * len(packed.versions)}
    for login, owner in document["logins"].items() if packed.version_indexes else ():
        version_indexes[owner] = packed.version_indexes[
            notebook_format.hash_student_id(name, login)
        ]
    decode_fields = msgspec.json.Decoder(tuple[_PackedField, ...]).decode
    for owner, indexes in version_indexes.items():
        for (id_, versions), index in zip(packed.versions.items(), indexes, strict=True):
            text = msgspec.json.decode(versions[index].text) or cells[f"{id_}-question"]
            yield id_, owner, text, decode_fields(versions[index].fields)


def compute_text_digest(question: Question) -> str:
    """Return format 1's digest, which covers the format instructions as they were worded then."""
    text = "\n".join([question.prompt, *(_describe_field(step.field) for step in question.steps)])
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def _describe_field(field: Field) -> str:
    names, form, options = "", "a few sentences", ""
    match field:
        case NumbersField(shape=shape, places=places):
            form = "one percentage" if field.percent else "one number"
            if len(shape) == 1:
                names = f" ({', '.join(field.columns)})"
                form = f"{shape[0]} numbers with commas between them"
            elif shape:
                names = f" (rows {', '.join(field.rows)}; columns {', '.join(field.columns)})"
                form = f"{shape[0]} rows of {shape[1]} numbers, each row in parentheses"
            precision = f"exact or to {places} decimal place{'s' * (places != 1)}"
            form += f", {precision if places else 'with no decimals'}"
        case NearestField():
            form = "the center's number, or `tie`"
        case PartitionField(count=count, rows=rows):
            form = (
                f"a cluster number from 1 to {count} for each of {', '.join(rows)}, in that order"
            )
        case FunctionField():
            form = f"a Python function `{field.signature}`"
        case ChoiceField(letters=letters):
            form = "every letter that applies" if field.several else "one letter"
            form += f", from A to {letters[-1]}"
            options = "".join(map("\n   - **{}.** {}".format, letters, field.options))
    return f"**{field.label}**{names} — give {form}.{options}"
