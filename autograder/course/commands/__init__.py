"""The implementation of the instructor's commands, independent of click."""
