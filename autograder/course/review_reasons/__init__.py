"""Reasons for manual review: codes with details, formatted as messages only for display."""
