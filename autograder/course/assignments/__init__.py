"""An assignment, from its settings to the released notebook.

The assignment's content:
    settings          reads assignments/NAME.toml
    catalog           finds each exercise by its id
    data_files        finds the data files that custom exercises read
    parts             each exercise's cells and points
Each student's paper:
    papers            draws, stores and marks the papers
    frozen_question   the stored form of one question on one paper
    papers_v1         converts the stored papers of releases up to 0.4.0
    copying           detects answers that belong to another paper
The notebook:
    source_notebook   builds its cells: Markdown from `notebook_text`, Python from `answer_code`
    setup_cell        embeds `in_notebook`, the code that runs for the student, in one cell
"""
