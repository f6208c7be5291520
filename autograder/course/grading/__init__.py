"""Grades one submission, giving a record of automatic marks."""
