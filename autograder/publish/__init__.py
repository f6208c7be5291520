"""Builds the notebooks from their sources, and makes the site, the slides and worksheets."""
