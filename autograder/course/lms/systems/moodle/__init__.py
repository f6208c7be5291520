"""Moodle: its download, and its grading worksheet in any language."""
