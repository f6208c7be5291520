"""Versioned JSON files. Each stored type is a `msgspec.Struct` whose fields name their keys."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from autograder.course.course_files import CorruptFileError
from riskclust.errors import check_version
from riskclust.files import write_atomically


@dataclass(frozen=True)
class JsonFormat[T: msgspec.Struct]:
    """One stored format. A document without a `version` key has version 1.

    `migrate(document, version)` converts a document of any earlier version to this one, in place.
    """

    struct_type: type[T]
    version: int = 1
    migrate: Callable[[dict[str, Any], int], None] | None = None

    def read(self, path: Path) -> T | None:
        """Return the content, or None if `path` is missing. Raise `CorruptFileError` if invalid."""
        return self.decode(path.read_bytes(), path) if path.is_file() else None

    def write(self, path: Path, value: T, indent: int | None = None) -> None:
        write_atomically(path, self.encode(value, indent) + "\n")

    def decode(self, content: bytes | str, source: Path) -> T:
        """Parse `content`. Error messages name `source`."""
        try:
            document = msgspec.convert(json.loads(content), dict)
        except (ValueError, RecursionError) as error:
            raise CorruptFileError(source, error) from error
        if not isinstance(version := document.pop("version", 1), int):
            raise CorruptFileError(source, "its version is not a number")
        check_version(version, self.version, source.name)
        try:
            if self.migrate and version < self.version:
                self.migrate(document, version)
            return msgspec.convert(document, self.struct_type)
        except (ValueError, TypeError) as error:
            raise CorruptFileError(source, error) from error

    def encode(self, value: T, indent: int | None = None) -> str:
        # Unlike json, msgspec refuses subclasses of str and float, such as numpy's.
        fields = msgspec.to_builtins(value, enc_hook=lambda other: json.loads(json.dumps(other)))
        document = {"version": self.version, **fields}
        return json.dumps(document, ensure_ascii=False, indent=indent)
