"""The error and the warning that are shown to users, and helpers for their messages."""

from collections.abc import Iterable
from difflib import get_close_matches


class UserError(ValueError):
    """An error that the user can fix. A command prints its message with no traceback."""


class TableWarning(UserWarning):
    """A warning about how a file was read, such as the encoding that was assumed."""


def find_nearest_name(word: object, known: Iterable[str], min_similarity: float = 0.6) -> str:
    """Return the name in `known` that is most like `word` in any case, or "" if none is similar."""
    spellings = {name.casefold(): name for name in known}
    matches = get_close_matches(str(word).casefold(), spellings, n=1, cutoff=min_similarity)
    return spellings[matches[0]] if matches else ""


def format_suggestion(word: object, known: Iterable[str], min_similarity: float = 0.6) -> str:
    """Return " Did you mean ...?" with the name in `known` most like `word`, or ""."""
    nearest = find_nearest_name(word, known, min_similarity)
    return f" Did you mean {nearest!r}?" if nearest else ""


def check_version(version: object, max_version: int, description: str) -> None:
    """Raise UserError unless the stored format `version` is an integer up to `max_version`."""
    if not isinstance(version, int) or version > max_version:
        raise UserError(
            f"{description} is in format {version}, and this riskclust reads format {max_version}. "
            "Upgrade riskclust."
        )
