"""Converts a submitted notebook to plain values, in four stages.

1. `submission` selects the files to grade, using `notebook_file` and `wrong_notebook`.
2. `rebuild` inserts the student's cells into the `instructor_copy`.
3. `run_notebook` builds the `requests` for the kernel: the student's cells, the instructor's as
   compiled by `protect`, and those that `fetch` the answers. They run in a `working_directory`,
   unless `static_analysis` determines every answer.
4. `sections` finds the cells that each mark depends on, and `uncounted` those that need review.
"""
