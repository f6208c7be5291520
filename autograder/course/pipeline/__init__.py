"""The five steps of grading, one module each. `commands/grade.py` calls them in order."""
