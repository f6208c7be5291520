"""Lesson 12: the exercises of a study of the simulated portfolio."""
