"""Locates the course directory, reads its TOML files, and validates directory names."""

import re
import secrets
import tomllib
from pathlib import Path
from typing import Any

from riskclust.errors import UserError, check_version

VERSION = 1
SETTINGS_FILE = "course.toml"


# nbgrader puts ids into paths and glob patterns, on any operating system.
DIRECTORY_NAME_RULE = (
    'An id has at most 128 characters, none of / \\ : * ? " < > | [ ], and no dot at either end. '
    "Nor is it a name that Windows keeps for a device, such as CON or NUL."
)
WINDOWS_RESERVED_NAME = re.compile(r"(?i)(CON|PRN|AUX|NUL|CON(IN|OUT)\$|(COM|LPT)[1-9¹²³]) *(\.|$)")
_DIRECTORY_NAME = re.compile(r'(?![. ])[^\x00-\x1f/\\:*?"<>|\[\]]{1,128}(?<![. ])')


class CorruptFileError(UserError):
    """A file that riskclust stores has invalid content."""

    def __init__(self, path: Path | str, cause: object) -> None:
        self.description = f"{path} is damaged ({cause})."
        super().__init__(f"{self.description} Restore it from a backup.")


def find_enclosing_course() -> Path | None:
    """Return the root of the course that contains the working directory, or None."""
    working_directory = Path.cwd().resolve()
    for directory in (working_directory, *working_directory.parents):
        if (directory / SETTINGS_FILE).is_file():
            return directory
    return None


def find_course_root() -> Path:
    """Return the root of the enclosing course. Raise `UserError` if there is none."""
    if root := find_enclosing_course():
        return root
    raise UserError(
        f"This is not a riskclust course: there is no {SETTINGS_FILE} here or in a folder above. "
        "Change to your course's folder, or make one with `riskclust init COURSE`."
    )


def generate_settings() -> str:
    """Return the text of a new course.toml, with a random secret."""
    return (
        "# Each student's numbers follow from this secret. Keep it private and unchanged.\n"
        f'version = {VERSION}\nsecret = "{secrets.token_hex(32)}"\n'
    )


def read_secret(root: Path) -> str:
    settings = read_toml(root / SETTINGS_FILE)
    if not isinstance(settings.get("secret"), str) or not settings["secret"]:
        raise UserError(f"{SETTINGS_FILE} has lost its secret. Restore the file from a backup.")
    return str(settings["secret"])


def is_valid_directory_name(text: str) -> bool:
    """Return whether `text` is a valid directory name on every operating system."""
    is_short_enough = len(text.encode(errors="replace")) <= 240  # of 255, leaving room for a suffix
    return (
        is_short_enough
        and _DIRECTORY_NAME.fullmatch(text) is not None
        and not WINDOWS_RESERVED_NAME.match(text)
    )


def read_toml(path: Path) -> dict[str, Any]:
    """Parse a TOML file, and check and remove its `version` key."""
    try:
        settings = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except UnicodeDecodeError as error:
        raise UserError(f"{path.name} is not saved as UTF-8. Save it so and try again.") from error
    except tomllib.TOMLDecodeError as error:
        raise UserError(
            f"{path.name} is not valid TOML: {error}. Text goes between straight quotation marks."
        ) from error
    check_version(settings.pop("version", VERSION), VERSION, path.name)
    return settings
