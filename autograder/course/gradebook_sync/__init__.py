"""Imports edits from nbgrader's gradebook, and writes marks to it."""
