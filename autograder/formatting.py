"""Formatting of numbers, counts and lists for messages."""

from collections.abc import Iterable, Sequence

MAX_LISTED_ITEMS = 10  # per message


def format_number(value: float, places: int = 2, *, grouped: bool = False) -> str:
    """Round to `places`, at least 1, without trailing zeros. `grouped` separates the thousands."""
    separator = "," if grouped else ""
    return f"{value:{separator}.{places}f}".rstrip("0").rstrip(".")


def format_count(number: float, noun: str) -> str:
    """Format `number` with `noun`, pluralized: "1 mark", "1.5 marks" or "2,000 marks"."""
    suffix = "" if round(number, 2) == 1 else "s"
    return f"{format_number(number, grouped=True)} {noun}{suffix}"


def format_truncated_list(items: Sequence[str], limit: int = MAX_LISTED_ITEMS) -> str:
    """Join the first `limit` items with commas, and append the count of the rest."""
    omitted_count = len(items) - limit
    return ", ".join(items[:limit]) + (f" and {omitted_count:,} more" if omitted_count > 0 else "")


def join_with_and(items: Iterable[str]) -> str:
    """Join `items` as "a", "a and b" or "a, b and c"."""
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last
