"""Lessons 14 and 15: principal components."""
