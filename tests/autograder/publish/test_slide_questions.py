"""A question on a slide has its answer on the screen, and not only in the speaker's notes."""

import re

import jupytext
import pytest

from autograder.publish.lessons import find_lessons

LESSONS = [lesson for lesson in find_lessons() if lesson.deck_path.exists()]
each_lesson = pytest.mark.parametrize("lesson", LESSONS, ids=lambda lesson: lesson.name)

# The heading of each slide that leaves a question open, and of the later slide that answers it.
DEFERRED_ANSWERS = {
    "Which kind of driver is this?": "Measure again",
    "Six territories": "The score: WCSS",
    "Step 3. Measure A against both centers": "No row moves: converged",
    "Where should the center go?": "Try a few",
    "Proof 1. Go by way of the mean": "The cross term vanishes",
    "A seventh territory": "Standardize, then measure",
    "Three territories, one cluster": "K-means counts each row once",
    "A fair test": "RMSE: square, take the mean, take the root",
    "Same data, same K, no mistakes": "None moves",
    "Centers of ACDF ∣ BE": "None moves",
    "How many clusters?": "The elbow",
    "K-means always obliges": "All fall. Only one has a sharp corner.",
    "Five territories, and no K": "Merge 2",
    "Merge the closest pair, and repeat": "Four linkages",
    "How far is ABC from DEF?": "Four linkages",
    "Complete linkage: merge 1": "Merge 2",
    "Would clusters improve our model?": "What we tell the manager",
    "Cluster on driver and car": "Four types add nothing",
    "One number for each territory": "Judge a line by its variance",
    "Judge a line by its variance": "Turn the line",
    "The variance of any line": "No line beats 2",
    "Four features that overlap": "The scree plot",
}


def find_unanswered(slides):
    """Return the headings of slides whose last question no click or later slide answers."""
    headings = [slide.partition("\n")[0].removeprefix("## ") for slide in slides]
    unanswered = []
    for index, slide in enumerate(slides):
        *before, after = re.split(r"(?m)^> .*", slide.partition("\nNotes (")[0])
        is_revealed = re.search(r"(?m)^\.\.\.\n+\S", after)
        is_deferred = DEFERRED_ANSWERS.get(headings[index]) in headings[index + 1 :]
        if before and not (is_revealed or is_deferred):
            unanswered.append(headings[index])
    return unanswered


def find_notes_only_decimals(slides):
    """Return decimals in the notes on a what or how question that its slide and the next lack."""
    parts = [slide.partition("Notes (") for slide in [*slides, ""]]
    return [
        decimal
        for index, (body, _, notes) in enumerate(parts[:-1])
        if re.search(r"(?m)^> .*\b(What|How)\b", body)
        for decimal in re.findall(r"\d+\.\d+", notes.partition("):")[2])
        if decimal not in body + parts[index + 1][0]
    ]


@each_lesson
def test_each_question_is_followed_by_an_answer(lesson):
    cells = jupytext.read(lesson.source_path, fmt="py:percent").cells
    slides = [
        cell.source
        for cell in cells
        if cell.cell_type == "markdown" and "slide" in cell.metadata.get("tags", [])
    ]
    assert slides
    assert find_unanswered(slides) == []


@each_lesson
def test_numeric_answers_in_the_notes_are_shown(lesson):
    slides = [
        "\n".join(output.get("data", {}).get("text/markdown", "") for output in slide)
        for slide in lesson.load_build().slides
    ]
    assert find_notes_only_decimals(slides) == []


def test_checks_detect_an_answer_that_is_only_in_the_notes():
    question, notes = "## Loadings\n\n> What is the third?\n", "\nNotes (1.5 min): It is 0.64."
    assert find_unanswered([question + notes]) == ["Loadings"]
    assert find_notes_only_decimals([question + "...\nAnother fact.\n" + notes]) == ["0.64"]
    answered = [question + "...\n$0.64$\n" + notes]
    assert find_unanswered(answered) == find_notes_only_decimals(answered) == []
