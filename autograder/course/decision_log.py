"""Reads and writes the files in decisions/NAME/, which hold one decision per line.

Each file is written by one process and is immutable once that process has ended, so two copies of a
course merge without conflict.
"""

import contextlib
import getpass
import json
import os
import secrets
from collections import Counter
from collections.abc import Iterable, Iterator
from datetime import UTC, datetime
from functools import partial
from pathlib import Path

import msgspec

from autograder.course.course_files import CorruptFileError
from autograder.course.review_reasons.version_1 import convert_version_1_text
from autograder.course.scoring.decisions import Decision, DecisionIndex, DecisionKind
from riskclust.errors import UserError, check_version, format_suggestion
from riskclust.files import write_atomically

VERSION = 2
_MAX_LINES_PER_FILE = 100  # each transaction rewrites the whole file, to be atomic
# For each kind, the kind of decision that clears it when recorded without a value.
_CLEARING_KINDS = {
    DecisionKind.MARK: DecisionKind.MARK,
    DecisionKind.NOTE: DecisionKind.NOTE,
    DecisionKind.ATTACH: DecisionKind.DETACH,
}


class DecisionLog(DecisionIndex):
    """The decisions read from `directory` at construction, and those recorded since."""

    def __init__(self, directory: Path) -> None:
        super().__init__()
        self.author = ""  # by default, RISKCLUST_MARKER or the login name
        self._directory = directory
        self._file: Path | None = None
        self._lines: list[str] = []
        decisions = (d for path in sorted(directory.glob("[!.]*.jsonl")) for d in _read_file(path))
        self.add_decisions(sorted(decisions, key=lambda d: d.created_at))  # type: ignore[arg-type,return-value]

    def record(self, *transactions: Iterable[Decision], rationale: str = "") -> list[str]:
        """Store each transaction atomically, and return the ids of those that changed anything."""
        now, new = datetime.now(UTC).replace(microsecond=0).astimezone(), []
        for transaction in transactions:
            stamp = partial(
                msgspec.structs.replace,
                id=secrets.token_hex(4),
                author=self._get_author(),
                created_at=now,
                rationale=rationale,
            )
            for decision in transaction:
                if (replaces := self._find_replaced_ids(decision)) is not None:
                    new.append(stamp(decision, replaces=replaces or None))
        if new:
            self._append_lines(new)
            self.add_decisions(new)
        return list(dict.fromkeys(decision.id for decision in new))

    def undo(self, id_: str, rationale: str = "") -> str:
        """Undo the transaction `id_` and its duplicates by other markers. Return the undo's id.

        The decisions that it replaced take effect again.
        """
        if id_ not in self.transactions:
            raise UserError(
                f"There is no decision {id_!r}.{format_suggestion(id_, self.transactions)}"
            )
        if id_ in self.undone:
            raise UserError(f"The decision {id_} has been undone already.")
        if self.transactions[id_][0].kind is DecisionKind.UNDO:
            raise UserError(f"{id_} undid another decision. To restore that one, make it again.")
        transaction = self.transactions[id_]
        match_counts = Counter(
            other.id
            for decision in transaction
            for other in self.list_in_force(*decision.subject)
            if decision.has_same_outcome(other)
        )
        duplicate_ids = [
            other for other, count in match_counts.items() if count == len(self.transactions[other])
        ]
        ids = dict.fromkeys([id_, *(duplicate_ids if id_ in match_counts else ())])
        undos = [Decision(kind=DecisionKind.UNDO, undoes=undone_id) for undone_id in ids]
        return self.record(undos, rationale=rationale)[0]

    def reassign(self, holder: str, owner: str, same_person: bool) -> None:
        """Move the decisions about misfiled work from `holder` to `owner`.

        Extensions and excusals move only if both ids are the `same_person`.
        """
        kinds = [
            DecisionKind.MARK,
            DecisionKind.NOTE,
            DecisionKind.ATTACH,
            DecisionKind.FLAG,
            DecisionKind.SETTLE,
        ]
        if same_person:
            kinds += [DecisionKind.EXTEND, DecisionKind.EXCUSE]
        current = [decision for kind in kinds for decision in self.list_latest(kind, holder)]
        moved = [msgspec.structs.replace(d, student=owner, replaces=None) for d in current]
        moved += [
            Decision(
                kind=_CLEARING_KINDS[d.kind], student=holder, question=d.question, comment=d.comment
            )
            for d in current
            if d.kind in _CLEARING_KINDS
        ]
        self.record(moved, rationale=f"The work of {owner} had been filed under {holder}.")

    def _get_author(self) -> str:
        with contextlib.suppress(KeyError, OSError):  # a container's user may have no name
            return self.author or os.environ.get("RISKCLUST_MARKER") or getpass.getuser()
        return "unknown"

    def _find_replaced_ids(self, new: Decision) -> tuple[str, ...] | None:
        """Return the ids of the decisions that `new` replaces, or None if it changes nothing."""
        current = self.list_in_force(*new.subject)
        replaces = tuple(d.id for d in current) if new.replaces is None else new.replaces
        agreeing = [d for d in current if d.has_same_outcome(new) and new.ticks in (None, d.ticks)]
        if agreeing and all(d in agreeing or d.id not in replaces for d in current):
            return None
        return replaces

    def _append_lines(self, new: list[Decision]) -> None:
        if not self._file or len(self._lines) > _MAX_LINES_PER_FILE:
            name = f"{datetime.now(UTC):%Y-%m-%d-%H%M%S-%f}-{secrets.token_hex(2)}.jsonl"
            self._file, self._lines = self._directory / name, [json.dumps({"version": VERSION})]
        added = [json.dumps(msgspec.to_builtins(d), ensure_ascii=False) for d in new]
        write_atomically(self._file, "\n".join([*self._lines, *added, ""]))
        self._lines += added


class _Header(msgspec.Struct):
    """A file's first line."""

    version: int = msgspec.field(name="version")


def _read_file(path: Path) -> Iterator[Decision]:
    lines = path.read_bytes().removeprefix(b"\xef\xbb\xbf").splitlines() or [b""]
    line_number = 1
    try:
        version = msgspec.json.decode(lines[0], type=_Header).version
        check_version(version, VERSION, path.name)
        for line_number, line in enumerate(lines[1:], 2):  # noqa: B007
            if line.strip():
                yield _decode_line(line, version)
    except (msgspec.DecodeError, UnicodeDecodeError) as error:
        raise CorruptFileError(path, f"line {line_number}: {error}") from error


def _decode_line(line: bytes, version: int) -> Decision:
    document = msgspec.json.decode(line, type=dict)
    if version == 1 and isinstance(sentence := document.get("reason"), str):
        document["reason"] = convert_version_1_text(sentence).remove_details()
    decision = msgspec.convert(document, Decision)
    if not (decision.id and decision.created_at):
        raise msgspec.DecodeError("it lacks its id or its time")
    return decision
