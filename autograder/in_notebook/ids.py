"""Normalization of student ids. Released notebooks embed it, so they agree with the roster."""

import unicodedata


def normalize_id(text: str) -> str:
    """Return an id or email address in NFKC form, stripped and case-folded."""
    return unicodedata.normalize("NFKC", text).strip().casefold()
