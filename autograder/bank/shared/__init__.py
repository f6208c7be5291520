"""Helpers for writing exercises, which instructors also import. This package declares none."""
